package midgard

import (
	"slices"

	"github.com/shaderd/shaderd/backends/internal/mali"
	"github.com/shaderd/shaderd/backends/internal/midgard/isa"
	"github.com/shaderd/shaderd/internal/ir"
	"github.com/shaderd/shaderd/internal/pass"
)

// A selector turns lowered IR into machine code, in one walk. Constants, pushed
// uniforms, negations and absolute values take no instruction: they are just
// how later operands are spelt.
type selector struct {
	code
	shader *ir.Shader
	live   ir.Liveness
	layout mali.Layout
	slabs  mali.Slabs

	places     []operand // by ir.Value
	labelOf    []uint32  // by opener: its first label
	origin     ir.Value  // of the instructions being emitted
	blockStart ir.Value
	loop       int32
	depth      int

	pushed    []row
	maxPushed int
	inputs    []varying
	outputs   []varying
	nextReady ir.Value // no output can be stored before it

	sharesCoordinates bool
	lastRead          lastRead
	// demoted is the node that says whether the fragment has been made a helper, if it ever is.
	demoted nodeID
}

func (s *selector) run(shader *ir.Shader, uniforms int) {
	s.reset()
	s.shader, s.maxPushed, s.pushed = shader, uniforms, s.pushed[:0]
	s.loop, s.depth, s.demoted, s.lastRead.block = 0, 0, 0, 0
	s.live.Analyze(shader)
	s.layout.Reset(shader)
	s.places = slices.Grow(s.places[:0], len(shader.Insts))[:len(shader.Insts)]
	s.labelOf = slices.Grow(s.labelOf[:0], len(shader.Insts))[:len(shader.Insts)]
	clear(s.places)
	s.startBlock(0)
	if s.origin, s.nextReady = 0, 0; shader.Stage != ir.Vertex {
		s.nextReady = shader.Limit()
	}
	s.planInterface()
	for v := ir.Value(1); v < shader.Limit(); v++ {
		s.origin = v
		switch in := &shader.Insts[v]; {
		case ir.OpIf <= in.Op && in.Op <= ir.OpBreak:
			v = s.control(v)
		case s.live.Lanes[v] != 0 && !in.Op.Floating():
			s.instruction(v, in)
		}
		if v >= s.nextReady && s.depth == 0 {
			s.storeReadyVaryings(v)
		}
	}
	if s.origin = 0; shader.Stage == ir.Fragment {
		s.writeFragment()
	}
	s.blocks[len(s.blocks)-1].end = int32(len(s.insts))
}

func (s *selector) instruction(v ir.Value, in *ir.Inst) {
	switch op := in.Op; {
	case op == ir.OpVec:
		s.places[v] = s.gather(workClass, in.Args[:in.Type.Lanes()], s.live.Lanes[v]).operand()
	case op.Evaluable() || op == ir.OpFDot || op == ir.OpTarget:
		s.places[v] = s.arithmetic(in, s.live.Lanes[v])
	case op.AccessesMemory():
		s.access(v, in)
	case op.Subgroup():
		pass.Unsupported("subgroup operations (%s)", in.SubgroupFunction())
	default:
		s.other(v, in)
	}
}

func (s *selector) other(v ir.Value, in *ir.Inst) {
	switch lanes := s.live.Lanes[v]; in.Op {
	case ir.OpLoadInput:
		s.places[v] = s.input(in, lanes)
	case ir.OpLoadBuiltin:
		s.places[v] = s.builtin(ir.Builtin(in.Imm), lanes)
	case ir.OpBufferSize:
		s.places[v] = s.bufferState(in.Args[0]).lane(2)
	case ir.OpTexture:
		s.places[v] = s.texture(in, lanes)
	case ir.OpDX, ir.OpDY:
		s.places[v] = s.derivative(in)
	case ir.OpLoadImage, ir.OpStoreImage, ir.OpAtomicImage:
		s.places[v] = s.image(v, in)
	case ir.OpBarrier:
		s.barrier(v, in.Aux != 0)
	case ir.OpTerminate:
		s.branch(discardLabel, in.Args[0], true)
		s.startBlock(v)
	case ir.OpDemote:
		s.emitALU(s.demoted, 1, isa.Or, s.demoted.operand(), s.operand(in.Args[0]))
	case ir.OpIsHelper:
		s.places[v] = s.isHelper()
	}
}

// swizzleOf returns an operand's swizzle, with its last lane repeated to make four.
func swizzleOf(r ir.Ref) isa.Swizzle {
	last := uint(2*r.Lanes()-2) & 7
	return isa.Swizzle(r) | isa.Splat(int(r>>last&3))<<last
}

// floatOperand returns an operand for an instruction that can negate it, and take its absolute value.
func (s *selector) floatOperand(r ir.Ref) operand {
	place := &s.places[r.Value()]
	if place.kind == absent {
		*place = s.constantOf(s.shader.Def(r))
	}
	return operand{place.kind, compose(place.swizzle, swizzleOf(r)), place.reading, place.index}
}

func (s *selector) constantOf(def *ir.Inst) operand {
	var words [4]uint32
	for i := range words {
		if words[i] = def.Bits(i); def.Type.Size() == ir.Bool {
			words[i] = -words[i]
		}
	}
	return s.constantRow(words)
}

