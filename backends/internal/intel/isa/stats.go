package isa

import "slices"

// Stats are the static figures of a program.
type Stats struct {
	Instructions int // without nops, but for those on which an else lands
	Sends        int
	CodeBytes    int
	// Registers is the most general registers that hold live values at once.
	Registers int
	// Cycles estimates how long one thread takes alone. Both sides of a branch count, and every loop runs ten times.
	Cycles int
}

// A Counter reads the figures of programs, and keeps its memory from one to the next.
type Counter struct {
	operands []operands
	elapsed  []float64 // by address, in units of CompactSize
	saved    []liveSet // a stack: for each if, the set on the path that is not being followed
	loops    []loop    // a stack
	heads    []liveSet // the set at the start of each loop, last loop first
}

// operands caches an instruction's footprints, and the registers that are live before it.
type operands struct {
	dst  footprint
	src  [3]footprint
	live uint8
}

// Live returns how many registers hold live values before instruction i of the program that was last counted.
func (c *Counter) Live(i int) int { return int(c.operands[i].live) }

// Count returns the figures of a program, decoded or about to be encoded.
func (c *Counter) Count(g Gen, program []Inst) (s Stats) {
	c.operands = slices.Grow(c.operands[:0], len(program))[:len(program)]
	clear(c.operands)
	for i := range program {
		in := &program[i]
		s.CodeBytes += in.Bytes()
		if in.Op == Nop && (i+1 == len(program) || program[i+1].Op != Endif) {
			continue
		}
		s.Instructions++
		if in.Op.IsSend() {
			s.Sends++
		}
		c.operands[i].dst = in.written()
		for n := range in.Sources() {
			c.operands[i].src[n] = in.read(n)
		}
	}
	s.Cycles = c.cycles(g, program, s.CodeBytes)
	c.heads = c.heads[:0]
	if s.Registers = c.peakLive(g, program, s.CodeBytes); len(c.heads) > 0 {
		s.Registers = c.peakLive(g, program, s.CodeBytes)
	}
	return s
}

const (
	loopTrips = 10
	maxCycles = 1 << 30
)

// cycles issues the instructions in order, each when its operands and its unit are ready.
func (c *Counter) cycles(g Gen, program []Inst, size int) int {
	var (
		now, acc, at int
		total        float64
		registers    [256]int
		flags        [4]int
		units        [NumUnits]int
	)
	c.elapsed = slices.Grow(c.elapsed[:0], size/CompactSize)[:size/CompactSize]
	for i := range program {
		in, o := &program[i], &c.operands[i]
		c.elapsed[at/CompactSize] = total
		start, t := now, g.Timing(in)
		for _, f := range &o.src {
			for n := range f.count {
				now = max(now, registers[f.first+n])
			}
		}
		if o.dst.count > 0 && !in.Has(NoDDCheck) {
			now = max(now, registers[o.dst.first])
		}
		if in.Pred != PredNone {
			now = max(now, flags[in.Flag&3])
		}
		if in.ReadsAcc() {
			now = max(now, acc)
		}
		now = max(now+int(t.Issue), units[t.Unit])
		units[t.Unit] = now + int(t.Busy)

		ready := now + int(t.Latency)
		for n := range o.dst.count {
			registers[o.dst.first+n] = ready
		}
		if in.WritesFlag() {
			flags[in.Flag&3] = ready + FlagLag
		}
		if in.WritesAcc() {
			acc = ready - AccLead
		}
		total += float64(now - start)
		if head := at + g.JumpBytes(in.JIP); in.Op == While && head >= 0 && head <= at {
			total += float64((loopTrips - 1) * (total - c.elapsed[head/CompactSize]))
		}
		at += in.Bytes()
	}
	return int(min(total, maxCycles))
}

// A liveSet has a bit for each double word of the general registers.
type liveSet struct {
	dwords [NumGRFs]uint8
	count  int // registers with any
}

func (l *liveSet) set(reg, dwords uint8) {
	l.count += int(min(dwords, 1)) - int(min(l.dwords[reg], 1))
	l.dwords[reg] = dwords
}

func (l *liveSet) add(other *liveSet) {
	for reg, dwords := range &other.dwords {
		if dwords&^l.dwords[reg] != 0 {
			l.set(uint8(reg), l.dwords[reg]|dwords)
		}
	}
}

func (l *liveSet) step(in *Inst, o *operands) {
	if in.Pred == PredNone || in.Op == Sel || in.Op.IsSend() {
		for n := uint8(0); n < o.dst.count && o.dst.first+n < NumGRFs; n++ {
			l.set(o.dst.first+n, l.dwords[o.dst.first+n]&^o.dst.dwords(n))
		}
	}
	for _, f := range &o.src {
		for n := uint8(0); n < f.count && f.first+n < NumGRFs; n++ {
			l.set(f.first+n, l.dwords[f.first+n]|f.dwords(n))
		}
	}
}

type loop struct {
	start, number int
	after         liveSet
}

// peakLive follows one channel's paths backwards. The first call finds what is
// live at the head of each loop, so that a second can carry it round.
func (c *Counter) peakLive(g Gen, program []Inst, at int) (peak int) {
	var live liveSet
	c.saved, c.loops = c.saved[:0], c.loops[:0]
	loops := 0
	for i := len(program) - 1; i >= 0; i-- {
		in := &program[i]
		at -= in.Bytes()
		switch top := len(c.saved) - 1; {
		case in.Op == Endif:
			c.saved = append(c.saved, live)
		case in.Op == Else && top >= 0:
			live, c.saved[top] = c.saved[top], live
		case in.Op == If && top >= 0:
			live.add(&c.saved[top])
			c.saved = c.saved[:top]
		case in.Op == While:
			if loops == len(c.heads) {
				c.heads = append(c.heads, liveSet{})
			}
			c.loops = append(c.loops, loop{at + g.JumpBytes(in.JIP), loops, live})
			live.add(&c.heads[loops])
			loops++
		case in.Op == Break && len(c.loops) > 0:
			live.add(&c.loops[len(c.loops)-1].after)
		case in.Op == Cont && len(c.loops) > 0:
			live.add(&c.heads[c.loops[len(c.loops)-1].number])
		}
		live.step(in, &c.operands[i])
		peak, c.operands[i].live = max(peak, live.count), uint8(live.count)
		for top := len(c.loops) - 1; top >= 0 && c.loops[top].start >= at; top-- {
			c.heads[c.loops[top].number], c.loops = live, c.loops[:top]
		}
	}
	return peak
}
