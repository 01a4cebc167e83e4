package simulator

import (
	"math"

	"github.com/x448/float16"

	"github.com/shaderd/shaderd/backends/internal/mali/valhall/isa"
	"github.com/shaderd/shaderd/internal/sim"
)

// floatOperations compute in float64 and round once. Denormals are kept. The
// special functions are correctly rounded, where hardware may be a little off.
var floatOperations = map[string]operation{
	"fadd":     func(x *operands) uint32 { return x.rounded(sum(x.float(0), x.float(1))) },
	"fadd_imm": func(x *operands) uint32 { return x.rounded(sum(x.float(0), toFloat(x.immediate(), x.bits))) },
	"fma":      func(x *operands) uint32 { return x.rounded(sum(x.float(0)*x.float(1), x.float(2))) },
	"fmin":     func(x *operands) uint32 { return x.rounded(minimum(x.float(0), x.float(1))) },
	"fmax":     func(x *operands) uint32 { return x.rounded(-minimum(-x.float(0), -x.float(1))) },
	"fround":   func(x *operands) uint32 { return x.rounded(roundToWhole(x.float(0), x.Round)) },
	"flush":    flush,

	"fma_rscale": scaledFMA, "fma_rscale_n": scaledFMA, "fma_rscale_left": scaledFMA, "fma_rscale_scale16": scaledFMA,
	"ldexp": func(x *operands) uint32 { return x.rounded(scale(x.float(0), x.uint(1), x.bits)) },
	"frexpm": func(x *operands) uint32 {
		mantissa, _ := x.frexp()
		return x.rounded(mantissa)
	},
	"frexpe": func(x *operands) uint32 {
		_, exponent := x.frexp()
		return uint32(exponent)
	},

	"frcp":  func(x *operands) uint32 { return x.rounded(1 / x.float(0)) },
	"frsq":  func(x *operands) uint32 { return x.rounded(1 / math.Sqrt(x.float(0))) },
	"fexp":  exponential,
	"flogd": func(x *operands) uint32 { return x.rounded(logRatio(x.float(0))) },
	"fadd_lscale": func(x *operands) uint32 {
		mantissa, _ := logSplit(x.float(1))
		return x.rounded(x.float(0) + mantissa)
	},
	"fsin_table": func(x *operands) uint32 { return x.rounded(sineTable(x.uint(0))) },
	"fcos_table": func(x *operands) uint32 { return x.rounded(sineTable(x.uint(0) + 16)) },

	"cubeface1": func(x *operands) uint32 {
		return x.rounded(max(math.Abs(x.float(0)), math.Abs(x.float(1)), math.Abs(x.float(2))))
	},
	"cubeface2_v9": func(x *operands) uint32 {
		face, _, _ := sim.CubeFace([3]float32{float32(x.float(0)), float32(x.float(1)), float32(x.float(2))})
		return uint32(face) << cubeFaceShift
	},
	"cube_ssel": func(x *operands) uint32 {
		z, onX := x.float(0), x.float(1)
		return x.rounded([8]float64{-z, z, onX, onX, onX, -onX}[x.uint(2)>>cubeFaceShift])
	},
	"cube_tsel": func(x *operands) uint32 {
		y, z := x.float(0), x.float(1)
		return x.rounded([8]float64{-y, -y, z, -z, -y, -y}[x.uint(2)>>cubeFaceShift])
	},
}

// cubeFaceShift is where a cube's face is kept in a word, above the s coordinate.
const cubeFaceShift = 29

func toFloat(v uint32, bits uint8) float64 {
	if bits == 16 {
		v = widenHalf(v)
	}
	return float64(math.Float32frombits(v))
}

// rounded returns a float result, clamped and rounded as the instruction says.
func (x *operands) rounded(f float64) uint32 {
	if x.Clamp != isa.ClampNone {
		low, high := 0.0, 1.0
		switch x.Clamp {
		case isa.ClampPositive:
			high = math.Inf(1)
		case isa.ClampSigned:
			low = -1
		}
		f = minimum(-minimum(-f, -low), high)
	}
	nearest := math.Float32bits(float32(f))
	if x.bits == 16 {
		nearest = uint32(float16.Fromfloat32(roundToOdd(f)).Bits())
	}
	if x.Round == isa.ToEven {
		return nearest
	}
	// Floats of one sign are ordered as their bits are.
	away := x.Round == isa.ToPositive && f > 0 || x.Round == isa.ToNegative && f < 0
	switch magnitude := math.Abs(toFloat(nearest, x.bits)); {
	case away && magnitude < math.Abs(f):
		nearest++
	case !away && magnitude > math.Abs(f):
		nearest--
	}
	return nearest
}

// roundToOdd narrows f so that rounding it again gives what rounding once would
// (Boldo and Melquiond, "Emulation of FMA and correctly rounded sums", 2008).
func roundToOdd(f float64) float32 {
	narrow := float32(f)
	if float64(narrow) != f && math.Float32bits(narrow)&1 == 0 {
		narrow = math.Nextafter32(narrow, float32(math.Copysign(math.Inf(1), f-float64(narrow))))
	}
	return narrow
}

