// Package sched orders instructions. A [Graph] holds their dependencies, for any
// scheduler; a [Scheduler] reorders the blocks of an SSA program before register
// allocation, trading latency against register pressure.
//
// The Scheduler fills each block from the bottom, where it knows what is live.
// While pressure is below the limit it hides latency. At the limit it takes the
// instruction that frees the most registers, which places definitions just
// before their uses (Goodman and Hsu, "Code scheduling and register allocation
// in large basic blocks"). Ties keep the original order. Each step looks at a
// bounded number of candidates, so a huge block costs no more per instruction.
package sched

import (
	"math/bits"
	"slices"

	"github.com/shaderd/shaderd/internal/regalloc"
)

// window is how many ready instructions a step considers, latest first.
const window = 24

// Options say what to schedule for.
type Options struct {
	// Limit is the register pressure to stay within.
	Limit int
	// HideLatency reorders every block. Without it, only those above Limit.
	HideLatency bool
}

// A Scheduler holds memory that is reused from one program to the next. The
// zero Scheduler is ready.
type Scheduler struct {
	f       *regalloc.Func
	machine *regalloc.Machine
	opts    Options
	graph   Graph

	insts   []regalloc.Inst // by Node
	order   []regalloc.Inst // the schedule so far, from the bottom
	ready   []Node          // ascending
	free    []Node          // ready instructions that do not raise pressure
	waiting []uint32        // for each node, how many successors are not yet placed
	due     []uint32        // the cycle, from the bottom, from which it stalls nothing
	freed   []int32         // for each node, the pressure of its results that are read
	// costs is the pressure that reading a value adds above this point. Only those that the block names are set.
	costs    []uint8
	cycle    uint32
	pressure int
}

// Schedule reorders f, which a has analysed, and reports whether it changed
// anything. If so, analyse it again. A block keeps its order unless the new one
// is within the limit or has less pressure.
func (s *Scheduler) Schedule(f *regalloc.Func, m *regalloc.Machine, a *regalloc.Allocator, opts Options) bool {
	s.f, s.machine, s.opts = f, m, opts
	s.costs = slices.Grow(s.costs[:0], len(f.Values))[:len(f.Values)]
	changed := false
	for b := range int32(len(f.Blocks)) {
		before := a.Pressure(b).Peak
		if !opts.HideLatency && before <= opts.Limit {
			continue
		}
		body := f.Insts[f.Blocks[b].Start+1 : f.Blocks[b].End-1]
		s.buildGraph(body)
		s.pressure = a.Pressure(b).Exit
		if after := s.fill(); after <= opts.Limit || after < before {
			s.commit(body)
			changed = true
		}
	}
	return changed
}

func (s *Scheduler) buildGraph(body []regalloc.Inst) {
	const stateBits = 8
	g := &s.graph
	g.Reset(stateBits + len(s.f.Values))
	s.insts, s.freed = s.insts[:0], s.freed[:0]
	for i := range body {
		in := &body[i]
		if in.Kind == regalloc.Dead {
			continue
		}
		s.insts = append(s.insts, *in)
		g.Add()
		for _, op := range s.f.Uses(in) {
			g.ReadValue(stateBits + Resource(op.Value))
			if s.costs[op.Value] = 0; op.Flags&regalloc.Last != 0 && !s.f.Values[op.Value].Remat {
				s.costs[op.Value] = uint8(s.machine.Weight(op.Class))
			}
		}
		for state := uint8(in.Reads); state != 0; state &= state - 1 {
			g.Read(Resource(bits.TrailingZeros8(state)))
		}
		freed := 0
		for _, op := range s.f.Defs(in) {
			if op.Flags&regalloc.Last == 0 {
				g.Write(stateBits+Resource(op.Value), uint32(in.Latency))
				freed += s.machine.Weight(op.Class)
			}
		}
		s.freed = append(s.freed, int32(freed))
		for state := uint8(in.Writes); state != 0; state &= state - 1 {
			g.Write(Resource(bits.TrailingZeros8(state)), 0)
		}
	}
	s.costs[0] = 0
}

// delta returns the change in pressure from placing n next.
func (s *Scheduler) delta(n Node) int {
	delta, previous := -int(s.freed[n]), regalloc.Value(0)
	for _, op := range s.f.Uses(&s.insts[n]) {
		if op.Value != previous {
			delta += int(s.costs[op.Value])
		}
		previous = op.Value
	}
	return delta
}

// fill schedules the graph and returns the highest pressure.
func (s *Scheduler) fill() int {
	s.order, s.ready, s.free = s.order[:0], s.ready[:0], s.free[:0]
	s.waiting, s.due, s.cycle = s.waiting[:0], s.due[:0], 0
	for n := range s.graph.nodes {
		s.waiting, s.due = append(s.waiting, s.graph.nodes[n].succCount), append(s.due, 0)
		if s.waiting[n] == 0 {
			s.ready = append(s.ready, Node(n))
		}
	}
	peak := s.pressure
	for range s.insts {
		n := s.pick()
		peak = max(peak, s.place(n))
		for _, e := range s.graph.Preds(n) {
			s.due[e.Node] = max(s.due[e.Node], s.cycle+e.Latency)
			if s.waiting[e.Node]--; s.waiting[e.Node] == 0 {
				s.makeReady(e.Node)
			}
		}
		s.cycle++
	}
	return peak
}

func (s *Scheduler) makeReady(n Node) {
	if !s.opts.HideLatency && s.delta(n) <= 0 {
		s.free = append(s.free, n)
		return
	}
	at, _ := slices.BinarySearch(s.ready, n)
	s.ready = slices.Insert(s.ready, at, n)
}

// pick takes the next instruction, from the bottom, out of those that are ready.
func (s *Scheduler) pick() Node {
	if last := len(s.free) - 1; last >= 0 {
		n := s.free[last]
		s.free = s.free[:last]
		return n
	}
	// Stop hiding latency a vector short of the limit.
	roomy := s.opts.HideLatency && s.pressure+4*s.machine.Weight(0) <= s.opts.Limit
	best, bestScore := 0, int64(-1<<62)
	for i := len(s.ready) - 1; i >= max(len(s.ready)-window, 0); i-- {
		n := s.ready[i]
		var score int64
		if roomy {
			stall := max(int64(s.due[n])-int64(s.cycle), 0)
			score = -stall<<32 + int64(s.graph.Depth(n))
		} else {
			score = -int64(s.delta(n))
		}
		if score > bestScore {
			best, bestScore = i, score
		}
	}
	n := s.ready[best]
	s.ready = slices.Delete(s.ready, best, best+1)
	return n
}

// place appends n to the schedule and returns the pressure at it.
func (s *Scheduler) place(n Node) int {
	in := &s.insts[n]
	s.order, s.cycle = append(s.order, *in), max(s.cycle, s.due[n])
	s.pressure -= int(s.freed[n])
	after := s.pressure
	for _, op := range s.f.Defs(in) {
		after += s.machine.Weight(op.Class)
	}
	for _, op := range s.f.Uses(in) {
		s.pressure += int(s.costs[op.Value])
		s.costs[op.Value] = 0
	}
	return max(after, s.pressure)
}

// commit writes the schedule over body, with the dead instructions first.
func (s *Scheduler) commit(body []regalloc.Inst) {
	dead := len(body) - len(s.order)
	for i := range dead {
		body[i] = regalloc.Inst{Kind: regalloc.Dead}
	}
	slices.Reverse(s.order)
	copy(body[dead:], s.order)
}
