package midgard

import (
	"github.com/shaderd/shaderd/backends/internal/midgard/isa"
	"github.com/shaderd/shaderd/internal/ir"
)

// A destination is where an operation's lanes go.
type destination struct {
	reg   isa.Reg
	shift uint8
	mask  ir.Mask // before the shift
}

const laneW = 3

func (e *emitter) arithmetic(out *isa.Bundle, b *bundle) {
	pool := b.pool
	for u := range isa.NumUnits {
		if b.units[u] == 0 {
			continue
		}
		switch in := &e.insts[b.units[u]-1]; {
		case !b.isTest.Has(u):
			dest := &e.nodes[in.dest]
			e.operation(out, &pool, u, in, 0, destination{dest.reg, dest.shift, in.mask})
		case u.Scalar():
			e.operation(out, &pool, u, in, testLeft, destination{isa.RegCondition, laneW, 1})
		default:
			e.operation(out, &pool, u, in, testLeft, destination{isa.RegCondition, e.nodes[in.dest].shift, in.mask})
		}
	}
	if b.branch != 0 {
		in := &e.insts[b.branch-1]
		if out.Branch = (isa.Branch{Op: isa.BranchIf, Extended: true, When: in.when}); in.extra == discardLabel {
			// The offset is not one, but what Arm's compiler always puts there.
			out.Branch = isa.Branch{Op: isa.Discard, When: in.when, Offset: 2}
		}
	}
	out.HasConstants, out.Constants = pool.used != 0, pool.words
	out.SetALUTag()
}

// operation encodes the operation that reads operands first and first+1.
func (e *emitter) operation(out *isa.Bundle, p *pool, u isa.Unit, in *inst, first int, to destination) {
	out.Units |= 1 << u
	a := &out.ALU[u]
	*a = isa.ALU{Op: in.opOf(first), Dest: to.reg, OutMod: in.outMod}
	for i := range a.Src {
		switch j := first + i; {
		case j < 0 || in.src[j].kind == absent || i == 0 && in.kind == writeoutKind:
			a.Src[i].Reg = isa.RegPipeline // unread
		default:
			e.source(a, i, p, u, in, j, to)
		}
	}
	switch {
	case a.Op.GivesInts():
		a.OutMod = isa.KeepLow
	case a.Op != in.op || first != 0:
		a.OutMod = isa.NoClamp
	}
	lanes := to.mask << to.shift
	switch {
	case u.Scalar():
		a.At, a.Half, a.Src[1].Half = uint8(2*lanes.First()), in.form == toHalf, in.form == fromHalf
		for i := range a.Src {
			a.Src[i].At, a.Src[i].Swizzle = uint8(2*a.Src[i].Swizzle.Lane(lanes.First())), 0
		}
	case in.form == plain:
		a.Mode, a.Shrink, a.Mask = isa.Mode32, isa.NoShrink, isa.WordMask(uint8(lanes))
	default:
		highProduct(a, lanes.First(), in.form == highUnsigned)
	}
}

func (e *emitter) source(a *isa.ALU, i int, p *pool, u isa.Unit, in *inst, j int, to destination) {
	o, s := in.src[j], &a.Src[i]
	if a.Op.Reduced() > 0 {
		to.shift = 0
	}
	var shift uint8
	switch s.Mod = o.mod; o.kind {
	case inNode:
		s.Reg, shift = e.nodes[o.index].reg, e.nodes[o.index].shift
	case inRegister:
		s.Reg = isa.Reg(o.index)
	default:
		if a.Immediate, a.Op, a.Inline = e.inline(in, j); a.Inline {
			return
		}
		s.Reg = isa.RegConstants
		o.swizzle, _ = e.embed(p, in, j, u.Scalar())
	}
	s.Swizzle = install(o.swizzle, to.shift, shift)
}

// highProduct multiplies at 64 bits, and keeps the upper word. Each 64-bit lane takes two selectors of a swizzle.
func highProduct(a *isa.ALU, lane int, unsigned bool) {
	const firstPair, secondPair = 0x44, 0xee
	a.Mode, a.OutMod, a.Shrink, a.Mask = isa.Mode64, isa.KeepHigh, isa.Shrink(lane/2), 0x0f<<(4*(lane%2))
	for i := range a.Src {
		s := &a.Src[i]
		word := s.Swizzle.Lane(lane)
		if s.Expand, s.Swizzle = isa.ExpandLow+isa.Expand(word/2), [...]isa.Swizzle{firstPair, secondPair}[word%2]; unsigned {
			s.Mod = isa.ZeroExtend
		}
	}
}

// writeout moves each output to where the tile buffer takes it from, in the bundle that offers them.
func (e *emitter) writeout(out *isa.Bundle, in *inst) {
	const state = isa.Reg(1)
	var p pool
	for j, move := range [...]struct {
		unit isa.Unit
		to   destination
	}{
		colorSrc: {isa.VMul, destination{0, 0, 15}}, secondColorSrc: {isa.VLut, destination{2, 0, 15}},
		depthSrc: {isa.SMul, destination{state, 0, 1}}, stencilSrc: {isa.VLut, destination{state, 1, 1}},
	} {
		if in.src[j].kind != absent {
			e.operation(out, &p, move.unit, in, j-1, move.to)
		}
	}
	if in.extra != 0 {
		out.Units |= 1 << isa.SAdd
		out.ALU[isa.SAdd] = isa.ALU{Op: isa.Mov, Dest: state, At: 2 * 2, OutMod: isa.KeepLow, Src: [2]isa.Source{{Reg: isa.RegPipeline}}, Inline: true, Immediate: uint16(in.extra)}
	}
	// A blend shader returns to the address in r1.w.
	out.Units |= 1 << isa.VAdd
	out.ALU[isa.VAdd] = isa.ALU{
		Op: isa.IAdd, Dest: state, OutMod: isa.KeepLow, Src: [2]isa.Source{{Reg: isa.RegCondition}}, Inline: true,
		Mode: isa.Mode32, Shrink: isa.NoShrink, Mask: isa.WordMask(1 << laneW),
	}
	out.Branch = isa.Branch{Op: isa.Writeout, Extended: true, When: isa.Always}
	out.HasConstants, out.Constants = p.used != 0, p.words
	out.SetALUTag()
}
