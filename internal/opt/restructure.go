package opt

import "github.com/shaderd/shaderd/internal/ir"

// An outcome is the most that a round of restructuring did.
type outcome uint8

const (
	unchanged outcome = iota
	changed
	unrolled // so indices may have become constants
)

// A restructurer simplifies control flow: see unroll.go, dissolve.go and flatten.go.
type restructurer struct {
	r       *ir.Rewriter
	outcome outcome

	counter tripCounter
	// Loops unroll from the inside out, so that the size of an outer one is known.
	// Only when no inner one is left to do is a loop unrolled around another.
	unrollOuter, outerWaits bool

	predicate    ir.Ref // of the arm being flattened
	sharedIsRead bool
}

var restructured = ir.OpsOf(ir.OpLoop, ir.OpBlock, ir.OpIf, ir.OpTerminate, ir.OpDemote, ir.OpStoreShared)

// run copies src to dst, and changes its structure if allowed.
func (p *restructurer) run(r *ir.Rewriter, dst, src *ir.Shader, allowed bool) outcome {
	p.r, p.outcome, p.outerWaits, p.predicate = r, unchanged, false, ir.None
	if r.Begin(dst, src, p, ir.OpSet{}); allowed {
		r.Offer(&restructured)
	}
	p.sharedIsRead = src.SharedSize > 0 && readsShared(src, r.Live.Lanes)
	r.Run()
	if p.unrollOuter = p.outerWaits && p.outcome != unrolled; p.unrollOuter {
		return changed
	}
	return p.outcome
}

// Visit implements ir.Visitor.
func (p *restructurer) Visit(v ir.Value) ir.Value {
	var did outcome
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
			p.outcome = max(p.outcome, changed)
			return v + 1
		}
	}
	if did == unchanged {
		return 0
	}
	p.outcome = max(p.outcome, did)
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
	in, lanes := &p.r.Src.Insts[v], p.r.Live.Lanes[v].Count()
	switch op := in.Op; {
	case lanes == 0 || op <= ir.OpVec || op == ir.OpFNeg || op == ir.OpFAbs || op == ir.OpFSat || op == ir.OpDescriptor:
		return 0
	case op == ir.OpLoadUniform && in.Args[1] == ir.None:
		return 0
	case op == ir.OpFDot:
		return in.Args[0].Lanes()
	case op == ir.OpFPow || op == ir.OpFSin || op == ir.OpFCos || ir.OpIDiv <= op && op <= ir.OpURem:
		return 6 * lanes
	case op == ir.OpFDiv || ir.OpFRcp <= op && op <= ir.OpFLog2:
		return 2 * lanes
	case op.Lanewise():
		return lanes
	}
	return 1
}
