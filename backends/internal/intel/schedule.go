package intel

import (
	"math"
	"math/bits"

	"github.com/shaderd/shaderd/backends/internal/intel/isa"
	"github.com/shaderd/shaderd/internal/regalloc"
	"github.com/shaderd/shaderd/internal/sched"
)

// An EU issues in order, and stalls on a register that is not yet written. So
// between jumps, the finished instructions are listed again from the top: of
// those whose operands are ready, the one with the longest path after it goes first.

// The resources of the dependency graph, after the general registers.
const (
	resourceMRF sched.Resource = isa.NumGRFs + iota*isa.NumMRFs
	resourceFlag
	resourceAcc     = resourceFlag + 4
	resourceAddress = resourceAcc + 1

	resourceMemory = resourceAddress + 1
	numResources   = resourceMemory + 2
)

// window is how many ready instructions a step considers.
const window = 32

type scheduler struct {
	gen   isa.Gen
	graph sched.Graph
	nodes []pending
	ready []sched.Node
	// readOnly is how many registers, from g0 on, nothing writes.
	readOnly uint8
}

type pending struct {
	timing      isa.Timing
	waiting     uint32 // predecessors that are not yet listed
	due, height uint32
}

// schedule gives the linker the code in its new order.
func (s *scheduler) schedule(gen isa.Gen, code []placed, readOnly int, l *linker) {
	s.gen, s.readOnly = gen, uint8(readOnly)
	for start := 0; start < len(code); {
		end := start
		for end < len(code)-1 && !code[end].Op.IsJump() && code[end].Op != opDo {
			end++
		}
		if end-start < 2 {
			for i := start; i < end; i++ {
				l.add(&code[i].Inst, code[i].from)
			}
		} else {
			s.build(code[start : end+1])
			s.list(code[start:end], l)
		}
		l.add(&code[end].Inst, code[end].from)
		start = end + 1
	}
}

// build makes the graph of a run of instructions, whose last stays last.
func (s *scheduler) build(run []placed) {
	g := &s.graph
	g.Reset(int(numResources))
	s.nodes = s.nodes[:0]
	for i := range run {
		p := &run[i]
		g.Add()
		if p.Op == opDo {
			s.nodes = append(s.nodes, pending{})
			break
		}
		t := s.timing(p)
		s.addReads(p)
		s.addWrites(p, uint32(t.Latency))
		s.nodes = append(s.nodes, pending{timing: t, waiting: uint32(len(g.Preds(sched.Node(i))))})
	}
	// What is slow should start early, even if it is needed only after the jump.
	for n := range len(run) - 1 {
		if t := &s.nodes[n].timing; t.Unit > isa.UnitMath && !run[n].Dst.IsNull() {
			g.After(sched.Node(n), uint32(t.Latency))
		}
	}
	g.Invert()
}

func (s *scheduler) timing(p *placed) isa.Timing {
	if !p.Op.IsSend() || p.Src[1].File == isa.Imm {
		return s.gen.Timing(&p.Inst)
	}
	known := p.Inst
	known.Src[1] = isa.ImmUD(uint32(p.desc))
	return s.gen.Timing(&known)
}

// resources returns the first resource of an operand, and how many it has.
func resources(o *isa.Operand, bytes int) (sched.Resource, int) {
	regs := (int(o.Sub) + bytes + isa.RegSize - 1) / isa.RegSize
	switch {
	case o.File == isa.GRF:
		return sched.Resource(o.Nr), regs
	case o.File == isa.MRF:
		return resourceMRF + sched.Resource(o.Nr), regs
	case o.IsARF(isa.ARFFlag):
		return resourceFlag + sched.Resource(o.Nr&1*2+o.Sub/2), o.Type.Size() / 2
	case o.IsARF(isa.ARFAddress):
		return resourceAddress, 1
	}
	return 0, 0
}

// flagResource returns the flag bits of an instruction's channels.
func (p *placed) flagResource() sched.Resource {
	return resourceFlag + sched.Resource(p.Flag) + sched.Resource(p.Group/16)
}

