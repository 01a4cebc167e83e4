package midgard

import (
	"slices"

	"github.com/shaderd/shaderd/backends/internal/midgard/isa"
)

// A graph holds the order that the instructions of each block must keep.
type graph struct {
	waits []int32 // by instruction: how many later ones must be placed first
	first []int32 // by instruction: where its edges start
	edges []edge

	lastWrite [][4]int32 // by node and lane: one more than an instruction
	readers   []int32    // of mutable nodes, in this block
	loads     []int32    // since the last store
}

// An edge leads to an earlier instruction.
type edge struct {
	to int32
	// late is for an operand that is read in a bundle's first stage, wherever the rest of its instruction is.
	late bool
}

func (g *graph) build(c *code) {
	g.waits = slices.Grow(g.waits[:0], len(c.insts))[:len(c.insts)]
	g.lastWrite = slices.Grow(g.lastWrite[:0], len(c.nodes))[:len(c.nodes)]
	clear(g.waits)
	clear(g.lastWrite)
	g.first, g.edges = g.first[:0], g.edges[:0]
	for _, b := range c.blocks {
		lastStore := int32(-1)
		g.readers, g.loads = g.readers[:0], g.loads[:0]
		for i := b.start; i < b.end; i++ {
			g.first = append(g.first, int32(len(g.edges)))
			if in := &c.insts[i]; in.kind != deleted {
				g.registerEdges(c, i, b.start)
				lastStore = g.memoryEdges(c, in, i, lastStore)
			}
		}
	}
	g.first = append(g.first, int32(len(g.edges)))
}

func (g *graph) add(to int32, late bool) {
	if n := len(g.edges); n == int(g.first[len(g.first)-1]) || g.edges[n-1] != (edge{to, late}) {
		g.edges = append(g.edges, edge{to, late})
		g.waits[to]++
	}
}

func (g *graph) registerEdges(c *code, i, blockStart int32) {
	in := &c.insts[i]
	readsMutable := false
	in.readsSpecial = false
	for j := range in.src {
		if o := &in.src[j]; o.kind == inNode {
			n, writers, previous := &c.nodes[o.index], &g.lastWrite[o.index], int32(0)
			readsMutable = readsMutable || n.mutable
			in.readsSpecial = in.readsSpecial || n.class != workClass
			for lanes := in.lanesRead(j); lanes != 0; lanes &= lanes - 1 {
				if writer := writers[lanes.First()&3]; writer > blockStart && writer != previous {
					g.add(writer-1, j >= testLeft && in.kind == aluKind)
					previous = writer
				}
			}
		}
	}
	if c.nodes[in.dest].mutable {
		for _, reader := range g.readers {
			if slices.ContainsFunc(c.insts[reader].src[:], func(o operand) bool { return o.kind == inNode && o.index == uint32(in.dest) }) {
				g.add(reader, false)
			}
		}
	}
	for lanes := in.mask; lanes != 0; lanes &= lanes - 1 {
		writer := &g.lastWrite[in.dest][lanes.First()]
		if *writer > blockStart {
			g.add(*writer-1, false)
		}
		*writer = i + 1
	}
	if readsMutable {
		g.readers = append(g.readers, i)
	}
}

// memoryEdges keeps each store in its place among the accesses to writable memory. It returns the last store.
func (g *graph) memoryEdges(c *code, in *inst, i, lastStore int32) int32 {
	if in.kind != memoryKind || c.nodes[in.dest].class == spilledClass || in.src[spillSrc].kind != absent {
		return lastStore
	}
	if form := c.messages[in.extra].Op.Form(); form != isa.Addressed && form != isa.Atomic && form != isa.OfImage {
		return lastStore
	}
	if lastStore >= 0 {
		g.add(lastStore, false)
	}
	if !c.hasEffect(in) {
		g.loads = append(g.loads, i)
		return lastStore
	}
	for _, load := range g.loads {
		g.add(load, false)
	}
	g.loads = g.loads[:0]
	return i
}
