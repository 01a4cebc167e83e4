package valhall

import (
	"math/bits"
	"slices"

	"github.com/shaderd/shaderd/backends/internal/mali"
	"github.com/shaderd/shaderd/backends/internal/mali/maliabi"
	"github.com/shaderd/shaderd/backends/internal/mali/valhall/isa"
	"github.com/shaderd/shaderd/internal/abi"
	"github.com/shaderd/shaderd/internal/ir"
	"github.com/shaderd/shaderd/internal/pass"
)

// Varyings lie in a buffer of 16 bytes a location. The built-in ones that a
// shader uses come first, packed; then comes location 0, used or not.

// The places of varyings, before packing.
const (
	placeClipLow = iota
	placeClipHigh
	placeLayer
	placeViewport
	builtinPlaces

	maxLocations = 32
)

// The registers that Valhall alone preloads.
const (
	regOutputIndex isa.Reg = 59
	regVertexID    isa.Reg = 60
	regInstanceID  isa.Reg = 61
	regLayer       isa.Reg = 62 // in a fragment shader
)

// linkage is the layout of the varyings, and what the code does with them and the attributes.
type linkage struct {
	clips, culls uint32 // how many distances
	builtins     uint8  // the built-in places in use, as bits
	varyings     [builtinPlaces + maxLocations]usage
	attributes   [maxLocations]usage
}

type usage struct {
	components    uint8
	base          ir.Base
	interpolation ir.Interpolation
}

func (u *usage) note(slot *ir.Slot, components int) {
	*u = usage{max(u.components, uint8(components)), slot.Base, slot.Interpolation}
}

// reset lays out the varyings, which are given as a vertex shader's outputs or a fragment shader's inputs.
func (l *linkage) reset(slots []ir.Slot) {
	*l = linkage{}
	for _, slot := range slots {
		switch slot.Builtin {
		case ir.ClipDistance:
			l.clips = max(l.clips, slot.Location+1)
		case ir.CullDistance:
			l.culls = max(l.culls, slot.Location+1)
		}
	}
}

// locate returns a varying's place and first component.
func (l *linkage) locate(slot *ir.Slot) (place, component int) {
	switch slot.Builtin {
	case ir.NotBuiltin:
		return builtinPlaces + location(slot), int(slot.Component)
	case ir.Layer:
		return placeLayer, 0
	case ir.ViewportIndex:
		return placeViewport, 0
	}
	n := slot.Location
	if slot.Builtin == ir.CullDistance {
		n += l.clips
	}
	if n >= 8 {
		pass.Unsupported("more than 8 clip and cull distances")
	}
	return placeClipLow + int(n/4), int(n % 4)
}

func location(slot *ir.Slot) int {
	if slot.Location >= maxLocations {
		pass.Unsupported("more than %d locations of inputs or outputs", maxLocations)
	}
	return int(slot.Location)
}

// offset returns where a place lies in the buffer.
func (l *linkage) offset(place int) int {
	return 16 * (bits.OnesCount8(l.builtins&(1<<min(place, builtinPlaces)-1)) + max(place-builtinPlaces, 0))
}

// isPosition reports whether the position program writes an output.
func isPosition(slot *ir.Slot) bool {
	return slot.Builtin == ir.OutPosition || slot.Builtin == ir.OutPointSize || slot.Builtin == ir.Layer
}

// layOutVaryings must come before selection, since the built-in varyings move the others.
func (c *compiler) layOutVaryings() {
	sh := c.Shader
	slots, op := sh.Inputs, ir.OpLoadInput
	if sh.Stage == ir.Vertex {
		slots, op = sh.Outputs, ir.OpStoreOutput
	}
	c.linkage.reset(slots)
	for i := range slots {
		slot := &slots[i]
		if slot.Builtin == ir.NotBuiltin || isPosition(slot) {
			continue
		}
		for v := range sh.Insts {
			if in := &sh.Insts[v]; in.Op == op && int(in.Imm) == i {
				place, _ := c.linkage.locate(slot)
				c.linkage.builtins |= 1 << place
			}
		}
	}
}