func (s *scheduler) addReads(p *placed) {
	g := &s.graph
	for i := range p.Src {
		o, bytes := &p.Src[i], 1
		switch {
		case o.File == isa.Imm || o.IsNull():
			continue
		case o.Indirect: // it could be anywhere
			g.Read(resourceAddress)
			for r := range sched.Resource(isa.NumGRFs) {
				g.Read(r)
			}
			continue
		case o.File == isa.GRF && o.Nr < s.readOnly:
			continue
		case i == 0 && p.Op.IsSend():
			bytes = p.desc.Payload() * isa.RegSize
		case i == 1 && p.Op == isa.Pln:
			bytes = 8 * int(p.Size)
		case p.Size > 8 && o.Region.V != 0:
			bytes = min(int(p.Size)/int(o.Region.W)*int(o.Region.V)*o.Type.Size()-3, 2*isa.RegSize-int(o.Sub))
		case o.File == isa.GRF:
			g.Read(sched.Resource(o.Nr))
			continue
		}
		for first, n := resources(o, bytes); n > 0; n-- {
			g.Read(first + sched.Resource(n-1))
		}
	}
	if p.Pred != isa.PredNone {
		g.Read(p.flagResource())
	}
	if p.ReadsAcc() {
		g.Read(resourceAcc)
	}
	for state := uint8(p.reads); state != 0; state &= state - 1 {
		g.Read(resourceMemory + sched.Resource(bits.TrailingZeros8(state)))
	}
}

func (s *scheduler) addWrites(p *placed, latency uint32) {
	g := &s.graph
	bytes := (int(p.Size)-1)*int(p.Dst.Region.H)*p.Dst.Type.Size() + 1
	if p.Op.IsSend() {
		bytes = p.desc.Response() * isa.RegSize
	}
	for first, n := resources(&p.Dst, bytes); n > 0; n-- {
		r := first + sched.Resource(n-1)
		if p.Size < 8 || p.Pred != isa.PredNone && p.Op != isa.Sel { // it waits for the rest to be written
			g.Read(r)
		}
		g.Write(r, latency)
	}
	if p.WritesFlag() {
		g.Write(p.flagResource(), latency+isa.FlagLag)
	}
	if p.WritesAcc() {
		g.Write(resourceAcc, latency-isa.AccLead)
	}
	for state := regalloc.State(1); state <= stateScratch && p.writes != 0; state <<= 1 {
		if p.writes&state != 0 {
			g.Write(resourceMemory+sched.Resource(state/2), 0)
		}
	}
}

// list orders all but the last node of the graph.
func (s *scheduler) list(run []placed, l *linker) {
	var now uint32
	var units [isa.NumUnits]uint32 // when each can next be issued to
	nodes, ready := s.nodes, s.ready[:0]
	for n := range run {
		if nodes[n].height = s.graph.Height(sched.Node(n)); nodes[n].waiting == 0 {
			ready = append(ready, sched.Node(n))
		}
	}
	for first := range run {
		// The nodes before first have been listed.
		candidates, best, bestCost := ready[first:min(len(ready), first+window)], 0, uint64(math.MaxUint64)
		for i, n := range candidates {
			p := &nodes[n]
			if cost := uint64(max(now, p.due, units[p.timing.Unit]))<<32 | uint64(^p.height); cost < bestCost {
				best, bestCost = i, cost
			}
		}
		n := candidates[best]
		candidates[best] = candidates[0]
		l.add(&run[n].Inst, run[n].from)

		t, start := &nodes[n].timing, uint32(bestCost>>32)
		now, units[t.Unit] = start+uint32(t.Issue), start+uint32(t.Busy)
		for _, e := range s.graph.Succs(n) {
			next := &nodes[e.Node]
			next.due = max(next.due, now+e.Latency)
			if next.waiting--; next.waiting == 0 && int(e.Node) < len(run) {
				ready = append(ready, e.Node)
			}
		}
	}
	s.ready = ready
}
