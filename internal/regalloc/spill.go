package regalloc

import "math/bits"

// A value that loses its register is stored once, straight after its
// definition. In SSA form that point dominates every reload, so evicting it
// again, on any path, is free. The victim is the value whose next use is
// furthest away, as in Belady's page replacement.

const (
	// copyCost is the cost of one instruction. Distances to next uses, in
	// instructions, only break ties.
	copyCost = 1 << 24
	farAway  = copyCost / 64

	noSlot = 1<<32 - 1
)

// cheapest returns the place outside avoid where lanes disturb least, or
// NoReg. With gathering, lanes that are already in place count in its favour.
func (a *Allocator) cheapest(lanes []Operand, gathering bool, avoid *Set) Reg {
	class := &a.classes[lanes[0].Class]
	best, bestCost := NoReg, int64(1<<62)
	for w := range class.words {
		for open := class.openVectors(w, len(lanes), avoid, &nothing); open != 0; open &= open - 1 {
			base := Reg(64*w + bits.TrailingZeros64(open))
			if v := a.occupant(base); len(lanes) == 1 && class.size == 1 && !gathering && v != 0 { // by far the commonest case
				if cost := a.evictionCost(&a.values[v]); cost < bestCost {
					best, bestCost = base, cost
				}
				continue
			}
			var cost int64
			for i := range lanes {
				r := base + Reg(i)*class.size
				if gathering && a.values[lanes[i].Value].reg == r {
					cost -= copyCost
					continue
				}
				for unit := r; unit < r+class.size; unit++ {
					if v := a.occupant(unit); v != 0 {
						cost += a.evictionCost(&a.values[v])
					}
				}
			}
			if cost < bestCost {
				best, bestCost = base, cost
			}
		}
	}
	return best
}

func (a *Allocator) evictionCost(val *value) int64 {
	distance := min(int64(val.next)-int64(a.pos), farAway)
	switch {
	case val.remat:
		return copyCost/2 - distance
	case val.slot != noSlot: // it needs no store
		return copyCost - 2*distance
	}
	return copyCost - distance
}

// dropRemat frees a register outside avoid that only holds a value that can be
// made again, and returns it, or NoReg.
func (a *Allocator) dropRemat(class ClassID, avoid *Set) Reg {
	c := &a.classes[class]
	for w := range c.words {
		for open := c.open(w, avoid, &nothing); open != 0; open &= open - 1 {
			r := Reg(64*w + bits.TrailingZeros64(open))
			if v := a.occupant(r); a.values[v].remat && Reg(a.values[v].size) == c.size {
				a.touch(v)
				a.release(v)
				return r
			}
		}
	}
	return NoReg
}

// spill makes sure that v, which is live and has no register, can be reloaded.
func (a *Allocator) spill(v Value) {
	val := &a.values[v]
	if val.remat || val.slot != noSlot {
		return
	}
	val.slot = a.newSlot(Reg(val.size), val.def, val.end)
	a.result.Moves = append(a.result.Moves, Move{
		order: 2 * (val.def + 1), Kind: Spill, Class: val.class, Src: val.defReg, Slot: val.slot,
	})
}

// newSlot returns memory that is free from position start, and takes it until end.
func (a *Allocator) newSlot(size Reg, start, end uint32) uint32 {
	a.failed = a.failed || !a.maySpill
	n := uint32(size)
	slot, found := uint32(0), false
	// The search is bounded, to stay linear when thousands of values spill.
	for tries := min(len(a.slotEnds), 64); tries > 0 && !found; tries-- {
		if slot = (a.nextSlot + n - 1) / n * n; int(slot+n) > len(a.slotEnds) {
			slot = 0
		}
		a.nextSlot, found = slot+n, int(slot+n) <= len(a.slotEnds)
		for unit := slot; found && unit < slot+n; unit++ {
			found = a.slotEnds[unit] < start
		}
	}
	if !found {
		slot = (uint32(len(a.slotEnds)) + n - 1) / n * n
		for len(a.slotEnds) < int(slot+n) {
			a.slotEnds = append(a.slotEnds, 0)
		}
	}
	for unit := range n {
		a.slotEnds[slot+unit] = end
	}
	return slot
}

// spillIdle evicts what the next two instructions do not read. Files apart from the first are left alone.
func (a *Allocator) spillIdle() {
	for v := range a.residents {
		if val := &a.values[v]; val.next > a.pos+2 && val.weight > 0 {
			a.release(v)
			a.spill(v)
		}
	}
}

// residents yields the values in registers. They may be released meanwhile.
func (a *Allocator) residents(yield func(Value) bool) {
	for w, units := range a.taken {
		for ; units != 0; units &= units - 1 {
			r := Reg(64*w + bits.TrailingZeros64(units))
			if v := a.occupants[r]; a.values[v].reg == r && !yield(v) {
				return
			}
		}
	}
}
