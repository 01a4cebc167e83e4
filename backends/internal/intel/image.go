package intel

import (
	"github.com/shaderd/shaderd/backends/internal/intel/intelabi"
	"github.com/shaderd/shaderd/internal/ir"
	"github.com/shaderd/shaderd/internal/pass"
)

// expandImage is offered each load, store and atomic of a storage image. What it keeps becomes a typed message.
func (e *expander) expandImage(b *ir.Builder, in ir.Inst) (ir.Ref, bool) {
	if in.Op == ir.OpLoadImage {
		pass.Unsupported("reading storage images")
	}
	in.Args[2] = e.widen(b, in.Args[2], b.Resource(in.Args[0]).Base)
	return b.Keep(in), true
}

// expandImageSize gives the size of a storage image, unless the sampler can.
func (e *expander) expandImageSize(*ir.Builder, ir.Ref, ir.Type) (ir.Ref, bool) {
	return ir.None, false
}

func (e *expander) describeImages(*intelabi.Metadata) {}
