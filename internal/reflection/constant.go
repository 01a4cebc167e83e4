package reflection

import (
	"encoding/json"
	"math"
	"strconv"

	"github.com/x448/float16"

	"github.com/shaderd/shaderd/internal/spirv"
)

// A Constant is a specialisation constant.
type Constant struct {
	ID   uint32 `json:"id"`
	Name string `json:"name"`
	Type string `json:"type"`
	// Default is a boolean or a number, or a string for an infinity or NaN.
	Default json.RawMessage `json:"default"`
}

func (r *reflector) constant(id uint32, in spirv.Inst) Constant {
	s := scalarOf(r.Def(in[1]))
	text := strconv.FormatBool(in.Op() == spirv.OpSpecConstantTrue)
	if in.Op() == spirv.OpSpecConstant && len(in) > 3 {
		bits := uint64(in[3])
		if len(in) > 4 {
			bits |= uint64(in[4]) << 32
		}
		text = s.format(bits)
	}
	return Constant{id, r.name(in[2]), s.name(), json.RawMessage(text)}
}

func (s scalar) format(bits uint64) string {
	switch s.kind {
	case signed:
		unused := 64 - min(s.bits, 64)
		return strconv.FormatInt(int64(bits<<unused)>>unused, 10)
	case float:
		value, width := math.Float64frombits(bits), 64
		switch s.bits {
		case 16:
			value, width = float64(float16.Frombits(uint16(bits)).Float32()), 32
		case 32:
			value, width = float64(math.Float32frombits(uint32(bits))), 32
		}
		text := strconv.FormatFloat(value, 'g', -1, width)
		if math.IsInf(value, 0) || math.IsNaN(value) {
			return strconv.Quote(text)
		}
		return text
	}
	return strconv.FormatUint(bits, 10)
}

// integer evaluates a length or size at the constants' default values. It
// returns 0 for an expression beyond plain arithmetic.
func (r *reflector) integer(id spirv.ID, depth int) uint32 {
	in := r.Def(id)
	switch op := in.Op(); {
	case len(in) < 4 || !r.spend(depth):
	case op == spirv.OpConstant || op == spirv.OpSpecConstant:
		return in[3]
	case op == spirv.OpSpecConstantOp && len(in) == 6 && spirv.Op(in[3]) == spirv.OpCompositeExtract:
		if composite := r.Def(in[4]); len(composite) > 3 && uint64(in[5]) < uint64(len(composite)-3) {
			return r.integer(composite[3+in[5]], depth+1)
		}
	case op == spirv.OpSpecConstantOp && len(in) == 6:
		return arithmetic(spirv.Op(in[3]), r.integer(in[4], depth+1), r.integer(in[5], depth+1))
	}
	return 0
}

func arithmetic(op spirv.Op, a, b uint32) uint32 {
	switch {
	case op == spirv.OpIAdd:
		return a + b
	case op == spirv.OpISub:
		return a - b
	case op == spirv.OpIMul:
		return a * b
	case (op == spirv.OpUDiv || op == spirv.OpSDiv) && b != 0:
		return a / b
	case op == spirv.OpShiftLeftLogical:
		return a << b
	case op == spirv.OpShiftRightLogical || op == spirv.OpShiftRightArithmetic:
		return a >> b
	}
	return 0
}
