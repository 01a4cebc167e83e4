package intel

import (
	"github.com/shaderd/shaderd/backends/internal/intel/intelabi"
	"github.com/shaderd/shaderd/internal/ir"
)

// expandImage gives a storage image's access 32 bits a lane, and leaves its format to package texel.
func (e *expander) expandImage(b *ir.Builder, in ir.Inst) (ir.Ref, bool) {
	size, base := in.Type.Size(), b.Resource(in.Args[0]).Base
	in.Args[1], in.Args[2] = e.widen(b, in.Args[1], ir.Int), e.widen(b, in.Args[2], base)
	if in.Op == ir.OpAtomicImage {
		return b.Keep(in), true
	}
	if in.Op == ir.OpLoadImage {
		in.Type = ir.Vector(ir.Bits32, in.Type.Lanes())
	}
	texel, done := e.texels.Expand(b, in)
	if !done {
		texel = b.Keep(in)
	}
	return e.narrow(b, texel, size, base), true
}

func (e *expander) describeImages(m *intelabi.Metadata) {
	if m.Images = e.texels.Describe(e.bindings.slots); len(m.Images) > 0 {
		m.ImageParamsSlot = e.bindings.imageParams
	}
}
