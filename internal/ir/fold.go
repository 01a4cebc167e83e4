package ir

// The rules that the Builder applies to each instruction. A rule looks at most
// two definitions deep, and never adds work: whatever it builds stands in for
// the instruction that was asked for. So nothing needs to iterate.

// fold returns what replaces in, or else false, having perhaps changed in.
func (b *Builder) fold(in *Inst) (Ref, bool) {
	switch {
	case in.Op.has(evaluable):
		r := b.foldArithmetic(in)
		return r, r != None
	case in.Op == OpFDot:
		r := b.foldDot(in)
		return r, r != None
	case in.Op == OpDX || in.Op == OpDY:
		if b.Def(in.Args[0]).Op.Floating() {
			return b.IntLike(in.Args[0], 0), true
		}
	case in.Op.AccessesMemory():
		if offset, ok := b.Constant(in.Args[1]); ok {
			in.Args[1], in.Imm = None, in.Imm+offset
		}
	case in.Op == OpTerminate || in.Op == OpDemote:
		condition, ok := b.Constant(in.Args[0])
		return None, ok && condition == 0
	case in.Op == OpStoreOutput:
		return None, b.Def(in.Args[0]).Op == OpUndef
	}
	return None, false
}

func (b *Builder) foldArithmetic(in *Inst) Ref {
	args := in.Args[:ops[in.Op].operands]
	constants, undefs := 0, 0
	for _, r := range args {
		switch b.Def(r).Op {
		case OpConst:
			constants++
		case OpUndef:
			undefs++
		}
	}
	switch {
	case constants == len(args):
		return b.evaluate(in)
	case undefs == len(args):
		return b.Undef(in.Type)
	}
	// Constants go second, so that rules look in one place; the rest sort, so that a+b finds b+a.
	if in.Op.has(commutative) {
		first, second := b.Def(args[0]).Op == OpConst, b.Def(args[1]).Op == OpConst
		if first && !second || first == second && args[0] > args[1] {
			args[0], args[1] = args[1], args[0]
		}
	}
	var r Ref
	switch {
	case in.Op == OpSelect:
		return b.foldSelect(in)
	case in.Op.Converts():
		r = b.foldConversion(in)
	case in.Op.has(floats):
		flags := b.Flags
		b.Flags = in.Flags
		r = b.foldFloat(in)
		b.Flags = flags
	default:
		r = b.foldInt(in)
	}
	if r == None && constants == len(args)-1 {
		return b.foldOverChoice(in)
	}
	return r
}

func (b *Builder) evaluate(in *Inst) Ref {
	var result [4]uint32
	lanes, from := in.Type.Lanes(), b.SizeOf(in.Args[0])
	for lane := range lanes {
		var x [3]uint32
		for i, r := range in.Args[:ops[in.Op].operands] {
			x[i] = b.Def(r).Bits(r.Source(lane))
		}
		result[lane] = Eval(in.Op, in.Type.Size(), from, x[0], x[1], x[2])
	}
	return b.Consts(in.Type.Size(), result[:lanes]...)
}

// Match reports whether r is computed by a lanewise op, and if so returns that
// instruction's first two operands as r sees them.
func (s *Shader) Match(op Op, r Ref) (x, y Ref, ok bool) {
	def := s.Def(r)
	if def.Op != op {
		return None, None, false
	}
	if def.Args[1] != None {
		y = def.Args[1].Through(r)
	}
	return def.Args[0].Through(r), y, true
}

// matchConst is Match where the second operand must be a constant.
func (b *Builder) matchConst(op Op, r Ref) (x, k Ref, ok bool) {
	x, k, ok = b.Match(op, r)
	return x, k, ok && b.isConst(k)
}

func (b *Builder) isConst(r Ref) bool { return b.Def(r).Op == OpConst }

// matchChoice reports whether r selects between two constants.
func (b *Builder) matchChoice(r Ref) (condition, yes, no Ref, ok bool) {
	def := b.Def(r)
	if def.Op != OpSelect || !b.isConst(def.Args[1]) || !b.isConst(def.Args[2]) {
		return None, None, None, false
	}
	return def.Args[0].Through(r), def.Args[1].Through(r), def.Args[2].Through(r), true
}

