package bifrost

import (
	"math"

	"github.com/shaderd/shaderd/backends/internal/mali"
	"github.com/shaderd/shaderd/backends/internal/mali/bifrost/isa"
	common "github.com/shaderd/shaderd/backends/internal/mali/valhall/isa"
	"github.com/shaderd/shaderd/internal/intmap"
	"github.com/shaderd/shaderd/internal/ir"
	"github.com/shaderd/shaderd/internal/regalloc"
)

// Legalising turns a selected program into Bifrost's instructions, each of
// which would fit in a tuple by itself, and into the register allocator's table.

// An instruction is a shape with its operands.
type instruction struct {
	shape  shapeID
	origin ir.Value
	fau    fau
	units  unitSet // those of the shape that the fau leaves

	operands      [4]operand
	staged        uint8 // how many staging registers it reads
	loads, stores regalloc.State
	needsHelpers  bool

	// After allocation. Registers are sets, register n as bit n.
	staging                   uint8    // the first
	dests                     [2]uint8 // by unit
	ports, writes             uint64   // what goes through the ports, or else a passthrough
	stagedReads, stagedWrites uint64
}

// An operand is a register, or one of these.
type operand uint8

const (
	firstWord operand = isa.NumRegs + iota // of the instruction's fau
	secondWord
	notRead
	unallocated // a register, once there is one
)

type legalizer struct {
	mali.Table
	catalog *catalog
	push    *mali.Push
	insts   []instruction // by regalloc.Inst.ID
	origin  ir.Value
	fenced  bool // the shader orders all memory, and not only each kind by itself

	carried intmap.Map[mali.Src] // in this block, the sources whose modifiers have been carried out
}

func (l *legalizer) legalize(p *mali.Program, catalog *catalog, push *mali.Push) {
	l.catalog, l.push, l.insts, l.fenced = catalog, push, l.insts[:0], false
	l.Begin(p)
	for n := range p.Blocks {
		b := &p.Blocks[n]
		l.Open(b)
		l.carried.Reset()
		for id := b.Start; id < b.End; id++ {
			in := &p.Insts[id]
			if l.origin = in.Origin; in.Op == common.BranchZ {
				l.addBranch(in, b)
			} else {
				l.addSelected(in, int(id) == len(p.Insts)-1)
			}
		}
		l.Close(b)
	}
}

func (l *legalizer) addSelected(in *mali.Inst, last bool) {
	switch in.Op {
	case mali.Native:
		l.addNative(in)
	case common.Nop:
		// A barrier for memory alone needs no instruction, once accesses to every kind wait for each other.
		l.fenced = l.fenced || in.Writes != 0
		l.Add(regalloc.Inst{ID: noInstruction, Writes: in.Writes})
	case common.Barrier, common.LdBufferI32, common.LdVarSpecial, common.ATest, common.ZSEmit, common.Blend:
		l.addSharedMessage(in, last)
	default:
		l.addArithmetic(in)
	}
}

const noInstruction = math.MaxUint32

func (l *legalizer) addArithmetic(in *mali.Inst) {
	l.simplify(in)
	r := l.catalog.recipe(in)
	for ; r.step != ready; r = l.catalog.recipe(in) {
		if r.step == carryOut {
			in.Src[r.operand] = l.carryOut(in.Src[r.operand], &in.Op.Info().Srcs[r.operand])
		} else {
			l.clampApart(in)
		}
	}
	out := l.start(r.shape, in)
	if out.needsHelpers = in.Reads&mali.Lanes != 0; in.DestCount > 0 {
		l.Def(in.Dest)
	}
	l.addOperands(out, &in.Src)
}

// start adds an instruction, to be given its results, then its staging, then its operands.
func (l *legalizer) start(id shapeID, in *mali.Inst) *instruction {
	l.Add(regalloc.Inst{ID: uint32(len(l.insts)), Reads: in.Reads, Writes: in.Writes})
	out := l.newInstruction(id)
	out.loads, out.stores = in.Reads, in.Writes
	return out
}

