package bifrost

import (
	"math/bits"
	"slices"

	"github.com/shaderd/shaderd/backends/internal/mali"
	"github.com/shaderd/shaderd/backends/internal/mali/bifrost/isa"
)

// Packing fills tuples from the end of a run to its start, so that it knows who
// reads each result: one that only the same tuple or the next reads needs no
// port to write it. Within a tuple the ADD unit chooses first.
//
// A unit chooses among a window of the instructions that are left. It prefers one
// that the other unit cannot run, and then the latest.
//
// The hardware's rules are those that Mesa's scheduler keeps (bi_schedule.c).

// A tuple is one being filled.
type tuple struct {
	insts [2]*instruction // by unit; a pair is in both
	fau   fau
	place int // its entry in the pool of constants, or the fast uniform of its first word

	ports   uint64    // the registers that it reads, other than the FMA unit's result
	results [2]uint64 // by unit
	stored  [2]bool   // whether each goes through a port
	noStage uint64    // the registers that the FMA unit may not write
	noLast  uint64    // those that the tuple before may not
}

type packer struct {
	packed
	insts  []instruction
	shapes []shape
	push   *mali.Push
	traces bool
	first  []int32 // by run: its first clause, counting from the end

	window window

	// The clause so far, from its end.
	open    [isa.MaxTuples]tuple
	count   int
	pool    constantPool
	message *instruction
	touched uint64 // the registers that its tuples use
	next    *tuple // the one after the tuple being filled
	live    uint64 // the registers that must be written, since no passthrough can serve their readers
	none    tuple
}

func (p *packer) pack(e *emitter, traces bool) *packed {
	p.insts, p.shapes, p.push, p.traces = e.insts, e.catalog.shapes, e.push, traces
	p.packed = packed{clauses: p.clauses[:0], tuples: p.tuples[:0], held: p.held[:0]}
	p.first = slices.Grow(p.first[:0], len(e.runs))[:len(e.runs)]
	isJoin := false
	for i := len(e.runs) - 1; i >= 0; i-- {
		r, last := &e.runs[i], len(p.clauses)
		p.live = r.liveOut
		p.window.open(e.entries[r.start:r.end])
		// A branch needs a clause to go to, and the program one without a branch to end on.
		for p.window.pending != 0 || len(p.clauses) == 0 && (r.isJoin || i > 0 && e.runs[i-1].target != noRun) {
			p.fillClause()
		}
		// Mesa takes a clause that branches to itself for a fault, so such a loop gets another.
		if len(p.clauses) == last+1 && r.target != noRun && int(r.target) <= i && e.runs[r.target].start == r.start {
			p.fillClause()
		}
		if len(p.clauses) > last {
			c := &p.clauses[last]
			if c.target, c.jumps = r.target, r.jumps; last == 0 {
				c.Flow = isa.End
			} else if isJoin || r.target != noRun {
				c.Flow = isa.Reconverge
			}
			isJoin = false
		}
		p.first[i], isJoin = int32(len(p.clauses)), isJoin || r.isJoin
	}
	slices.Reverse(p.clauses)
	for i := range p.clauses {
		if c := &p.clauses[i]; c.target != noRun {
			c.target = int32(len(p.clauses)) - p.first[c.target]
			p.clauses[c.target].isJoin = true
		}
	}
	return &p.packed
}

func (p *packer) fillClause() {
	p.count, p.pool.count, p.message, p.touched, p.next = 0, 0, nil, 0, &p.none
	for p.count == 0 || p.count < isa.MaxTuples && p.window.pending != 0 {
		t := &p.open[isa.MaxTuples-1-p.count]
		*t = tuple{}
		if p.message != nil && p.endsEarly() {
			break
		}
		p.fillTuple(t)
		// An empty last tuple makes room for a pair with two results.
		if t.insts == [2]*instruction{} && p.count > 0 {
			break
		}
		p.finishTuple(t)
	}
	p.live |= p.next.ports
	p.encodeClause(p.open[isa.MaxTuples-p.count:])
}

func (p *packer) fillTuple(t *tuple) {
	w := &p.window
	own := w.byUnits[inADD] | w.byUnits[inBoth]
	if p.message != nil {
		own &^= w.sends
	}
	if !p.choose(t, isa.ADD, own) {
		p.choose(t, isa.ADD, w.byUnits[inFMA|inADD])
	}
	if t.insts[isa.FMA] == nil && !p.choose(t, isa.FMA, w.byUnits[inFMA]) {
		p.choose(t, isa.FMA, w.byUnits[inFMA|inADD])
	}
	w.advance()
}

// choose gives a unit the latest of some entries that fits, if any does.
func (p *packer) choose(t *tuple, unit isa.Unit, entries uint64) bool {
	w := &p.window
	for entries &= w.pending; entries != 0; entries &= entries - 1 {
		if n := bits.TrailingZeros64(entries); w.ready(n) && p.try(t, unit, &p.insts[w.entry(n).inst]) {
			w.pending &^= entries & -entries
			return true
		}
	}
	return false
}

