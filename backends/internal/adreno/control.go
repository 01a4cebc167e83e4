package adreno

import (
	"slices"

	"github.com/shaderd/shaderd/backends/internal/adreno/isa"
	"github.com/shaderd/shaderd/internal/ir"
	"github.com/shaderd/shaderd/internal/regalloc"
)

// Structured control flow becomes blocks in the same order. Every arm of an if
// gets a block, so that each edge has a place for moves.
//
// A jump forward cannot yet name its target. Until then the blocks that leave a
// construct are a list through their first successor, whose head is in joins at
// the opener. The entry at an Else is the block that branches to it, and the
// one at a loop's End is its header.

const noBlock = regalloc.NoBlock

// flow is the selector's place in the control flow.
type flow struct {
	reachable  bool
	blockStart uint32  // the index in insts
	joins      []int32 // by marker
	scopes     []scope
	scope      uint32
	nesting    int
	deepest    int
	args       []regalloc.Value
}

// A scope is an arm or a body. What is computed in one may be read while it is open.
type scope struct {
	outer uint32
	open  bool
}

func (f *flow) reset(values int) {
	f.joins, f.scopes = slices.Grow(f.joins[:0], values)[:values], append(f.scopes[:0], scope{open: true})
	f.scope, f.nesting, f.deepest = 0, 0, 0
}

func (f *flow) openScope() {
	f.scopes, f.scope = append(f.scopes, scope{f.scope, true}), uint32(len(f.scopes))
	f.nesting++
	f.deepest = max(f.deepest, f.nesting)
}

func (f *flow) closeScope() {
	f.scopes[f.scope].open, f.scope = false, f.scopes[f.scope].outer
	f.nesting--
}

// selectControl selects a marker, and returns the last instruction that it dealt with.
func (s *selector) selectControl(v ir.Value, in *ir.Inst) ir.Value {
	sh := s.shader
	if in.Op.Opens() {
		if s.live[v] == 0 || !s.reachable {
			return sh.EndOf(v)
		}
		s.joins[v] = noBlock
	}
	switch opener := sh.Opener(v); in.Op {
	case ir.OpIf:
		s.joins[sh.ElseOf(v)] = s.branchUnless(s.raw(in.Args[0]))
		s.openScope()
	case ir.OpElse:
		s.leave(opener, 0)
		s.closeScope()
		s.f.Blocks[s.joins[v]].Succs[1] = s.lastBlock() + 1
		s.startBlock()
		s.openScope()
	case ir.OpBlock:
		s.openScope()
	case ir.OpLoop:
		s.jump(s.lastBlock()+1, v, 0)
		s.startBlock()
		s.definePhis(v)
		s.joins[sh.EndOf(v)] = s.lastBlock()
		s.openScope()
	case ir.OpBreak:
		s.leave(opener, sh.Edge(v))
	case ir.OpEnd:
		s.selectClose(v, opener)
		s.closeScope()
	}
	return v
}

// branchUnless branches where a Boolean is false. The branch itself can combine two comparisons.
func (s *selector) branchUnless(condition operand) int32 {
	test := isa.Inst{Op: isa.Br}
	if def := s.definition(condition); def != nil && (def.Op == isa.And || def.Op == isa.Or) {
		x, y, op := def.Src[0], def.Src[1], isa.BrAnd
		if def.Op == isa.Or {
			op = isa.BrOr
		}
		if s.goesToPredicate(x) && s.goesToPredicate(y) {
			test = isa.Inst{Op: op, Src: [3]operand{s.predicateIn(p0, x), s.predicateIn(p0.Plus(1), y)}}
		}
	}
	if test.Op == isa.Br {
		test.Src[0] = s.predicate(absolute(condition))
	}
	if condition.Mods&isa.Neg == 0 {
		invert(&test)
	}
	return s.branch(test)
}

// invert makes a br, braa or brao go where it did not.
func invert(branch *isa.Inst) {
	if branch.Src[0] = complement(branch.Src[0]); branch.Op != isa.Br {
		branch.Op, branch.Src[1] = isa.BrAnd+isa.BrOr-branch.Op, complement(branch.Src[1])
	}
}

