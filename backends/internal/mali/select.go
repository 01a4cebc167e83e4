package mali

import (
	"slices"

	"github.com/shaderd/shaderd/backends/internal/mali/valhall/isa"
	"github.com/shaderd/shaderd/internal/blocks"
	"github.com/shaderd/shaderd/internal/intmap"
	"github.com/shaderd/shaderd/internal/ir"
	"github.com/shaderd/shaderd/internal/regalloc"
)

// Selection is one forward walk over scalar IR, noting for each lane the Src
// that stands for it.
//
// Negation, absolute value, complement and widening from half precision emit
// nothing: they ride on the Src until an operand that cannot take them needs
// the value. Larger patterns look back from their last instruction and emit
// the fused form. The parts that they absorb were already emitted, and register
// allocation drops them if nothing else reads them.

// A Selector holds memory that is reused from one shader to the next.
type Selector struct {
	Shader  *ir.Shader
	Live    []ir.Mask // by ir.Value: the lanes that this program needs
	Layout  Layout
	Push    Push
	Linkage Linkage

	arch    Arch
	traits  Traits
	origin  ir.Value // of the instructions being emitted
	uses    []uint32 // by ir.Value
	program *Program
	srcs    [][4]Src // by ir.Value and lane
	memo    intmap.Map[Src]
	stores  []ir.Value // see forward.go

	walker   blocks.Walker
	halves   isa.Swizzle // that names a 16-bit result: H0, or none while a pair is selected
	fragment fragmentOutputs
	needed   []bool // by regalloc.Value; see helpers.go
}

// Begin starts on a lowered shader. All of its programs share one Layout and Push.
func (s *Selector) Begin(shader *ir.Shader, arch Arch, traits Traits) {
	s.Shader, s.arch, s.traits = shader, arch, traits
	n := len(shader.Insts)
	s.srcs = slices.Grow(s.srcs[:0], n)[:n]
	s.Layout.Reset(shader)
	s.Linkage.reset(shader)
	s.Push.reset(traits.PageWords)
}

// Select fills p with the code for the live lanes of the shader.
func (s *Selector) Select(p *Program, live []ir.Mask) {
	s.program, s.Live, s.halves = p, live, isa.H0
	s.fragment.reset()
	s.survey()
	p.reset()
	s.walker.Begin(s.Shader, live, blockBuilder{s})
	for v, end := ir.Value(1), s.Shader.Limit(); v < end; v++ {
		s.origin = v
		switch in := &s.Shader.Insts[v]; {
		case blocks.IsMarker(in.Op):
			v = s.walker.Step(v)
		case live[v] == 0 || in.Op < ir.OpVec || !s.walker.Reachable:
		case in.Op < ir.OpFAdd:
			s.gather(v, in)
		case in.Type == pairType && in.Op <= ir.OpSelect:
			s.selectPair(v, in)
		case in.Op <= ir.OpFLdexp:
			s.srcs[v][0] = s.selectFloat(in)
		case in.Op <= ir.OpU2U:
			s.srcs[v][0] = s.selectInteger(in)
		default:
			s.selectOther(v, in)
		}
	}
	if !s.walker.Reachable {
		return
	}
	if s.Shader.Stage == ir.Fragment {
		s.writeFragment()
	}
	s.arch.Finish()
	s.endBlock()
	if s.Shader.Stage == ir.Fragment {
		s.markSkips()
	}
}

// survey counts the uses of each value, and records the constants, which may lie where selection does not go.
func (s *Selector) survey() {
	s.uses = append(s.uses[:0], make([]uint32, len(s.Live))...)
	uses, insts := s.uses, s.Shader.Insts[:len(s.Live)]
	for v, live := range s.Live {
		switch in := &insts[v]; {
		case live == 0:
		case in.Op >= ir.OpFAdd && in.Op <= ir.OpSelect: // the operands that it lacks are None
			uses[in.Args[0].Value()]++
			uses[in.Args[1].Value()]++
			uses[in.Args[2].Value()]++
		case in.Op.Floating():
			for lane := range in.Type.Lanes() {
				s.srcs[v][lane&3] = constant(in.Type.Size(), in.Bits(lane&3))
			}
		default:
			for _, r := range s.Shader.Operands(in) {
				uses[r.Value()]++
			}
		}
	}
}

// gather records the lanes of a vector.
func (s *Selector) gather(v ir.Value, in *ir.Inst) {
	if in.Op == ir.OpVec {
		for lane, r := range in.Args[:in.Type.Lanes()] {
			s.srcs[v][lane&3] = s.Get(r)
		}
	}
}

// Uses returns how many operands read the result of v.
func (s *Selector) Uses(v ir.Value) int { return int(s.uses[v]) }

// Origin returns the instruction being selected.
func (s *Selector) Origin() ir.Value { return s.origin }

