package adreno

import (
	"math"
	"math/bits"
	"slices"

	"github.com/shaderd/shaderd/backends/internal/adreno/isa"
	"github.com/shaderd/shaderd/internal/ir"
	"github.com/shaderd/shaderd/internal/regalloc"
	"github.com/shaderd/shaderd/internal/sched"
)

// The scheduler fills each block from the top, where it knows what a wait would
// cost. It takes the ready instruction that idles least, and of those the one
// with the longest way to go.
//
// The block arrives in an order that is sparing with registers, and the pressure
// along that order is known. An instruction may jump the queue only if all that
// it passes stay within the limit. So the rest of the queue is always a way to
// finish, and the scheduler cannot fill the registers and be stuck.

const (
	// maxLead is how far an instruction may jump.
	maxLead = 192

	// urgency scales the latency of what is waited for, when paths are compared. A wait
	// is only hidden by work that is left, so such a path has to run ahead of the others.
	urgency = 6

	// A node's score is its height, plus loadFirst if it reads memory, less idleCost for each cycle that it would lose.
	loadFirst = 1 << 20
	idleCost  = 2 * loadFirst

	stateBits = 8
)

// The two kinds of wait, as indices.
const (
	ssUnit = iota
	syUnit
	noUnit
)

// A node is an instruction in the queue.
type node struct {
	priority int32
	earliest int32    // the cycle from which it needs no nop
	needs    [2]int32 // for each kind of wait, the number of the last result that it reads
	waiting  int32    // for how many others
	written  int32    // the pressure of its results
	place    uint32   // in scheduler.queue
	latency  uint16   // if it has a unit
	unit     uint8
	fills    bool // a delay slot
}

// A unit is the results that one kind of wait is for.
type unit struct {
	issued, arrived int32 // counts of them
	due             int32 // the time at which the last is expected
}

// A liveValue is what the scheduler knows of a value in the current block.
type liveValue struct {
	block   int32 // plus one: the last in which the rest was set
	def     int32 // one more than a node
	readers int32 // yet to be scheduled
	// If it dies in this block: at which node of the queue, and the pressure that it frees.
	last, weight int32
	// On a loop's back edge: one more than the index of the phi that it is, and of the one that it feeds.
	phi, replaces int32
}

type scheduler struct {
	*program
	graph   sched.Graph
	nodes   []node
	values  []liveValue
	queue   []regalloc.Inst // the block as it arrived
	changes []int32         // by node: what it does to the pressure, if the rest of the queue is taken in order
	ready   []uint64        // a bit for each node
	limit   int32
	live    int32 // the pressure now
	wide    bool
	// How many instructions were scheduled, and how many cycles were lost when the limit held a better one back.
	scheduled, forgone int

	front       int32 // the first node in the queue
	cycle, time int32 // the delay slots that have been filled, and the issue slots
	units       [2]unit
	// How far this step has looked along the queue, the pressure there, and the highest on the way.
	scanned, along, highest int32
}

func (s *scheduler) schedule(p *program, a *regalloc.Allocator, limit int) {
	s.program, s.limit, s.wide = p, int32(limit), p.stage != ir.Vertex
	s.scheduled, s.forgone = 0, 0
	s.values = append(s.values[:0], make([]liveValue, len(p.f.Values))...)
	for b, block := range p.f.Blocks {
		if block.End-block.Start < 4 {
			continue
		}
		s.queue = append(s.queue[:0], p.f.Insts[block.Start+1:block.End]...)
		s.build(int32(b), int32(a.Pressure(int32(b)).Entry)+s.written(&p.f.Insts[block.Start]))
		body, count := p.f.Insts[block.Start+1:block.End-1], len(s.nodes)-1
		for i := range body[:count] {
			n := s.pick()
			body[i] = s.queue[s.nodes[n].place]
			s.issue(n)
		}
		for i := count; i < len(body); i++ {
			body[i] = regalloc.Inst{Kind: regalloc.Dead}
		}
		s.scheduled += count
	}
}

// starved reports whether more registers would save enough cycles to be worth some waves.
func (s *scheduler) starved() bool { return s.forgone > 40+s.scheduled/3 }

func (s *scheduler) written(in *regalloc.Inst) (pressure int32) {
	for _, def := range s.f.Defs(in) {
		if def.Flags&regalloc.Last == 0 {
			pressure += weight(def.Class)
		}
	}
	return pressure
}

func (s *scheduler) value(v regalloc.Value, block int32) *liveValue {
	val := &s.values[v]
	if val.block != block+1 {
		*val = liveValue{block: block + 1}
	}
	return val
}

