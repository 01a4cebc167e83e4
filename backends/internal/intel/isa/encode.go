package isa

import (
	"encoding/binary"
	"fmt"
	mathbits "math/bits"
)

// Append encodes an instruction at the end of code. It panics on an opcode that the
// generation lacks, and on a value that does not fit its field. Check knows the other rules.
//
// Regions are put in the form that the hardware requires: a row is no wider than
// the instruction, a destination's stride of 0 becomes 1, and in Align16 a V of 8 becomes 4.
func (g Gen) Append(code []byte, in *Inst) []byte {
	w := g.encode(in)
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(code, w[0]), w[1])
}

func (g Gen) encode(in *Inst) (w words) {
	if !g.Has(in.Op) {
		panic(fmt.Sprintf("%v has no opcode %d", g, in.Op))
	}
	w.put(fieldOp, uint8(in.Op))
	if in.Op == Nop {
		return w
	}
	l := &layouts[g]
	for options := in.Options &^ (EOT | Compacted); options != 0; options &= options - 1 {
		w.put(l.options[mathbits.TrailingZeros16(uint16(options))], 1)
	}
	w.put(fieldSize, log2(in.Size))
	w.put(fieldQuarter, in.Group/8)
	w.put(l.nibble, in.Group/4&1)
	w.put(fieldPred, uint8(in.Pred))
	w.put(fieldFunction, uint8(in.Cond)|uint8(in.Func)|uint8(in.SFID))

	if in.Op.Info().Sources == 3 {
		w.threeSources(l, in)
		return w
	}
	w.put(l.flagSub, uint8(in.Flag&1))
	w.put(l.flagNr, uint8(in.Flag>>1))
	if in.Op.IsJump() {
		w.jump(g, in)
		return w
	}
	w.destination(&l.dst, in, &in.Dst)
	w.source(&l.src[0], in, &in.Src[0])
	switch first := &in.Src[0]; {
	case first.File == Imm && first.Type.Size() == 8:
		w[1] = uint64(in.Src[1].Imm)<<32 | uint64(first.Imm)
	case in.Src[1] == Operand{} || first.File == Imm && in.Src[1].IsNull():
		w.put(l.src[1].typ, w.get(l.src[0].typ)) // the null register must have the first source's type
	case first.File == Imm:
		panic("only the last source may be an immediate")
	default:
		w.source(&l.src[1], in, &in.Src[1])
	}
	w.putBool(fieldEOT, in.Has(EOT))
	return w
}

// log2 gives a value that fits no field unless n is a power of two.
func log2(n uint8) uint8 {
	if n&(n-1) != 0 {
		return noCode
	}
	return uint8(mathbits.TrailingZeros8(n))
}

func strideCode(n uint8) uint8 {
	if n&(n-1) != 0 {
		return noCode
	}
	return uint8(mathbits.Len8(n))
}

const vxhCode = 0xF

func (w *words) register(f *operandFields, in *Inst, o *Operand) {
	w.put(f.file, uint8(o.File))
	w.put(f.typ, uint8(o.Type))
	switch {
	case o.Indirect:
		offset := int32(o.Imm)
		w.put(f.indirect, 1)
		w.put(f.address, o.Sub)
		w.putWide(f.offsetLow, f.offsetLow.Get(uint64(offset)<<f.offsetLow.Lo))
		w.putSigned(f.offsetSign, offset>>f.offsetLow.Width)
	case in.Has(Align16) && o.Sub%16 != 0:
		panic("an Align16 operand must start on a multiple of 16 bytes")
	default:
		w.put(f.nr, o.Nr)
		w.put(f.sub, o.Sub)
	}
}

func (w *words) destination(f *operandFields, in *Inst, o *Operand) {
	w.register(f, in, o)
	w.put(f.h, strideCode(max(o.Region.H, 1)))
	if in.Has(Align16) {
		w.put(f.lanesLow, uint8(o.Mask))
	}
}

