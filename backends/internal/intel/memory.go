package intel

import (
	"github.com/shaderd/shaderd/backends/internal/intel/isa"
	"github.com/shaderd/shaderd/internal/ir"
	"github.com/shaderd/shaderd/internal/regalloc"
)

// By now an access is of aligned words, or else of one lane (expand_memory.go).
// In vec4 mode, messages that have no form for two vertices are sent for eight
// channels, of which only each vertex's first is enabled.

func (s *selector) selectAccess(v ir.Value, in *ir.Inst) {
	switch s.mask = s.firstOnly(); in.Op {
	case ir.OpLoadUniform:
		s.loadUniform(v, in)
	case ir.OpLoadScratch, ir.OpStoreScratch:
		s.accessScratch(v, in)
	case ir.OpBufferSize:
		s.define(v, s.bufferSize(in.Args[0]))
	case ir.OpLoadImage, ir.OpStoreImage, ir.OpAtomicImage:
		s.accessImage(v, in)
	default:
		if !in.Op.AccessesMemory() {
			panic("intel: " + in.Op.String() + " was not lowered")
		}
		s.accessBuffer(v, in)
	}
}

// firstOnly returns the mask for computing a scalar.
func (s *selector) firstOnly() isa.WriteMask {
	if s.vec4 {
		return 1
	}
	return isa.AllLanes
}

// plus returns an offset of the IR, which may be None, and a constant.
func (s *selector) plus(offset ir.Ref, k uint32) src {
	switch {
	case offset == ir.None:
		return word(k)
	case k == 0:
		return s.get(offset)
	}
	return s.do(isa.Add, isa.D, s.get(offset), word(k))
}

func (s *selector) loadUniform(v ir.Value, in *ir.Inst) {
	slot, dynamic := s.bindings.slot(in.Args[0])
	if slot == pushConstants {
		s.loadPushConstant(v, in)
		return
	}
	if in.Args[1] != ir.None || dynamic != ir.None {
		s.defineResults(v, s.pull(slot, s.element(in.Args[0]), s.plus(in.Args[1], in.Imm)))
		return
	}
	for lane := range in.Type.Lanes() {
		offset := in.Imm + 4*uint32(lane)
		if at, ok := s.payload.find(slot, offset); ok || !s.live[v].Has(lane) {
			s.srcs[v][lane] = s.uniformAt(at)
			continue
		}
		key := uint64(slot)<<32 | uint64(offset/16)
		first, ok := s.pulls.Get(key)
		if !ok {
			first = s.pull(slot, src{}, word(offset&^15)).dest
			s.pulls.Set(key, first)
		}
		if s.srcs[v][lane] = tempSrc(first + regalloc.Value(offset/4%4)); s.vec4 {
			s.srcs[v][lane] = tempSrc(first).lane(int(offset / 4 % 4))
		}
	}
}

// pull reads four words of a uniform buffer through the sampler, to which it is a texture with a texel at every byte.
func (s *selector) pull(slot int, index, offset src) *inst {
	l := lookup{op: isa.Ld, surface: slot, index: index, coords: [4]src{offset}, buffer: true}
	return s.sample(&l)
}

func (s *selector) loadPushConstant(v ir.Value, in *ir.Inst) {
	start, size := address(s.payload.fixed*isa.RegSize), uint32(s.payload.constantRegs*isa.RegSize)
	if in.Args[1] == ir.None {
		for lane := range in.Type.Lanes() {
			if s.srcs[v][lane] = word(0); in.Imm+4*uint32(lane) < size {
				s.srcs[v][lane] = s.uniformAt(start + address(in.Imm) + address(4*lane))
			}
		}
		return
	}
	// An index out of bounds must still stay inside the registers.
	bounded := s.emit(isa.Sel, isa.UD, s.plus(in.Args[1], in.Imm), word(max(size, 4)-4))
	bounded.cond = isa.CondL
	offset := bounded.result(0)
	read := func(offset src, at address) src {
		out := s.appendInst(opIndirect, isa.UD, 1)
		out.src[0], out.src[1] = word(uint32(at)), offset
		return out.result(0)
	}
	if s.vec4 {
		s.mask = isa.AllLanes
		steps := [4]src{word(0), word(4), word(8), word(12)}
		s.define(v, read(s.do(isa.Add, isa.D, offset, s.vector(steps)), start))
		return
	}
	for lane := range in.Type.Lanes() {
		if s.live[v].Has(lane) {
			s.srcs[v][lane] = read(offset, start+address(4*lane))
		}
	}
}