// Attribute makes v the origin of the next instructions, for work that was put off.
func (s *Selector) Attribute(v ir.Value) { s.origin = v }

// InFirstBlock reports whether nothing has branched yet.
func (s *Selector) InFirstBlock() bool { return s.block() == 0 }

func (s *Selector) selectOther(v ir.Value, in *ir.Inst) {
	switch op := in.Op; {
	case op == ir.OpDescriptor: // its users look at it
	case op.AccessesMemory():
		s.selectAccess(v, in)
	case op == ir.OpLoadInput || op == ir.OpStoreOutput || op == ir.OpLoadBuiltin:
		s.selectInterface(v, in)
	case op == ir.OpTexture && ir.TexOp(in.Aux) >= ir.TexSize:
		s.selectTextureQuery(v, in)
	case op == ir.OpTexture:
		s.arch.Texture(v, in)
	case op == ir.OpLoadImage || op == ir.OpStoreImage || op == ir.OpTarget:
		s.stores = s.stores[:0]
		s.arch.Image(v, in)
	case op == ir.OpBufferSize:
		s.Set(v, 0, s.bufferSize(in))
	case op == ir.OpDX || op == ir.OpDY:
		s.Set(v, 0, s.derivative(in))
	case op == ir.OpTerminate || op == ir.OpDemote:
		s.discard(in.Args[0])
	case op == ir.OpIsHelper:
		s.Set(v, 0, s.isHelper())
	case op == ir.OpBarrier:
		s.stores = s.stores[:0]
		s.barrier(in.Aux == 1)
	case op.Subgroup():
		s.selectSubgroup(v, in)
	default:
		panic("mali: " + op.String() + " was not lowered")
	}
}

func (s *Selector) selectInterface(v ir.Value, in *ir.Inst) {
	switch vertex := s.Shader.Stage == ir.Vertex; {
	case in.Op == ir.OpLoadInput && vertex:
		s.arch.LoadAttribute(v, &s.Shader.Inputs[in.Imm])
	case in.Op == ir.OpLoadInput:
		s.arch.LoadVarying(v, in, &s.Shader.Inputs[in.Imm])
	case in.Op == ir.OpStoreOutput && vertex:
		s.arch.StoreVarying(v, in.Args[0], &s.Shader.Outputs[in.Imm])
	case in.Op == ir.OpStoreOutput:
		s.noteFragmentOutput(in)
	case !s.selectBuiltin(v, ir.Builtin(in.Imm)):
		s.Set(v, 0, s.arch.VertexBuiltin(ir.Builtin(in.Imm)))
	}
}

// Set records what stands for one lane of v.
func (s *Selector) Set(v ir.Value, lane int, src Src) { s.srcs[v][lane] = src }

// Get returns what stands for a scalar operand.
func (s *Selector) Get(r ir.Ref) Src { return s.srcs[r.Value()][r.Source(0)&3] }

// Lane returns what stands for one lane of an operand.
func (s *Selector) Lane(r ir.Ref, lane int) Src { return s.Get(r.Lane(lane)) }

func constant(size ir.Size, bits uint32) Src {
	switch size {
	case ir.Bool:
		return Int(-bits)
	case ir.Bits8:
		return Byte(bits)
	case ir.Bits16:
		return Half(bits)
	}
	return Int(bits)
}

// usedOnce reports whether r's value has no other use, so that a pattern may absorb it.
func (s *Selector) usedOnce(r ir.Ref) bool { return s.uses[r.Value()] == 1 }

// Emit appends an arithmetic instruction. The result is valid until the next one.
func (s *Selector) Emit(op isa.Op, srcs ...Src) *Inst {
	return s.Send(op, int(op.Info().DestWords), nil, srcs...)
}

// Do emits an instruction without modifiers and returns its result.
func (s *Selector) Do(op isa.Op, srcs ...Src) Src { return s.Send(op, 1, nil, srcs...).Out(0) }

// Send appends a message, which reads staging and writes some results.
func (s *Selector) Send(op isa.Op, results int, staging []Src, srcs ...Src) *Inst {
	var fitted [4]Src
	for n, src := range srcs {
		fitted[n] = s.Fit(op, n, src)
	}
	for i, src := range staging {
		staging[i] = s.Word(src)
	}
	p := s.program
	in := p.add(op, s.origin)
	in.Src, in.DestCount, in.Dest = fitted, uint8(results), p.newValues(results, uint32(len(p.Insts)))
	if len(staging) > 0 {
		in.StagingCount, in.staging = uint8(len(staging)), uint32(len(p.lists))
		p.lists = append(p.lists, staging...)
	}
	return in
}

