package regalloc

// Coalescing is done by choosing well, since a value that is defined where it
// will be wanted needs no copy. A value may be wanted as a lane of the first
// vector or fixed operand that reads it, or in the home of a phi that it feeds.
//
// The first value to be defined makes the plan for the others, and reserves
// their registers. A reservation only steers other values away while there is
// room elsewhere, so it can never cause a spill.

// hintDepth is how far a chain of phis is followed.
const hintDepth = 6

// noteVector points the lanes of the use at index head to it.
func (a *Allocator) noteVector(head, pos uint32) {
	op := &a.f.Operands[head]
	for lane := int(op.Len) - 1; lane >= 0; lane-- {
		if v := a.f.Operands[head+uint32(lane)].Value; v != 0 {
			val := &a.values[v]
			val.vector, val.vectorAt, val.lane, val.fixed = head+1, pos, uint8(lane), op.Flags&Fixed != 0
		}
	}
	if op.Flags&Fixed != 0 {
		a.noteFixed(op, pos)
	}
}

func (a *Allocator) noteFixedDefs(in *Inst, pos uint32) {
	defs := a.f.Defs(in)
	for i := range defs {
		if defs[i].Flags&Fixed != 0 {
			a.noteFixed(&defs[i], pos)
		}
	}
}

func (a *Allocator) noteFixed(op *Operand, pos uint32) {
	first := Reg(op.At)
	for r := first; r < first+Reg(op.Len)*a.machine.classes[op.Class].Size; r++ {
		a.fixedUnits.add(r, 1)
		a.fixedAt[r] = pos
	}
}

// passHints sends the wishes of a value to the one whose register it takes over.
func (a *Allocator) passHints(v Value, tied *Operand) {
	if from, to := &a.values[v], &a.values[tied.Value]; tied.Flags&Last != 0 && tied.Len == 1 && to.class == from.class {
		to.vector, to.vectorAt, to.lane, to.fixed, to.feeds = from.vector, from.vectorAt, from.lane, from.fixed, from.feeds
	}
}

// dropContestedHint forgets a fixed register that something else needs first.
func (a *Allocator) dropContestedHint(val *value) {
	if head := &a.f.Operands[val.vector-1]; a.fixedAt[Reg(head.At)+val.offset()] != val.vectorAt {
		val.vector, val.fixed = 0, false
	}
}

// offset is the value's distance in units from the start of its vector.
func (val *value) offset() Reg { return Reg(val.lane) * Reg(val.size) }

// choose returns a free register for v that is not in avoid, or NoReg.
func (a *Allocator) choose(v Value, avoid *Set) Reg {
	val := &a.values[v]
	class := &a.classes[val.class]
	if val.vector != 0 || val.feeds != 0 || val.home != NoReg {
		if r := a.wanted(v); r != NoReg && !avoid.has(r) && class.fits(r, 1, &a.taken) {
			return r
		}
	}
	if a.opts.LookAhead {
		return a.findUntil(class, val.end, avoid)
	}
	return a.findFree(class, 1, avoid)
}

// findFree returns room for n registers outside avoid, unreserved if possible.
func (a *Allocator) findFree(class *tierClass, n int, avoid *Set) Reg {
	if a.opts.Rotate {
		if r := a.findFresh(class, n, avoid); r != NoReg {
			return r
		}
	}
	if avoid == &nothing && n == 1 {
		if r := class.find(&a.taken, &a.reserved); r != NoReg {
			return r
		}
		return class.find(&a.taken, &nothing)
	}
	taken := a.taken
	for w := range class.words {
		taken[w] |= avoid[w]
	}
	if r := class.findVector(n, &taken, &a.reserved); r != NoReg {
		return r
	}
	return class.findVector(n, &taken, &nothing)
}

// findFresh returns unreserved room that this round has not used, and else starts another round.
func (a *Allocator) findFresh(class *tierClass, n int, avoid *Set) Reg {
	var busy Set
	for w := range class.words {
		busy[w] = a.taken[w] | a.reserved[w] | avoid[w]
	}
	r := class.findVector(n, &busy, &a.recent)
	if r == NoReg {
		a.recent = Set{}
		if r = class.findVector(n, &busy, &nothing); r == NoReg {
			return NoReg
		}
	}
	for lane := range Reg(n) {
		a.recent.add(r+lane*class.size, class.size)
	}
	return r
}