// setConverted records the live lanes of v as the results of load from first on.
func (c *compiler) setConverted(v ir.Value, load *mali.Inst, slot *ir.Slot, first int) {
	loaded := *load
	for lane := range slot.Type.Lanes() {
		if c.Live[v].Has(lane) {
			c.Set(v, lane, c.Shrink(loaded.Out(first+lane), slot))
		}
	}
}

func (c *compiler) loadAttribute(v ir.Value, slot *ir.Slot) {
	index, lanes := location(slot), int(slot.Component)+c.Live[v].End()
	c.linkage.attributes[index].note(slot, int(slot.Component)+slot.Type.Lanes())
	vertex, instance := c.Preloaded(regVertexID), c.Preloaded(regInstanceID)
	var load *mali.Inst
	if index < immediateSlots {
		load = c.Send(isa.LdAttrImm, lanes, nil, vertex, instance)
		load.Table, load.Index = maliabi.TableAttribute, uint8(index)
	} else {
		load = c.Send(isa.LdAttr, lanes, nil, vertex, instance, mali.Int(maliabi.TableAttribute<<24|uint32(index)))
	}
	if load.Vector = isa.Vector(lanes - 1); slot.Base == ir.Float {
		load.Format = isa.F32
	}
	c.setConverted(v, load, slot, int(slot.Component))
}

func (c *compiler) loadVarying(v ir.Value, in *ir.Inst, slot *ir.Slot) {
	if slot.Builtin == ir.Layer {
		c.Set(v, 0, c.Do(isa.U8ToU32, c.Part(c.Preloaded(regLayer), isa.B0)))
		return
	}
	place, first := c.linkage.locate(slot)
	lanes := first + c.Live[v].End()
	c.linkage.varyings[place].note(slot, lanes)

	format, at, position := isa.Flat32, isa.AtCenter, c.Preloaded(mali.RegSample)
	if slot.Interpolation != ir.Flat {
		format = isa.Smooth32
		at, position = c.samplePoint(in)
	}
	var load *mali.Inst
	if offset := c.linkage.offset(place); offset < 256 {
		load = c.Send(isa.LdVarBufImmF32, lanes, nil, position)
		load.Index = uint8(offset)
	} else {
		load = c.Send(isa.LdVarBufF32, lanes, nil, position, mali.Int(uint32(offset)))
	}
	load.Vector, load.SourceFormat, load.Sample = isa.Vector(lanes-1), format, at
	if slot.Interpolation != ir.NoPerspective {
		c.setConverted(v, load, slot, first)
		return
	}
	// The hardware always corrects for perspective. The driver has these arrive
	// multiplied by w, and multiplying by 1/w undoes the correction.
	loaded, inverseW := *load, c.FragCoord(3)
	for lane := range lanes - first {
		c.Set(v, lane, c.Shrink(c.Mul(loaded.Out(first+lane), inverseW), slot))
	}
}

// samplePoint returns where in the pixel an input is interpolated, as a mode and its operand.
func (c *compiler) samplePoint(in *ir.Inst) (isa.Sample, mali.Src) {
	switch ir.Sampling(in.Aux) {
	case ir.AtCentroid:
		return isa.AtCentroid, c.Preloaded(mali.RegSample)
	case ir.AtOwnSample:
		return isa.AtSample, c.Preloaded(mali.RegSample)
	case ir.AtSample:
		return isa.AtSample, c.packHalves(mali.Int(0), c.Get(in.Args[0]))
	case ir.AtOffset: // in 256ths of a pixel, from its corner
		fixed := func(axis int) mali.Src {
			return c.Do(isa.F32ToS32, c.Do(isa.FMAF32, c.Lane(in.Args[0], axis), mali.Float(256), mali.Float(128)))
		}
		return isa.AtOffset, c.packHalves(fixed(0), fixed(1))
	}
	return isa.AtCenter, c.Preloaded(mali.RegSample)
}

