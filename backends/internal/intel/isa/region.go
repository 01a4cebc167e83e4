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