func (w *words) source(f *operandFields, in *Inst, o *Operand) {
	if o.File == Imm {
		if o.Negate || o.Abs {
			panic("an immediate takes no modifier")
		}
		w.put(f.file, uint8(Imm))
		w.put(f.typ, immediateCodes[o.Type])
		w.putWide(fieldImm, uint64(o.Imm))
		return
	}
	w.register(f, in, o)
	w.putBool(f.abs, o.Abs)
	w.putBool(f.negate, o.Negate)
	if in.Has(Align16) {
		w.put(f.v, strideCode(min(o.Region.V, 4)))
		w.put(f.lanesLow, uint8(o.Swizzle&0xF))
		w.put(f.lanesHigh, uint8(o.Swizzle>>4))
		return
	}
	r := o.Region
	switch {
	case r.V == VxH:
		w.put(f.v, vxhCode)
	case in.Size == 1 || r.W == 0:
		return
	case r.W > in.Size:
		r.V, r.W = in.Size*r.H, in.Size
		fallthrough
	default:
		w.put(f.v, strideCode(r.V))
	}
	w.put(f.w, log2(r.W))
	w.put(f.h, strideCode(r.H))
}

// threeSources encodes the format that has only general registers, in Align16.
// A source whose V is 0 gives one element to every channel.
func (w *words) threeSources(l *layout, in *Inst) {
	w.put(l.flagSub3, uint8(in.Flag&1))
	w.put(l.flagNr3, uint8(in.Flag>>1))
	if in.Dst.File != GRF && in.Dst.File != MRF || in.Dst.Region.H > 1 || in.Dst.Sub%4 != 0 {
		panic("a three-source instruction writes consecutive words of a register")
	}
	w.putBool(l.dstIsMRF3, in.Dst.File == MRF)
	w.put(fieldDstNr3, in.Dst.Nr)
	w.put(fieldDstSub3, in.Dst.Sub/4)
	w.put(fieldDstMask3, uint8(in.Dst.Mask))
	w.put(l.dstType3, codes3[in.Dst.Type])
	w.put(l.srcType3, codes3[in.Src[0].Type])
	for i := range in.Src {
		o, f := &in.Src[i], &l.src3[i]
		if o.File != GRF || o.Indirect || o.Region.H > 1 || o.Sub%4 != 0 {
			panic("a three-source instruction reads one word, or consecutive words, of a general register")
		}
		w.put(f.nr, o.Nr)
		w.put(f.sub, o.Sub/4)
		w.putBool(f.abs, o.Abs)
		w.putBool(f.negate, o.Negate)
		w.putBool(l.isHalf3[i], i > 0 && o.Type == HF)
		if o.Region.V == 0 {
			w.put(f.replicate, 1)
		} else {
			w.put(f.swizzle, uint8(o.Swizzle))
		}
	}
}

// jump encodes the distances, and marks the operands whose bits they take as immediates.
func (w *words) jump(g Gen, in *Inst) {
	l := &layouts[g]
	null, distances := Null(D), ImmD(0)
	if in.Op <= While && g < Gen8 {
		distances = ImmW(0)
	}
	switch {
	case g == Gen6 && in.Op <= While:
		w.put(l.dst.file, uint8(Imm))
		w.put(l.dst.typ, uint8(W))
		first, second := &null, &null
		if in.Cond != CondNone {
			first, second = &in.Src[0], &in.Src[1]
		}
		w.source(&l.src[0], in, first)
		w.source(&l.src[1], in, second)
	case g < Gen8:
		w.destination(&l.dst, in, &null)
		w.source(&l.src[0], in, &null)
		w.source(&l.src[1], in, &distances)
	default:
		w.destination(&l.dst, in, &null)
		w.source(&l.src[0], in, &distances)
		if !g.HasUIP(in.Op) {
			w.put(l.src[1].typ, uint8(D))
		}
	}
	w.putSigned(l.jipOf(in.Op), in.JIP)
	if g.HasUIP(in.Op) {
		w.putSigned(l.uip, in.UIP)
	}
}