// foldOverChoice turns op(c ? j : k, constants) into c ? op(j) : op(k). It is
// what undoes a Bool's trip through a number.
func (b *Builder) foldOverChoice(in *Inst) Ref {
	for i, r := range in.Args[:ops[in.Op].operands] {
		if condition, yes, no, ok := b.matchChoice(r); ok {
			arm := *in
			arm.Args[i] = yes
			yes = b.evaluate(&arm)
			arm.Args[i] = no
			return b.Select(condition, yes, b.evaluate(&arm))
		}
	}
	return None
}

func (b *Builder) foldSelect(in *Inst) Ref {
	condition, yes, no := in.Args[0], in.Args[1], in.Args[2]
	if bit, ok := b.Constant(condition); ok {
		return in.Args[2-bit]
	}
	switch {
	case yes == no || b.Def(no).Op == OpUndef:
		return yes
	case b.Def(yes).Op == OpUndef:
		return no
	}
	if inverse, _, ok := b.Match(OpNot, condition); ok {
		return b.Select(inverse, no, yes)
	}
	if c, inner, ok := b.Match(OpSelect, yes); ok && c == condition {
		return b.Select(condition, inner, no)
	}
	if c, _, ok := b.Match(OpSelect, no); ok && c == condition {
		return b.Select(condition, yes, b.Def(no).Args[2].Through(no))
	}
	if in.Type.Size() != Bool {
		return None
	}
	y, yesKnown := b.Constant(yes)
	n, noKnown := b.Constant(no)
	switch {
	case yesKnown && y == 1 || yes == condition:
		return b.Op2(OpOr, condition, no)
	case noKnown && n == 0 || no == condition:
		return b.Op2(OpAnd, condition, yes)
	case yesKnown:
		return b.Op2(OpAnd, b.Op1(OpNot, condition), no)
	case noKnown:
		return b.Op2(OpOr, b.Op1(OpNot, condition), yes)
	}
	return None
}

func (b *Builder) foldConversion(in *Inst) Ref {
	x, size := in.Args[0], in.Type.Size()
	if in.Op != OpF2F && in.Op != OpI2I && in.Op != OpU2U {
		return None
	}
	from := b.SizeOf(x)
	if from == size {
		return x
	}
	if in.Op == OpI2I && size < from {
		in.Op = OpU2U
	}
	// Widening loses nothing, so it can be skipped before narrowing or more of the same.
	def := b.Def(x)
	if def.Op == in.Op || in.Op == OpU2U && def.Op == OpI2I && size < from {
		if inner := def.Args[0].Through(x); b.SizeOf(inner) < from {
			return b.Convert(def.Op, size, inner)
		}
	}
	return None
}

// foldDot drops the lanes that a constant zero cancels, as in dot(v, vec4(n, 0)).
func (b *Builder) foldDot(in *Inst) Ref {
	x, y := in.Args[0], in.Args[1]
	if x > y {
		in.Args[0], in.Args[1] = y, x
	}
	if b.isConst(x) && b.isConst(y) {
		return b.Fold(OpFAdd, b.Op2(OpFMul, x, y))
	}
	if in.Flags&Exact != 0 {
		return None
	}
	var xs, ys [4]Ref
	kept := 0
	for i := range x.Lanes() {
		xs[kept], ys[kept] = b.Component(x, i), b.Component(y, i)
		if !b.isFloat(xs[kept], 0) && !b.isFloat(ys[kept], 0) {
			kept++
		}
	}
	switch kept {
	case x.Lanes():
		return None
	case 0:
		return b.Const(in.Type.Size(), 0)
	}
	flags := b.Flags
	b.Flags = in.Flags
	r := b.Dot(b.Vec(xs[:kept]...), b.Vec(ys[:kept]...))
	b.Flags = flags
	return r
}
