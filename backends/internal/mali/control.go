package mali

import (
	"github.com/shaderd/shaderd/backends/internal/mali/valhall/isa"
	"github.com/shaderd/shaderd/internal/ir"
	"github.com/shaderd/shaderd/internal/regalloc"
)

// Structured control flow becomes blocks in the same order. Every arm of an if
// gets a block, even an empty one, so that each edge has a place for moves;
// those that stay empty are dropped after register allocation.
//
// A jump forward cannot yet name its target. Until then the blocks that leave a
// construct are a list through their first successor, whose head is in
// Selector.joins at the opener. The entry at an Else is the block that branches
// to it, and the one at a loop's End is its header.

const noBlock = regalloc.NoBlock

// selectControl selects a marker, and returns the last instruction that it dealt with.
func (s *Selector) selectControl(v ir.Value, in *ir.Inst) ir.Value {
	sh := s.Shader
	if in.Op.Opens() {
		if s.Live[v] == 0 {
			return sh.EndOf(v)
		}
		s.joins[v] = noBlock
		s.depth++
	}
	switch opener := sh.Opener(v); in.Op {
	case ir.OpIf:
		s.branchUnless(in.Args[0])
		s.joins[sh.ElseOf(v)] = s.block()
		s.endBlock(s.block()+1, noBlock)
		s.startBlock()
	case ir.OpElse:
		s.leave(opener, 0)
		s.program.Blocks[s.joins[v]].Succs[1] = s.block() + 1
		s.startBlock()
	case ir.OpLoop:
		s.jump(s.block()+1, v, 0)
		s.startBlock()
		s.definePhis(v)
		s.joins[sh.EndOf(v)] = s.block()
	case ir.OpBreak:
		s.leave(opener, sh.Edge(v))
	case ir.OpEnd:
		s.depth--
		s.selectEnd(v, opener)
	}
	return v
}

func (s *Selector) selectEnd(end, opener ir.Value) {
	switch op := s.Shader.Insts[opener].Op; {
	case !s.reachable:
	case op == ir.OpLoop:
		s.jump(s.joins[end], opener, 1)
	case op == ir.OpIf && s.joins[opener] == noBlock:
		// Only this arm gets here, so its block simply goes on.
		for phi := range s.Shader.Phis(end) {
			if s.Live[phi] != 0 {
				arg := s.Shader.Operands(&s.Shader.Insts[phi])[1]
				for lane := range arg.Lanes() {
					s.srcs[phi][lane] = s.Lane(arg, lane)
				}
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
		succ := &s.program.Blocks[b].Succs[0]
		b, *succ = *succ, s.block()
	}
}

// converged reports whether every thread that started is certain to be here.
func (s *Selector) converged() bool { return s.depth == 0 }

// block returns the number of the last block.
func (s *Selector) block() int32 { return int32(len(s.program.Blocks) - 1) }

func (s *Selector) startBlock() {
	s.program.Blocks = append(s.program.Blocks, Block{Start: uint32(len(s.program.Insts))})
	s.reachable = true
	s.memo.Reset()
}

func (s *Selector) endBlock(first, second int32) {
	b := &s.program.Blocks[s.block()]
	b.End, b.Succs = uint32(len(s.program.Insts)), [2]int32{first, second}
	s.reachable = false
}

// leave jumps to the end of a construct, along the given edge of its phis.
func (s *Selector) leave(opener ir.Value, edge int) {
	if s.reachable {
		s.jump(s.joins[opener], s.Shader.EndOf(opener), edge)
		s.joins[opener] = s.block()
	}
}

// jump ends the block, passing operand number edge of the phis after marker.
func (s *Selector) jump(to int32, marker ir.Value, edge int) {
	p := s.program
	start := uint32(len(p.lists))
	for phi := range s.Shader.Phis(marker) {
		if s.Live[phi] != 0 {
			arg := Int(0)
			if r := s.Shader.Operands(&s.Shader.Insts[phi])[edge]; r != ir.None {
				arg = s.wordOf(r)
			}
			p.lists = append(p.lists, arg)
		}
	}
	p.Blocks[s.block()].args = [2]uint32{start, uint32(len(p.lists))}
	s.endBlock(to, noBlock)
}

func (s *Selector) definePhis(marker ir.Value) {
	p := s.program
	b := &p.Blocks[s.block()]
	b.FirstPhi = regalloc.Value(p.NumValues())
	for phi := range s.Shader.Phis(marker) {
		if s.Live[phi] != 0 {
			s.define(phi, temp(p.newValues(1, 0)))
			b.Phis++
		}
	}
	if b.Phis > regalloc.MaxPhis {
		panic(&ir.LimitError{What: "values that one branch or loop changes", Limit: regalloc.MaxPhis})
	}
}

// branchUnless emits the branch that is taken when a condition is false.
func (s *Selector) branchUnless(condition ir.Ref) {
	tested, onZero := s.Get(condition), true
	if c, ok := s.comparison(condition); ok && !c.float && c.cond != isa.LT && c.cond != isa.GE && c.b.Is(0) {
		tested, onZero = s.Plain(c.a), (c.cond == isa.NE) != c.inverted
	} else if tested.Flags == isa.Not {
		tested.Flags, onZero = 0, false
	}
	if branch := s.Emit(isa.BranchZ, tested); onZero {
		branch.Flags = isa.IfZero
	}
}

// barrier orders memory, and may also wait for the workgroup. Memory needs no
// instruction of its own, since accesses that could conflict wait for each other.
func (s *Selector) barrier(workgroup bool) {
	op := isa.Nop
	if workgroup && s.Shader.Stage == ir.Compute {
		op = isa.Barrier
	}
	s.Emit(op).Writes = Memory | Shared
}