func (l *legalizer) newInstruction(id shapeID) *instruction {
	l.insts = append(l.insts, instruction{})
	out := &l.insts[len(l.insts)-1]
	out.shape, out.origin, out.units = id, l.origin, l.catalog.shapes[id].units
	return out
}

func (l *legalizer) addBranch(in *mali.Inst, b *mali.Block) {
	condition := isa.NE
	if in.Flags&common.IfZero != 0 {
		condition = isa.EQ
	}
	if in.Src[0].Swizzle() != common.NoSwizzle {
		in.Src[0] = l.carryOut(in.Src[0], &common.Operand{Bits: 32})
	}
	l.EndBlock(uint32(len(l.insts)), b.Succs[0], b.Succs[1])
	out := l.newInstruction(l.catalog.native(nativeKey{op: isa.BranchZI32, mods: condition}))
	out.fau.branches = true
	l.addOperands(out, &in.Src)
}

// addOperands decides which sources go through the FAU, and adds the others as uses.
func (l *legalizer) addOperands(out *instruction, srcs *[4]mali.Src) {
	s := &l.catalog.shapes[out.shape]
	direct := uint8(0) // the operands that are not values yet, as bits
	out.operands = [4]operand{notRead, notRead, notRead, notRead}
	for n := range s.operands {
		switch n %= 4; {
		case srcs[n].Kind() == mali.Temp || s.registerOnly>>n&1 != 0:
			out.operands[n] = unallocated
		case srcs[n].Kind() != mali.Absent && s.zeros>>n&1 == 0:
			direct |= 1 << n
		}
	}
	if direct != 0 {
		l.admit(out, s, srcs, direct)
	}
	for n := range out.operands {
		if out.operands[n] == unallocated {
			l.Use(l.Value(srcs[n]))
		}
	}
}

// admit gives the FAU to as many of the direct operands as it can serve.
func (l *legalizer) admit(out *instruction, s *shape, srcs *[4]mali.Src, direct uint8) {
	start := out.fau
	if e := &s.by[isa.ADD]; e.implies && s.by[isa.FMA].implies {
		start.add(mali.Const, e.constant, nil)
	}
	need, all := start, true
	for n := range srcs {
		all = all && (direct>>n&1 == 0 || need.add(srcs[n].Kind(), srcs[n].Bits(), l.push))
	}
	if !all {
		need = l.prefer(start, srcs, direct)
	}
	for n := range srcs {
		switch src := &srcs[n]; {
		case direct>>n&1 == 0:
		case src.Kind() == need.kind && src.Bits() == need.words[0]:
			out.operands[n] = firstWord
		case src.Kind() == need.kind && src.Bits() == need.words[1] && need.count == 2:
			out.operands[n] = secondWord
		default:
			out.operands[n] = unallocated
		}
	}
	if out.fau = need; need.kind == mali.Uniform && need.count == 2 {
		l.push.PlacePair(mali.Word(need.words[0]), mali.Word(need.words[1]))
	}
	for unit := range s.by {
		if e := &s.by[unit]; e.implies {
			if with := need; !with.add(mali.Const, e.constant, nil) {
				out.units &^= 1 << unit
			}
		}
	}
}

// prefer fills the FAU with the kind of word that leaves the fewest to be loaded.
// What is in a register already can wait. Of the rest, a constant is likelier to be wanted again.
func (l *legalizer) prefer(start fau, srcs *[4]mali.Src, direct uint8) (best fau) {
	loaded, bestSaved := uint8(0), -1
	for n := range srcs {
		if direct>>n&1 != 0 && l.Loaded(srcs[n]) {
			loaded |= 1 << n
		}
	}
	for _, kind := range [...]mali.Kind{mali.Special, mali.Uniform, mali.Const} {
		need, saved := start, 0
		for worth, operands := range [2]uint8{direct &^ loaded, loaded} {
			for n := range srcs {
				if operands>>n&1 != 0 && srcs[n].Kind() == kind && need.add(kind, srcs[n].Bits(), l.push) {
					saved += 4 - 3*worth
				}
			}
		}
		if saved > bestSaved {
			best, bestSaved = need, saved
		}
	}
	return best
}
