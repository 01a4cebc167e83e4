package valhall

import (
	"github.com/shaderd/shaderd/backends/internal/mali"
	"github.com/shaderd/shaderd/backends/internal/mali/valhall/isa"
	"github.com/shaderd/shaderd/internal/regalloc"
)

// Legalising turns a selected program into the register allocator's table.
//
// An instruction can read two words that are not registers, under the rules of
// isa.FAU. Any other constant or uniform needs a register.

var machine = mali.NewMachine(2)

type legalizer struct {
	mali.Table
	push *mali.Push
	// srcs holds the sources of each instruction, with the numbers of registers left out.
	srcs [][4]isa.Src
}

func (l *legalizer) legalize(p *mali.Program, push *mali.Push) {
	l.push, l.srcs = push, l.srcs[:0]
	l.Begin(p)
	for n := range p.Blocks {
		b := &p.Blocks[n]
		l.Open(b)
		for id := b.Start; id < b.End; id++ {
			in := &p.Insts[id]
			if in.Op == isa.BranchZ {
				l.EndBlock(id, b.Succs[0], b.Succs[1])
			} else {
				l.Add(regalloc.Inst{ID: id, Reads: in.Reads, Writes: in.Writes})
			}
			l.addOperands(in, int(id) == len(p.Insts)-1)
		}
		l.Close(b)
	}
}

// addOperands adds an instruction's results, then its staging, then its sources that are registers.
func (l *legalizer) addOperands(in *mali.Inst, last bool) {
	l.srcs = append(l.srcs, [4]isa.Src{})
	srcs := &l.srcs[len(l.srcs)-1]
	l.chooseSources(in, srcs)
	f, info := &l.Func, in.Op.Info()
	var lanes [mali.BlendClobbers]regalloc.Value
	switch {
	case in.DestCount == 1:
		def := f.Def(in.Dest)
		switch in.Op {
		case isa.ATest, isa.ZSEmit:
			def.Fix(regalloc.Reg(mali.RegCoverage))
		case isa.AtomReturn:
			def.Tie(0)
		}
	case in.DestCount > 1:
		for i := range regalloc.Value(in.DestCount) {
			lanes[i] = in.Dest + i
		}
		f.DefVector(0, lanes[:in.DestCount]...)
	case in.Op == isa.Blend && !last:
		// It may call a blend shader, which is free to overwrite these.
		f.DefVector(0, lanes[:]...).Fix(0)
		f.Def(0).Fix(regalloc.Reg(mali.RegLink))
	}
	if in.StagingCount > 0 {
		for i, src := range l.Program.Staging(in) {
			lanes[i] = l.Value(src)
		}
		if staging := f.UseVector(0, lanes[:in.StagingCount]...); in.Op == isa.Blend {
			staging.Fix(0)
		}
	}
	for n := range info.Srcs {
		switch src := &srcs[n]; {
		case src.Kind != isa.Register:
		case info.Srcs[n].Words(src.Swizzle) == 2:
			f.UseVector(0, l.Value(in.Src[n]), l.Value(in.Src[mali.HighWord]))
		case in.Op == isa.ATest && n == 0, in.Op == isa.Blend:
			f.Use(l.Value(in.Src[n])).Fix(regalloc.Reg(mali.RegCoverage))
		default:
			f.Use(l.Value(in.Src[n]))
		}
	}
}

// chooseSources decides which sources go through the FAU port, and which need registers.
func (l *legalizer) chooseSources(in *mali.Inst, srcs *[4]isa.Src) {
	operands := in.Op.Info().Srcs
	var direct [4]isa.Src           // each source, if it were to use the port
	var count [mali.Special + 1]int // of those, by kind
	for n := range operands {
		src := &in.Src[n]
		srcs[n].Kind, srcs[n].Swizzle, srcs[n].Flags = isa.Register, src.Swizzle(), src.Flags()
		switch {
		case src.Kind() == mali.Temp:
			continue
		case src.Kind() == mali.Special && (operands[n].Float || in.Op == isa.CSelF32):
			continue // Mesa's disassembler has no syntax for that
		case src.Kind() == mali.Special:
			direct[n] = isa.Src{Kind: isa.Special, Index: uint8(src.Bits()), Swizzle: src.Swizzle(), Flags: src.Flags()}
		case operands[n].Words(src.Swizzle()) == 2:
			continue
		case src.Kind() == mali.Uniform:
			direct[n] = isa.Src{Kind: isa.Uniform, Swizzle: src.Swizzle(), Flags: src.Flags()}
		default:
			constant, ok := fromTable(&operands[n], *src)
			if !ok {
				if toImmediate(in, n) {
					*srcs = [4]isa.Src{}
					l.chooseSources(in, srcs)
					return
				}
				l.shareNegation(&operands[n], src, &srcs[n])
				continue
			}
			direct[n] = constant
		}
		count[src.Kind()]++
	}
	uniforms, constants := count[mali.Uniform], count[mali.Const]
	if uniforms > 0 {
		l.placeUniforms(in, direct[:len(operands)], uniforms)
	}
	// The usual cases need no checking: two constants, or one and a uniform on their page.
	simple := count[mali.Special] == 0 && (uniforms == 0 && constants <= 2 || uniforms == 1 && constants <= 1 && l.push.OnFirstPage())
	if !simple && !fitsPort(in.Op, direct[:len(operands)]) {
		l.admit(in, direct[:len(operands)], srcs)
	} else if uniforms+constants+count[mali.Special] > 0 {
		for n := range operands {
			if direct[n].Kind != isa.NoSrc {
				srcs[n] = direct[n]
			}
		}
	}
}

