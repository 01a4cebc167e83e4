package valhall

import (
	"github.com/shaderd/shaderd/backends/internal/mali"
	"github.com/shaderd/shaderd/backends/internal/mali/maliabi"
	"github.com/shaderd/shaderd/backends/internal/mali/valhall/isa"
	"github.com/shaderd/shaderd/internal/ir"
	"github.com/shaderd/shaderd/internal/pass"
)

// Storage images go through the attribute unit, which either loads a texel or
// gives its address and format. Stores and atomics then use that address.

func (c *compiler) selectImage(v ir.Value, in *ir.Inst) {
	image := c.Shader.Resource(in.Args[0])
	switch in.Op {
	case ir.OpLoadImage:
		lanes := c.Live[v].End()
		load := c.texel(isa.LdTexImm, lanes, in)
		load.Vector, load.Format, load.Reads = isa.Vector(lanes-1), mali.Format(image.Base), mali.Memory
		c.setConverted(v, load, &ir.Slot{Type: in.Type, Base: image.Base}, 0)
	case ir.OpStoreImage:
		data := make([]mali.Src, 0, 4)
		for i := range in.Args[2].Lanes() {
			data = append(data, c.Widen(c.Lane(in.Args[2], i), &ir.Slot{Type: c.Shader.TypeOf(in.Args[2]), Base: image.Base}))
		}
		at := c.texel(isa.LeaTexImm, 3, in)
		store := c.Send(isa.StCvt, 0, data, at.Out(0), at.Out(2), mali.Src{}, at.Out(1))
		store.Vector, store.Writes = isa.Vector(len(data)-1), mali.Memory
	default:
		c.selectAtomic(v, in, addressIn(c.texel(isa.LeaTexImm, 3, in), 0))
	}
}

// texel emits op, which names its image by an immediate, or else the next op, which takes a handle.
func (c *compiler) texel(op isa.Op, results int, in *ir.Inst) *mali.Inst {
	first, second := c.texelCoordinates(c.Shader.Resource(in.Args[0]), in.Args[1])
	slot, dynamic := c.Layout.Slot(in.Args[0])
	if dynamic != ir.None && c.Shader.Def(in.Args[0]).Flags&ir.NonUniform != 0 {
		pass.Unsupported("a storage image that differs between the invocations of a subgroup")
	}
	if dynamic != ir.None || slot >= immediateSlots {
		return c.Send(op+1, results, nil, first, second, c.handle(in.Args[0]))
	}
	out := c.Send(op, results, nil, first, second)
	out.Table, out.Index = maliabi.TableImage, uint8(slot)
	return out
}

// immediateSlots is how many descriptors of a table the attribute unit's immediate can name.
const immediateSlots = 16

// texelCoordinates packs x and y into one word, and z or the sample, and then
// the layer, into another. A lone x has its whole word.
func (c *compiler) texelCoordinates(image *ir.Resource, coordinates ir.Ref) (first, second mali.Src) {
	n := 0
	take := func() mali.Src { n++; return c.Lane(coordinates, n-1) }
	if first = take(); image.Dim.Coords() > 1 {
		first = c.packHalves(first, take())
	}
	z, layer := mali.Int(0), mali.Int(0)
	if image.Dim == ir.Dim3D {
		z = take()
	} else if image.Arrayed || image.Dim == ir.DimCube {
		layer = take()
	}
	if image.Multisampled {
		z = take()
	}
	return first, c.packHalves(z, layer)
}

func (c *compiler) packHalves(low, high mali.Src) mali.Src {
	low, high = c.Part(low, isa.H0), c.Part(high, isa.H0)
	if low.Kind == mali.Const && high.Kind == mali.Const {
		return mali.Int(low.Bits&0xFFFF | high.Bits<<16)
	}
	return c.Do(isa.MkVecV2I16, low, high)
}
