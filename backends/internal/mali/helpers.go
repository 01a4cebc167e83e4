package mali

import (
	"slices"

	"github.com/shaderd/shaderd/backends/internal/mali/valhall/isa"
	"github.com/shaderd/shaderd/internal/regalloc"
)

// Helper threads fill out a quad so that derivatives can be taken. A texture
// read may skip them unless its result reaches a derivative, or a branch that
// decides whether one is taken.

// NeedsHelpers reports whether an operation reads other lanes.
func NeedsHelpers(op isa.Op, m *isa.Modifiers) bool {
	switch op {
	case isa.TexSingle, Native:
		return m.LOD == isa.LODComputed || m.LOD == isa.LODBias
	case isa.TexGradient:
		return m.Flags&isa.Derivatives == 0
	}
	return op == isa.CLPer || op == isa.WMask
}

// markSkips sets Skip on the texture reads whose results no helper needs.
func (s *Selector) markSkips() {
	p := s.program
	if !slices.ContainsFunc(s.Shader.Resources, isTexture) {
		return
	}
	s.needed = append(s.needed[:0], make([]bool, p.numValues())...)
	for again := true; again; {
		again = s.spreadNeeds()
	}
}

// spreadNeeds is one backward sweep. It reports whether a loop calls for another.
func (s *Selector) spreadNeeds() (again bool) {
	p := s.program
	need := func(srcs []Src) (changed bool) {
		for _, src := range srcs {
			if src.Kind() == Temp && !s.needed[src.Bits()] {
				s.needed[src.Bits()], changed = true, true
			}
		}
		return changed
	}
	passArgs := func(b *Block) (changed bool) {
		for i, args := 0, p.Args(b); i < len(args); i++ {
			if s.needed[p.Blocks[b.Succs[0]].FirstPhi+regalloc.Value(i)] && need(args[i:i+1]) {
				changed = true
			}
		}
		return changed
	}
	for n := len(p.Blocks) - 1; n >= 0; n-- {
		b := &p.Blocks[n]
		passArgs(b)
		for i := b.End; i > b.Start; i-- {
			in := &p.Insts[i-1]
			wanted := slices.Contains(s.needed[in.Dest:][:in.DestCount], true)
			if wanted || in.Op == isa.BranchZ || in.Writes&Scratch != 0 || NeedsHelpers(in.Op, &in.Modifiers) {
				need(in.Src[:])
				need(p.Staging(in))
			}
			if in.Op == isa.TexSingle || in.Op == Native {
				if in.Flags |= isa.Skip; wanted {
					in.Flags &^= isa.Skip
				}
			}
		}
	}
	for n := range p.Blocks {
		if b := &p.Blocks[n]; b.Succs[0] <= int32(n) && passArgs(b) {
			again = true
		}
	}
	return again
}
