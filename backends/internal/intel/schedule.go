package intel

import (
	"math"
	"math/bits"
	"slices"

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
	ready []candidate
	slow  []sched.Node // the messages that are answered
	// readOnly is how many registers, from g0 on, nothing writes.
	readOnly uint8
}

type pending struct {
	timing  isa.Timing // that of its access, unless it has a descriptor that only the compiler knows
	waiting uint32     // predecessors that are not yet listed
	due     uint32
}

// A candidate is a node whose predecessors are all listed.
type candidate struct {
	node sched.Node
	due  uint32
	rank uint32 // lower for a longer path after it. The low byte is zero
	unit isa.Unit
}

// schedule gives the linker the code in its new order.
func (s *scheduler) schedule(gen isa.Gen, code []*placed, readOnly int, l *linker) {
	s.gen, s.readOnly = gen, uint8(readOnly)
	start := 0
	for end, last := range code {
		if last.Op != opDo {
			if gen.Describe(&last.Described); !last.Op.IsJump() && end < len(code)-1 {
				continue
			}
		}
		if run := code[start:end]; len(run) > 1 {
			s.build(code[start : end+1])
			s.list(run, l)
		} else if len(run) == 1 {
			l.append(&run[0].Described, run[0].from)
		}
		l.add(&last.Described, last.from)
		start = end + 1
	}
}

// build makes the graph of a run of instructions, whose last stays last.
func (s *scheduler) build(run []*placed) {
	g := &s.graph
	g.Reset(int(numResources))
	s.nodes, s.slow = slices.Grow(s.nodes[:0], len(run))[:len(run)], s.slow[:0]
	for i, p := range run {
		node := &s.nodes[i]
		if g.Add(); p.Op == opDo {
			break
		}
		if node.timing = p.Access.Timing; p.Access.Plain && p.reads|p.writes == 0 {
			s.addPlain(&p.Access)
		} else {
			s.addAny(p, node)
		}
		node.waiting, node.due = uint32(g.PredCount()), 0
	}
	// What is slow should start early, even if it is needed only after the jump.
	for _, n := range s.slow {
		g.After(n, uint32(s.nodes[n].timing.Latency))
	}
	s.nodes[len(run)-1].waiting = math.MaxUint32
	g.Invert()
}

func (s *scheduler) addPlain(a *isa.Access) {
	for _, f := range &a.Src {
		if f.First-s.readOnly < isa.NumGRFs-s.readOnly {
			s.graph.Read(sched.Resource(f.First))
		}
	}
	s.graph.Write(sched.Resource(a.Dst.First), uint32(a.Timing.Latency))
}

func (s *scheduler) addAny(p *placed, node *pending) {
	if p.Op.IsSend() && p.Src[1].File != isa.Imm {
		known := p.Inst
		known.Src[1] = isa.ImmUD(uint32(p.desc))
		node.timing = s.gen.Timing(&known)
	}
	if node.timing.Unit > isa.UnitMath && !p.Dst.IsNull() {
		s.slow = append(s.slow, sched.Node(s.graph.Len()-1))
	}
	s.addReads(p)
	s.addWrites(p, uint32(node.timing.Latency))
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

func (s *scheduler) makeReady(n sched.Node) {
	const highest = 1<<24 - 1
	p := &s.nodes[n]
	s.ready = append(s.ready, candidate{n, p.due, (highest - min(s.graph.Height(n), highest)) << 8, p.timing.Unit})
}

// list orders all but the last node of the graph.
func (s *scheduler) list(run []*placed, l *linker) {
	var now uint32
	var units [16]uint32 // when each can next be issued to
	s.ready = s.ready[:0]
	for n := range run {
		if s.nodes[n].waiting == 0 {
			s.makeReady(sched.Node(n))
		}
	}
	for first := range run {
		// The nodes before first have been listed.
		candidates := s.ready[first:min(len(s.ready), first+window)]
		best, start := soonest(candidates, now, &units)
		n := candidates[best].node
		candidates[best] = candidates[0]
		l.append(&run[n].Described, run[n].from)

		t := &s.nodes[n].timing
		now, units[t.Unit] = start+uint32(t.Issue), start+uint32(t.Busy)
		for succ, latency := range s.graph.Succs(n) {
			next := &s.nodes[succ]
			next.due = max(next.due, now+latency)
			if next.waiting--; next.waiting == 0 {
				s.makeReady(succ)
			}
		}
	}
}

// soonest returns the index of the candidate that can start first, and when. Ties go by rank, and then by index.
//
//go:noinline
func soonest(candidates []candidate, now uint32, units *[16]uint32) (index uint8, start uint32) {
	best := uint64(math.MaxUint64)
	for i := range candidates {
		c := &candidates[i]
		best = min(best, uint64(max(now, c.due, units[c.unit%16]))<<32|uint64(c.rank)|uint64(i))
	}
	return uint8(best), uint32(best >> 32)
}