// The hardware allocates a vertex's outputs in buffers of table 61, which an instruction writes as 13.
const outputTable = 13

// outputAddress returns the address of one of the vertex's buffers of outputs.
func (c *compiler) outputAddress(buffer uint32, offset int) address {
	low, ok := c.Recall(mali.TopicOutputs, buffer)
	if !ok {
		lea := c.Send(isa.LeaBufImm, 2, nil, c.Add(c.Preloaded(regOutputIndex), buffer))
		lea.Table = outputTable
		low = c.Remember(mali.TopicOutputs, buffer, lea.Out(0))
	}
	return address{low, next(low), int32(offset)}
}

func (c *compiler) storeOutput(value ir.Ref, slot *ir.Slot) {
	const extendedPosition = 4 // added to the output index, for the point size and the layer
	data := make([]mali.Src, 0, 4)
	var store *mali.Inst
	switch slot.Builtin {
	case ir.OutPosition:
		window := c.Viewport(value)
		store = c.access(isa.StoreI128, 0, window[:], c.outputAddress(0, 0))
	case ir.OutPointSize:
		size := mali.Half(0x3C00)
		if c.Get(value) != mali.Float(1) {
			size = c.ToHalf(c.Do(isa.FMaxF32, c.Get(value), mali.Float(1)))
		}
		store = c.access(isa.StoreI16, 0, append(data, size), c.outputAddress(extendedPosition, 0))
	case ir.Layer:
		store = c.access(isa.StoreI8, 0, append(data, c.Get(value)), c.outputAddress(extendedPosition, 2))
	default:
		place, first := c.linkage.locate(slot)
		lanes := value.Lanes()
		c.linkage.varyings[place].note(slot, first+lanes)
		for lanes > 1 && c.Shader.Def(c.Shader.Component(value, lanes-1)).Op == ir.OpUndef {
			lanes--
		}
		for i := range lanes {
			data = append(data, c.Widen(c.Lane(value, i), slot))
		}
		op, _ := isa.StoreI8.Sized(4 * lanes)
		store = c.access(op, 0, data, c.outputAddress(0, c.linkage.offset(place)+4*first))
	}
	if store.Access, store.Writes = isa.AccessVarying, mali.Outputs; isPosition(slot) {
		store.Access = isa.AccessPosition
	}
}

// describe adds the attributes and varyings to the metadata.
func (l *linkage) describe(m *maliabi.Metadata) {
	m.ClipDistances, m.CullDistances = int(l.clips), int(l.culls)
	varyings := &m.Inputs
	if m.Stage == abi.Vertex {
		varyings = &m.Outputs
	}
	m.Inputs = slices.Grow(m.Inputs, countUsed(l.attributes[:]))
	*varyings = slices.Grow(*varyings, countUsed(l.varyings[:]))
	for index, u := range l.attributes {
		if u.components > 0 {
			m.Inputs = append(m.Inputs, maliabi.Variable{
				Variable: abi.Attribute(index), Index: index, Type: mali.TypeName(u.base, int(u.components)),
			})
		}
	}
	for place, u := range l.varyings {
		if u.components == 0 {
			continue
		}
		v := maliabi.Variable{Components: int(u.components), Offset: l.offset(place)}
		if place < builtinPlaces {
			v.Name = [...]string{abi.ClipDistance, abi.ClipDistHigh, abi.Layer, abi.Viewport}[place]
		} else {
			v.Variable = abi.Varying(place - builtinPlaces)
		}
		if m.Stage == abi.Fragment {
			v.Interpolation = abi.Interpolation(u.interpolation.String())
		}
		*varyings = append(*varyings, v)
	}
}

func countUsed(usages []usage) (n int) {
	for _, u := range usages {
		n += int(min(u.components, 1))
	}
	return n
}