func (s *selector) operand(r ir.Ref) operand {
	return s.unmodified(s.floatOperand(r), ir.FirstLanes(r.Lanes()))
}

func (s *selector) unmodified(o operand, lanes ir.Mask) operand {
	if o.mod == 0 {
		return o
	}
	return s.alu(lanes, isa.FMov, operand{}, o)
}

func (s *selector) constantRow(words [4]uint32) operand {
	s.constants = append(s.constants, words)
	return operand{kind: inConstants, swizzle: isa.Identity, index: uint32(len(s.constants) - 1)}
}

func (s *selector) constant(word uint32) operand {
	return s.constantRow([4]uint32{word, word, word, word})
}

var zero = operand{kind: inConstants}

// emit appends an instruction, after the copies of any constants that do not fit it.
func (s *selector) emit(in *inst) {
	if in.kind == aluKind && in.op.GivesInts() {
		in.outMod = isa.KeepLow
	}
	s.fitConstants(in)
	s.add(in)
}

func (s *selector) add(in *inst) {
	in.from = s.origin
	s.insts = append(s.insts, *in)
}

func (s *selector) emitALU(dest nodeID, lanes ir.Mask, op isa.Op, x, y operand) {
	if x.kind == inConstants && op.Commutes() {
		x, y = y, x // only the second can be inline
	}
	if x.kind == inConstants && y.kind == inConstants {
		s.emit(&inst{kind: aluKind, op: op, dest: dest, mask: lanes, src: [4]operand{x, y}})
		return
	}
	// One constant always fits, so the usual instruction is built in its place.
	s.insts = append(s.insts, inst{})
	in := &s.insts[len(s.insts)-1]
	in.kind, in.op, in.dest, in.mask, in.src[0], in.src[1], in.from = aluKind, op, dest, lanes, x, y, s.origin
	if op.GivesInts() {
		in.outMod = isa.KeepLow
	}
}

func (s *selector) alu(lanes ir.Mask, op isa.Op, x, y operand) operand {
	dest := s.newNode(workClass)
	s.emitALU(dest, lanes, op, x, y)
	return dest.operand()
}

// copy moves an operand, with its modifiers, into some lanes of a node.
func (s *selector) copy(dest nodeID, lanes ir.Mask, from operand) {
	op := isa.Mov
	if from.mod != 0 {
		op = isa.FMov
	}
	s.emitALU(dest, lanes, op, operand{}, from)
}

// collect puts single lanes together in a new node, with one move for each place that they come from.
func (s *selector) collect(of class, lanes []operand) nodeID {
	dest := s.newNode(of)
	s.collectInto(dest, lanes)
	return dest
}

func (s *selector) collectInto(dest nodeID, lanes []operand) {
	var done ir.Mask
	for first, from := range lanes {
		if from.kind == absent || done.Has(first) {
			continue
		}
		var mask ir.Mask
		var words [4]uint32
		for i := first; i < len(lanes); i++ {
			switch o := lanes[i]; {
			case o.kind != from.kind || o.mod != from.mod:
			case o.kind == inConstants:
				mask, words[i] = mask|1<<i, s.constants[o.index][o.swizzle.Lane(0)]
			case o.index == from.index:
				mask, from.swizzle = mask|1<<i, from.swizzle.With(i, o.swizzle.Lane(0))
			}
		}
		if mod := from.mod; from.kind == inConstants {
			from = s.constantRow(words)
			from.mod = mod
		}
		s.copy(dest, mask, from)
		done |= mask
	}
}

// together returns single lanes as one operand if they all lie in one place, without modifiers. If not, it is absent.
func together(lanes []operand) operand {
	whole := lanes[0]
	for i, o := range lanes {
		if o.kind != whole.kind || o.index != whole.index || o.mod != 0 {
			return operand{}
		}
		whole.swizzle = whole.swizzle.With(i, o.swizzle.Lane(0))
	}
	return whole
}

// component returns one lane of an operand, from where it was computed.
func (s *selector) component(r ir.Ref, i int) operand {
	return s.floatOperand(s.shader.Component(r, i))
}

// gather collects the given lanes of some single-lane operands.
func (s *selector) gather(of class, refs []ir.Ref, lanes ir.Mask) nodeID {
	var from [4]operand
	for i, r := range refs {
		if lanes.Has(i) {
			from[i] = s.component(r, 0)
		}
	}
	return s.collect(of, from[:])
}

// stage copies a whole operand to a node of its own, for a load, store or texture to read.
func (s *selector) stage(of class, r ir.Ref) operand {
	var from [4]operand
	for i := range r.Lanes() {
		from[i] = s.component(r, i)
	}
	return s.staged(of, from[:r.Lanes()]...)
}

func (s *selector) staged(of class, lanes ...operand) operand {
	o := s.collect(of, lanes).operand()
	first := slices.IndexFunc(lanes, func(o operand) bool { return o.kind != absent })
	for i := range 4 {
		if i < len(lanes) && lanes[i].kind != absent {
			o.reads |= 1 << i
		} else {
			o.swizzle = o.swizzle.With(i, first)
		}
	}
	return o
}
