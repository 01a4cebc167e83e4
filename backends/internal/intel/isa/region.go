package isa

// SourceOffset returns how many bytes after a source's start a channel's element lies.
func (in *Inst) SourceOffset(o *Operand, channel int) int {
	r := o.Region
	switch {
	case !in.Has(Align16):
		return (channel/int(r.W)*int(r.V) + channel%int(r.W)*int(r.H)) * o.Type.Size()
	case r.V == 0 && in.Op.Info().Sources == 3:
		return 0
	}
	return (channel/4*int(min(r.V, 4)) + o.Swizzle.Lane(channel)) * o.Type.Size()
}

// DstOffset returns how many bytes after the destination's start a channel's element lies.
func (in *Inst) DstOffset(channel int) int {
	return channel * int(max(in.Dst.Region.H, 1)) * in.Dst.Type.Size()
}

// A footprint is the registers that an operand touches: the double words in mask,
// counted from the start of the first register, or else all of count registers.
type footprint struct {
	first, count uint8 // message registers follow the general ones
	mask         uint16
}

func (f footprint) dwords(i uint8) uint8 {
	if f.mask == 0 {
		return 0xFF
	}
	return uint8(f.mask >> (8 * i))
}

func wholeRegisters(o *Operand, count int) footprint {
	switch {
	case o.File == GRF && !o.Indirect:
		return footprint{first: o.Nr, count: uint8(count)}
	case o.File == MRF:
		return footprint{first: NumGRFs + o.Nr&^Compr4, count: uint8(count)}
	}
	return footprint{}
}

func byteRange(o *Operand, length int) footprint {
	end := int(o.Sub) + length
	f := wholeRegisters(o, (end+RegSize-1)/RegSize)
	if f.count <= 2 {
		f.mask = uint16(1<<((end+3)/4) - 1<<(o.Sub/4))
	}
	return f
}

// read returns what a source reads. What an indirect one reads is not known.
func (in *Inst) read(i int) footprint {
	o := &in.Src[i]
	switch {
	case o.File == ARF || o.File == Imm:
		return footprint{}
	case in.Op.IsSend():
		return wholeRegisters(o, max(in.Message().Desc.Payload(), 1))
	case in.Op == Pln && i == 1:
		return wholeRegisters(o, int(in.Size)/4)
	case (in.Op == Pln || in.Op == Line) && i == 0:
		return byteRange(o, 16)
	case o.Region.V == 0 && (o.Region.H == 0 || in.Op.Info().Sources == 3):
		return byteRange(o, o.Type.Size())
	case !in.Has(Align16):
		return byteRange(o, in.SourceOffset(o, int(in.Size)-1)+o.Type.Size())
	}
	f := byteRange(o, max(int(in.Size)*min(int(o.Region.V), 4)/4, 4)*o.Type.Size())
	if in.Op < Dp4 || in.Op > Dp2 {
		var lanes uint16
		for lane := range 4 {
			lanes |= uint16(in.Dst.Mask) >> lane & 1 << o.Swizzle.Lane(lane)
		}
		f.mask &= lanes * 0x1111
	}
	return f
}

func (in *Inst) written() footprint {
	switch {
	case in.Op.IsSend() && in.Src[1].File != Imm:
		return wholeRegisters(&in.Dst, 1)
	case in.Op.IsSend():
		return wholeRegisters(&in.Dst, in.Message().Desc.Response())
	}
	f := byteRange(&in.Dst, in.DstOffset(int(in.Size)-1)+in.Dst.Type.Size())
	if in.Has(Align16) {
		f.mask &= uint16(in.Dst.Mask) * 0x1111
	}
	return f
}
