package midgard

import (
	"math"
	"slices"

	"github.com/shaderd/shaderd/backends/internal/midgard/isa"
)

// A time is a point in the scheduled program. Each bundle has four: its first
// stage reads and then writes, and then its second does.
type time int32

const (
	timesPerBundle      = 4
	never          time = math.MaxInt32
	// blendRegisters are those that a writeout, which may call a blend shader, leaves undefined.
	blendRegisters = 0b1111
)

// A lifetime is when each lane of a node holds something that matters.
//
// Control flow is structured and nodes are SSA, so no fixed point is needed: a
// lane lives from its first write to its last read, and on to the end of every
// loop that it was written outside of and is read in.
type lifetime struct {
	from, to    [4]time
	first, last time
}

type lifetimes struct {
	of    []lifetime // by node
	order []nodeID   // the work nodes, by first write
}

func (l *lifetimes) analyze(c *code, bundles []bundle) {
	l.of, l.order = slices.Grow(l.of[:0], len(c.nodes))[:len(c.nodes)], l.order[:0]
	for i := range l.of {
		l.of[i] = lifetime{from: [4]time{never, never, never, never}, first: never}
	}
	firstWriteout := never
	for b, block := range c.blocks {
		for n := block.firstBundle; n < c.bundleAt(int32(b+1), bundles); n++ {
			now, next := time(n*timesPerBundle), &bundles[n]
			if next.kind == writeoutKind {
				firstWriteout = min(firstWriteout, now+timesPerBundle-1)
				c.keepFromWriteout(&c.insts[next.units[0]-1])
			}
			for u, i := range next.units {
				if i == 0 {
					continue
				}
				in, read, written, first, last := &c.insts[i-1], now, now+timesPerBundle-1, 0, len(inst{}.src)
				if next.kind == aluKind {
					read += time(2 * isa.Unit(u).Stage())
					if written, last = read+1, testLeft; next.isTest.Has(isa.Unit(u)) {
						first, last = testLeft, testRight+1
					}
				}
				for j := first; j < last; j++ {
					l.read(c, bundles, in, j, read, block.loop)
				}
				if first == 0 {
					l.write(c, in, written)
				}
			}
		}
	}
	for _, n := range l.order {
		if l.of[n].last > firstWriteout {
			c.nodes[n].avoid |= blendRegisters
		}
	}
}

// bundleAt returns the first bundle of a block, or the end of the program.
func (c *code) bundleAt(block int32, bundles []bundle) int32 {
	if int(block) == len(c.blocks) {
		return int32(len(bundles))
	}
	return c.blocks[block].firstBundle
}

func (l *lifetimes) read(c *code, bundles []bundle, in *inst, j int, now time, innermost int32) {
	o := &in.src[j]
	if o.kind != inNode || c.nodes[o.index].class != workClass {
		return
	}
	life := &l.of[o.index]
	for lanes := in.lanesRead(j); lanes != 0; lanes &= lanes - 1 {
		lane, until := lanes.First(), now
		for loop := innermost; loop != 0 && life.from[lane] < time(c.blocks[loop-1].firstBundle*timesPerBundle); loop = c.blocks[loop-1].outerLoop {
			until = time(c.bundleAt(c.blocks[loop-1].afterLoop, bundles)*timesPerBundle) - 1
		}
		life.to[lane], life.last = max(life.to[lane], until), max(life.last, until)
	}
}

func (l *lifetimes) write(c *code, in *inst, now time) {
	if in.dest == 0 || c.nodes[in.dest].class != workClass {
		return
	}
	life := &l.of[in.dest]
	if life.first == never {
		life.first, l.order = now, append(l.order, in.dest)
	}
	for lanes := in.mask; lanes != 0; lanes &= lanes - 1 {
		lane := lanes.First()
		life.from[lane], life.to[lane] = min(life.from[lane], now), max(life.to[lane], now)
	}
	life.last = max(life.last, now)
}

// keepFromWriteout keeps a writeout's operands out of the registers that it
// writes, since it may run again. A colour that is already in place may stay.
func (c *code) keepFromWriteout(in *inst) {
	written := uint16(0b011)
	if in.src[secondColorSrc].kind != absent {
		written = 0b111
	}
	for j, o := range in.src {
		if o.kind == inNode {
			n := &c.nodes[o.index]
			if n.avoid |= written; j == colorSrc && n.reads == 1 {
				n.avoid, n.aligned = n.avoid&^1, true
			}
		}
	}
}
