package regalloc

// Placing an instruction's operands may move other values out of their way.
// Values are moved freely while deciding, at no cost. Only the difference
// between where each started and where it ended becomes code, as one parallel
// copy before the instruction.

// place assigns the operands of the instruction at a.pos.
func (a *Allocator) place(in *Inst) {
	defs, uses := a.f.Defs(in), a.f.Uses(in)
	if !a.readInPlace(uses) {
		a.gather(uses)
	}
	if a.pos >= a.lingerEnd {
		a.endLingering()
	}
	var flags Flags
	for i := range uses {
		op := &uses[i]
		a.values[op.Value].next, flags = op.next, flags|op.Flags
		if op.Flags&Last != 0 {
			a.release(op.Value)
		}
	}
	if len(defs) == 1 && !defs[0].placed() && defs[0].Value != 0 {
		r := a.choose(defs[0].Value, &nothing)
		if flags&Lingers != 0 {
			r = a.overwriteOwnSource(&defs[0], uses, r)
		}
		if r != NoReg {
			a.define(&defs[0], r)
			defs = nil
		}
	}
	if len(defs) > 0 {
		a.placeDefs(defs, uses)
	}
	if len(a.touched) > 0 {
		a.repair(uses)
	}
	if flags&Lingers != 0 {
		a.linger(uses)
	}
	if a.opts.ForceSpills {
		a.spillIdle()
	}
}

// readInPlace is the usual case: scalars that are already in registers.
func (a *Allocator) readInPlace(uses []Operand) bool {
	for i := range uses {
		op := &uses[i]
		r := a.values[op.Value].reg
		if r == NoReg || op.placed() {
			return false
		}
		op.Reg = r
	}
	return true
}

// gather brings every use into a register that suits it, the most constrained first.
func (a *Allocator) gather(uses []Operand) {
	var locked Set
	for i := range uses {
		if op := &uses[i]; op.Flags&Fixed != 0 {
			a.gatherAt(uses[i:][:op.Len], Reg(op.At), &locked)
		}
	}
	for i := range uses {
		if op := &uses[i]; op.Len > 1 && op.Flags&Fixed == 0 {
			lanes := uses[i:][:op.Len]
			a.gatherAt(lanes, a.baseForUses(lanes, &locked), &locked)
		}
	}
	for i := range uses {
		if op := &uses[i]; !op.placed() && a.values[op.Value].reg != NoReg {
			op.Reg = a.values[op.Value].reg
			locked.add(op.Reg, a.classes[op.Class].size)
		} else if !op.placed() {
			op.Reg = NoReg
		}
	}
	for i := range uses {
		if op := &uses[i]; op.Reg == NoReg && !op.placed() {
			if op.Reg = a.values[op.Value].reg; op.Reg != NoReg {
				continue // an earlier operand loaded it
			}
			r := a.choose(op.Value, &locked)
			if r == NoReg {
				r = a.cheapest(uses[i:i+1], false, &locked)
			}
			a.gatherAt(uses[i:i+1], r, &locked)
		}
	}
}

// baseForUses chooses where to gather a vector, and ends its reservation.
func (a *Allocator) baseForUses(lanes []Operand, locked *Set) Reg {
	class := &a.classes[lanes[0].Class]
	if planned := lanes[0].Reg; planned != NoReg {
		for lane := range Reg(len(lanes)) {
			a.unreserve(planned+lane*class.size, class.size)
		}
	}
	best, bestMissing := NoReg, len(lanes)
	for i := range lanes {
		r := a.values[lanes[i].Value].reg
		base := r - Reg(i)*class.size
		if r == NoReg || base == best || !class.fits(base, len(lanes), locked) {
			continue
		}
		missing := 0
		for j := range lanes {
			if at := base + Reg(j)*class.size; lanes[j].Value != 0 && a.values[lanes[j].Value].reg != at {
				missing++
				if a.taken.overlaps(at, class.size) {
					missing++
				}
			}
		}
		if missing < bestMissing {
			best, bestMissing = base, missing
		}
	}
	if best == NoReg {
		best = a.findFree(class, len(lanes), locked)
	}
	if best == NoReg {
		best = a.cheapest(lanes, true, locked)
	}
	return best
}

