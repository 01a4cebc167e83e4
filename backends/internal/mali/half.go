package mali

import (
	"math"

	"github.com/shaderd/shaderd/backends/internal/mali/valhall/isa"
	"github.com/shaderd/shaderd/internal/ir"
)

// Lowering leaves 16-bit arithmetic in pairs of lanes, which one instruction
// computes in the halves of a register. A Src for a pair has the swizzle that
// brings its lanes to those halves, which for a result is none.

var pairType = ir.Vector(ir.Bits16, 2)

// selectPair selects a float operation or a select on two lanes.
func (s *Selector) selectPair(v ir.Value, in *ir.Inst) {
	if in.Op == ir.OpFNeg || in.Op == ir.OpFAbs {
		for lane := range 2 {
			s.srcs[v][lane] = s.selectFloat(&ir.Inst{Op: in.Op, Args: [4]ir.Ref{in.Args[0].Lane(lane)}})
		}
		return
	}
	s.halves = isa.NoSwizzle
	if in.Op == ir.OpSelect {
		s.setPair(v, s.selectChoice(in))
	} else {
		s.setPair(v, s.selectFloat(in))
	}
	s.halves = isa.H0
}

// setPair records the lanes of a pair.
func (s *Selector) setPair(v ir.Value, pair Src) {
	low, high := pair, pair
	switch pair.Swizzle {
	case isa.NoSwizzle:
		low.Swizzle, high.Swizzle = isa.H0, isa.H1
	case isa.H10:
		low.Swizzle, high.Swizzle = isa.H1, isa.H0
	}
	s.srcs[v][0], s.srcs[v][1] = low, high
}

// define records a word as all of a value that has at most 32 bits.
func (s *Selector) define(v ir.Value, word Src) {
	if t := s.Shader.Insts[v].Type; t == pairType {
		s.setPair(v, word)
	} else {
		s.srcs[v][0] = Narrow(word, t.Size(), 0)
	}
}

// operand is Get for an operand that may be a pair.
func (s *Selector) operand(r ir.Ref) Src {
	if r.Lanes() == 1 {
		return s.Get(r)
	}
	pair, ok := s.Recall(topicPair, uint32(r))
	if !ok {
		pair = s.Remember(topicPair, uint32(r), s.pair(s.Lane(r, 0), s.Lane(r, 1)))
	}
	return pair
}

// wordOf returns an operand, which may be a pair, as a whole word without flags.
func (s *Selector) wordOf(r ir.Ref) Src {
	if r.Lanes() == 1 {
		return s.Word(s.Get(r))
	}
	return s.pairWord(s.operand(r))
}

func (s *Selector) pairWord(pair Src) Src {
	switch {
	case pair.Flags != 0:
		return s.Do(isa.FAddV2F16, pair, Half(1<<15))
	case pair.Swizzle == isa.NoSwizzle:
		return pair
	case pair.Kind == Const:
		return Int(pair.Bits * 0x1_0001)
	}
	low, high := pair, pair
	if pair.Swizzle == isa.H10 {
		low.Swizzle, high.Swizzle = isa.H1, isa.H0
	}
	return s.Do(isa.MkVecV2I16, low, high)
}

// pair brings two halves together, without an instruction if they are in one word.
func (s *Selector) pair(low, high Src) Src {
	switch {
	case low == high:
		return low
	case low.Kind == Const && high.Kind == Const && low.Flags|high.Flags == 0:
		return Int(low.Bits | high.Bits<<16)
	case low.Kind == high.Kind && low.Bits == high.Bits && low.Flags == high.Flags:
		if low.Swizzle = isa.NoSwizzle; high.Swizzle == isa.H0 {
			low.Swizzle = isa.H10
		}
		return low
	}
	if a, ok := s.beforeRounding(low); ok {
		if b, ok := s.beforeRounding(high); ok {
			return s.Do(isa.V2F32ToV2F16, a, b)
		}
	}
	if flags := low.Flags; flags == high.Flags {
		low.Flags, high.Flags = 0, 0
		both := s.Do(isa.MkVecV2I16, low, high)
		both.Flags = flags
		return both
	}
	return s.Do(isa.MkVecV2I16, low, high)
}

// beforeRounding returns the 32-bit float that a half is converted from, or a constant as one.
func (s *Selector) beforeRounding(half Src) (Src, bool) {
	if half.Flags != 0 {
		return Src{}, false
	}
	if half.Kind == Const { // a NaN might be an integer, whose bits must stay
		x := ir.Bits16.Float(half.Bits)
		return Float(float32(x)), !math.IsNaN(x)
	}
	if def := s.definition(half); def != nil && def.Op == isa.V2F32ToV2F16 && def.Clamp == isa.ClampNone {
		return def.Src[half.Swizzle-isa.H0], true
	}
	return Src{}, false
}

// definition returns the instruction that computes a source, or nil.
func (s *Selector) definition(src Src) *Inst {
	if p := s.program; src.Kind == Temp && p.defs[src.Bits] != 0 {
		return &p.Insts[p.defs[src.Bits]-1]
	}
	return nil
}

// LoadsHalves reports whether a message should give 16-bit floats, two to a register.
func LoadsHalves(slot *ir.Slot) bool {
	return slot.Type.Size() == ir.Bits16 && slot.Base == ir.Float && slot.Interpolation == ir.Smooth
}

// SetHalves records the lanes of v as the 16-bit results of load, from first on.
func (s *Selector) SetHalves(v ir.Value, load *Inst, first int) {
	for lane := range s.Live[v].End() {
		s.Set(v, lane, Narrow(load.Out((first+lane)/2), ir.Bits16, first+lane))
	}
}

// packColor appends a colour as two pairs, if that loses nothing that it needs and takes no more instructions.
func (s *Selector) packColor(staging []Src, c *color) ([]Src, bool) {
	halves, words := 0, 0
	for _, lane := range c.lanes {
		switch {
		case lane.Flags&widened != 0:
			halves++
		case lane.Kind == Absent:
		case lane.Kind != Const || lane.Flags != 0 || lane != Float(float32(ir.Bits16.Float(toHalf(lane.Bits)))):
			words++
		}
	}
	if halves == 0 || words > 0 && (!c.relaxed || halves < 2) {
		return staging, false
	}
	for i := 0; i < len(c.lanes); i += 2 {
		low, high := s.halfOf(c.lanes[i]), s.halfOf(c.lanes[i+1])
		switch {
		case high.Kind == Absent:
			staging = append(staging, low)
		case low.Kind == Absent:
			staging = append(staging, s.pairWord(high))
		default:
			staging = append(staging, s.pairWord(s.pair(low, high)))
		}
	}
	return staging, true
}

func toHalf(bits uint32) uint32 { return ir.Bits16.FromFloat(ir.Bits32.Float(bits)) }

// halfOf returns a 32-bit float as a 16-bit one.
func (s *Selector) halfOf(x Src) Src {
	switch {
	case x.Kind == Absent:
	case x.Flags&widened != 0:
		x.Flags &^= widened
	case x.Kind == Const && x.Flags == 0:
		return Half(toHalf(x.Bits))
	default:
		return s.ToHalf(x)
	}
	return x
}