// build makes the nodes of a block. The last is its branch or jump, which is never picked.
func (s *scheduler) build(b, live int32) {
	s.graph.Reset(stateBits + s.notePhis(b))
	s.nodes, s.changes = s.nodes[:0], s.changes[:0]
	s.ready = append(s.ready[:0], make([]uint64, len(s.queue)/64+2)...)
	s.front, s.cycle, s.time, s.live, s.units = 0, 0, 0, live, [2]unit{}
	for place := range s.queue {
		if in := &s.queue[place]; in.Kind != regalloc.Dead {
			s.changes = append(s.changes, s.addNode(b, in, uint32(place)))
		}
	}
	s.graph.Invert()
	for n := range len(s.nodes) - 1 {
		node := &s.nodes[n]
		node.priority += int32(min(s.graph.Height(sched.Node(n)), loadFirst-1))
		s.noteReady(sched.Node(n), node.waiting)
	}
	s.nodes[len(s.nodes)-1].waiting = math.MaxInt32
}

// noteReady marks a node that waits for no other. It has no branch, since that would be hard to predict.
func (s *scheduler) noteReady(n sched.Node, waiting int32) {
	s.ready[n/64] |= uint64(uint32(waiting-1)>>31) << (n % 64)
}

// notePhis pairs a loop's phis with their next values. Each of those stays after the readers
// of the one that it replaces, and so can have its register. It returns how many there are.
func (s *scheduler) notePhis(b int32) int {
	block := &s.f.Blocks[b]
	header := block.Succs[0]
	if header == noBlock || header > b {
		return 0
	}
	args := s.f.Uses(&s.f.Insts[block.End-1])
	for i, phi := range s.f.Defs(&s.f.Insts[s.f.Blocks[header].Start]) {
		s.value(phi.Value, b).phi, s.value(args[i].Value, b).replaces = int32(i+1), int32(i+1)
	}
	return len(args)
}

// addNode returns the change in pressure.
func (s *scheduler) addNode(b int32, allocated *regalloc.Inst, place uint32) int32 {
	in, n := &s.insts[allocated.ID], int32(s.graph.Add())
	s.nodes = append(s.nodes, node{})
	added := &s.nodes[n]
	added.place, added.unit, added.fills = place, noUnit, in.Op.FillsDelay()
	if wait := in.Wait(); wait != 0 && !in.Op.Stores() {
		if added.unit, added.latency = uint8(wait/isa.SY), uint16(in.Latency(s.wide)); wait == isa.SY {
			added.priority = loadFirst
		}
	}
	freed := s.addUses(b, n, allocated, in)
	for i, end := allocated.DefRange(); i < end; i++ {
		def := &s.f.Operands[i]
		val := s.value(def.Value, b)
		if val.def = n + 1; val.replaces != 0 {
			s.graph.Write(stateBits+sched.Resource(val.replaces-1), 0)
		}
		if def.Flags&regalloc.Last == 0 {
			added.written += weight(def.Class)
		}
	}
	if allocated.Reads|allocated.Writes != 0 || !in.Op.ALU() || in.macro != noMacro {
		s.addState(allocated, in, added)
	}
	added.waiting = int32(s.graph.PredCount())
	return added.written - freed
}

// delays returns how long after the ALU has started on a source the instruction can follow: in general, and for its last.
func delays(kind regalloc.Kind, in *inst) (usual, last uint32) {
	switch {
	case in.Op == isa.End:
		return 0, 0
	case (!in.Op.ALU() || in.macro != noMacro) && kind == regalloc.Plain:
		return 1 + isa.LongDelay, 1 + isa.LongDelay
	case in.Src[2].Kind == temp:
		return 1 + isa.ALUDelay, uint32(1 + isa.ALUDelay - in.Op.ReadDelay(2))
	}
	return 1 + isa.ALUDelay, 1 + isa.ALUDelay
}

// addUses returns the pressure of the values that die at node n.
func (s *scheduler) addUses(b, n int32, allocated *regalloc.Inst, in *inst) (freed int32) {
	delay, lastDelay := delays(allocated.Kind, in)
	for i, end := allocated.UseRange(); i < end; i++ {
		use := &s.f.Operands[i]
		if use.Value == 0 {
			continue
		}
		val := s.value(use.Value, b)
		val.readers, val.last, val.weight = val.readers+1, n, weight(use.Class)*int32(use.Flags/regalloc.Last)
		if freed += val.weight; val.phi != 0 {
			s.graph.Read(stateBits + sched.Resource(val.phi-1))
		}
		if i == end-1 {
			delay = lastDelay
		}
		if val.def != 0 {
			latency := delay
			if def := &s.nodes[val.def-1]; def.unit != noUnit {
				latency = urgency * uint32(def.latency)
			}
			s.graph.After(sched.Node(val.def-1), latency)
		} else if slices.Contains(s.prefetched, use.Value) {
			s.nodes[n].needs[syUnit], s.units[syUnit] = 1, unit{issued: 1, due: prefetchLatency}
		}
	}
	return freed
}

