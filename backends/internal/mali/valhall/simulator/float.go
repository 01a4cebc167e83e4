package simulator

import (
	"math"

	"github.com/shaderd/shaderd/backends/internal/mali/numeric"
	"github.com/shaderd/shaderd/backends/internal/mali/valhall/isa"
)

// floatOperations compute in float64 and round once. Denormals are kept. The
// special functions are correctly rounded, where hardware may be a little off.
var floatOperations = map[string]operation{
	"fadd":     func(x *operands) uint32 { return x.rounded(numeric.Sum(x.float(0), x.float(1))) },
	"fadd_imm": func(x *operands) uint32 { return x.rounded(numeric.Sum(x.float(0), toFloat(x.immediate(), x.bits))) },
	"fma":      func(x *operands) uint32 { return x.rounded(numeric.Sum(x.float(0)*x.float(1), x.float(2))) },
	"fmin":     func(x *operands) uint32 { return x.rounded(numeric.Minimum(x.float(0), x.float(1))) },
	"fmax":     func(x *operands) uint32 { return x.rounded(-numeric.Minimum(-x.float(0), -x.float(1))) },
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
	"fexp":  func(x *operands) uint32 { return x.rounded(numeric.Exponential(x.uint(0), x.float(1))) },
	"flogd": func(x *operands) uint32 { return x.rounded(numeric.LogRatio(x.float(0))) },
	"fadd_lscale": func(x *operands) uint32 {
		mantissa, _ := numeric.LogSplit(x.float(1))
		return x.rounded(x.float(0) + mantissa)
	},
	"fsin_table": func(x *operands) uint32 { return x.rounded(numeric.SineTable(x.uint(0))) },
	"fcos_table": func(x *operands) uint32 { return x.rounded(numeric.SineTable(x.uint(0) + 16)) },

	"cubeface1": func(x *operands) uint32 {
		return x.rounded(max(math.Abs(x.float(0)), math.Abs(x.float(1)), math.Abs(x.float(2))))
	},
	"cubeface2_v9": func(x *operands) uint32 { return numeric.CubeFace(x.float(0), x.float(1), x.float(2)) },
	"cube_ssel":    func(x *operands) uint32 { return x.rounded(numeric.CubeS(x.float(0), x.float(1), x.uint(2))) },
	"cube_tsel":    func(x *operands) uint32 { return x.rounded(numeric.CubeT(x.float(0), x.float(1), x.uint(2))) },
}

func toFloat(v uint32, bits uint8) float64 {
	if bits == 16 {
		v = numeric.WidenHalf(v)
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
		f = numeric.Clamp(f, low, high)
	}
	nearest := math.Float32bits(float32(f))
	if x.bits == 16 {
		nearest = numeric.Half(f)
	}
	if x.Round == isa.ToEven {
		return nearest
	}
	return numeric.Redirect(nearest, x.bits, f, x.Round == isa.ToPositive && f > 0 || x.Round == isa.ToNegative && f < 0)
}

func roundToWhole(f float64, mode isa.Round) float64 {
	return [...]func(float64) float64{math.RoundToEven, math.Ceil, math.Floor, math.Trunc}[mode](f)
}

// scale multiplies by a power of two, given as a signed integer of so many bits.
func scale(f float64, exponent uint32, bits uint8) float64 {
	return numeric.Scale(f, int32(extend(word{bits: exponent}, bits, true).bits))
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
	return x.rounded(scale(numeric.Sum(product, x.float(2)), x.uint(3), exponentBits))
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
		return numeric.LogSplit(x.float(0))
	}
	return math.Frexp(x.float(0))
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