// gatherAt puts lanes in the registers from base on, and locks them.
func (a *Allocator) gatherAt(lanes []Operand, base Reg, locked *Set) {
	if base == NoReg {
		a.failed, base = true, 0
	}
	size, before := a.classes[lanes[0].Class].size, *locked
	for i := range lanes {
		lanes[i].Reg = base + Reg(i)*size
		locked.add(lanes[i].Reg, size)
	}
	for i := range lanes {
		op := &lanes[i]
		val := &a.values[op.Value]
		if op.Value == 0 || val.reg == op.Reg {
			continue
		}
		a.touch(op.Value)
		a.vacate(op.Reg, size, locked)
		// A value that lives on keeps its register, where loops and phis
		// expect it, and the lane gets a copy for this instruction alone.
		if val.reg == NoReg || op.Flags&Last != 0 && !before.has(val.reg) && !locked.has(val.reg) {
			a.release(op.Value)
			a.assign(op.Value, op.Reg)
		}
	}
}

// placeDefs is the general case of placing definitions.
func (a *Allocator) placeDefs(defs, uses []Operand) {
	read := a.unitsOf(uses)
	var written Set
	for _, forced := range [2]bool{true, false} {
		for i := range defs {
			op := &defs[i]
			if op.Len == 0 || (op.Flags&(Fixed|Tied) != 0) != forced {
				continue
			}
			lanes, size := defs[i:][:op.Len], a.classes[op.Class].size
			base := a.baseForDefs(lanes, uses, &read, &written)
			if base == NoReg {
				a.failed, base = true, 0
			}
			for lane := range Reg(len(lanes)) {
				written.add(base+lane*size, size)
			}
			a.recent = a.recent.Union(written)
			// What gives way moves before the instruction, so not to a register that it reads.
			busy := read.Union(written)
			for lane := range lanes {
				a.vacate(base+Reg(lane)*size, size, &busy)
				a.define(&lanes[lane], base+Reg(lane)*size)
			}
		}
	}
}

func (a *Allocator) baseForDefs(lanes, uses []Operand, read, written *Set) Reg {
	head, avoid := &lanes[0], *written
	switch {
	case head.Flags&Fixed != 0:
		return Reg(head.At)
	case head.Flags&Tied != 0:
		return uses[head.At].Reg
	case head.Flags&EarlyClobber != 0:
		avoid = avoid.Union(*read)
	}
	if base := a.chooseVector(lanes, &avoid); base != NoReg {
		return base
	}
	return a.cheapest(lanes, false, &avoid)
}

func (a *Allocator) unitsOf(operands []Operand) (units Set) {
	for i := range operands {
		units.add(operands[i].Reg, a.classes[operands[i].Class].size)
	}
	return units
}

// vacate moves whatever is in a register to a free one outside avoid. What
// finds none is left without, and repair spills it.
func (a *Allocator) vacate(r, size Reg, avoid *Set) {
	for unit := r; unit < r+size; unit++ {
		v := a.occupants[unit]
		if v == 0 {
			continue
		}
		a.touch(v)
		a.release(v)
		if val := &a.values[v]; !val.remat {
			to := a.findFree(&a.classes[val.class], 1, avoid)
			if to == NoReg {
				to = a.dropRemat(val.class, avoid)
			}
			if to != NoReg {
				a.assign(v, to)
			}
		}
	}
}

// touch remembers where v was before this instruction.
func (a *Allocator) touch(v Value) {
	if val := &a.values[v]; !val.touched {
		val.touched, val.origin = true, val.reg
		a.touched = append(a.touched, v)
	}
}

// repair emits the copy that brings about what placing an instruction decided.
func (a *Allocator) repair(uses []Operand) {
	var filled Set
	for i := range uses {
		op := &uses[i]
		if val := &a.values[op.Value]; val.touched && !filled.has(op.Reg) {
			filled.add(op.Reg, 1)
			a.copyTo(op.Reg, op.Value)
		}
	}
	for i := range uses {
		if op := &uses[i]; op.Flags&Last != 0 {
			a.values[op.Value].touched = false
		}
	}
	for _, v := range a.touched {
		val := &a.values[v]
		switch {
		case !val.touched: // it has died
		case val.reg == NoReg:
			a.spill(v)
		case !filled.has(val.reg):
			a.copyTo(val.reg, v)
		}
		val.touched, val.origin = false, NoReg
	}
	a.touched = a.touched[:0]
	if len(a.copies) > 0 {
		busy := a.taken.Union(a.unitsOf(uses))
		a.emitCopies(a.pos, &busy)
	}
}