// bufferSize undoes the driver's padding: a surface is a whole number of words, plus the bytes that this added.
func (s *selector) bufferSize(descriptor ir.Ref) src {
	l := lookup{op: isa.ResInfo, index: s.element(descriptor)}
	l.surface, _ = s.bindings.slot(descriptor)
	size := s.sample(&l).result(0).lane(0)
	padding := s.modify(s.do(isa.And, isa.UD, size, word(3)), isa.D, negated)
	return s.do(isa.Add, isa.D, s.do(isa.And, isa.UD, size, word(^uint32(3))), padding)
}

var atomicOps = [...]isa.AtomicOp{
	ir.AtomicAdd: isa.AtomicAdd, ir.AtomicIMin: isa.AtomicIMin, ir.AtomicIMax: isa.AtomicIMax,
	ir.AtomicUMin: isa.AtomicUMin, ir.AtomicUMax: isa.AtomicUMax, ir.AtomicAnd: isa.AtomicAnd, ir.AtomicOr: isa.AtomicOr,
	ir.AtomicXor: isa.AtomicXor, ir.AtomicExchange: isa.AtomicMov, ir.AtomicCompareExchange: isa.AtomicCmpWrite,
}

// atomic appends an atomic's operands, and returns its control and how many results are wanted.
func (s *selector) atomic(v ir.Value, in *ir.Inst, payload []src) ([]src, isa.Control, int) {
	op, data := atomicOps[in.Aux], s.get(in.Args[2])
	switch {
	case op == isa.AtomicAdd && data == word(1):
		op = isa.AtomicInc
	case op == isa.AtomicAdd && data == word(^uint32(0)):
		op = isa.AtomicDec
	case op == isa.AtomicCmpWrite:
		payload = append(payload, s.get(in.Args[3]), data)
	default:
		payload = append(payload, data)
	}
	if s.survey.uses[v] == 0 {
		return payload, isa.Control(op), 0
	}
	return payload, isa.Control(op) | isa.Respond, 1
}

func (s *selector) appendLanes(payload []src, r ir.Ref) []src {
	for i := range r.Lanes() {
		payload = append(payload, s.scalar(r, i))
	}
	return payload
}

