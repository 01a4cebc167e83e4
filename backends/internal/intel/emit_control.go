package intel

import (
	"slices"

	"github.com/shaderd/shaderd/backends/internal/intel/isa"
	"github.com/shaderd/shaderd/internal/regalloc"
)

// Only now, with the moves in place, is it known which arms are empty. An empty
// arm goes, and a short one runs under a predicate: above all a break.

// A construct is an open if, or block or loop.
type construct struct {
	opener    int // its index in the code
	level     uint32
	hasElse   bool
	escapes   bool
	continues bool // it is no loop of its own: leaving it continues the loop around
	continued bool // it is that loop
}

// maxPredicated is how many instructions are better predicated than jumped over.
const maxPredicated = 4

// notEscaping is in zoneEscape for a channel that has no more loops to leave.
const notEscaping = 1<<15 - 1

func (e *emitter) jump(op isa.Op) *placed { return e.add(op, isa.Operand{}) }

func (e *emitter) emitMarker(in *inst) {
	e.at = in.from
	top, last := len(e.constructs)-1, len(e.code)-1
	switch in.op {
	case isa.Else:
		if c := &e.constructs[top]; c.opener == last {
			e.code[last].Options ^= isa.PredInvert
		} else {
			c.hasElse = true
			e.jump(isa.Else)
		}
	case isa.Endif:
		e.closeIf(e.constructs[top])
		e.constructs = e.constructs[:top]
	case opDo:
		e.openLoop(in)
	case isa.Break:
		e.leave(in.aux)
	case isa.While:
		c := e.constructs[top]
		e.constructs = e.constructs[:top]
		e.closeLoop(c, in.flag)
	}
}

func (e *emitter) closeIf(c construct) {
	if last := len(e.code) - 1; c.hasElse && e.code[last].Op == isa.Else {
		e.code, c.hasElse = e.code[:last], false
	}
	opener, body := &e.code[c.opener], e.code[c.opener+1:]
	if c.hasElse || len(body) > maxPredicated || slices.ContainsFunc(body, needsBranch) {
		e.jump(isa.Endif)
		return
	}
	for i := range body {
		body[i].Pred, body[i].Flag = isa.PredNormal, opener.Flag
		body[i].Options |= opener.Options & isa.PredInvert
	}
	if opener.Cond == isa.CondNone || len(body) == 0 {
		e.code = slices.Delete(e.code, c.opener, c.opener+1)
	} else {
		opener.Inst = compareOf(&opener.Inst)
	}
}

// needsBranch reports whether a predicate cannot do for an instruction what an if does.
func needsBranch(p placed) bool {
	if p.Op == isa.Break || p.Op == isa.Cont {
		return p.Pred != isa.PredNone
	}
	return p.Pred != isa.PredNone || p.Cond != isa.CondNone || p.Has(isa.NoMask) || p.Op.IsJump() || p.Op.IsSend() || p.Op >= isa.NumOps ||
		p.WritesAcc()
}

// compareOf returns the cmp that an if which compares stands for.
func compareOf(in *isa.Inst) isa.Inst {
	c := *in
	c.Op, c.Dst, c.Options = isa.Cmp, isa.Null(in.Src[0].Type), in.Options&^isa.PredInvert
	return c
}

func (e *emitter) escapeLevels() isa.Operand { return e.payload.register(zoneEscape, isa.D) }

// loopAround returns the innermost block or loop below some depth, or nil.
func (e *emitter) loopAround(depth int) (*construct, int) {
	for i := depth - 1; i >= 0; i-- {
		if e.constructs[i].level != 0 {
			return &e.constructs[i], i
		}
	}
	return nil, 0
}

func (e *emitter) openLoop(in *inst) {
	c := construct{opener: len(e.code), level: 1, escapes: in.part&doEscapes != 0}
	outer, _ := e.loopAround(len(e.constructs))
	if outer != nil {
		c.level += outer.level
	}
	if in.part&doTail != 0 && e.isEmpty(e.f.Blocks[in.aux]) {
		c.continues, outer.continued = true, true
	} else {
		if c.escapes {
			e.add(isa.Mov, e.escapeLevels(), isa.ImmD(notEscaping))
		}
		e.jump(opDo)
	}
	e.constructs = append(e.constructs, c)
}

// isEmpty reports whether a block that is yet to be emitted will have no code.
func (e *emitter) isEmpty(b regalloc.Block) bool {
	next, _ := slices.BinarySearchFunc(e.moves, int(b.Start), func(m regalloc.Move, pos int) int { return m.Before() - pos })
	return b.End-b.Start == 2 && (next == len(e.moves) || e.moves[next].Before() >= int(b.End))
}

// leave breaks out of the block or loop at a level.
func (e *emitter) leave(level uint32) {
	c, depth := e.loopAround(len(e.constructs))
	if c.continues {
		if c.level == level {
			e.jump(isa.Cont)
			return
		}
		c, _ = e.loopAround(depth)
	}
	if c.level != level {
		e.add(isa.Mov, e.escapeLevels(), isa.ImmD(int32(level)))
	}
	e.jump(isa.Break)
}

func (e *emitter) closeLoop(c construct, flag isa.FlagReg) {
	last := &e.code[len(e.code)-1]
	switch {
	case c.continues:
		if last.Op == isa.Cont && last.Pred == isa.PredNone {
			e.code = e.code[:len(e.code)-1]
		}
		return
	case last.Op == isa.Break && last.Pred != isa.PredNone && !c.continued:
		last.Op, last.Options = isa.While, last.Options^isa.PredInvert
	default:
		e.jump(isa.While)
	}
	if !c.escapes {
		return
	}
	jumpIf := func(op isa.Op, cond isa.Cond, level uint32) {
		test := e.add(isa.Cmp, isa.Null(isa.D), e.escapeLevels(), isa.ImmD(int32(level)))
		test.Cond, test.Flag = cond, flag
		jump := e.jump(op)
		jump.Pred, jump.Flag = isa.PredNormal, flag
	}
	if outer, _ := e.loopAround(len(e.constructs)); outer.continues {
		jumpIf(isa.Cont, isa.CondZ, outer.level)
	}
	jumpIf(isa.Break, isa.CondL, c.level)
}