// compute is Do for the commonest instructions. The sources that op lacks are None.
func (s *Selector) compute(op isa.Op, a, b, c Src) Src {
	if (a | b | c).Flags() != 0 {
		a, b, c = s.Fit(op, 0, a), s.Fit(op, 1, b), s.Fit(op, 2, c)
	}
	p := s.program
	in, result := p.add(op, s.origin), regalloc.Value(len(p.defs))
	in.Src[0], in.Src[1], in.Src[2], in.DestCount, in.Dest = a, b, c, 1, result
	p.defs = append(p.defs, uint32(len(p.Insts)))
	return temp(result)
}

// Fit returns src in a form that operand n of op can take.
func (s *Selector) Fit(op isa.Op, n int, src Src) Src {
	if src&flagsMask == 0 {
		return src
	}
	return s.fitFlags(op, n, src)
}

func (s *Selector) fitFlags(op isa.Op, n int, src Src) Src {
	if op != Native && n < len(op.Info().Srcs) {
		operand, rest := &op.Info().Srcs[n], src
		if operand.Float && operand.Bits == 32 && operand.Allows(src.Swizzle()) {
			rest = src.Flagged(src.Flags() &^ widened)
		}
		if rest.Flags()&^operand.Flags == 0 {
			return rest
		}
	}
	return s.Plain(src)
}

// Plain carries out the flags that ride on src.
func (s *Selector) Plain(src Src) Src {
	if src&flagsMask == 0 {
		return src
	}
	return s.carryOut(src)
}

func (s *Selector) carryOut(src Src) Src {
	switch {
	case src.Flags()&isa.Not != 0:
		return s.Do(isa.LShiftOrI32, Int(0), Byte(0), src)
	case src.Swizzle() == isa.NoSwizzle || src.Flags()&widened != 0:
		return s.Do(isa.FAddF32, src, negativeZero())
	}
	return lowHalf(s.Do(isa.FAddV2F16, src, Half(1<<15)))
}

// Word returns src as a whole word without flags. A narrow value is in its
// lowest bits, and the rest are undefined.
func (s *Selector) Word(src Src) Src {
	src = s.Plain(src)
	switch src.Swizzle() {
	case isa.H1, isa.B1, isa.B2, isa.B3:
		return s.Do(isa.IAddU32, src, Int(0))
	}
	return src.Unmodified()
}

// Part returns a half or a byte of a 32-bit value.
func (s *Selector) Part(src Src, part isa.Swizzle) Src { return s.Plain(src).Swizzled(part) }

// lowHalf names the 16-bit result of an instruction.
func lowHalf(word Src) Src { return word.Swizzled(isa.H0) }

// narrow names lane n of the values of a size that are packed in a word.
func narrow(word Src, size ir.Size, n int) Src {
	switch size {
	case ir.Bits8:
		return word.Swizzled(isa.Byte(n % 4))
	case ir.Bits16:
		return word.Swizzled(isa.H0 + isa.Swizzle(n%2))
	}
	return word
}

// Preloaded returns what the hardware put in a register before the thread started.
func (s *Selector) Preloaded(r isa.Reg) Src {
	p := s.program
	if p.Preloaded>>r&1 == 0 {
		p.Preload(r, p.newValues(1, 0))
	}
	return temp(p.preloads[r])
}

// A Topic is a kind of thing that selection remembers within a block.
type Topic uint8

// The topics. Each has its own keys.
const (
	topicAngle Topic = iota
	topicLaneBelow
	topicSampleEntry
	TopicBuffer  // the address of a buffer
	TopicElement // the address of the last store to a buffer at a run-time offset
	TopicOutputs // the address of the varyings
	TopicRead    // a plain texture read, by its coordinates
	TopicCarry   // the high word of an address, by its low one
	TopicAddress // an indexed address; add the State of its memory
)

// Recall returns what Remember was told in this block.
func (s *Selector) Recall(topic Topic, key uint32) (Src, bool) {
	return s.memo.Get(uint64(topic)<<32 | uint64(key))
}

// Remember notes a value that later instructions of this block may share.
func (s *Selector) Remember(topic Topic, key uint32, src Src) Src {
	s.memo.Set(uint64(topic)<<32|uint64(key), src)
	return src
}

// Sum adds two words, once in a block however often it is asked.
func (s *Selector) Sum(a, b Src) Src {
	const valueBits = 24
	if a, b = s.Plain(a), s.Plain(b); a.Bits() >= 1<<valueBits {
		return s.Do(isa.IAddU32, a, b)
	}
	key := 1<<63 | uint64(a.Kind())<<59 | uint64(b.Kind())<<56 | uint64(a.Bits())<<32 | uint64(b.Bits())
	sum, ok := s.memo.Get(key)
	if !ok {
		sum = s.Do(isa.IAddU32, a, b)
		s.memo.Set(key, sum)
	}
	return sum
}

// Age returns how many instructions have been emitted since the one that computes a Temp.
func (s *Selector) Age(src Src) int { return len(s.program.Insts) - int(s.program.defs[src.Bits()]) }