// accessBuffer selects a load, store or atomic of a storage buffer, or of shared or global memory.
func (s *selector) accessBuffer(v ir.Value, in *ir.Inst) {
	var room [6]src
	var index src
	m, surface, payload := message{width: min(s.width, 16)}, isa.SurfaceShared, append(room[:0], s.plus(in.Args[1], in.Imm))
	ops := [...]isa.PortOp{isa.UntypedRead, isa.UntypedWrite, isa.UntypedAtomic, isa.ByteRead, isa.ByteWrite}
	switch in.Op {
	case ir.OpLoadBuffer, ir.OpStoreBuffer, ir.OpAtomicBuffer:
		surface, _ = s.bindings.slot(in.Args[0])
		index = s.element(in.Args[0])
	case ir.OpLoadGlobal, ir.OpStoreGlobal, ir.OpAtomicGlobal:
		ops = [...]isa.PortOp{isa.A64Read, isa.A64Write, isa.A64Atomic, isa.A64ByteRead, isa.A64ByteWrite}
		low, high := s.addWide(in.Args[0], payload[0])
		m.width, m.addressed, surface, payload = 8, true, s.SurfaceScratch(), append(payload[:0], low, high)
	}

	var control isa.Control
	which, t, results := 0, in.Type, in.Type.Lanes()
	switch {
	case in.Op.StoresMemory():
		which, t, results, payload = 1, s.shader.TypeOf(in.Args[2]), 0, s.appendLanes(payload, in.Args[2])
	case !in.Op.LoadsMemory():
		which = 2
		if payload, control, results = s.atomic(v, in, payload); m.width == 8 && !m.addressed {
			control |= isa.AtomicSIMD8
		}
	}
	switch {
	case which == 2:
	case t.Size() < ir.Bits32 || in.Alignment() < 4:
		which, control = which+3, isa.ByteControl(int(m.width), int(t.Size().Bytes()))
		if m.addressed {
			control = a64ByteControl(int(t.Size().Bytes()))
		}
	case s.vec4 && which == 0:
		payload[0] = tempSrc(s.whole(payload[0]))
		control, results, s.mask = isa.UntypedControl(4, t.Lanes()), 1, isa.AllLanes
	default:
		control = isa.UntypedControl(int(m.width), t.Lanes())
	}
	m.Message = s.Port(ops[which], surface, control)
	s.defineResults(v, s.order(s.indexBy(s.send(m, results, payload), index), in))
}

// a64ByteControl is the control of a scattered access by 64-bit addresses.
func a64ByteControl(bytes int) isa.Control { return isa.Control(bytes / 2 << 2) }

// addWide adds an unsigned offset to a 64-bit address.
func (s *selector) addWide(base ir.Ref, offset src) (low, high src) {
	low, high = s.scalar(base, 0), s.scalar(base, 1)
	if offset.isZero() {
		return low, high
	}
	low = s.do(isa.Add, isa.D, low, offset)
	carry := s.compare(comparison{s.as(low, isa.UD), s.as(offset, isa.UD), isa.CondL}, s.takeFlag(), 1).result(0)
	return low, s.do(isa.Add, isa.D, high, s.modify(carry, isa.D, negated))
}

// order keeps a message in its place among other accesses, and helpers from writing.
func (s *selector) order(send *inst, in *ir.Inst) *inst {
	switch {
	case in.Op.HasEffect():
		if send.writes |= stateMemory; s.survey.tracksPixels && s.messages[send.aux].header != headerImage {
			s.predicate(send, test{flag: s.pixelFlag()})
		} else if s.survey.tracksPixels {
			send.reads, s.messages[send.aux].forPixels = send.reads|flagState(s.pixelFlag()), true
		}
	case in.Flags&ir.Volatile != 0:
		send.writes |= stateMemory
	case in.Flags&ir.ReadOnly == 0:
		send.reads |= stateMemory
	}
	return send
}

// accessImage selects a typed message. Formats that it cannot convert were dealt with by package texel.
func (s *selector) accessImage(v ir.Value, in *ir.Inst) {
	var room [8]src
	surface, _ := s.bindings.slot(in.Args[0])
	m, payload, results := message{width: 8, header: headerImage, headerBits: 0xFFFF}, s.appendLanes(room[:0], in.Args[1]), 0
	if s.vec4 {
		m.headerBits = 0x11
	}
	port := func(op isa.PortOp, even, odd isa.Control) {
		m.Message = s.Port(op, surface, even)
		m.odd = m.Desc ^ s.Port(op, surface, odd).Desc
	}
	switch in.Op {
	case ir.OpLoadImage:
		results = s.live[v].End()
		port(isa.TypedRead, s.TypedControl(0, results), s.TypedControl(8, results))
	case ir.OpStoreImage:
		payload = s.appendLanes(payload, in.Args[2])
		port(isa.TypedWrite, s.TypedControl(0, in.Args[2].Lanes()), s.TypedControl(8, in.Args[2].Lanes()))
	default:
		var control isa.Control
		payload, control, results = s.atomic(v, in, payload)
		port(isa.TypedAtomic, control, control|isa.AtomicSIMD8)
	}
	index := s.element(in.Args[0])
	send := s.order(s.indexBy(s.send(m, results, payload), index), in)
	for lane := range results {
		s.srcs[v][lane] = send.result(lane)
	}
}

