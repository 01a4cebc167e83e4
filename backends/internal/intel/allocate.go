package intel

import (
	"slices"

	"github.com/shaderd/shaderd/backends/internal/intel/isa"
	"github.com/shaderd/shaderd/internal/pass"
	"github.com/shaderd/shaderd/internal/regalloc"
	"github.com/shaderd/shaderd/internal/sched"
)

// How many registers a thread uses costs nothing, so they are handed out in
// rotation, and the scheduler that follows finds few false dependencies. Only
// when they would not go round does the order have to be settled first.

// machines is indexed by the registers in a value.
var machines = func() (m [5]*regalloc.Machine) {
	all := regalloc.Range(0, isa.NumGRFs)
	for span := 1; span < len(m); span *= 2 {
		m[span] = regalloc.NewMachine([]regalloc.Class{{Units: all, Size: regalloc.Reg(span)}}, all)
	}
	return m
}()

// lastGRF is never handed out: on Gen8, a message may not return into it over its own payload.
const lastGRF = isa.NumGRFs - 1

// manySpills is how many are worth one more, for the room to store them in pairs.
const manySpills = 16

type allocator struct {
	*selector
	f         regalloc.Func
	machine   regalloc.Machine
	registers regalloc.Allocator
	scheduler sched.Scheduler
	lanes     []regalloc.Value

	slowLoads              int
	holdUnread, heldUnread bool
	stages                 bool
	// staging is the general registers that emission has to itself.
	staging, minStaging ring
}

func (a *allocator) allocate(s *selector, run *pass.Runner) *regalloc.Result {
	a.selector = s
	firstFree := s.payload.placeZones(s.mode, s.escapes)
	a.machine.Restrict(machines[s.span()], regalloc.Set{})
	pressure := a.analyze(s.hasUnread)
	if a.heldUnread && firstFree+pressure > isa.NumGRFs*3/4 {
		pressure = a.analyze(false)
	}

	// Room for a second staged message lets two overlap.
	a.staging = ring{first: firstFree, size: a.minStaging.size}
	if roomy := min(3*a.staging.size, max(a.staging.size, 20)); a.stages && pressure+2*roomy+firstFree < isa.NumGRFs*3/4 {
		a.staging.size = roomy
	}
	if !a.messageRegisters && firstFree+a.staging.size+pressure > lastGRF+len(s.preloads)+manySpills {
		a.staging.size = max(a.staging.size, pairRegs)
	}
	firstFree += a.staging.size
	if firstFree+minFreeValues/2*s.span() > lastGRF {
		pass.Unsupported("inputs and messages that leave too few of the %d registers", isa.NumGRFs)
	}
	free := regalloc.Range(regalloc.Reg(firstFree), lastGRF-firstFree)
	a.machine.Restrict(machines[s.span()], free.Union(regalloc.Range(regalloc.Reg(s.payload.zones[zoneInputs>>16]), len(s.preloads))))

	run.Begin("schedule")
	capacity := a.machine.Capacity(0)
	options := sched.Options{Limit: capacity - 4*s.span(), HideLatency: a.slowLoads > 1 && len(a.f.Values)*s.span() > capacity}
	if (options.HideLatency || pressure > options.Limit) && a.scheduler.Schedule(&a.f, &a.machine, &a.registers, options) {
		a.registers.Analyze(&a.f, &a.machine)
	}
	run.Begin("allocate")
	result := a.registers.Allocate(regalloc.Options{ForceSpills: run.ForceSpill, Rotate: true})
	if run.Check {
		if err := regalloc.Check(&a.f, &a.machine, result); err != nil {
			panic(err)
		}
	}
	return result
}

// analyze returns the register pressure.
func (a *allocator) analyze(holdUnread bool) int {
	a.holdUnread, a.heldUnread = holdUnread, false
	a.fillTable()
	return a.registers.Analyze(&a.f, &a.machine)
}

// fillTable describes the program to the allocator. An instruction's uses are its
// sources that are values, then its base, then its payload.
func (a *allocator) fillTable() {
	f := &a.f
	f.Reset()
	f.Values = slices.Grow(f.Values, len(a.values))[:len(a.values)]
	for i := range a.values {
		f.Values[i] = regalloc.ValueInfo{Remat: a.values[i].remat}
	}
	// A spill needs a header and a value.
	a.slowLoads, a.stages, a.minStaging.size = 0, false, 1+a.span()
	for i := range a.blocks {
		b := &a.blocks[i]
		f.StartBlock()
		for n := range b.phis {
			f.Def(b.firstPhi + regalloc.Value(n))
		}
		for reg := 0; i == 0 && reg < len(a.preloads); reg++ {
			if v := a.preloads[reg]; v != 0 {
				f.Def(v).Fix(regalloc.Reg(a.payload.zones[zoneInputs>>16] + reg))
			}
		}
		end := b.end
		if b.succs[1] != noBlock {
			end--
		}
		for id := b.start; id < end; id++ {
			if in := &a.insts[id]; in.op < isa.NumOps && in.results != 0 {
				a.addArithmetic(id, in)
			} else {
				a.addInst(id)
			}
		}
		if f.EndBlock(end, b.succs[0], b.succs[1]); b.succs[1] != noBlock {
			a.useSources(&a.insts[end])
		}
		for _, arg := range a.list(b.args) {
			f.Use(arg.value())
		}
	}
}

