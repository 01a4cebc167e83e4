package ir

import (
	"fmt"
	"slices"
)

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
	// Expander, if set, sees the operations in Expands, after folding.
	Expander Expander
	Expands  [NumOps]bool
	// Reject, if set, is told of an instruction whose operands do not fit, and
	// must not return. It lets a front end leave type checking to the Builder.
	Reject func(error)

	table     []Value // open addressing, by hash of the instruction
	lastWrite Value   // loads from before this may be out of date

	scopeOf   []scope // by Value
	scopeOpen []bool  // by scope
	scopes    []scope // those that are open, innermost last
	frames    []frame
	dead      bool

	vars  []variable
	trail []assignment
}

// Reset starts building into s, which is emptied and given from's interface.
func (b *Builder) Reset(s, from *Shader) {
	s.Reset(from)
	b.Shader, b.Flags, b.Position, b.lastWrite, b.dead = s, 0, Position{}, 0, false
	b.Reserve(len(from.Insts))
	b.scopeOf = append(b.scopeOf[:0], 0)
	b.scopeOpen = append(b.scopeOpen[:0], true)
	b.scopes = append(b.scopes[:0], 0)
	b.frames, b.vars, b.trail = b.frames[:0], b.vars[:0], b.trail[:0]
}

// Emit builds an instruction, or something equal and cheaper. It returns None if there is no result.
func (b *Builder) Emit(in Inst) Ref {
	if b.Reject != nil {
		if err := b.checkTypes(&in); err != nil {
			b.Reject(err)
		}
	}
	if r, done := b.fold(&in); done {
		return r
	}
	if b.Expands[in.Op] {
		flags := b.Flags
		b.Flags = in.Flags & (Exact | Relaxed)
		r, done := b.Expander.Expand(b, in)
		if b.Flags = flags; done {
			return r
		}
	}
	return b.keep(&in)
}

// Keep builds an instruction as it is, neither folded nor expanded.
func (b *Builder) Keep(in Inst) Ref { return b.keep(&in) }

// EmitList builds an instruction whose operands are a list: an OpTexture.
func (b *Builder) EmitList(in Inst, operands []Ref) Ref {
	in.Args = [4]Ref{Ref(len(b.Lists)), Ref(len(operands))}
	b.Lists = append(b.Lists, operands...)
	return b.Emit(in)
}

func (b *Builder) keep(in *Inst) Ref {
	traits := ops[in.Op].traits
	if traits&(pure|loads) == 0 || in.Flags&Volatile != 0 {
		v := b.append(in)
		if traits&effect != 0 || in.Flags&Volatile != 0 { // a loop may be waiting on a volatile load
			b.noteEffect(v)
		}
		if in.Type == Void {
			return None
		}
		return v.Ref(in.Type.Lanes())
	}

	if 2*len(b.Insts) > len(b.table) {
		b.growTable()
	}
	slot := b.find(in)
	stale := traits&loads != 0 && in.Flags&ReadOnly == 0 && *slot < b.lastWrite
	if *slot == 0 || stale || !b.scopeOpen[b.scopeOf[*slot]] {
		*slot = b.append(in)
	} else if traits&listed != 0 {
		b.Lists = b.Lists[:in.Args[0]]
	}
	return slot.Ref(in.Type.Lanes())
}

func (b *Builder) append(in *Inst) Value {
	v := b.Limit()
	if v >= MaxInsts {
		panic(&LimitError{"instructions after inlining and unrolling", MaxInsts})
	}
	b.Insts = append(b.Insts, *in)
	b.Positions = append(b.Positions, b.Position)
	if in.Op.Floating() {
		b.scopeOf = append(b.scopeOf, 0)
	} else {
		b.scopeOf = append(b.scopeOf, b.scopes[len(b.scopes)-1])
	}
	return v
}

// find returns the slot of the table that holds in's equal, or else the empty one where it belongs.
func (b *Builder) find(in *Inst) *Value {
	const k = 0x9e3779b97f4a7c15
	h := (uint64(in.Op) | uint64(in.Type)<<8 | uint64(in.Aux)<<16 | uint64(in.Imm)<<24) * k
	isList := in.Op.has(listed)
	if isList {
		for _, r := range b.Operands(in) {
			h = (h ^ h>>32 ^ uint64(r)) * k
		}
	} else {
		h = (h ^ uint64(in.Args[0]) ^ uint64(in.Args[1])<<32) * k
		h = (h ^ h>>32 ^ uint64(in.Args[2]) ^ uint64(in.Args[3])<<32) * k
	}
	for i := h >> 38; ; i++ {
		slot := &b.table[i&uint64(len(b.table)-1)]
		if *slot == 0 {
			return slot
		}
		old := &b.Insts[*slot]
		if old.Op != in.Op || old.Type != in.Type || old.Flags != in.Flags || old.Aux != in.Aux || old.Imm != in.Imm {
			continue
		}
		if old.Args == in.Args || isList && slices.Equal(b.Operands(old), b.Operands(in)) {
			return slot
		}
	}
}

// Reserve prepares for about that many instructions. It is called before anything is built.
func (b *Builder) Reserve(count int) {
	size := 256
	for size < 4*count {
		size *= 2
	}
	b.table = slices.Grow(b.table[:0], size)[:size]
	clear(b.table)
}

func (b *Builder) growTable() {
	b.Reserve(len(b.table))
	for v := range b.Limit() {
		if in := &b.Insts[v]; in.Op.has(pure | loads) {
			*b.find(in) = v
		}
	}
}
