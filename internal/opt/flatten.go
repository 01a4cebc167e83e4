package opt

import "github.com/shaderd/shaderd/internal/ir"

// An if with short arms that are harmless to run costs less as both arms and a
// select for each phi: a GPU runs both anyway whenever its lanes disagree. A
// discard in an arm becomes a conditional one.

// maxFlatWeight is for both arms together.
const maxFlatWeight = 40

func (p *restructurer) flatten(opener ir.Value) bool {
	r, src := p.r, p.r.Src
	condition := r.Map(src.Insts[opener].Args[0])
	if _, known := r.Constant(condition); known || p.predicate == ir.None && !p.flattens(opener) {
		return false
	}
	outer := p.predicate
	for arm := range 2 {
		if p.predicate = condition; arm == 1 {
			p.predicate = r.Op1(ir.OpNot, condition)
		}
		if outer != ir.None {
			p.predicate = r.Op2(ir.OpAnd, outer, p.predicate)
		}
		start, end := src.Arm(opener, arm)
		r.Copy(start+1, end)
	}
	p.predicate, r.Position = outer, src.Positions[opener]
	for phi := range src.Phis(src.EndOf(opener)) {
		if lanes, arms := r.Live.Lanes[phi], src.Operands(&src.Insts[phi]); lanes != 0 {
			r.DefineLanes(phi, lanes, r.Select(condition, r.MapLanes(arms[0], lanes), r.MapLanes(arms[1], lanes)))
		}
	}
	return true
}

func (p *restructurer) flattens(opener ir.Value) bool {
	src, weight := p.r.Src, 0
	for v := opener + 1; v <= src.EndOf(opener) && weight <= maxFlatWeight; v++ {
		switch in := &src.Insts[v]; {
		case in.Flags&ir.Unreachable != 0:
			return false
		case p.r.Live.Lanes[v] == 0 || in.Op.Speculable():
		case in.Op == ir.OpIf || in.Op == ir.OpPhi || in.Op == ir.OpTerminate || in.Op == ir.OpDemote:
		case in.Op == ir.OpLoadUniform && in.Args[1] == ir.None:
			if _, _, dynamic := src.Descriptor(in.Args[0]); dynamic != ir.None {
				return false
			}
		default:
			return false
		}
		weight += p.weight(v)
	}
	return weight <= maxFlatWeight
}

// predicated copies a discard that is in a flattened arm.
func (p *restructurer) predicated(v ir.Value) ir.Value {
	if p.predicate == ir.None {
		return 0
	}
	in := p.r.Src.Insts[v]
	in.Args[0] = p.r.Op2(ir.OpAnd, p.predicate, p.r.Map(in.Args[0]))
	p.r.Emit(in)
	return v + 1
}
