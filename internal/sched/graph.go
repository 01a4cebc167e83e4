package sched

import "slices"

// A Node is an instruction of a Graph, numbered from 0 in the original order.
type Node uint32

// A Resource is anything that instructions read and write: a value, a register,
// a kind of memory. The caller numbers them, densely.
type Resource uint32

// An Edge says that the node at its far end and the one that holds it must
// keep their order, Latency cycles apart. It is 0 where only the order matters.
type Edge struct {
	Node    Node
	Latency uint32
}

// A Graph is the dependencies within a run of instructions. Give it each
// instruction in order: Add, then every Read, then every Write. It takes time
// and edges linear in the number of those calls; two nodes may be joined twice.
type Graph struct {
	nodes        []node
	preds, succs []Edge
	resources    []resource
	readers      []reader
	epoch        uint32
}

type node struct {
	firstPred, firstSucc uint32
	succCount            uint32
	depth, height        uint32
}

type resource struct {
	epoch      uint32
	writer     Node   // one more than the last writer
	latency    uint32 // of that write
	lastReader uint32 // one more than an index of Graph.readers
}

// The readers of a resource since its last write are a list.
type reader struct {
	node Node
	prev uint32
}

// Reset empties g, for resources numbered below n.
func (g *Graph) Reset(n int) {
	g.nodes, g.preds, g.readers = g.nodes[:0], g.preds[:0], g.readers[:0]
	if g.epoch++; n > len(g.resources) || g.epoch == 0 {
		g.resources, g.epoch = make([]resource, n+n/2), 1
	}
}

// Len returns the number of nodes.
func (g *Graph) Len() int { return len(g.nodes) }

// Add appends an instruction.
func (g *Graph) Add() Node {
	g.nodes = append(g.nodes, node{firstPred: uint32(len(g.preds))})
	return g.last()
}

func (g *Graph) last() Node { return Node(len(g.nodes) - 1) }

// After makes the last instruction follow an earlier one.
func (g *Graph) After(earlier Node, latency uint32) {
	if n := g.last(); earlier != n {
		g.preds = append(g.preds, Edge{earlier, latency})
		g.nodes[earlier].succCount++
		g.nodes[n].depth = max(g.nodes[n].depth, g.nodes[earlier].depth+latency)
	}
}

func (g *Graph) resource(r Resource) *resource {
	state := &g.resources[r]
	if state.epoch != g.epoch {
		*state = resource{epoch: g.epoch}
	}
	return state
}

// Read says that the last instruction reads r.
func (g *Graph) Read(r Resource) {
	state := g.resource(r)
	if state.writer != 0 {
		g.After(state.writer-1, state.latency)
	}
	g.readers = append(g.readers, reader{g.last(), state.lastReader})
	state.lastReader = uint32(len(g.readers))
}

// ReadValue is Read for a resource that will not be written again.
func (g *Graph) ReadValue(r Resource) {
	if state := &g.resources[r]; state.epoch == g.epoch && state.writer != 0 {
		g.After(state.writer-1, state.latency)
	}
}

// Write says that the last instruction writes r, which can be read latency cycles later.
func (g *Graph) Write(r Resource, latency uint32) {
	state := g.resource(r)
	if state.writer != 0 && state.lastReader == 0 {
		g.After(state.writer-1, 0)
	}
	for i := state.lastReader; i != 0; i = g.readers[i-1].prev {
		g.After(g.readers[i-1].node, 0)
	}
	state.writer, state.latency, state.lastReader = g.last()+1, latency, 0
}

// Preds returns the edges to what n must follow.
func (g *Graph) Preds(n Node) []Edge {
	if n == g.last() {
		return g.preds[g.nodes[n].firstPred:]
	}
	return g.preds[g.nodes[n].firstPred:g.nodes[n+1].firstPred]
}

// Depth returns the cycles that must pass before n can start.
func (g *Graph) Depth(n Node) uint32 { return g.nodes[n].depth }

// Invert prepares Succs and Height, which top-down schedulers need. Call it
// after the last instruction.
func (g *Graph) Invert() {
	g.succs = slices.Grow(g.succs[:0], len(g.preds))[:len(g.preds)]
	end := uint32(0)
	for i := range g.nodes {
		end += g.nodes[i].succCount
		g.nodes[i].firstSucc, g.nodes[i].height = end, 0
	}
	for n := len(g.nodes) - 1; n >= 0; n-- {
		for _, e := range g.Preds(Node(n)) {
			pred := &g.nodes[e.Node]
			pred.firstSucc--
			g.succs[pred.firstSucc] = Edge{Node(n), e.Latency}
			pred.height = max(pred.height, g.nodes[n].height+e.Latency)
		}
	}
}

// Succs returns the edges to what must follow n.
func (g *Graph) Succs(n Node) []Edge {
	return g.succs[g.nodes[n].firstSucc:][:g.nodes[n].succCount]
}

// Height returns the cycles that must pass between n's start and the last start.
func (g *Graph) Height(n Node) uint32 { return g.nodes[n].height }