// try places an instruction, if it fits.
func (p *packer) try(t *tuple, unit isa.Unit, in *instruction) bool {
	s := &p.shapes[in.shape]
	if unit == isa.FMA {
		result := in.writes &^ t.results[isa.ADD]
		if in.writes&t.noStage|result&p.next.noLast != 0 || bits.OnesCount64(in.ports|t.ports&^in.writes) > 3 ||
			t.stored[isa.ADD] && result&p.live != 0 && !p.canStoreTwo(result|t.results[isa.ADD]) {
			return false
		}
	} else if in.writes&p.next.noLast != 0 || s.endsClause && p.count > 0 ||
		// A message's registers are its own until the clause ends.
		(in.stagedReads|in.stagedWrites)&p.touched != 0 ||
		bits.OnesCount64(in.writes&p.live) == 2 && !p.canStoreTwo(in.writes) {
		return false
	}
	if e := &s.by[unit]; in.fau.count > 0 || in.fau.branches || e.implies {
		need := t.fau
		if !need.merge(&in.fau, e, p.push) || !p.pool.hasRoom(&need) {
			return false
		}
		t.fau = need
	}
	p.place(t, unit, in, s)
	return true
}

// canStoreTwo reports whether the next tuple leaves two of its four ports for writing.
func (p *packer) canStoreTwo(results uint64) bool {
	return p.count > 0 && bits.OnesCount64(p.next.ports&^results) <= 2
}

func (p *packer) place(t *tuple, unit isa.Unit, in *instruction, s *shape) {
	if t.insts[unit] = in; s.noLast != 0 {
		t.noLast |= in.registersOf(s.noLast)
	}
	if unit == isa.FMA {
		t.ports, t.results[isa.FMA] = t.ports&^in.writes|in.ports, in.writes
		overwritten := t.results[isa.ADD]
		if add := t.insts[isa.ADD]; add != nil {
			overwritten |= add.stagedWrites
		}
		t.stored[isa.FMA] = in.writes&p.live&^overwritten != 0
		return
	}
	t.ports, t.results[isa.ADD], t.noStage = in.ports, in.writes, in.stagedReads
	if s.noStage != 0 {
		t.noStage |= in.registersOf(s.noStage)
	}
	if in.units == inBoth {
		t.insts[isa.FMA], t.results[isa.FMA] = in, in.writes&(1<<in.dests[isa.FMA])
		t.results[isa.ADD], t.stored[isa.FMA] = in.writes&(1<<in.dests[isa.ADD]), t.results[isa.FMA]&p.live != 0
		t.stored[isa.FMA] = t.stored[isa.FMA] && t.results[isa.FMA] != t.results[isa.ADD]
	}
	if t.stored[isa.ADD] = t.results[isa.ADD]&p.live != 0; s.sends {
		p.message, t.stored[isa.ADD] = in, in.writes != 0
	}
}

// registersOf returns the registers among some operands, which are given as bits.
func (in *instruction) registersOf(operands uint8) (set uint64) {
	for n, operand := range &in.operands {
		if operands>>n&1 != 0 && operand < isa.NumRegs {
			set |= 1 << operand
		}
	}
	return set
}

func (p *packer) finishTuple(t *tuple) {
	written, staged := t.results[isa.FMA]|t.results[isa.ADD], uint64(0)
	if add := t.insts[isa.ADD]; add != nil {
		written, staged = written|add.stagedWrites, add.stagedReads
	}
	p.live = (p.live|p.next.ports)&^written | staged
	p.touched |= written | t.ports
	if t.fau.needsConstant() {
		t.place = p.pool.add(&t.fau)
	} else if t.fau.kind == mali.Uniform {
		t.place = p.placeUniforms(&t.fau)
	}
	p.next = t
	p.count++
}

// placeUniforms returns the fast uniform that holds the first word. Any second is beside it.
func (p *packer) placeUniforms(f *fau) int {
	if f.count == 1 {
		return int(p.push.Place(mali.Word(f.words[0])))
	}
	place, _, _ := p.push.PlacePair(mali.Word(f.words[0]), mali.Word(f.words[1]))
	return int(place)
}

// endsEarly reports whether to leave the FMA unit's work for the next message to pair with.
// That is worth a clause when there is little of it, and the ADD unit has nothing else to do.
func (p *packer) endsEarly() bool {
	w := &p.window
	messages := w.sends & w.pending
	if messages == 0 || bits.OnesCount64(w.byUnits[inFMA]&w.pending) > 2*bits.OnesCount64(messages) {
		return false
	}
	return w.anyReady(messages) && !w.anyReady((w.byUnits[inADD]|w.byUnits[inFMA|inADD])&w.pending&^messages)
}
