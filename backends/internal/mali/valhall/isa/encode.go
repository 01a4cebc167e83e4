package isa

import (
	"errors"
	"fmt"

	"github.com/shaderd/shaderd/internal/bitfield"
)

var (
	errFlow        = errors.New("reserved flow")
	errDest        = errors.New("the destination does not suit the operation")
	errStaging     = errors.New("the staging registers do not suit the operation")
	errPair        = errors.New("several registers or uniforms must start at an even one")
	errRange       = errors.New("a register beyond r63")
	errSource      = errors.New("a source is missing, left over or reserved")
	errSourceFlags = errors.New("a source has a flag that its operand lacks")
	errSwizzle     = errors.New("a source has a swizzle that its operand lacks")
	errValue       = errors.New("a modifier or immediate is reserved or out of range")
	errModifier    = errors.New("a modifier that the operation lacks")
)

// Encode returns the instruction's 64 bits. It drops nothing: whatever the
// hardware cannot express or does not allow is an error, and Decode gives back
// exactly in. It allocates only to report an error.
func Encode(in *Inst) (uint64, error) {
	word, err := encode(in)
	if err != nil {
		return 0, fmt.Errorf("cannot encode %s: %w (sources %v, modifiers %+v)", in.Op, err, in.Src, in.Modifiers)
	}
	return word, nil
}

func encode(in *Inst) (uint64, error) {
	info := in.Op.Info()
	if !in.Flow.IsWait() && (int(in.Flow) >= len(flowSuffixes) || flowSuffixes[in.Flow] == reservedSuffix) {
		return 0, errFlow
	}
	dest, err := encodeDest(in, info)
	if err != nil {
		return 0, err
	}
	sources, err := encodeSources(in, info)
	if err != nil {
		return 0, err
	}
	var modifiers uint64
	if info.needsModifiers || in.Modifiers != (Modifiers{}) {
		modifiers, err = encodeModifiers(in.Modifiers, info)
	}
	return info.exact | flowField.Pack(uint64(in.Flow)) | dest | sources | modifiers, err
}

var destMasks = [...]uint64{BothHalves: 3, LowHalf: 1, HighHalf: 2}

func encodeDest(in *Inst, info *Info) (uint64, error) {
	written := in.DestCount + info.DestWords
	switch {
	case info.WritesStaging() != (in.DestCount > 0), written == 0 && in.Dest != 0,
		in.DestHalf > HighHalf, in.DestHalf != BothHalves && info.DestWords != 1:
		return 0, errDest
	case info.ReadsStaging() != (in.StagingCount > 0), in.StagingCount == 0 && in.Staging != 0,
		!countField.Fits(uint64(in.StagingCount)), in.DestCount > 4:
		return 0, errStaging
	case int(in.Dest)+int(written) > NumRegs, int(in.Staging)+int(in.StagingCount) > NumRegs:
		return 0, errRange
	case written > 1 && in.Dest&1 != 0, in.StagingCount > 1 && in.Staging&1 != 0:
		return 0, errPair
	}

	switch {
	case info.DestWords > 0:
		return registerField.Pack(uint64(in.Dest)) | destMaskField.Pack(destMasks[in.DestHalf]), nil
	case info.staging == writes:
		return registerField.Pack(uint64(in.Dest)) | countField.Pack(uint64(in.DestCount)), nil
	}
	word := registerField.Pack(uint64(in.Staging)) | countField.Pack(uint64(in.StagingCount))
	if info.staging >= exchanges {
		word |= secondRegField.Pack(uint64(in.Dest)) | secondCount.Pack(uint64(in.DestCount-1))
	}
	return word, nil
}

// A source's byte is a kind in the top bits and an index below.
const (
	lastUseBit  = 0x40
	uniformBits = 0x80
	tableBits   = 0xC0 // Constants
	specialBits = 0xE0
)

func encodeSources(in *Inst, info *Info) (word uint64, err error) {
	for _, unused := range in.Src[len(info.Srcs):] {
		if unused != (Src{}) {
			return 0, errSource
		}
	}
	var fau FAU
	for n := range info.Srcs {
		operand, s := &info.Srcs[n], in.Src[n]
		code, ok := sourceByte(s)
		switch {
		case !ok:
			return 0, errSource
		case s.Flags&^(operand.Flags|Last) != 0, s.Flags&Last != 0 && s.Kind != Register:
			return 0, errSourceFlags
		case s.Swizzle >= numSwizzles || !operand.Allows(s.Swizzle):
			return 0, errSwizzle
		case s.Index&1 != 0 && s.Kind != Constant && operand.Words(s.Swizzle) == 2:
			return 0, errPair
		}
		if s.Kind != Register {
			if err := fau.Add(in.Op, n, s); err != nil {
				return 0, err
			}
			word |= pageField.Pack(uint64(s.Page()))
		}
		word |= operand.at.Pack(uint64(code)) | uint64(s.Flags&(Neg|Abs))<<operand.neg
		if s.Flags&Not != 0 {
			word |= notField.Mask()
		}
		if operand.swizzles != nil {
			word |= operand.swizzle.Pack(uint64(operand.swizzles.code[s.Swizzle]))
		}
	}
	return word, nil
}

func sourceByte(s Src) (code uint8, ok bool) {
	switch s.Kind {
	case Register:
		if s.Flags&Last != 0 {
			code = lastUseBit
		}
		return code | s.Index, s.Index < NumRegs
	case Uniform:
		return uniformBits | s.Index&63, true
	case Constant:
		return tableBits | s.Index, int(s.Index) < len(Constants)
	case Special:
		return specialBits | s.Index&31, specialNames[s.Index/2] != ""
	}
	return 0, false
}

// encodeModifiers takes each field out of its copy of the modifiers, so that
// whatever is left at the end is known to have no place in the instruction.
func encodeModifiers(left Modifiers, info *Info) (word uint64, err error) {
	for i := range info.fields {
		f := &info.fields[i]
		if f.signed {
			if !bitfield.Signed(f.Field).Fits(int64(left.Imm)) {
				return 0, errValue
			}
			word |= bitfield.Signed(f.Field).Pack(int64(left.Imm))
			left.Imm = 0
			continue
		}
		v := left.take(f)
		if f.reserved(v) {
			return 0, errValue
		}
		word |= f.Pack(v)
	}
	if left != (Modifiers{}) {
		return 0, errModifier
	}
	return word, nil
}

// take returns the value of a field and clears it.
func (m *Modifiers) take(f *field) (v uint64) {
	switch f.member {
	case mFlag:
		if m.Flags&f.flag != 0 {
			v = 1
		}
		m.Flags &^= f.flag
	case mImm:
		v, m.Imm = uint64(uint32(m.Imm)), 0
	default:
		p := m.byteAt(f.member)
		v, *p = uint64(*p), 0
	}
	return v
}
