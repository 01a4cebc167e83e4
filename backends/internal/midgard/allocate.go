package midgard

import "github.com/shaderd/shaderd/backends/internal/midgard/isa"

// An allocator packs nodes into the lanes of the work registers, in one scan of
// the scheduled program: see slots.go. Where a node finds no slot, it or those
// in its way are evicted, whichever are wanted for longer, and the scan goes on.
type allocator struct {
	lifetimes
	code    *code
	lanes   [isa.MaxWorkRegisters][4]tenant
	evicted []nodeID
}

// A tenant is the latest node to have a lane of a register, and until when.
type tenant struct {
	node  nodeID
	until time
}

// run reports whether every node found a place.
func (a *allocator) run(c *code, s *scheduler, registers int) bool {
	a.code, a.lanes, a.evicted = c, [isa.MaxWorkRegisters][4]tenant{}, a.evicted[:0]
	a.analyze(c, s.bundles)
	placed := true
	for _, id := range a.order {
		if !a.pipeline(id, s.bundles) && !a.assign(id, registers) {
			a.makeRoom(id, registers)
			placed = false
		}
	}
	return placed
}

// used returns how many registers the last run took.
func (a *allocator) used() int {
	n := len(a.lanes)
	for n > 1 && a.lanes[n-1] == [4]tenant{} {
		n--
	}
	return n
}

// pipeline gives a pipeline register to a node that only passes from a bundle's first stage to its second.
func (a *allocator) pipeline(id nodeID, bundles []bundle) bool {
	life, n := &a.of[id], &a.code.nodes[id]
	if life.first%timesPerBundle != 1 || life.last > life.first+1 {
		return false
	}
	b := &bundles[life.first/timesPerBundle]
	if n.reg, n.shift = isa.RegPipeline+1, 0; b.units[isa.VMul] != 0 && !b.isTest.Has(isa.VMul) && a.code.insts[b.units[isa.VMul]-1].dest == id {
		n.reg = isa.RegPipeline
	}
	return true
}

func (a *allocator) assign(id nodeID, registers int) bool {
	n, life := &a.code.nodes[id], &a.of[id]
	for r := range registers {
	slots:
		for shift := 0; shift <= n.lastShift() && n.avoid>>r&1 == 0; shift++ {
			for lanes := n.lanes; lanes != 0; lanes &= lanes - 1 {
				if lane := lanes.First(); a.lanes[r][lane+shift].until >= life.from[lane] {
					continue slots
				}
			}
			a.occupy(id, r, shift)
			return true
		}
	}
	return false
}

func (a *allocator) occupy(id nodeID, r, shift int) {
	n, life := &a.code.nodes[id], &a.of[id]
	n.reg, n.shift = isa.Reg(r), uint8(shift)
	for lanes := n.lanes; lanes != 0; lanes &= lanes - 1 {
		if lane := lanes.First(); life.from[lane] != never {
			a.lanes[r][lane+shift] = tenant{id, life.to[lane]}
		}
	}
}

// makeRoom finds the slot whose soonest-ending tenant ends latest, and evicts its tenants or else the newcomer.
func (a *allocator) makeRoom(id nodeID, registers int) {
	n, life := &a.code.nodes[id], &a.of[id]
	best, bestReg, bestShift := life.last, -1, 0
	if n.brief {
		best = 0
	}
	for r := range registers {
		for shift := 0; shift <= n.lastShift() && n.avoid>>r&1 == 0; shift++ {
			soonest := never
			a.eachInTheWay(id, r, shift, func(t *tenant) {
				if soonest = min(soonest, t.until); a.code.nodes[t.node].brief {
					soonest = 0
				}
			})
			if soonest > best {
				best, bestReg, bestShift = soonest, r, shift
			}
		}
	}
	if bestReg < 0 {
		if !n.brief {
			a.evicted = append(a.evicted, id)
		}
		return
	}
	a.eachInTheWay(id, bestReg, bestShift, func(t *tenant) {
		gone := t.node
		a.evicted = append(a.evicted, gone)
		for lane := range a.lanes[bestReg] {
			if a.lanes[bestReg][lane].node == gone {
				a.lanes[bestReg][lane] = tenant{}
			}
		}
	})
	a.occupy(id, bestReg, bestShift)
}

func (a *allocator) eachInTheWay(id nodeID, r, shift int, f func(*tenant)) {
	for lanes := a.code.nodes[id].lanes; lanes != 0; lanes &= lanes - 1 {
		if t := &a.lanes[r][lanes.First()+shift]; t.until >= a.of[id].from[lanes.First()] {
			f(t)
		}
	}
}
