package lower

import "github.com/shaderd/shaderd/internal/ir"

// fuse turns a*b + c into an FFma. If the product has other uses it stays, and
// nothing is lost: the FFma takes the place of the sum.
func fuse(b *ir.Builder, sum *ir.Inst) ir.Ref {
	if sum.Flags&ir.Exact != 0 {
		return ir.None
	}
	// The later operand is the likelier to have no other use.
	for i := 1; i >= 0; i-- {
		term := sum.Args[i]
		inner, _, negated := b.Match(ir.OpFNeg, term)
		if negated {
			term = inner
		}
		x, y, ok := b.Match(ir.OpFMul, term)
		if !ok || b.Def(term).Flags&ir.Exact != 0 {
			continue
		}
		if negated {
			y = b.Op1(ir.OpFNeg, y)
		}
		return b.Op3(ir.OpFFma, x, y, sum.Args[1-i])
	}
	return ir.None
}
