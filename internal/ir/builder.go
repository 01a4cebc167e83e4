package ir

import "fmt"

// MaxInsts bounds a shader once calls are inlined, loops unrolled and vectors split.
const MaxInsts = 1 << 20

// A LimitError says that a shader is past one of the compiler's stated limits.
// Passes panic with it, and the compiler returns it as an error.
type LimitError struct {
	What  string
	Limit int
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("the shader is over the limit of %d %s", e.Limit, e.What)
}

// An Expander rewrites operations that a target lacks in terms of others.
type Expander interface {
	// Expand builds what replaces in, and returns its result; or false to keep in.
	// What it builds is offered to it in turn, unless it goes through Builder.Keep.
	Expand(b *Builder, in Inst) (Ref, bool)
}

// A Builder appends to a Shader. It folds constants, applies algebraic rules
// and reuses any equal value that is in scope, so asking for an instruction may
// add none. No pass needs a clean-up after it, beyond skipping dead code.
type Builder struct {
	*Shader
	// Flags go on the float arithmetic that Op1, Op2 and Op3 build.
	Flags Flags
	// Position goes on every instruction.
	Position Position
	// Expander, if set, sees the operations in Expands after folding, and the arithmetic
	// in ExpandsNarrow where the result or the first operand has 8 or 16 bits.
	Expander               Expander
	Expands, ExpandsNarrow OpSet
	// Reject, if set, is told of an instruction whose operands do not fit, and
	// must not return. It lets a front end leave type checking to the Builder.
	Reject func(error)

	table  numbering
	room   int    // how many instructions there can be before anything must grow
	hidden []bool // by Value: its scope has closed
	// Loads of memory, and of Locals, from before these may be out of date.
	lastWrite, lastLocalWrite Value

	frames []frame
	dead   bool

	vars  []variable
	trail []assignment
}

// Reset starts building about count instructions into s, which is emptied and given from's interface.
func (b *Builder) Reset(s, from *Shader, count int) {
	s.Reset(from)
	b.Shader, b.Flags, b.Position, b.lastWrite, b.lastLocalWrite, b.dead = s, 0, Position{}, 0, 0, false
	b.reserve(count)
	b.frames, b.vars, b.trail = b.frames[:0], b.vars[:0], b.trail[:0]
}

// Emit builds an instruction, or something equal and cheaper. It returns None if there is no result.
func (b *Builder) Emit(in Inst) Ref { return b.emit(&in) }

func (b *Builder) emit(in *Inst) Ref {
	if in.Op.has(evaluable) {
		return b.arithmetic(expr{in.head(), in.Args[0], in.Args[1], in.Args[2]})
	}
	if b.Reject != nil {
		b.check(in)
	}
	if r, done := b.foldOther(in); done {
		return r
	}
	if b.Expands.Has(in.Op) {
		if r, done := b.expand(in); done {
			return r
		}
	}
	return b.keep(in)
}

// An expr is an Evaluable instruction, in a form that Go keeps in registers. The operands that it lacks are None.
type expr struct {
	head
	x, y, z Ref
}

func (e expr) inst() (in Inst) {
	in.set(e.head, e.x, e.y, e.z, None)
	return in
}

// arithmetic is Emit for an Evaluable operation. Most instructions come this way, and meet no rule.
func (b *Builder) arithmetic(e expr) Ref {
	insts, own := b.Insts, traits[e.op()]
	dx, dy, dz := &insts[e.x.Value()], &insts[e.y.Value()], &insts[e.z.Value()]
	first, second := traits[dx.Op], traits[dy.Op]
	sources, sizes := first|second|traits[dz.Op], e.typ()|dx.Type
	if b.Reject != nil && (sources&describes != 0 || !e.plainlyFits(dx.Type, dy.Type, dz.Type)) {
		in := e.inst()
		b.check(&in)
	}
	// Constants go second, so that rules look in one place; the rest sort, so that a+b finds b+a.
	if own&commutative != 0 {
		x, y := uint64(first&constant)<<32|uint64(e.x), uint64(second&constant)<<32|uint64(e.y)
		e.x, e.y = Ref(min(x, y)), Ref(max(x, y))
	}
	if own&peeks|sources&telling != 0 || e.x == e.y {
		if r := b.fold(e, sources); r != None {
			return r
		}
	}
	if b.Expands.Has(e.op()) || sizes.Narrow() && b.ExpandsNarrow.Has(e.op()) {
		in := e.inst()
		if r, done := b.expand(&in); done {
			return r
		}
	}
	return b.number(e.head, e.x, e.y, e.z, None, 0)
}

func (b *Builder) check(in *Inst) {
	if err := b.checkTypes(in); err != nil {
		b.Reject(err)
	}
}

func (b *Builder) expand(in *Inst) (Ref, bool) {
	flags := b.Flags
	b.Flags = in.Flags & (Exact | Relaxed)
	r, done := b.Expander.Expand(b, *in)
	b.Flags = flags
	return r, done
}

// Keep builds an instruction as it is: not checked, folded or expanded.
func (b *Builder) Keep(in Inst) Ref { return b.keep(&in) }

// EmitList builds an instruction whose operands are a list: an OpTexture.
func (b *Builder) EmitList(in Inst, operands []Ref) Ref {
	in.Args = [4]Ref{Ref(len(b.Lists)), Ref(len(operands))}
	b.Lists = append(b.Lists, operands...)
	return b.emit(&in)
}

func (b *Builder) keep(in *Inst) Ref {
	own, since := traits[in.Op], Value(0)
	switch {
	case own&(pure|loads) == 0 || in.Flags&Volatile != 0:
		v := b.append(in)
		if own&effect != 0 || in.Flags&Volatile != 0 { // a loop may be waiting on a volatile load
			if b.noteEffect(); tables[in.Op] == localTable {
				b.lastLocalWrite = v
			} else {
				b.lastWrite = v
			}
		}
		if in.Type == Void {
			return None
		}
		return v.whole(in.Type)
	case own&listed != 0:
		return b.numberList(in)
	case in.Op == OpLoadLocal:
		since = b.lastLocalWrite
	case own&loads != 0 && in.Flags&ReadOnly == 0:
		since = b.lastWrite
	}
	return b.number(in.head(), in.Args[0], in.Args[1], in.Args[2], in.Args[3], since)
}
