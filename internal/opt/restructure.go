package opt

import "github.com/shaderd/shaderd/internal/ir"

// A restructurer simplifies control flow: see unroll.go, dissolve.go and flatten.go.
type restructurer struct {
	r        *ir.Rewriter
	unrolled bool

	counter tripCounter
	// Loops unroll from the inside out, so that the size of an outer one is known.
	// Only when no inner one is left to do is a loop unrolled around another.
	unrollOuter, outerWaits bool

	predicate    ir.Ref // of the arm being flattened
	sharedIsRead bool
}

var restructured = ir.OpsOf(ir.OpLoop, ir.OpBlock, ir.OpIf, ir.OpTerminate, ir.OpDemote, ir.OpStoreShared)

// hasWork reports whether a round would change the shader that the Rewriter has read. Looking is far cheaper than copying.
func (p *restructurer) hasWork() bool {
	src, live := p.r.Src, p.r.Live.Lanes
	p.outerWaits, p.sharedIsRead = false, src.SharedSize > 0 && readsShared(src, live)
	for i := range src.Insts {
		if op := src.Insts[i].Op; restructured.Has(op) && p.changes(ir.Value(i), op) {
			return true
		}
	}
	p.unrollOuter = p.outerWaits
	return p.outerWaits
}

func (p *restructurer) changes(v ir.Value, op ir.Op) bool {
	switch {
	case p.r.Live.Lanes[v] == 0: // a dead construct's own tests keep other things alive
		return true
	case op == ir.OpLoop:
		_, unrolls := p.unrolls(v, false)
		return unrolls
	case op == ir.OpBlock:
		return p.dissolves(v)
	case op == ir.OpIf:
		return p.flattens(v)
	}
	return op == ir.OpStoreShared && !p.sharedIsRead
}

// run follows hasWork. It reports whether it unrolled a loop, after which indices may have become constants.
func (p *restructurer) run(dst *ir.Shader) bool {
	p.unrolled, p.outerWaits, p.predicate = false, false, ir.None
	p.r.Begin(dst, p, restructured)
	p.r.Run()
	p.unrollOuter = p.outerWaits && !p.unrolled
	return p.unrolled
}

// Visit implements ir.Visitor.
func (p *restructurer) Visit(v ir.Value) ir.Value {
	var did bool
	switch in := &p.r.Src.Insts[v]; in.Op {
	case ir.OpLoop:
		did = p.unroll(v)
	case ir.OpBlock:
		did = p.dissolve(v)
	case ir.OpIf:
		did = p.flatten(v)
	case ir.OpTerminate, ir.OpDemote:
		return p.predicated(v)
	case ir.OpStoreShared:
		if !p.sharedIsRead {
			return v + 1
		}
	}
	if !did {
		return 0
	}
	return p.r.Src.After(p.r.Src.EndOf(v))
}

func readsShared(s *ir.Shader, live []ir.Mask) bool {
	for v := range s.Insts {
		if op := s.Insts[v].Op; live[v] != 0 && (op == ir.OpLoadShared || op == ir.OpAtomicShared) {
			return true
		}
	}
	return false
}

// weight estimates how many scalar instructions a live instruction will become.
func (p *restructurer) weight(v ir.Value) int {
	in, lanes := &p.r.Src.Insts[v], p.r.Live.Lanes[v]
	switch {
	case lanes == 0 || in.Op == ir.OpLoadUniform && in.Args[1] == ir.None:
		return 0
	case in.Op == ir.OpFDot:
		return in.Args[0].Lanes()
	case in.Op.Lanewise():
		return int(weights[in.Op]) * lanes.Count()
	}
	return int(weights[in.Op])
}

// weights are by operation, and for each lane of a lanewise one.
var weights = func() (table [256]uint8) {
	for op := range ir.NumOps {
		switch {
		case op <= ir.OpVec || op == ir.OpFNeg || op == ir.OpFAbs || op == ir.OpFSat || op == ir.OpDescriptor:
		case op == ir.OpFPow || op == ir.OpFSin || op == ir.OpFCos || ir.OpIDiv <= op && op <= ir.OpURem:
			table[op] = 6
		case op == ir.OpFDiv || ir.OpFRcp <= op && op <= ir.OpFLog2:
			table[op] = 2
		default:
			table[op] = 1
		}
	}
	return table
}()
