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

// Pressure is the register pressure of a block.
type Pressure struct {
	Entry int // without its phis
	Peak  int
	Exit  int // before its Jump or Branch
}

// Analyze finds what is live in f, marks its Dead instructions and Last
// operands, and returns its highest register pressure. Call it before
// Allocate, and again after reordering instructions.
func (a *Allocator) Analyze(f *Func, m *Machine) int {
	a.f, a.machine = f, m
	a.values = resize(a.values, len(f.Values))
	values := a.values[:len(f.Values)]
	for v, info := range f.Values {
		values[v] = m.unseen[info.Class]
		values[v].remat = info.Remat
	}
	values[0].remat, values[0].weight = true, 0 // so that it is never live
	a.blocks = resize(a.blocks, len(f.Blocks))
	clear(a.blocks)
	a.across.reset()
	a.fixedUnits, a.maxPressure = Set{}, 0
	for b := int32(len(f.Blocks)) - 1; b >= 0; b-- {
		a.startAtExit(b)
		a.analyzeBlock(b)
		a.maxPressure = max(a.maxPressure, a.blocks[b].pressure.Peak)
	}
	values[0].remat = false
	return a.maxPressure
}

// Pressure returns that of block b.
func (a *Allocator) Pressure(b int32) Pressure { return a.blocks[b].pressure }

// startAtExit marks what is live out of block b.
func (a *Allocator) startAtExit(b int32) {
	succs := a.f.Blocks[b].Succs
	first := &blockState{}
	if succs[0] > b {
		first = &a.blocks[succs[0]]
	}
	a.across.restore(first.liveIn)
	a.pressure = first.pressure.Entry
	if succs[1] != NoBlock {
		a.joinLiveIn(succs[1], never)
	} else if succs[0] != NoBlock {
		if succs[0] <= b {
			a.markLoopLive(succs[0], b)
		}
		a.linkPhis(b, succs[0])
	}
}

// analyzeBlock is the one loop over all operands, so the usual kinds are dealt with in line.
func (a *Allocator) analyzeBlock(b int32) {
	values, operands, block, state := a.values, a.f.Operands, a.f.Blocks[b], &a.blocks[b]
	insts, pressure, peak := a.f.Insts[:block.End], a.pressure, a.pressure
	for pos := block.End; pos > block.Start; {
		pos--
		in := &insts[pos]
		if in.Kind == Dead {
			continue
		}
		firstUse := in.first + uint32(in.defs)
		needed, flags, during := in.Kind != Plain || in.Writes != 0, Flags(0), pressure
		for i := in.first; i < firstUse; i++ {
			op := &operands[i]
			val := &values[op.Value]
			live := val.end != 0
			if val.bit != 0 {
				live = a.across.retire(val.bit)
			}
			op.next, val.def, flags = val.next, pos, flags|op.Flags
			if live {
				op.Flags, needed, pressure = op.Flags&^Last, true, pressure-int(val.weight)
			} else {
				op.Flags, during = op.Flags|Last, during+int(a.machine.weights[op.Class])
			}
			if live && val.fixed {
				a.dropContestedHint(val)
			}
		}
		if flags&Fixed != 0 && pos > 0 {
			a.noteFixedDefs(in, pos)
		}
		if !needed {
			in.Kind = Dead
			continue
		}
		in.scalar = in.defs == 1 && flags&^Last == 0 && operands[in.first].Value != 0
		for i := firstUse + uint32(in.uses); i > firstUse; {
			i--
			op := &operands[i]
			val := &values[op.Value]
			last := flagIf(val.next == never, Last)
			if val.bit != 0 {
				last = flagIf(a.across.add(val.bit), Last)
			}
			op.Reg, op.Flags, op.next, val.next = NoReg, op.Flags&^Last|last, val.next, pos
			if !val.remat {
				val.end, pressure = max(val.end, pos), pressure+int(last/Last)*int(val.weight)
			}
			if op.Len != 1 || op.Flags&^Last != 0 {
				if in.scalar = false; op.Len != 0 && op.placed() {
					a.noteVector(i, pos)
				}
			}
		}
		if flags&Tied != 0 && in.defs == 1 {
			def := &operands[in.first]
			a.passHints(def.Value, &operands[firstUse+uint32(def.At)])
		}
		if peak = max(peak, during, pressure); in.Kind != Plain && in.Kind != Head {
			state.pressure.Exit = pressure
		}
	}
	state.pressure.Entry, state.pressure.Peak = pressure, peak
	if b > 0 {
		a.admitUses(block.Start, block.End, 0)
		state.liveIn = a.across.save()
	}
}

func flagIf(condition bool, flag Flags) Flags {
	if !condition {
		flag = 0
	}
	return flag
}

// admitUses makes live, at least until a position, what the instructions start to end-1 read from before them.
func (a *Allocator) admitUses(start, end, until uint32) {
	for pos := start; pos < end; pos++ {
		in := &a.f.Insts[pos]
		if in.Kind == Dead {
			continue
		}
		for _, op := range a.f.Uses(in) {
			val := &a.values[op.Value]
			if val.def >= start || val.remat {
				continue
			}
			val.end = max(val.end, until)
			if val.bit == 0 {
				val.bit = a.across.admit(op.Value)
			} else if !a.across.add(val.bit) {
				continue
			}
			a.pressure += int(val.weight)
		}
	}
}

// markLoopLive marks what is live across the back edge from latch to header.
func (a *Allocator) markLoopLive(header, latch int32) {
	f, start, end := a.f, a.f.Blocks[header].Start, a.f.Blocks[latch].End
	a.blocks[header].latch = latch
	for pos := start; pos < end; pos++ {
		if in := &f.Insts[pos]; in.Kind != Dead {
			for _, op := range f.Defs(in) {
				a.values[op.Value].def = pos
			}
		}
	}
	a.admitUses(start, end, end)
	for _, block := range f.Blocks[header : latch+1] {
		for _, succ := range block.Succs {
			if succ > latch {
				a.joinLiveIn(succ, start)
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

// resize returns s with n elements of unspecified contents.
func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/2)
	}
	return s[:n]
}
