package midgard

import "github.com/shaderd/shaderd/backends/internal/midgard/isa"

// stageUnits lists each stage's units, the least able first, so that the others stay free.
var stageUnits = [2][]isa.Unit{{isa.SAdd, isa.VMul}, {isa.SMul, isa.VLut, isa.VAdd}}

// fillALU fills a bundle backwards: its branch, its second stage, and then the first, which may feed them.
func (s *scheduler) fillALU(b *bundle, window int) {
	if i := s.ready[0]; s.insts[i].kind == branchKind {
		if b.branch = i + 1; s.insts[i].when != isa.Always {
			s.placeTest(b, &s.insts[i], i, isa.SMul)
		}
		s.choose(0)
	}
	for stage := 1; stage >= 0; stage-- {
		for n := 0; n < len(s.ready) && !b.full(stage); n++ {
			if i := s.ready[n]; s.insts[i].kind == aluKind && s.wanted(i, window) && s.place(b, i, stage) {
				s.choose(n)
				n--
			}
		}
		if stage == 1 {
			s.release(false)
		}
	}
}

func (b *bundle) full(stage int) bool {
	for _, u := range stageUnits[stage] {
		if b.units[u] == 0 {
			return false
		}
	}
	return true
}

func (in *inst) units() isa.Units {
	const scalars = isa.Units(1<<isa.SAdd | 1<<isa.SMul)
	units := in.op.Units()
	switch {
	case in.form == toHalf || in.form == fromHalf:
		return units & scalars
	case in.mask.Count() > 1 || in.form != plain:
		return units &^ scalars
	}
	return units
}

// place puts an instruction on a free unit of a stage, if it fits there with its constants and its test.
func (s *scheduler) place(b *bundle, i int32, stage int) bool {
	in := &s.insts[i]
	units := in.units()
	for _, u := range stageUnits[stage] {
		if b.units[u] != 0 || !units.Has(u) {
			continue
		}
		trial := *b
		if in.op.Selects() {
			// There is one r31, and a branch's test has it in the second stage.
			test := isa.VMul
			if in.testIsScalar() {
				test = isa.SAdd
			}
			if b.isTest != 0 || !s.placeTest(&trial, in, i, test) {
				return false
			}
		}
		if s.embedPair(&trial.pool, in, 0, u) && s.reserve(in, true) {
			*b = trial
			b.units[u] = i + 1
			return true
		}
	}
	return false
}

func (s *scheduler) placeTest(b *bundle, in *inst, i int32, u isa.Unit) bool {
	b.units[u], b.isTest = i+1, 1<<u
	return s.embedPair(&b.pool, in, testLeft, u)
}

func (s *scheduler) embedPair(p *pool, in *inst, first int, u isa.Unit) bool {
	if in.src[first].kind != inConstants && in.src[first+1].kind != inConstants {
		return true
	}
	_, left := s.embed(p, in, first, u.Scalar())
	_, right := s.embed(p, in, first+1, u.Scalar())
	return left && right
}

// dropIdleMoves removes the copies whose source and destination were given the same lanes, and any bundle that was only those.
func (s *scheduler) dropIdleMoves() {
	kept := int32(0)
	for b := range s.blocks {
		bundles := s.bundles[s.blocks[b].firstBundle:s.bundleAt(int32(b+1), s.bundles)]
		s.blocks[b].firstBundle = kept
		for n := range bundles {
			next, left := &bundles[n], int32(0)
			for u, i := range &next.units {
				if i != 0 && s.isIdle(&s.insts[i-1]) {
					next.units[u] = 0
				}
				left |= next.units[u]
			}
			if left|next.branch != 0 {
				s.bundles[kept] = *next
				kept++
			}
		}
	}
	s.bundles = s.bundles[:kept]
}

func (c *code) isIdle(in *inst) bool {
	from := &in.src[1]
	if !in.isCopy() || from.kind != inNode {
		return false
	}
	dest, source := &c.nodes[in.dest], &c.nodes[from.index]
	if dest.reg != source.reg || dest.reg >= isa.MaxWorkRegisters {
		return false
	}
	for lanes := in.mask; lanes != 0; lanes &= lanes - 1 {
		if lane := lanes.First(); lane+int(dest.shift) != from.swizzle.Lane(lane)+int(source.shift) {
			return false
		}
	}
	return true
}
