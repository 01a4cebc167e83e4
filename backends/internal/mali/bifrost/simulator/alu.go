package simulator

import (
	"math"
	"math/bits"
	"strings"

	"github.com/shaderd/shaderd/backends/internal/mali/bifrost/isa"
	"github.com/shaderd/shaderd/backends/internal/mali/numeric"
)

// An operation computes one lane of an arithmetic instruction. It gets at the
// sources only through x's methods, which note whether it uses an undefined one.
type operation func(x *operands) uint32

// arithmetic returns the semantics of an instruction of the execution engine.
// Its mnemonic says what it computes and on which type: IADD.v2s16, U8_TO_F32.
func arithmetic(op isa.Op) semantics {
	name, result, _ := strings.Cut(strings.ToLower(op.String()), ".")
	source := result
	s := semantics{execute: (*warp).calculate, compute: floatOperations[name], lanes: 1}
	if from, to, ok := strings.Cut(name, "_to_"); ok {
		source, result = from, to
		s.compute = conversion(strings.Contains(to, "f"), strings.Contains(to, "s"))
	} else if s.compute == nil {
		s.compute = integerOperations[name]
	}
	if s.compute == nil {
		panic("no semantics for " + op.String())
	}
	s.bits, s.sourceBits = bitsOf(result), bitsOf(source)
	s.signed, s.float = strings.Contains(source, "s"), strings.Contains(source, "f")
	if strings.HasPrefix(result, "v") {
		s.lanes = 32 / s.bits
	}
	return s
}

func bitsOf(typeName string) uint8 {
	switch {
	case strings.HasSuffix(typeName, "16"):
		return 16
	case strings.HasSuffix(typeName, "8"):
		return 8
	}
	return 32
}

func (w *warp) calculate(t *thread) word {
	x := w.operands(t)
	var result uint32
	for ; x.lane < x.lanes; x.lane++ {
		result |= x.compute(x) & (1<<x.bits - 1) << (x.lane * x.bits)
	}
	return word(result) | x.undefined
}

// operands are the sources of an instruction, seen from one lane of its result.
type operands struct {
	step
	thread    *thread
	lane      uint8
	flushes   bool // denormals become zero
	undefined word // undefinedBit, once an undefined source was used
}

// operands is valid until the next call.
func (w *warp) operands(t *thread) *operands {
	x := &w.alu
	x.step, x.thread, x.lane, x.flushes, x.undefined = w.in, t, 0, w.clause.FlushToZero, 0
	return x
}

// part returns the bits of source n that this lane sees, and how many they are.
func (x *operands) part(n int) (uint32, uint8) {
	v := x.thread.sources[x.Src[n]&7]
	x.undefined |= v & undefinedBit
	width, index := uint8(8), x.lane
	switch swizzle := x.SrcMods[n] & isa.Swizzles; swizzle {
	case 0:
		if width = x.sourceBits; width == 32 {
			return uint32(v), 32
		}
	case isa.H0, isa.H1:
		width, index = 16, uint8(swizzle/isa.H1)
	case isa.H10:
		width, index = 16, 1-x.lane
	case isa.B01:
	case isa.B23:
		index += 2
	case isa.B02:
		index *= 2
	default:
		index = uint8(bits.TrailingZeros16(uint16(swizzle / isa.B0)))
	}
	return uint32(v) >> (index * width) & (1<<width - 1), width
}

func (x *operands) uint(n int) uint32 {
	v, _ := x.part(n)
	if x.SrcMods[n]&isa.Not != 0 {
		return ^v
	}
	return v
}

// int extends source n by the type in the mnemonic.
func (x *operands) int(n int) int64 {
	v, width := x.part(n)
	if x.signed {
		return int64(int32(v<<(32-width)) >> (32 - width))
	}
	return int64(v)
}

// real returns source n as a float, with its modifiers applied.
func (x *operands) real(n int) float64 {
	v, width := x.part(n)
	if x.flushes {
		v = flushed(v, width)
	}
	if width == 16 {
		v = numeric.WidenHalf(v)
	}
	if x.SrcMods[n]&isa.Abs != 0 {
		v &^= 1 << 31
	}
	if x.SrcMods[n]&isa.Neg != 0 {
		v ^= 1 << 31
	}
	return float64(math.Float32frombits(v))
}

// holds tests the instruction's condition on its first two sources.
func (x *operands) holds() bool {
	a, b := float64(x.int(0)), float64(x.int(1))
	if x.float {
		a, b = x.real(0), x.real(1)
	}
	switch {
	case a < b:
		return x.Has(isa.LT | isa.LE | isa.NE)
	case a > b:
		return x.Has(isa.GT | isa.GE | isa.NE)
	case a == b:
		return x.Has(isa.EQ | isa.LE | isa.GE)
	}
	return x.Has(isa.NE)
}

func compare(x *operands) uint32 {
	switch {
	case !x.holds():
		return 0
	case x.Has(isa.AllOnes):
		return ^uint32(0)
	case x.Has(isa.FloatOne):
		return x.rounded(1)
	}
	return 1
}