func isConditional(op isa.Op) bool { return op >= isa.Br && op <= isa.BrAnd }

// branch ends the block, starts the one that it falls into, and returns the first.
func (s *selector) branch(in isa.Inst) int32 {
	from := s.lastBlock()
	s.f.EndBlock(uint32(len(s.insts)), from+1, from+1) // the second is for the caller to put right
	s.insts = append(s.insts, inst{Inst: in, origin: s.current})
	s.startBlock()
	return from
}

func (s *selector) selectClose(end, opener ir.Value) {
	switch op := s.shader.Insts[opener].Op; {
	case !s.reachable:
	case op == ir.OpLoop:
		s.jump(s.joins[end], opener, 1)
	case op == ir.OpIf && s.joins[opener] == noBlock:
		// Only this arm gets here, so its block simply goes on.
		for phi := range s.shader.Phis(end) {
			if s.live[phi] != 0 {
				r := s.shader.Operands(&s.shader.Insts[phi])[1]
				s.operands[phi][0] = s.float(r, s.raw(r).Half())
			}
		}
		return
	default:
		s.leave(opener, 1)
	}
	if s.joins[opener] == noBlock {
		return
	}
	s.startBlock()
	s.definePhis(end)
	for b := s.joins[opener]; b != noBlock; {
		succ := &s.f.Blocks[b].Succs[0]
		b, *succ = *succ, s.lastBlock()
	}
}

func (s *selector) lastBlock() int32 { return int32(len(s.f.Blocks) - 1) }

func (s *selector) startBlock() {
	s.f.StartBlock()
	s.reachable, s.blockStart, s.addresses, s.addressAt = true, uint32(len(s.insts)), [2]operand{}, 0
}

// endBlock ends the block with a jump.
func (s *selector) endBlock(to int32) {
	s.f.EndBlock(uint32(len(s.insts)), to, noBlock)
	s.insts, s.reachable = append(s.insts, inst{Inst: isa.Inst{Op: isa.Jump}, origin: s.current}), false
}

// leave jumps to the end of a construct, along the given edge of its phis.
func (s *selector) leave(opener ir.Value, edge int) {
	if s.reachable {
		s.jump(s.joins[opener], s.shader.EndOf(opener), edge)
		s.joins[opener] = s.lastBlock()
	}
}

// jump ends the block, passing operand number edge of the phis after marker.
func (s *selector) jump(to int32, marker ir.Value, edge int) {
	s.args = s.args[:0]
	for phi := range s.shader.Phis(marker) {
		if s.live[phi] == 0 {
			continue
		}
		half := s.keptHalf(phi)
		arg := isa.Imm(0).With(halfIf(half))
		if r := s.shader.Operands(&s.shader.Insts[phi])[edge]; r != ir.None {
			arg = s.passed(r, half)
		}
		if arg.Kind != temp {
			arg = s.move(arg)
		}
		s.args = append(s.args, valueOf(arg))
	}
	s.endBlock(to)
	for _, arg := range s.args {
		s.f.Use(arg)
	}
}

func (s *selector) definePhis(marker ir.Value) {
	count := 0
	for phi := range s.shader.Phis(marker) {
		if s.live[phi] != 0 {
			if count++; count > regalloc.MaxPhis {
				panic(&ir.LimitError{What: "values that one branch or loop changes", Limit: regalloc.MaxPhis})
			}
			s.operands[phi][0] = s.newTemp(classOf(s.keptHalf(phi)))
			s.f.Def(valueOf(s.operands[phi][0]))
		}
	}
}

// barrier orders memory, and may also wait for the workgroup.
func (s *selector) barrier(workgroup bool) {
	fence := s.start(isa.Fence)
	if fence.Flags = isa.FenceReads | isa.FenceWrites; s.writesMemory {
		fence.Flags |= isa.FenceGlobal | isa.FenceLocal
	}
	s.order(0, memoryState|localState)
	if workgroup {
		s.start(isa.Bar).Flags = isa.FenceGlobal
		s.order(0, memoryState|localState)
	}
}
