package ir

import "slices"

// Liveness says which lanes of each value can affect the outside world. An
// instruction without a result is live if its entry is not zero, and so is a
// construct, at its opener. Constants are treated like any other value.
//
// It is one backward sweep. Only a loop's back edge can liven something that
// the sweep has passed, and such values are revisited at once.
type Liveness struct {
	Lanes []Mask // by Value

	shader  *Shader
	swept   Value
	revisit []Value
}

// Analyze computes the liveness of s.
func (l *Liveness) Analyze(s *Shader) {
	l.shader = s
	l.Lanes = slices.Grow(l.Lanes[:0], len(s.Insts))[:len(s.Insts)]
	clear(l.Lanes)
	lanes := l.Lanes
	for v := s.Limit() - 1; v > 0; v-- {
		in := &s.Insts[v]
		if in.Op.has(evaluable) { // the usual case, whose operands all come before it
			if live := lanes[v]; live != 0 {
				lanes[in.Args[0].Value()] |= in.Args[0].Reads(live)
				lanes[in.Args[1].Value()] |= in.Args[1].Reads(live)
				lanes[in.Args[2].Value()] |= in.Args[2].Reads(live)
			}
			continue
		}
		if in.Op.has(effect) || in.Flags&Effects != 0 || in.Op == OpBreak {
			lanes[v] |= 1
		}
		if lanes[v] == 0 || in.Op.Floating() {
			continue
		}
		l.swept = v
		l.markOperands(v)
		for len(l.revisit) > 0 {
			last := len(l.revisit) - 1
			again := l.revisit[last]
			l.revisit = l.revisit[:last]
			l.markOperands(again)
		}
	}
}

func (l *Liveness) markOperands(v Value) {
	in, live := &l.shader.Insts[v], l.Lanes[v]
	switch {
	case in.Op.has(lanewise):
		for _, r := range l.shader.Operands(in) {
			l.mark(r.Value(), r.Reads(live))
		}
		if in.Op == OpPhi {
			l.mark(Value(in.Imm), 1)
		}
	case in.Op == OpVec:
		for i, r := range in.Args[:in.Type.Lanes()] {
			l.mark(r.Value(), r.Reads(live>>i&1))
		}
	case in.Op == OpStoreLocal:
		l.mark(in.Args[0].Value(), in.Args[0].Reads(1))
		l.mark(in.Args[1].Value(), in.Args[1].Reads(Mask(in.Aux)))
	default:
		for _, r := range l.shader.Operands(in) {
			l.mark(r.Value(), r.Reads(FirstLanes(r.Lanes())))
		}
	}
}

func (l *Liveness) mark(v Value, lanes Mask) {
	if old := l.Lanes[v]; lanes&^old != 0 {
		l.Lanes[v] = old | lanes
		if v >= l.swept {
			l.revisit = append(l.revisit, v)
		}
	}
}
