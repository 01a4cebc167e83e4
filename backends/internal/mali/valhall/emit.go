package valhall

import (
	"math"
	"slices"

	"github.com/shaderd/shaderd/backends/internal/mali"
	"github.com/shaderd/shaderd/backends/internal/mali/valhall/isa"
	"github.com/shaderd/shaderd/internal/ir"
	"github.com/shaderd/shaderd/internal/regalloc"
)

// Emission flattens an allocated program into machine instructions.

// An instruction is a machine instruction with what the passes after emission need.
type instruction struct {
	isa.Inst
	reads, writes uint64         // registers
	inUse         uint64         // registers that messages in flight may still read
	loads, stores regalloc.State // memory
	origin        ir.Value
	target        int32    // of a branch: a block, then the index of an instruction
	join          int32    // for the target of a branch, its number counting from 1
	readsPair     bool     // the first source is two registers
	before, after isa.Flow // the flows of NOPs around it, if any
}

func isJump(in *isa.Inst) bool {
	return in.Op == isa.BranchZ && in.Src[0] == isa.Zero() && in.Flags == isa.IfZero
}

type emitter struct {
	*legalizer
	code          []instruction
	joins         int32
	spillBase     uint32 // in bytes of thread-local memory
	spills, fills int

	route  mali.Route
	starts []int32 // by block: the index of its first instruction
}

func (e *emitter) emit(l *legalizer, allocation *regalloc.Result, spillBase uint32) {
	e.legalizer, e.code, e.joins, e.spillBase, e.spills, e.fills = l, e.code[:0], 0, spillBase, 0, 0
	f, moves := &l.Func, allocation.Moves
	e.route.Plan(f, moves)
	e.starts = slices.Grow(e.starts[:0], len(f.Blocks))[:len(f.Blocks)]
	for b, block := range f.Blocks {
		e.starts[b] = int32(len(e.code))
		if !e.route.Visits(int32(b)) {
			continue
		}
		for pos := block.Start + 1; pos < block.End; pos++ {
			for ; len(moves) > 0 && moves[0].Before() == int(pos); moves = moves[1:] {
				e.emitMove(&moves[0])
			}
			if in := &f.Insts[pos]; in.Kind == regalloc.Plain {
				e.emitSelected(in)
			}
		}
		e.emitExit(&block, e.route.Exit(int32(b)))
	}
	e.delayAlphaTest()
	e.linkBranches()
}

// delayAlphaTest lets an ATEST that opens the last block change places with a
// move after it, which can then carry the wait that must come first.
func (e *emitter) delayAlphaTest() {
	code := e.code[e.starts[len(e.starts)-1]:]
	if len(code) > 1 && code[0].Op == isa.ATest && (code[1].Op == isa.Mov || code[1].Op == isa.IAddImmI32) &&
		code[1].writes&(code[0].reads|code[0].writes) == 0 && code[1].reads&code[0].writes == 0 {
		code[0], code[1] = code[1], code[0]
	}
}

// emitExit ends a block with the branches that it needs.
func (e *emitter) emitExit(block *regalloc.Block, exit mali.Exit) {
	if exit.Branch != regalloc.NoBlock {
		branch := e.emitSelected(&e.Insts[block.End-1])
		if branch.target = exit.Branch; exit.Inverted {
			branch.Flags ^= isa.IfZero
		}
	}
	if exit.Jump != regalloc.NoBlock {
		jump := isa.Inst{Op: isa.BranchZ, Src: [4]isa.Src{isa.Zero()}, Modifiers: isa.Modifiers{Flags: isa.IfZero}}
		e.add(jump).target = exit.Jump
	}
}