// accessScratch selects an access to a private array. A word's copies for all
// channels lie side by side, as in registers, and the offset is in words. In vec4
// mode it is in vectors.
func (s *selector) accessScratch(v ir.Value, in *ir.Inst) {
	store, lanes := in.Op == ir.OpStoreScratch, in.Type.Lanes()
	if store {
		lanes = in.Args[2].Lanes()
	}
	if s.vec4 {
		s.accessVectorScratch(v, in, lanes)
		return
	}
	for lane := range lanes {
		var out *inst
		words := (in.Imm/4 + uint32(lane)) * uint32(s.width)
		m := message{header: headerThread}
		switch control := isa.DwordControl(int(min(s.width, 16))); {
		case !store && !s.live[v].Has(lane):
			continue
		case in.Args[1] == ir.None && store:
			data := tempSrc(s.whole(s.scalar(in.Args[2], lane)))
			out = s.appendInst(opStoreSlot, isa.UD, 0)
			out.src[0], out.src[1] = word(words/wordsPerReg), data
		case in.Args[1] == ir.None:
			out = s.appendInst(opLoadSlot, isa.UD, 1)
			out.src[0] = word(words / wordsPerReg)
		case store:
			m.Message = s.Port(isa.DwordWrite, s.SurfaceScratch(), control)
			out = s.send(m, 0, []src{s.plus(in.Args[1], words), s.scalar(in.Args[2], lane)})
		default:
			m.Message = s.Port(isa.DwordRead, s.SurfaceScratch(), control)
			out = s.send(m, 1, []src{s.plus(in.Args[1], words)})
		}
		if store {
			out.writes = stateScratch
		} else {
			out.reads, s.srcs[v][lane] = stateScratch, out.result(0)
		}
	}
}

func (s *selector) accessVectorScratch(v ir.Value, in *ir.Inst, lanes int) {
	const vertices = 2
	first := int(in.Imm / 4 % 4)
	offset := tempSrc(s.whole(s.plus(in.Args[1], in.Imm/16*vertices)))
	if s.mask = isa.AllLanes; in.Op == ir.OpLoadScratch {
		load := s.send(message{Message: s.Port(isa.DualBlockRead, s.SurfaceScratch(), 0), header: headerThread}, 1, []src{offset})
		for lane := range lanes {
			load.reads, s.srcs[v][lane] = stateScratch, load.result(0).lane(first+lane)
		}
		return
	}
	var data [4]src
	s.appendLanes(data[:first], in.Args[2])
	payload := []src{offset, tempSrc(s.whole(s.vector(data)))}
	s.send(message{Message: s.Port(isa.DualBlockWrite, s.SurfaceScratch(), 0), header: headerThread}, 0, payload).writes = stateScratch
}

// barrier orders memory, and may also wait for the workgroup.
func (s *selector) barrier(workgroup bool) {
	if s.Gen > isa.Gen6 {
		s.appendInst(opFence, 0, 0).writes = stateMemory
	}
	if workgroup && s.shader.Stage == ir.Compute && invocations(s.shader) > uint32(s.width) {
		s.usesBarrier = true
		s.send(message{Message: isa.Barrier(), header: headerBarrier, perThread: true, width: s.width}, 0, nil).writes = stateMemory
	}
}

func invocations(s *ir.Shader) uint32 {
	return s.WorkgroupSize[0] * s.WorkgroupSize[1] * s.WorkgroupSize[2]
}
