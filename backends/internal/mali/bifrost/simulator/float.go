package simulator

import (
	"math"

	"github.com/shaderd/shaderd/backends/internal/mali/bifrost/isa"
	"github.com/shaderd/shaderd/backends/internal/mali/numeric"
)

// floatOperations round once. The special functions are correctly rounded, where hardware may be a little off.
var floatOperations = map[string]operation{
	"fadd":   func(x *operands) uint32 { return x.rounded(numeric.Sum(x.real(0), x.real(1))) },
	"fma":    func(x *operands) uint32 { return x.rounded(x.fused()) },
	"fmin":   func(x *operands) uint32 { return x.rounded(numeric.Minimum(x.real(0), x.real(1))) },
	"fmax":   func(x *operands) uint32 { return x.rounded(-numeric.Minimum(-x.real(0), -x.real(1))) },
	"fround": func(x *operands) uint32 { return x.rounded(x.whole()) },
	"fcmp":   compare,

	"fma_rscale":  func(x *operands) uint32 { return x.scaled(x.fused(), 3) },
	"fadd_rscale": func(x *operands) uint32 { return x.scaled(numeric.Sum(x.real(0), x.real(1)), 2) },
	"ldexp":       func(x *operands) uint32 { return x.scaled(x.real(0), 1) },
	"frexpm": func(x *operands) uint32 {
		mantissa, _ := x.frexp()
		return x.rounded(mantissa)
	},
	"frexpe": func(x *operands) uint32 {
		_, exponent := x.frexp()
		return uint32(exponent)
	},

	"frcp":  func(x *operands) uint32 { return x.rounded(1 / x.real(0)) },
	"frsq":  func(x *operands) uint32 { return x.rounded(1 / math.Sqrt(x.real(0))) },
	"fexp":  func(x *operands) uint32 { return x.rounded(numeric.Exponential(x.uint(0), x.real(1))) },
	"flogd": func(x *operands) uint32 { return x.rounded(numeric.LogRatio(x.real(0))) },
	"fadd_lscale": func(x *operands) uint32 {
		mantissa, _ := numeric.LogSplit(x.real(1))
		return x.rounded(x.real(0) + mantissa)
	},
	"fsin_table": func(x *operands) uint32 { return x.rounded(numeric.SineTable(x.uint(0))) },
	"fcos_table": func(x *operands) uint32 { return x.rounded(numeric.SineTable(x.uint(0) + 16)) },

	"cubeface1": func(x *operands) uint32 {
		a, b, c := x.real(0), x.real(1), x.real(2)
		x.thread.handed = numeric.CubeFace(a, b, c)
		return x.rounded(max(a, -a, b, -b, c, -c))
	},
	"cubeface2": func(x *operands) uint32 {
		x.uint(0)
		return x.thread.handed
	},
	"cube_ssel": func(x *operands) uint32 { return x.rounded(numeric.CubeS(x.real(0), x.real(1), x.uint(2))) },
	"cube_tsel": func(x *operands) uint32 { return x.rounded(numeric.CubeT(x.real(0), x.real(1), x.uint(2))) },
}

func (x *operands) fused() float64 { return numeric.Sum(x.real(0)*x.real(1), x.real(2)) }

// scaled multiplies by two to the power of source n, and rounds.
func (x *operands) scaled(f float64, n int) uint32 {
	return x.rounded(numeric.Scale(f, int32(x.uint(n))))
}

func (x *operands) frexp() (mantissa float64, exponent int) {
	if x.Has(isa.ForLog) {
		return numeric.LogSplit(x.real(0))
	}
	return math.Frexp(x.real(0))
}

// whole rounds the first source to a whole number.
func (x *operands) whole() float64 {
	switch f := x.real(0); {
	case x.Has(isa.RoundUp):
		return math.Ceil(f)
	case x.Has(isa.RoundDown):
		return math.Floor(f)
	case x.Has(isa.RoundToZero):
		return math.Trunc(f)
	default:
		return math.RoundToEven(f)
	}
}

// rounded returns a float result, clamped and rounded as the instruction says.
func (x *operands) rounded(f float64) uint32 {
	switch x.Mods & isa.Clamps {
	case isa.ClampPositive:
		f = numeric.Clamp(f, 0, math.Inf(1))
	case isa.ClampSigned:
		f = numeric.Clamp(f, -1, 1)
	case isa.ClampUnit:
		f = numeric.Clamp(f, 0, 1)
	}
	result := math.Float32bits(float32(f))
	if x.bits == 16 {
		result = numeric.Half(f)
	}
	if x.Has(isa.RoundUp | isa.RoundDown | isa.RoundToZero) {
		result = numeric.Redirect(result, x.bits, f, x.Has(isa.RoundUp) && f > 0 || x.Has(isa.RoundDown) && f < 0)
	}
	if x.flushes {
		return flushed(result, x.bits)
	}
	return result
}

// flushed turns a denormal into a zero of its sign.
func flushed(v uint32, width uint8) uint32 {
	exponent := uint32(0x7F80_0000)
	if width == 16 {
		exponent = 0x7C00
	}
	if v&exponent == 0 {
		return v & (1 << (width - 1))
	}
	return v
}

// conversion returns the operation of an instruction named FROM_TO_TO.
// From floats to integers it saturates, and a NaN gives zero.
func conversion(toFloat, toSigned bool) operation {
	return func(x *operands) uint32 {
		switch {
		case x.float && toFloat:
			return x.rounded(x.real(int(x.lane)))
		case toFloat:
			return x.rounded(float64(x.int(0)))
		case !x.float:
			return uint32(x.int(0))
		}
		if f := x.whole(); !math.IsNaN(f) {
			return x.limited(int64(min(max(f, math.MinInt32), math.MaxUint32)), toSigned)
		}
		return 0
	}
}
