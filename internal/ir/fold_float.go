package ir

import "math"

// isFloat reports whether every lane of r is the constant x. Zero matches either sign.
func (s *Shader) isFloat(r Ref, x float64) bool {
	k, ok := s.floatConstant(r)
	return ok && k == x
}

func (s *Shader) floatConstant(r Ref) (float64, bool) {
	bits, ok := s.Constant(r)
	if !ok {
		return 0, false
	}
	return s.SizeOf(r).Float(bits), true
}

// matchInexact is Match for a rule that changes how the matched instruction rounds.
func (b *Builder) matchInexact(op Op, r Ref) (x, y Ref, ok bool) {
	if b.Def(r).Flags&Exact != 0 {
		return None, None, false
	}
	return b.Match(op, r)
}

func (b *Builder) foldFloat(in *Inst) Ref {
	if r := b.foldFloatExactly(in); r != None || in.Flags&Exact != 0 {
		return r
	}
	return b.foldFloatLoosely(in)
}

// foldFloatExactly holds the rules that change no result.
func (b *Builder) foldFloatExactly(in *Inst) Ref {
	x, y := in.Args[0], in.Args[1]
	def := b.Def(x).Op
	switch in.Op {
	case OpFNeg:
		if inner, _, ok := b.Match(OpFNeg, x); ok {
			return inner
		}
	case OpFAbs:
		if inner, _, ok := b.Match(OpFNeg, x); ok {
			return b.Op1(OpFAbs, inner)
		}
		if def == OpFAbs || def == OpFSat {
			return x
		}
	case OpFSat:
		if def == OpFSat {
			return x
		}
	case OpFFloor, OpFCeil, OpFTrunc, OpFRound:
		if OpFFloor <= def && def <= OpFRound || def == OpI2F || def == OpU2F {
			return x
		}
	case OpFMin, OpFMax:
		if x == y {
			return x
		}
	case OpFLt:
		if x == y {
			return b.Bool(false).Splat(x.Lanes())
		}
	case OpFMul:
		if b.isFloat(y, 1) {
			return x
		}
		if b.isFloat(y, -1) {
			return b.Op1(OpFNeg, x)
		}
		if inner, _, ok := b.Match(OpFNeg, x); ok && (b.isConst(y) || b.Def(y).Op == OpFNeg) {
			return b.Op2(OpFMul, inner, b.Op1(OpFNeg, y))
		}
	case OpFFma:
		if b.isFloat(y, 1) {
			return b.Op2(OpFAdd, x, in.Args[2])
		}
	}
	return None
}

// foldFloatLoosely holds the rules that Vulkan allows unless told otherwise:
// they reassociate, or ignore NaNs, infinities and the sign of zero.
func (b *Builder) foldFloatLoosely(in *Inst) Ref {
	x, y := in.Args[0], in.Args[1]
	switch in.Op {
	case OpFAdd:
		return b.foldSum(x, y)
	case OpFMul:
		return b.foldProduct(x, y)
	case OpFFma:
		switch z := in.Args[2]; {
		case b.isConst(x) || b.isFloat(y, 0) || b.isFloat(y, -1):
			return b.Op2(OpFAdd, b.Op2(OpFMul, x, y), z)
		case b.isFloat(z, 0):
			return b.Op2(OpFMul, x, y)
		}
	case OpFDiv:
		if b.isFloat(x, 1) {
			return b.Op1(OpFRcp, y)
		}
		if b.isFloat(x, 0) {
			return x
		}
	case OpFMin:
		return b.foldClamp(x, y, 1, OpFMax, 0)
	case OpFMax:
		return b.foldClamp(x, y, 0, OpFMin, 1)
	case OpFSat:
		if inner, k, ok := b.Match(OpFMax, x); ok && b.isFloat(k, 0) {
			return b.Op1(OpFSat, inner)
		}
	case OpFRcp:
		if inner, _, ok := b.matchInexact(OpFSqrt, x); ok {
			return b.Op1(OpFRsq, inner)
		}
		if inner, _, ok := b.matchInexact(OpFRcp, x); ok {
			return inner
		}
	case OpFLog2:
		if inner, _, ok := b.matchInexact(OpFExp2, x); ok {
			return inner
		}
	case OpFPow:
		return b.foldPower(x, y)
	}
	return None
}