// wanted returns a free register in which v would save a copy, or NoReg.
func (a *Allocator) wanted(v Value) Reg {
	// Phis come first: a copy on a loop's edge costs more than one before a store.
	for u, depth := v, 0; u != 0 && depth < hintDepth; u, depth = a.values[u].feeds, depth+1 {
		if val := &a.values[u]; val.home != NoReg && !a.taken.overlaps(val.home, Reg(val.size)) {
			return val.home
		}
	}
	for u, depth := v, 0; u != 0 && depth < hintDepth; u, depth = a.values[u].feeds, depth+1 {
		if val := &a.values[u]; val.vector != 0 && val.vectorAt >= a.pos {
			if base := a.plan(val); base != NoReg {
				return base + val.offset()
			}
		}
	}
	return NoReg
}

// plan returns where the vector that reads val is to be, deciding now if
// nobody has. Until the vector is reached, its first operand's Reg is the plan.
func (a *Allocator) plan(val *value) Reg {
	head := &a.f.Operands[val.vector-1]
	if head.Flags&Fixed != 0 {
		return Reg(head.At)
	}
	if head.Reg != NoReg {
		return head.Reg
	}
	lanes, class := a.f.Operands[val.vector-1:][:head.Len], &a.classes[head.Class]
	base := a.planAroundLanes(lanes, class, val)
	if base == NoReg && a.opts.LookAhead {
		base = a.planOverDying(lanes, class, val)
	}
	if base == NoReg {
		base = a.findFree(class, len(lanes), &nothing)
	}
	if base != NoReg {
		head.Reg = base
		for lane := range Reg(len(lanes)) {
			r := base + lane*class.size
			a.reserved.add(r, class.size)
			a.lingering.remove(r, class.size)
			a.neededAt[r] = a.filledAt(&lanes[lane], val)
		}
	}
	return base
}

// planAroundLanes looks for a lane that already has a register, around which
// the rest of the vector will find room in time.
func (a *Allocator) planAroundLanes(lanes []Operand, class *tierClass, val *value) Reg {
candidates:
	for i := range lanes {
		r := a.values[lanes[i].Value].reg
		base := r - Reg(i)*class.size
		if r == NoReg || !class.fits(base, len(lanes), &nothing) || a.taken.overlaps(base+val.offset(), class.size) {
			continue
		}
		for j := range lanes {
			v := a.occupants[base+Reg(j)*class.size]
			if v != 0 && v != lanes[j].Value && a.values[v].end >= val.vectorAt {
				continue candidates
			}
		}
		return base
	}
	return NoReg
}

// chooseVector returns free registers outside avoid for a vector of
// definitions, or NoReg.
func (a *Allocator) chooseVector(lanes []Operand, avoid *Set) Reg {
	class := &a.classes[lanes[0].Class]
	for i := range lanes {
		val, offset := &a.values[lanes[i].Value], Reg(i)*class.size
		align := max(a.machine.classes[lanes[0].Class].VectorAlign, 1)
		if lanes[i].Flags&Last != 0 || val.vector != 0 && (val.offset()-offset)%align != 0 {
			continue
		}
		if r := a.wanted(lanes[i].Value); r != NoReg {
			if base := r - offset; class.fits(base, len(lanes), &a.taken) && class.fits(base, len(lanes), avoid) {
				return base
			}
			if a.opts.LookAhead && val.vector != 0 {
				a.dropUnstartedPlan(val)
			}
		}
	}
	return a.findFree(class, len(lanes), avoid)
}

// shareHome offers the register of a new value to the phis that it feeds.
func (a *Allocator) shareHome(val *value) {
	r := val.reg
	for depth := 0; val.feeds != 0 && depth < hintDepth; depth++ {
		if val = &a.values[val.feeds]; val.home != NoReg {
			return
		}
		val.home = r
		a.reserved.add(r, Reg(val.size))
	}
}

// unreserve ends a reservation, except of registers that fixed operands need.
func (a *Allocator) unreserve(r, size Reg) {
	if !a.fixedUnits.overlaps(r, size) {
		a.reserved.remove(r, size)
		a.neededAt[r%MaxUnits] = 0
	}
}