// sum adds, and rounds to odd for the same reason.
func sum(a, b float64) float64 {
	s := a + b
	fromB := s - a
	if lost := (a - (s - fromB)) + (b - fromB); math.Abs(lost) > 0 && math.Float64bits(s)&1 == 0 {
		s = math.Nextafter(s, math.Copysign(math.Inf(1), lost))
	}
	return s
}

// minimum passes over a NaN, and puts -0 before +0.
func minimum(a, b float64) float64 {
	switch {
	case math.IsNaN(a):
		return b
	case math.IsNaN(b):
		return a
	}
	return min(a, b)
}

func roundToWhole(f float64, mode isa.Round) float64 {
	return [...]func(float64) float64{math.RoundToEven, math.Ceil, math.Floor, math.Trunc}[mode](f)
}

// scale multiplies by a power of two, given as a signed integer of so many bits.
func scale(f float64, exponent uint32, bits uint8) float64 {
	const beyondAnyFloat32 = 600
	e := int32(extend(word{bits: exponent}, bits, true).bits)
	return math.Ldexp(f, int(min(max(e, -beyondAnyFloat32), beyondAnyFloat32)))
}

func scaledFMA(x *operands) uint32 {
	a, b := x.float(0), x.float(1)
	product, exponentBits := a*b, uint8(32)
	switch zero := a == 0 || b == 0; {
	case x.Op == isa.FMARScaleN && zero:
		product = 0
	case x.Op == isa.FMARScaleLeft && zero:
		product = a
	case x.Op == isa.FMARScaleScale16:
		exponentBits = 16
	}
	return x.rounded(scale(sum(product, x.float(2)), x.uint(3), exponentBits))
}

func flush(x *operands) uint32 {
	f, smallest, largest := x.float(0), 0x1p-126, math.MaxFloat32
	if x.bits == 16 {
		smallest, largest = 0x1p-14, 65504
	}
	switch {
	case math.IsNaN(f) && x.NaNMode == 1:
		f = 0
	case math.IsInf(f, 0) && x.Flags&isa.FlushInf != 0:
		f = math.Copysign(largest, f)
	case math.Abs(f) < smallest && x.Flags&isa.FlushToZero != 0:
		f = math.Copysign(0, f)
	}
	return x.rounded(f)
}

func (x *operands) frexp() (mantissa float64, exponent int) {
	if x.Flags&isa.ForSqrt != 0 {
		x.warp.fault("the reduction for square roots is not simulated")
	}
	if x.Flags&isa.ForLog != 0 {
		return logSplit(x.float(0))
	}
	return math.Frexp(x.float(0))
}

// logSplit is like math.Frexp, with a mantissa from 0.75 up to 1.5.
func logSplit(f float64) (mantissa float64, exponent int) {
	mantissa, exponent = math.Frexp(f)
	if magnitude := math.Abs(mantissa); magnitude > 0 && magnitude < 0.75 {
		return 2 * mantissa, exponent - 1
	}
	return mantissa, exponent
}

// logRatio is the factor for which log2(f) = logRatio(f) * (mantissa - 1) + exponent.
func logRatio(f float64) float64 {
	switch mantissa, _ := logSplit(f); {
	case mantissa == 1:
		return math.Log2E
	case math.IsInf(f, 1):
		return f
	default:
		return math.Log1p(mantissa-1) * math.Log2E / (mantissa - 1)
	}
}

// exponential looks at the float only where the fixed-point number has overflowed.
func exponential(x *operands) uint32 {
	const fixedOne = 1 << 24
	power := float64(int32(x.uint(0))) / fixedOne
	if f := x.float(1); math.IsNaN(f) || math.Abs(f) >= 1<<31 {
		power = f
	}
	return x.rounded(math.Exp2(power))
}

func sineTable(n uint32) float64 {
	if n%32 == 0 {
		return 0 // exactly, which a rounded pi would not give
	}
	return math.Sin(float64(n%64) * math.Pi / 32)
}

// conversion returns the operation of an instruction named FROM_TO_TO.
// From floats to integers it saturates, and a NaN gives zero.
func conversion(fromFloat, toFloat, toSigned bool) operation {
	switch {
	case fromFloat && toFloat:
		return func(x *operands) uint32 { return x.rounded(x.float(int(x.lo / 16))) }
	case toFloat:
		return func(x *operands) uint32 { return x.rounded(float64(x.int(0))) }
	case !fromFloat:
		return func(x *operands) uint32 { return uint32(x.int(0)) }
	}
	return func(x *operands) uint32 {
		f := roundToWhole(x.float(0), x.Round)
		if math.IsNaN(f) {
			return 0
		}
		low, high := x.limits(toSigned)
		return uint32(int64(min(max(f, float64(low)), float64(high))))
	}
}
