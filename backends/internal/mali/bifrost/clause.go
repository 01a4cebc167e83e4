package bifrost

import (
	"math/bits"

	"github.com/shaderd/shaderd/backends/internal/mali"
	"github.com/shaderd/shaderd/backends/internal/mali/bifrost/isa"
)

// Once a clause is full, each source is known to be a passthrough, a port or a
// word of the FAU, and its instructions can be encoded.

// packed is a program as clauses.
type packed struct {
	clauses []clause
	tuples  []isa.Tuple
	held    [][2]*instruction // for a trace: by tuple and unit
	stats   isa.Stats
}

type clause struct {
	isa.Header
	start, end    uint32 // in packed.tuples
	offset        uint32 // in bytes
	target        int32  // of its branch: a run, then a clause; or noRun
	jumps, isJoin bool
	needsHelpers  bool
	op            isa.Op // of its message

	touches, writes uint64 // registers
	sends           inFlight
}

var (
	idle    = [2]isa.Word{isa.Idle(isa.FMA), isa.Idle(isa.ADD)}
	noInst  isa.Inst
	noTuple tuple
)

func (p *packer) encodeClause(tuples []tuple) {
	p.clauses = append(p.clauses, clause{})
	c := &p.clauses[len(p.clauses)-1]
	c.Flow, c.target, c.start, c.end = isa.Continue, noRun, uint32(len(p.tuples)), uint32(len(p.tuples)+len(tuples))
	var insts [isa.MaxTuples][2]*isa.Inst
	before := &noTuple
	for i := range tuples {
		t := &tuples[i]
		if p.tuples = append(p.tuples, isa.Tuple{}); p.traces {
			p.held = append(p.held, t.insts)
		}
		out := &p.tuples[len(p.tuples)-1]
		low := p.encodeFAU(t, out)
		p.assignPorts(t, before, out)
		for unit, in := range t.insts {
			if insts[i][unit], out.Words[unit] = &noInst, idle[unit]; in == nil {
				continue
			}
			e := &p.shapes[in.shape].by[unit]
			insts[i][unit] = &e.Inst
			out.Words[unit] = e.template.Fill(sourcesOf(t, before, out, isa.Unit(unit), e, low))
			if c.needsHelpers = c.needsHelpers || in.needsHelpers; t.stored[unit] {
				out.Writes[unit] = isa.Port{Reg: in.dests[unit], Used: true}
				c.writes |= t.results[unit]
			}
		}
		c.touches |= t.ports &^ (before.results[isa.FMA] | before.results[isa.ADD])
		before = t
	}
	p.stats.AddClause(insts[:len(tuples)])
	if in := p.message; in != nil {
		c.describeMessage(in, &p.shapes[in.shape].by[isa.ADD].Inst)
	}
	c.touches |= c.writes
}

func (c *clause) describeMessage(in *instruction, message *isa.Inst) {
	c.op, c.Message, c.Staging = message.Op, message.Message(), in.staging
	c.touches, c.writes = c.touches|in.stagedReads, c.writes|in.stagedWrites
	const memory = mali.Memory | mali.Shared | mali.Scratch
	kind := c.op.Info().Message
	c.sends = inFlight{
		writes: in.stagedWrites, staging: in.stagedReads, loads: in.loads & memory, stores: in.stores & memory,
		varying: kind == isa.VaryingMessage || kind == isa.VaryingTextureMessage,
	}
	switch c.op {
	case isa.Blend: // a blend shader has finished with its registers when the next clause starts
		c.sends.writes = 0
	case isa.ATest, isa.DiscardF32:
		c.sends.stores = 0
	}
}

// encodeFAU returns a word for which the low half serves, where any other needs the high one.
func (p *packer) encodeFAU(t *tuple, out *isa.Tuple) (low uint32) {
	switch f := &t.fau; {
	case f.needsConstant():
		entry := &p.pool.entries[t.place]
		if out.FAU = (isa.FAU{Kind: isa.Constant, Value: uint64(entry.words[0]) | uint64(entry.words[1])<<32}); f.branches {
			out.FAU.Kind = isa.Relative
		}
		return entry.words[0]
	case f.kind == mali.Uniform:
		if out.FAU = (isa.FAU{Kind: isa.Uniform, Value: uint64(t.place / 2)}); t.place%2 == 1 && f.count == 1 {
			return ^f.words[0]
		}
		return f.words[t.place%2]
	case f.kind == mali.Special:
		out.FAU = special(f.words[0])
		return f.words[0] &^ 1
	}
	return 0
}

// assignPorts reads the registers that the tuple before has not just computed.
// The FMA unit's first two sources cannot use port 2, so they choose first.
func (p *packer) assignPorts(t, before *tuple, out *isa.Tuple) {
	reads := t.ports &^ (before.results[isa.FMA] | before.results[isa.ADD])
	if bits.OnesCount64(reads) == 3 {
		spare := reads
		if in := t.insts[isa.FMA]; in != nil {
			from := &p.shapes[in.shape].by[isa.FMA].from
			spare &^= in.registersOf(1<<from[0] | 1<<from[1])
		}
		out.Reads[isa.Port2] = isa.Port{Reg: uint8(bits.TrailingZeros64(spare)), Used: true}
		reads &^= spare & -spare
	}
	for port := isa.Port0; reads != 0; port, reads = port+1, reads&(reads-1) {
		out.Reads[port] = isa.Port{Reg: uint8(bits.TrailingZeros64(reads)), Used: true}
	}
}

func sourcesOf(t, before *tuple, out *isa.Tuple, unit isa.Unit, e *encoding, low uint32) (sources [4]isa.Source) {
	in, stage := t.insts[unit], uint64(0)
	if unit == isa.ADD && in.units != inBoth {
		stage = t.results[isa.FMA]
	}
	for n := range e.template.Sources() {
		source, word := isa.FAUHigh, ^low
		switch from := e.from[n%4]; {
		case from == fromStage:
			source = isa.Stage
		case from == fromImplied:
			word = e.constant
		case from == fromTarget || in.operands[from%4] == notRead:
		case in.operands[from%4] >= firstWord:
			word = in.fau.words[in.operands[from%4]%2]
		default:
			switch r := in.operands[from%4] % 64; {
			case stage>>r&1 != 0:
				source = isa.Stage
			case before.results[isa.ADD]>>r&1 != 0:
				source = isa.LastADD
			case before.results[isa.FMA]>>r&1 != 0:
				source = isa.LastFMA
			case out.Reads[isa.Port0].Reg == uint8(r):
				source = isa.Port0
			case out.Reads[isa.Port1].Reg == uint8(r):
				source = isa.Port1
			default:
				source = isa.Port2
			}
		}
		if word == low {
			source = isa.FAULow
		}
		sources[n%4] = source
	}
	return sources
}
