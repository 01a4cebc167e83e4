package adreno

import (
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
	// maxCandidates is how many ready instructions a step considers, and maxLead how far one may jump.
	maxCandidates = 24
	maxLead       = 160

	// urgency scales the latency of what is waited for, when paths are compared. A wait
	// is only hidden by work that is left, so such a path has to run ahead of the others.
	urgency = 6

	// A node's score is its height, plus loadFirst if it reads memory, less idleCost for each cycle that it would lose.
	loadFirst = 1 << 20
	idleCost  = 2 * loadFirst

	stateBits = 8
	passed    = -1 << 20 // the pressure at an instruction that has left the queue
)

// The two kinds of wait, as indices.
const (
	ssUnit = iota
	syUnit
	noUnit
)

// A node is an instruction in the queue.
type node struct {
	inst     regalloc.Inst
	priority int32
	waiting  int32    // for how many others
	earliest int32    // the cycle from which it needs no nop
	needs    [2]int32 // for each kind of wait, the number of the last result that it reads
	written  int32    // the pressure of its results
	latency  int32    // if it has a unit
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
	last    int32 // one more than the node at which it dies, or 0
	// On a loop's back edge: one more than the index of the phi that it is, and of the one that it feeds.
	phi, replaces int32
}

type scheduler struct {
	*program
	graph    sched.Graph
	nodes    []node
	values   []liveValue
	pressure []int32 // after each node, with those that jumped the queue
	ready    []int32 // ascending
	limit    int32
	live     int32 // the pressure now
	peak     int32 // at least the highest pressure
	wide     bool
	// How many instructions were scheduled, and how many cycles were lost when the limit held a better one back.
	scheduled, forgone int

	front       int32 // the first node in the queue
	cycle, time int32 // the delay slots that have been filled, and the issue slots
	units       [2]unit
}