func (e *emitter) linkBranches() {
	// The program needs a last instruction that is no branch, to carry its end.
	last := int32(len(e.code) - 1)
	needsEnd := last < 0 || e.code[last].Op == isa.BranchZ
	for i := range e.code {
		if in := &e.code[i]; in.Op == isa.BranchZ {
			in.target = e.starts[in.target]
			needsEnd = needsEnd || in.target > last
		}
	}
	if needsEnd {
		e.add(isa.Inst{Op: isa.Nop})
	}
	for i := range e.code {
		if in := &e.code[i]; in.Op == isa.BranchZ && e.code[in.target].join == 0 {
			e.joins++
			e.code[in.target].join = e.joins
		}
	}
}

func (e *emitter) add(in isa.Inst) *instruction {
	e.code = append(e.code, instruction{Inst: in, reads: in.Reads(), writes: in.Writes()})
	return &e.code[len(e.code)-1]
}

// emitSelected fills in the registers of a selected instruction, in the order of addOperands.
func (e *emitter) emitSelected(in *regalloc.Inst) *instruction {
	selected := &e.Program.Insts[in.ID]
	info, uses := selected.Op.Info(), e.Uses(in)
	e.code = append(e.code, instruction{})
	out := &e.code[len(e.code)-1]
	out.origin, out.Op, out.Src, out.Modifiers = selected.Origin, selected.Op, e.srcs[in.ID], selected.Modifiers
	for i := range uses {
		out.reads |= 1 << (uses[i].Reg % 64)
	}
	if selected.DestCount > 0 {
		out.Dest = isa.Reg(e.Defs(in)[0].Reg)
		out.writes = (1<<selected.DestCount - 1) << out.Dest
	}
	if info.IsMessage() {
		out.DestCount = selected.DestCount
	}
	out.loads, out.stores = selected.Reads&^mali.Lanes, selected.Writes&^mali.Lanes
	if n := selected.StagingCount; n > 0 {
		out.Staging, out.StagingCount, uses = isa.Reg(uses[0].Reg), n, uses[n:]
		if out.Op == isa.Blend {
			out.StagingCount = min(n, 4) // a second source lies in r4 to r7, where a blend shader knows to look
		}
	}
	for n := range out.Src {
		if src := &out.Src[n]; src.Kind == isa.Register {
			out.readsPair = out.readsPair || uses[0].Len == 2
			src.Index, uses = uint8(uses[0].Reg), uses[uses[0].Len:]
		}
	}
	return out
}

func (e *emitter) emitMove(m *regalloc.Move) {
	dst, src := isa.Reg(m.Dst), isa.Reg(m.Src)
	switch m.Kind {
	case regalloc.Copy:
		e.add(isa.Inst{Op: isa.Mov, Dest: dst, Src: [4]isa.Src{isa.R(src)}})
	case regalloc.Swap:
		for _, to := range [3]isa.Reg{dst, src, dst} {
			e.add(isa.Inst{Op: isa.LShiftXorI32, Dest: to, Src: [4]isa.Src{isa.R(dst), isa.Zero().Swizzled(isa.B0), isa.R(src)}})
		}
	case regalloc.Remat:
		load := e.load(m.Value)
		load.Dest = dst
		e.add(load)
	case regalloc.Spill:
		store := e.spillAccess(isa.StoreI32, m.Slot)
		store.Staging, store.StagingCount = src, 1
		e.add(store).stores = mali.Scratch
		e.spills++
	case regalloc.Fill:
		load := e.spillAccess(isa.LoadI32, m.Slot)
		load.Dest, load.DestCount, load.Flags = dst, 1, isa.Unsigned
		e.add(load).loads = mali.Scratch
		e.fills++
	}
}

func (e *emitter) spillAccess(op isa.Op, slot uint32) isa.Inst {
	offset := e.spillBase + 4*slot
	if offset > math.MaxInt16 {
		panic(&ir.LimitError{What: "bytes of private arrays and spilled registers", Limit: math.MaxInt16 + 1})
	}
	return isa.Inst{
		Op: op, Src: [4]isa.Src{isa.S(isa.ThreadLocalPointer)},
		Modifiers: isa.Modifiers{Imm: int32(offset), Access: isa.AccessForced},
	}
}