func fitsPort(op isa.Op, direct []isa.Src) bool {
	var port isa.FAU
	for n, src := range direct {
		if port.Add(op, n, src) != nil {
			return false
		}
	}
	return true
}

// toImmediate turns an addition of constant source n into the form that has room for it.
func toImmediate(in *mali.Inst, n int) bool {
	if in.Op != isa.IAddU32 && in.Op != isa.FAddF32 || in.Modifiers != (isa.Modifiers{}) {
		return false
	}
	constant, other := in.Src[n], in.Src[1-n]
	if constant.Flags()|other.Flags() != 0 || constant.Swizzle()|other.Swizzle() != isa.NoSwizzle {
		return false
	}
	if in.Op == isa.IAddU32 {
		in.Op = isa.IAddImmI32
	} else {
		in.Op = isa.FAddImmF32
	}
	in.Src[0], in.Imm = other, int32(constant.Bits())
	return true
}

// shareNegation lets a float constant use the register of its negative.
func (l *legalizer) shareNegation(operand *isa.Operand, src *mali.Src, register *isa.Src) {
	if operand.Flags&isa.Neg != 0 && operand.Bits == 32 && *src == mali.Int(src.Bits()) && !l.Loaded(*src) && l.Loaded(mali.Int(src.Bits()^1<<31)) {
		*src = mali.Int(src.Bits() ^ 1<<31)
		register.Flags = isa.Neg
	}
}

// admit gives the port to as many of the direct sources as it can serve.
func (l *legalizer) admit(in *mali.Inst, direct []isa.Src, srcs *[4]isa.Src) {
	// What is in a register already can wait. Of the rest, a constant is likelier to be wanted again.
	var port isa.FAU
	rank := func(n int) int {
		switch src := in.Src[n]; {
		case src.Kind() == mali.Special && (in.Op.Info().Srcs[n].Bits == 64 || in.Op == isa.ATest):
			return 0
		case l.Loaded(src):
			return 3
		case src.Kind() == mali.Const:
			return 2
		}
		return 1
	}
	ranks := [4]int{-1, -1, -1, -1}
	for n, src := range direct {
		if src.Kind != isa.NoSrc {
			ranks[n] = rank(n)
		}
	}
	for turn := range 4 {
		for n, src := range direct {
			if ranks[n] == turn && port.Add(in.Op, n, src) == nil {
				srcs[n] = src
			}
		}
	}
}

// placeUniforms numbers the direct sources that are uniforms, putting two in one slot if it can.
func (l *legalizer) placeUniforms(in *mali.Inst, direct []isa.Src, uniforms int) {
	var words [4]mali.Word
	count := 0
	for n := 0; n < len(direct) && uniforms > 1; n++ {
		if word := mali.Word(in.Src[n].Bits()); direct[n].Kind == isa.Uniform && (count == 0 || words[0] != word) {
			words[count] = word
			count++
		}
	}
	var places [2]uint8
	paired := false
	if count > 1 && !l.loadedWord(words[0]) && !l.loadedWord(words[1]) {
		places[0], places[1], paired = l.push.PlacePair(words[0], words[1])
	}
	for n := range direct {
		switch word := mali.Word(in.Src[n].Bits()); {
		case direct[n].Kind != isa.Uniform:
		case paired && word == words[0]:
			direct[n].Index = places[0]
		case paired && word == words[1]:
			direct[n].Index = places[1]
		default:
			direct[n].Index = l.push.Place(word)
		}
	}
}

func (l *legalizer) loadedWord(w mali.Word) bool {
	return l.Loaded(mali.Source(mali.Uniform, uint32(w)))
}

// load returns the instruction, less its destination, that makes a loadable value.
func (l *legalizer) load(v regalloc.Value) isa.Inst {
	in := isa.Inst{Op: isa.Mov}
	switch src := l.Loadable(v); src.Kind() {
	case mali.Uniform:
		in.Src[0] = isa.U(l.push.Place(mali.Word(src.Bits())))
	case mali.Special:
		in.Src[0] = isa.S(isa.SpecialWord(src.Bits()))
	default:
		in.Op, in.Src[0], in.Imm = isa.IAddImmI32, isa.Zero(), int32(src.Bits())
	}
	return in
}