func (a *allocator) useSources(in *inst) (uses int) {
	for i := range in.src {
		if x := &in.src[i]; x.kind == temp {
			a.f.Use(x.value())
			uses++
		}
	}
	return uses
}

// Latencies for scheduling before allocation, in instructions.
const (
	aluLatency     = 5
	portLatency    = 50
	samplerLatency = 255
)

// addArithmetic adds an instruction of the hardware that has a result.
func (a *allocator) addArithmetic(id uint32, in *inst) {
	var room [4]regalloc.Value
	n := 0
	for i := range in.src {
		if room[n%4] = in.src[i].value(); in.src[i].kind == temp {
			n++
		}
	}
	f, uses := &a.f, room[:n]
	added := f.AddScalar(id, in.dest, uses)
	if added.Latency, added.Reads, added.Writes = aluLatency, in.reads, in.writes; in.base != 0 {
		f.Use(in.base)
		f.Defs(added)[0].Tie(n)
	}
	if a.holdUnread {
		for _, v := range uses {
			if a.values[v].unread != 0 {
				a.useUnread(&a.values[v])
			}
		}
	}
}

func (a *allocator) addInst(id uint32) {
	f, in := &a.f, &a.insts[id]
	f.Add(regalloc.Inst{ID: id, Latency: aluLatency, Reads: in.reads, Writes: in.writes})
	switch in.op {
	case opMessage:
		a.addMessage(in, &a.messages[in.aux])
		return
	case opScan:
		a.needStaging(2 * a.span())
	case opFence, opMulHigh:
		a.needStaging(2)
	}
	if in.results == 0 {
		a.useSources(in)
		return
	}
	def := len(f.Operands)
	if f.Def(in.dest); in.op == opShuffle || in.op == opBroadcast {
		f.Operands[def].Flags |= regalloc.EarlyClobber
	}
	if uses := a.useSources(in); in.base != 0 {
		f.Use(in.base)
		f.Operands[def].Tie(uses)
	}
}

// useUnread keeps the registers of a message's unread results for as long as
// one that is read. To write them any sooner would be to wait for the message.
func (a *allocator) useUnread(read *valueInfo) {
	for rest := read.unread; rest != 0; rest &= rest - 1 {
		a.f.Use(a.insts[read.def-1].dest + regalloc.Value(rest.First()))
	}
	a.heldUnread = true
}

func (a *allocator) needStaging(regs int) {
	a.stages, a.minStaging.size = a.stages || regs > 0, max(a.minStaging.size, regs)
}

// stagingFor returns how many general registers emission needs for a message.
func (a *allocator) stagingFor(in *inst, m *message) int {
	payload, response := 0, 0
	if m.staged && !a.messageRegisters {
		payload = m.length(in)
	}
	if m.width < a.width || m.SFID == isa.SFIDInterpolator {
		response = m.response(in)
	}
	if in.src[0].kind != absent {
		return payload + response + 1
	}
	return max(payload, response)
}

func (a *allocator) addMessage(in *inst, m *message) {
	f, payload, span := &a.f, a.list(m.payload), a.span()
	if a.lanes = a.lanes[:0]; in.results > 0 {
		for n := range regalloc.Value(in.results) {
			a.lanes = append(a.lanes, in.dest+n)
		}
		if def := f.DefVector(0, a.lanes...); in.src[0].kind != absent {
			def.Flags |= regalloc.EarlyClobber
		}
		latency := &f.Insts[len(f.Insts)-1].Latency
		if *latency = portLatency; m.SFID == isa.SFIDSampler {
			*latency = samplerLatency
		}
		a.slowLoads++
	}
	a.useSources(in)
	a.needStaging(a.stagingFor(in, m))
	if m.staged {
		for _, x := range payload {
			if x.bits != 0 && !a.values[x.bits].remat {
				f.Use(x.value())
			}
		}
		return
	}
	a.lanes = a.lanes[:0]
	for range (m.headerRegs(in) + span - 1) / span {
		a.lanes = append(a.lanes, f.NewValue(regalloc.ValueInfo{Remat: true}))
		a.values = append(a.values, valueInfo{remat: true})
	}
	for _, x := range payload {
		a.lanes = append(a.lanes, x.value())
	}
	if use := f.UseVector(0, a.lanes...); m.last {
		use.Fix(regalloc.Reg((lastGRF - len(a.lanes)*span) &^ (span - 1)))
	}
}