func (b *Builder) foldSum(x, y Ref) Ref {
	if b.isFloat(y, 0) {
		return x
	}
	if inner, _, ok := b.Match(OpFNeg, y); ok && inner == x {
		return b.IntLike(x, 0)
	}
	if !b.isConst(y) {
		return None
	}
	if inner, k, ok := b.matchInexact(OpFAdd, x); ok && b.isConst(k) && !b.rounds(k) {
		return b.Op2(OpFAdd, inner, b.Op2(OpFAdd, k, y))
	}
	// j - (x + k), which 1 - (1 - x) comes to.
	if negated, _, ok := b.Match(OpFNeg, x); ok {
		if inner, k, ok := b.matchInexact(OpFAdd, negated); ok && b.isConst(k) && !b.rounds(k) {
			return b.FSub(b.FSub(y, k), inner)
		}
	}
	return None
}

// rounds reports whether a constant is so large that it is being added to round something.
func (b *Builder) rounds(k Ref) bool {
	return math.Abs(b.SizeOf(k).Float(b.Def(k).Bits(k.Source(0)))) >= 1<<22
}

func (b *Builder) foldProduct(x, y Ref) Ref {
	if b.isConst(y) {
		if b.isFloat(y, 0) {
			return b.IntLike(y, 0)
		}
		if inner, k, ok := b.matchInexact(OpFMul, x); ok && b.isConst(k) && b.moderate(k) && b.moderate(y) {
			return b.Op2(OpFMul, inner, b.Op2(OpFMul, k, y))
		}
		return None
	}
	if inner, _, ok := b.matchInexact(OpFSqrt, x); ok && x == y {
		return b.Op1(OpFAbs, inner)
	}
	return None
}

// moderate reports whether the product of two such constants can neither overflow nor vanish.
func (b *Builder) moderate(k Ref) bool {
	size, limit := b.SizeOf(k), 0x1p60
	if size == Bits16 {
		limit = 0x1p7
	}
	for i := range k.Lanes() {
		if x := math.Abs(size.Float(b.Def(k).Bits(k.Source(i)))); x > limit || x != 0 && x < 1/limit {
			return false
		}
	}
	return true
}

// foldClamp finds min(max(x, 0), 1) and max(min(x, 1), 0).
func (b *Builder) foldClamp(x, y Ref, bound float64, other Op, otherBound float64) Ref {
	if !b.isFloat(y, bound) {
		return None
	}
	if b.Def(x).Op == OpFSat {
		return x
	}
	if inner, k, ok := b.Match(other, x); ok && b.isFloat(k, otherBound) {
		return b.Op1(OpFSat, inner)
	}
	return None
}

func (b *Builder) foldPower(x, y Ref) Ref {
	if b.isConst(x) {
		if k, ok := b.floatConstant(x); ok && k > 0 {
			return b.Op1(OpFExp2, b.Op2(OpFMul, y, b.Op1(OpFLog2, x)))
		}
	}
	k, ok := b.floatConstant(y)
	switch {
	case !ok:
	case k == 0.5:
		return b.Op1(OpFSqrt, x)
	case k == 1:
		return x
	case k == 3 || k == 5:
		return b.Op2(OpFMul, b.OpFloat(OpFPow, x, k-1), x)
	case k == 2 || k == 4 || k == 8 || k == 16:
		half := b.OpFloat(OpFPow, x, k/2)
		return b.Op2(OpFMul, half, half)
	}
	return None
}