func (s *scheduler) schedule(p *program, a *regalloc.Allocator, limit int) {
	s.program, s.limit, s.wide = p, int32(limit), p.stage != ir.Vertex
	s.scheduled, s.forgone = 0, 0
	s.values = append(s.values[:0], make([]liveValue, len(p.f.Values))...)
	for b, block := range p.f.Blocks {
		if block.End-block.Start < 4 {
			continue
		}
		s.build(int32(b), int32(a.Pressure(int32(b)).Entry)+s.written(&p.f.Insts[block.Start]))
		body := p.f.Insts[block.Start+1 : block.End-1]
		for i := range body {
			if body[i] = (regalloc.Inst{Kind: regalloc.Dead}); i < len(s.nodes)-1 {
				n := s.pick()
				body[i] = s.nodes[n].inst
				s.issue(n)
			}
		}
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
	block := &s.f.Blocks[b]
	s.graph.Reset(stateBits + s.notePhis(b))
	s.nodes, s.pressure, s.ready = s.nodes[:0], s.pressure[:0], s.ready[:0]
	s.front, s.cycle, s.time, s.live, s.peak, s.units = 0, 0, 0, live, live, [2]unit{}
	for pos := block.Start + 1; pos < block.End; pos++ {
		if in := &s.f.Insts[pos]; in.Kind != regalloc.Dead {
			live += s.addNode(b, in)
			s.pressure, s.peak = append(s.pressure, live), max(s.peak, live)
		}
	}
	s.graph.Invert()
	for n := range int32(len(s.nodes) - 1) {
		node := &s.nodes[n]
		if node.priority = int32(min(s.graph.Height(sched.Node(n)), loadFirst-1)); node.unit == syUnit {
			node.priority += loadFirst
		}
		if node.waiting = int32(len(s.graph.Preds(sched.Node(n)))); node.waiting == 0 {
			s.ready = append(s.ready, n)
		}
	}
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
func (s *scheduler) addNode(b int32, allocated *regalloc.Inst) int32 {
	in, n := &s.insts[allocated.ID], int32(s.graph.Add())
	s.nodes = append(s.nodes, node{inst: *allocated, written: s.written(allocated), unit: noUnit, fills: in.Op.FillsDelay()})
	added, alu := &s.nodes[n], in.Op.ALU() && in.macro == noMacro
	if wait := in.Wait(); wait != 0 && !in.Op.Stores() {
		added.unit, added.latency = uint8(wait/isa.SY), int32(in.Latency(s.wide))
	}
	change, uses := added.written, s.f.Uses(allocated)
	for i := range uses {
		use := &uses[i]
		if use.Value == 0 {
			continue
		}
		val := s.value(use.Value, b)
		if val.readers++; use.Flags&regalloc.Last != 0 {
			val.last, change = n+1, change-weight(use.Class)
		}
		if val.phi != 0 {
			s.graph.Read(stateBits + sched.Resource(val.phi-1))
		}
		switch {
		case val.def == 0:
			if slices.Contains(s.prefetched, use.Value) {
				added.needs[syUnit], s.units[syUnit] = 1, unit{issued: 1, due: prefetchLatency}
			}
		case s.nodes[val.def-1].unit != noUnit:
			s.graph.After(sched.Node(val.def-1), uint32(urgency*s.nodes[val.def-1].latency))
		case in.Op == isa.End:
			s.graph.After(sched.Node(val.def-1), 0)
		case !alu && allocated.Kind == regalloc.Plain:
			s.graph.After(sched.Node(val.def-1), 1+isa.LongDelay)
		case i == len(uses)-1 && in.Src[2].Kind == temp:
			s.graph.After(sched.Node(val.def-1), uint32(1+isa.ALUDelay-in.Op.ReadDelay(2)))
		default:
			s.graph.After(sched.Node(val.def-1), 1+isa.ALUDelay)
		}
	}
	for _, def := range s.f.Defs(allocated) {
		val := s.value(def.Value, b)
		if val.def = n + 1; val.replaces != 0 {
			s.graph.Write(stateBits+sched.Resource(val.replaces-1), 0)
		}
	}
	s.addState(allocated, in, added)
	return change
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
	idle := max(n.earliest-s.cycle, 0)
	if u := &s.units[ssUnit]; n.needs[ssUnit] > u.arrived {
		idle = max(idle, u.due-s.time)
	}
	if u := &s.units[syUnit]; n.needs[syUnit] > u.arrived {
		idle = max(idle, u.due-s.time)
	}
	return idle
}

// pick takes the next instruction out of those that are ready.
func (s *scheduler) pick() int32 {
	if s.scheduled++; len(s.ready) == 1 {
		n := s.ready[0]
		s.ready = s.ready[:0]
		return n
	}
	best, bestScore, leastIdle := 0, int32(-1<<31), int32(1<<30)
	crowded, scanned, highest := s.peak+8 > s.limit, s.front, s.live
	for i, n := range s.ready[:min(len(s.ready), maxCandidates)] {
		if n > s.front+maxLead {
			break
		}
		candidate := &s.nodes[n]
		if candidate.priority <= bestScore { // which means that the best so far does not idle
			continue
		}
		idle := s.idle(candidate)
		score := candidate.priority - idle*idleCost
		if leastIdle = min(leastIdle, idle); score <= bestScore {
			continue
		}
		if crowded && n != s.front {
			for ; scanned < n; scanned++ {
				highest = max(highest, s.pressure[scanned])
			}
			if room := max(s.limit-highest, 0); candidate.written > room && s.growth(candidate) > room {
				if candidate.unit == syUnit { // what is freed is kept for it
					highest = s.limit
				}
				continue
			}
		}
		best, bestScore = i, score
	}
	n := s.ready[best]
	s.forgone += int(s.idle(&s.nodes[n]) - leastIdle)
	s.ready = append(s.ready[:best], s.ready[best+1:]...)
	return n
}

// growth returns what issuing a node now would add to the pressure.
func (s *scheduler) growth(n *node) int32 {
	growth := n.written
	for _, use := range s.f.Uses(&n.inst) {
		if val := &s.values[use.Value]; val.readers == 1 && val.last != 0 {
			growth -= weight(use.Class)
		}
	}
	return growth
}

func (s *scheduler) issue(n int32) {
	issued := &s.nodes[n]
	s.notePressure(n, issued)
	nops := max(issued.earliest-s.cycle, 0)
	s.cycle, s.time = s.cycle+nops, s.time+nops
	for kind := range s.units {
		if u := &s.units[kind]; issued.needs[kind] > u.arrived || u.due <= s.time {
			u.arrived, u.due = u.issued, 0
		}
	}
	if issued.unit != noUnit {
		u := &s.units[issued.unit]
		u.issued, u.due = u.issued+1, s.time+1+issued.latency
	}
	for succ, latency := range s.graph.Succs(sched.Node(n)) {
		next := &s.nodes[succ]
		if issued.unit == noUnit {
			next.earliest = max(next.earliest, s.cycle+int32(latency))
		} else if latency > 0 {
			next.needs[issued.unit] = s.units[issued.unit].issued
		}
		if next.waiting--; next.waiting == 0 {
			s.makeReady(int32(succ))
		}
	}
	if s.time++; issued.fills {
		s.cycle++
	}
}

func (s *scheduler) makeReady(n int32) {
	at := len(s.ready)
	for s.ready = append(s.ready, n); at > 0 && s.ready[at-1] > n; at-- {
		s.ready[at] = s.ready[at-1]
	}
	s.ready[at] = n
}

// notePressure takes a node out of the queue.
func (s *scheduler) notePressure(n int32, issued *node) {
	change := issued.written
	for _, use := range s.f.Uses(&issued.inst) {
		val := &s.values[use.Value]
		if val.readers--; val.readers != 0 || val.last == 0 {
			continue
		}
		change -= weight(use.Class)
		for i := n + 1; i < val.last-1; i++ { // its last reader had jumped the queue
			s.pressure[i] -= weight(use.Class)
		}
	}
	s.live += change
	s.peak = max(s.peak, s.live)
	for i := s.front; i < n && change != 0; i++ {
		s.pressure[i] += change
		s.peak = max(s.peak, s.pressure[i])
	}
	for s.pressure[n] = passed; s.pressure[s.front] < passed/2; {
		s.front++
	}
}
