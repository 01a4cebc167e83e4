package regalloc

// Liveness takes one backward pass, with no iteration. A value that is live at
// a loop's header was defined before the loop, and is either read inside it or
// live at one of its exits. Both can be seen from the back edge, by looking
// over the loop once, before the pass walks through it.
//
// The same pass removes dead instructions, chains each value's uses for
// spilling, and notes where each value would like to be (see hint.go).

// never is the position of a use that does not come.
const never = 1<<32 - 1

// A span is a range of a pooled list.
type span struct{ start, end uint32 }

// Analyze finds what is live in f, marks its Dead instructions and Last
// operands, and returns its highest register pressure. Call it before
// Allocate, and again after reordering instructions.
func (a *Allocator) Analyze(f *Func, m *Machine) int {
	a.f, a.machine = f, m
	a.values = resize(a.values, len(f.Values))
	clear(a.values)
	for v, info := range f.Values {
		val := &a.values[v]
		val.reg, val.origin, val.home, val.next = NoReg, NoReg, NoReg, never
		val.class, val.remat = info.Class, info.Remat
		val.weight, val.size = m.weights[info.Class], uint8(m.classes[info.Class].Size)
	}
	a.blocks = resize(a.blocks, len(f.Blocks))
	clear(a.blocks)
	a.liveIns, a.fixedUnits = a.liveIns[:0], Set{}
	a.epoch, a.maxPressure = 0, 0
	for b := int32(len(f.Blocks)) - 1; b >= 0; b-- {
		a.analyzeBlock(b)
		a.maxPressure = max(a.maxPressure, a.blocks[b].pressure)
	}
	return a.maxPressure
}

// LiveIn returns the values live on entry to a block, without its phis.
func (a *Allocator) LiveIn(b int32) []Value {
	s := a.blocks[b].liveIn
	return a.liveIns[s.start:s.end]
}

// Pressure returns a block's highest register pressure.
func (a *Allocator) Pressure(b int32) int { return a.blocks[b].pressure }

func (a *Allocator) analyzeBlock(b int32) {
	f, block := a.f, &a.f.Blocks[b]
	a.epoch++
	a.live, a.pressure = a.live[:0], 0
	for _, succ := range block.Succs {
		if succ > b {
			for _, v := range a.LiveIn(succ) {
				a.markLive(v, block.End)
			}
		} else if succ != NoBlock {
			a.markLoopLive(succ, b)
		}
	}
	if block.Succs[0] != NoBlock && block.Succs[1] == NoBlock {
		a.linkPhis(b, block.Succs[0])
	}

	peak := a.pressure
	for pos := block.End; pos > block.Start; {
		pos--
		in := &f.Insts[pos]
		if in.Kind == Dead {
			continue
		}
		after := a.pressure
		unread, needed := a.analyzeDefs(pos, f.Defs(in))
		if !needed && in.Kind == Plain && in.Writes == 0 {
			in.Kind = Dead
			continue
		}
		a.analyzeUses(pos, in)
		if defs := f.Defs(in); len(defs) == 1 && defs[0].Flags&Tied != 0 {
			a.passHints(defs[0].Value, &f.Uses(in)[defs[0].At])
		}
		peak = max(peak, after+unread, a.pressure)
	}

	start := uint32(len(a.liveIns))
	if b > 0 {
		for _, v := range a.live {
			if a.values[v].stamp == a.epoch {
				a.liveIns = append(a.liveIns, v)
			}
		}
	}
	a.blocks[b].liveIn, a.blocks[b].pressure = span{start, uint32(len(a.liveIns))}, peak
}

func (a *Allocator) markLive(v Value, pos uint32) {
	if val := &a.values[v]; val.stamp != a.epoch {
		val.stamp, val.end = a.epoch, max(val.end, pos)
		a.pressure += int(val.weight)
		a.live = append(a.live, v)
	}
}

// markLoopLive marks what is live across the back edge from latch to header.
func (a *Allocator) markLoopLive(header, latch int32) {
	f, end := a.f, a.f.Blocks[latch].End
	a.blocks[header].latch = latch
	inside := ^a.epoch // a stamp that no block uses
	mark := func(v Value) {
		if val := &a.values[v]; v != 0 && !val.remat && val.stamp != inside {
			a.markLive(v, end)
		}
	}
	for _, block := range f.Blocks[header : latch+1] {
		for pos := block.Start; pos < block.End; pos++ {
			if in := &f.Insts[pos]; in.Kind != Dead {
				for _, op := range f.Uses(in) {
					mark(op.Value)
				}
				for _, op := range f.Defs(in) {
					a.values[op.Value].stamp = inside
				}
			}
		}
		for _, succ := range block.Succs {
			if succ > latch {
				for _, v := range a.LiveIn(succ) {
					mark(v)
				}
			}
		}
	}
}

// linkPhis tells the arguments that block b passes which phis they feed, and
// drops those of phis already known to be dead.
func (a *Allocator) linkPhis(b, succ int32) {
	args := a.f.args(b)
	for i, phi := range a.f.phis(succ) {
		if succ > b && phi.Flags&Last != 0 {
			args[i].Value = 0
		} else if arg := &a.values[args[i].Value]; arg.feeds == 0 && args[i].Value != phi.Value {
			arg.feeds = phi.Value
		}
	}
}

// analyzeDefs ends the lives of defs. It returns the pressure of those that
// nothing reads, and whether any is read.
func (a *Allocator) analyzeDefs(pos uint32, defs []Operand) (unread int, needed bool) {
	for i := range defs {
		op := &defs[i]
		val := &a.values[op.Value]
		op.next, val.def = val.next, pos
		if val.stamp == a.epoch {
			op.Flags &^= Last
			val.stamp, needed = 0, true
			a.pressure -= int(val.weight)
			if val.vector != 0 {
				a.dropContestedHint(val)
			}
		} else {
			op.Flags |= Last
			unread += int(a.machine.weights[op.Class])
		}
	}
	for i := range defs {
		if op := &defs[i]; op.Flags&Fixed != 0 && pos > 0 {
			a.noteFixed(op, pos)
		}
	}
	return unread, needed
}

func (a *Allocator) analyzeUses(pos uint32, in *Inst) {
	uses := a.f.Uses(in)
	for i := len(uses) - 1; i >= 0; i-- {
		op := &uses[i]
		op.Reg, op.Flags = NoReg, op.Flags&^Last
		if op.Value != 0 {
			val := &a.values[op.Value]
			op.next, val.next = val.next, pos
			switch {
			case val.remat:
				if op.next == never {
					op.Flags |= Last
				}
			case val.stamp != a.epoch:
				op.Flags |= Last
				a.markLive(op.Value, pos)
			}
		}
		if op.Len != 0 && op.placed() {
			a.noteVector(in.first+uint32(in.defs)+uint32(i), pos)
		}
	}
}

// resize returns s with n elements of unspecified contents.
func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/2)
	}
	return s[:n]
}