func (s *scheduler) addState(allocated *regalloc.Inst, in *inst, added *node) {
	reads, latency := allocated.Reads, uint32(0)
	if isConditional(in.Op) || in.macro != noMacro && in.Src[0].Kind|in.Src[1].Kind != temp {
		reads |= p0State
	}
	if in.Dst.Kind == isa.Register {
		latency = 1 + isa.LongDelay
	} else if in.Op == isa.LdcK {
		latency = uint32(added.latency)
	}
	for state := uint8(reads); state != 0; state &= state - 1 {
		s.graph.Read(sched.Resource(bits.TrailingZeros8(state)))
	}
	for state := uint8(allocated.Writes); state != 0; state &= state - 1 {
		s.graph.Write(sched.Resource(bits.TrailingZeros8(state)), latency)
	}
}

// idle returns the cycles that would be lost before a node.
func (s *scheduler) idle(n *node) int32 {
	idle, ss, sy := max(n.earliest-s.cycle, 0), &s.units[ssUnit], &s.units[syUnit]
	return max(idle, (ss.due-s.time)&((ss.arrived-n.needs[ssUnit])>>31), (sy.due-s.time)&((sy.arrived-n.needs[syUnit])>>31))
}

// readyFrom returns the bits of the 64 nodes from first on.
func (s *scheduler) readyFrom(first int32) uint64 {
	w, shift := uint32(first)/64, uint32(first)%64
	return s.ready[w]>>shift | s.ready[w+1]<<1<<(63-shift)
}

// pick takes the next instruction out of those that are ready. The first in the queue always is.
func (s *scheduler) pick() int32 {
	for s.readyFrom(s.front) == 0 {
		s.front += 64
	}
	s.front += int32(bits.TrailingZeros64(s.readyFrom(s.front)))
	best, nodes := s.front, s.nodes
	leastIdle := s.idle(&nodes[best])
	bestScore := nodes[best].priority - leastIdle*idleCost
	s.scanned, s.along, s.highest = best, s.live, s.live
search:
	for first, end := s.front+1, min(s.front+maxLead, int32(len(nodes))); first < end; first += 64 {
		for ready := s.readyFrom(first); ready != 0; ready &= ready - 1 {
			n := first + int32(bits.TrailingZeros64(ready))
			candidate := &nodes[n]
			if candidate.priority <= bestScore { // which means that the best so far does not idle
				continue
			}
			idle := s.idle(candidate)
			score := candidate.priority - idle*idleCost
			if leastIdle = min(leastIdle, idle); score <= bestScore {
				continue
			}
			if s.mayJump(n) {
				best, bestScore = n, score
			} else if bestScore >= 0 { // it does not idle, and those further on would need the same room
				break search
			}
		}
	}
	s.forgone += int(s.idle(&nodes[best]) - leastIdle)
	s.ready[best/64] &^= 1 << (uint32(best) % 64)
	return best
}

// mayJump reports whether the queue before node n stays within the limit if n goes first. A step must ask in the queue's order.
func (s *scheduler) mayJump(n int32) bool {
	if s.highest < s.limit {
		along, highest := s.along, s.highest
		for _, change := range s.changes[s.scanned:n] {
			along += change
			highest = max(highest, along)
		}
		s.scanned, s.along, s.highest = n, along, highest
	}
	candidate := &s.nodes[n]
	excess := candidate.written - max(s.limit-s.highest, 0)
	if excess <= 0 {
		return true
	}
	for i, end := s.queue[candidate.place].UseRange(); i < end; i++ {
		val := &s.values[s.f.Operands[i].Value]
		excess -= val.weight & ((val.readers - 2) >> 31)
	}
	if excess > 0 && candidate.unit == syUnit { // what is freed is kept for it
		s.highest = s.limit
	}
	return excess <= 0
}

func (s *scheduler) issue(n int32) {
	issued := &s.nodes[n]
	s.notePressure(n, issued)
	nops := max(issued.earliest-s.cycle, 0)
	s.cycle, s.time = s.cycle+nops, s.time+nops
	for kind := range s.units {
		if u := &s.units[kind]; u.arrived != u.issued && (issued.needs[kind] > u.arrived || u.due <= s.time) {
			u.arrived, u.due = u.issued, 0
		}
	}
	if issued.unit != noUnit {
		u := &s.units[issued.unit]
		u.issued, u.due = u.issued+1, s.time+1+int32(issued.latency)
	}
	for succ, latency := range s.graph.Succs(sched.Node(n)) {
		next := &s.nodes[succ]
		if issued.unit == noUnit {
			next.earliest = max(next.earliest, s.cycle+int32(latency))
		} else if latency > 0 {
			next.needs[issued.unit] = s.units[issued.unit].issued
		}
		next.waiting--
		s.noteReady(succ, next.waiting)
	}
	if s.time++; issued.fills {
		s.cycle++
	}
}

// notePressure takes a node out of the queue.
func (s *scheduler) notePressure(n int32, issued *node) {
	s.live += issued.written
	s.changes[n] -= issued.written
	for i, end := s.queue[issued.place].UseRange(); i < end; i++ {
		val := &s.values[s.f.Operands[i].Value]
		val.readers--
		freed := val.weight & ((val.readers - 1) >> 31)
		s.live -= freed
		s.changes[val.last] += freed
	}
}
