package adreno

import (
	"slices"

	"github.com/shaderd/shaderd/backends/internal/adreno/isa"
)

// tidyJumps drops the labels that nothing goes to, and the jumps that empty blocks leave behind:
//
//	jump A; A:             A:
//	br p, A; jump B; A:    br !p, B; A:
func (e *emitter) tidyJumps() {
	e.jumps, e.places = append(e.jumps, make([]int32, e.labels)...), append(e.places, make([]int32, e.labels)...)
	for i := range e.code {
		if in := &e.code[i]; in.macro == labelMacro {
			e.places[in.Imm] = int32(i)
		} else if in.Op.Branches() {
			e.jumps[in.Imm]++
		}
	}
	kept := 0
	for i := range e.code {
		in := &e.code[i]
		switch {
		case in.macro == labelMacro && e.jumps[in.Imm] == 0:
			continue
		case in.Op == isa.Jump && e.fallsInto(i, in.Imm):
			e.jumps[in.Imm]--
			continue
		case in.Op == isa.Jump && kept > 0 && isConditional(e.code[kept-1].Op) && e.fallsInto(i, e.code[kept-1].Imm):
			branch := &e.code[kept-1]
			e.jumps[branch.Imm]--
			invert(&branch.Inst)
			branch.Imm = in.Imm
			continue
		case in.macro == labelMacro:
			e.places[in.Imm] = int32(kept)
		}
		if kept != i {
			e.code[kept] = *in
		}
		kept++
	}
	e.code = e.code[:kept]
}

// fallsInto reports whether nothing but labels, and jumps to that same one, lie between an instruction and a label.
func (e *emitter) fallsInto(from int, to int32) bool {
	for i := from + 1; i < len(e.code); i++ {
		switch in := &e.code[i]; {
		case in.macro == labelMacro && in.Imm == to:
			return true
		case in.macro != labelMacro && (in.Op != isa.Jump || in.Imm != to):
			return false
		}
	}
	return false
}

// releaseVaryings marks the last read of a varying with (ei), if every lane gets there just once.
// Otherwise they are released at the end.
func (e *emitter) releaseVaryings() {
	last := len(e.code) - 1
	for last >= 0 && e.code[last].Op != isa.Bary && e.code[last].Op != isa.Flat {
		last--
	}
	first := 0 // of the code after the preamble
	if e.code[0].Op == isa.PreambleStart || len(e.code) > 1 && e.code[1].Op == isa.PreambleStart {
		first = slices.IndexFunc(e.code, func(in inst) bool { return in.Op == isa.PreambleEnd }) + 1
		for e.code[first].macro == labelMacro {
			first++
		}
	}
	switch {
	case last < 0 && len(e.prefetched) > 0: // a prefetch does not release them
		release := inst{Inst: isa.Inst{Op: isa.Bary, Flags: isa.EI, Dst: isa.R(isa.Nowhere), Src: [3]operand{isa.Imm(0), isa.R(0)}}}
		e.code = slices.Insert(e.code, first, release)
	case last >= 0 && e.runsOnce(last):
		e.code[last].Flags |= isa.EI
	}
}

// runsOnce reports whether no branch crosses an instruction.
func (e *emitter) runsOnce(at int) bool {
	for i := range e.code {
		if in := &e.code[i]; in.Op.Branches() && (i < at) != (int(e.places[in.Imm]) < at) {
			return false
		}
	}
	return true
}
