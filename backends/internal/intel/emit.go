package intel

import (
	"github.com/shaderd/shaderd/backends/internal/intel/isa"
	"github.com/shaderd/shaderd/internal/ir"
	"github.com/shaderd/shaderd/internal/regalloc"
)

// Emission gives the allocated program its registers, inserts the allocator's
// moves and expands the virtual instructions. What comes out is still as wide
// as the thread; finalize.go cuts it down.

// A placed instruction has its registers.
type placed struct {
	isa.Inst
	from          ir.Value
	desc          isa.Desc       // of a message whose descriptor is computed, but for the index
	reads, writes regalloc.State // the kinds of memory
	// previous is one more than the index of the instruction that wrote other channels of the same value, or 0.
	previous int32
}

// A ring hands out registers in rotation, each for the length of one virtual instruction.
type ring struct{ first, size, next int }

func (r *ring) take(regs int) int {
	if r.next+regs > r.size {
		r.next = 0
	}
	r.next += regs
	return r.first + r.next - regs
}

type emitter struct {
	*selector
	code []placed
	at   ir.Value // the source of what is being emitted

	f     *regalloc.Func
	moves []regalloc.Move
	uses  []regalloc.Operand // of the current instruction, those not yet taken

	staging, messageRing ring
	spillBase            int // in registers
	spills, fills        int

	// A value can be computed straight into a message register or the accumulator
	// if only that needs it, and nothing has touched that in the meantime. Positions
	// here are one more than an index in code.
	writer     [isa.NumGRFs]int32 // the last instruction to write the value, unless it was read since
	touched    [2][isa.NumGRFs]int32
	claimed    bool
	accTouched int32
	blockStart int32

	constructs []construct
}

func (e *emitter) emitProgram(a *allocator, allocation *regalloc.Result, spillBase int) {
	*e = emitter{
		selector: a.selector, code: e.code[:0], f: &a.f, moves: allocation.Moves, constructs: e.constructs[:0],
		staging: a.staging, messageRing: ring{first: 1, size: isa.NumMRFs - 1}, spillBase: spillBase,
	}
	e.emitPrologue()
	for b, block := range e.f.Blocks {
		e.blockStart = int32(len(e.code))
		for pos := block.Start; pos < block.End; pos++ {
			in := &e.f.Insts[pos]
			if in.Kind == regalloc.Plain || in.Kind == regalloc.Branch {
				e.at = e.insts[in.ID].from
			}
			for ; len(e.moves) > 0 && e.moves[0].Before() == int(pos); e.moves = e.moves[1:] {
				e.emitMove(&e.moves[0])
			}
			if in.Kind == regalloc.Plain || in.Kind == regalloc.Branch {
				e.emitInst(&e.insts[in.ID], in)
			}
		}
		markers := e.markers(b)
		for i := range markers {
			e.emitMarker(&markers[i])
		}
	}
	if n := len(e.code); n == 0 || !e.code[n-1].Has(isa.EOT) {
		e.emitUnreachableEnd()
	}
}

// add appends an instruction for all channels. The result is valid until the next one.
func (e *emitter) add(op isa.Op, dst isa.Operand, srcs ...isa.Operand) *placed {
	e.code = append(e.code, placed{})
	p := &e.code[len(e.code)-1]
	p.Op, p.Size, p.Options, p.Dst, p.from = op, e.width, e.access(), dst, e.at
	copy(p.Src[:], srcs)
	return p
}

// addUnmasked appends an instruction that has nothing to do with the thread's channels.
func (e *emitter) addUnmasked(size int, op isa.Op, dst isa.Operand, srcs ...isa.Operand) *placed {
	p := e.add(op, dst, srcs...)
	p.Size, p.Options = uint8(size), isa.NoMask
	return p
}

// on confines an instruction to some channels.
func (p *placed) on(group, size int) *placed {
	p.Group, p.Size = uint8(group), uint8(size)
	return p
}

// temporary returns staging registers.
func (e *emitter) temporary(regs int, t isa.Type) isa.Operand {
	return e.claim(isa.Reg(uint8(e.staging.take(regs)), t), regs)
}

// claim notes that registers are in use from here until the next call to emitInst.
func (e *emitter) claim(o isa.Operand, regs int) isa.Operand {
	for n := range regs {
		e.touched[o.File-isa.GRF][int(o.Nr)+n] = -1
	}
	e.claimed = true
	return o
}

// release dates the claims.
func (e *emitter) release() {
	if !e.claimed {
		return
	}
	for file, r := range [...]ring{e.staging, e.messageRing} {
		for n := r.first; n < r.first+r.size; n++ {
			if e.touched[file][n] < 0 {
				e.touched[file][n] = int32(len(e.code))
			}
		}
	}
	e.claimed = false
}

func strided(o isa.Operand, part uint8) isa.Operand {
	if stride := uint8(4 / o.Type.Size()); stride > 1 {
		o.Sub, o.Region = part, isa.Region{V: 8 * stride, W: 8, H: stride}
	}
	return o
}

// source returns a source's registers. Those of values must be asked for in order.
func (e *emitter) source(x *src) (o isa.Operand) {
	switch x.kind {
	case absent:
		return o
	case constant:
		return isa.Immediate(x.typ, x.bits)
	case temp:
		o, e.uses = strided(isa.Reg(uint8(e.uses[0].Reg), x.typ), x.part), e.uses[1:]
		e.writer[o.Nr] = 0
	case uniform:
		o = e.payload.register(address(x.bits)+address(x.part), x.typ).Scalar()
	default:
		o = e.payload.register(address(x.bits), x.typ)
		o.Region = x.region
	}
	o.Swizzle, o.Negate, o.Abs = x.swizzle, x.mods&negated != 0, x.mods&absolute != 0
	return o
}

func (e *emitter) emitInst(in *inst, allocated *regalloc.Inst) {
	e.uses = e.f.Uses(allocated)
	dst := isa.Null(in.typ)
	if in.results > 0 {
		dst = strided(isa.Reg(uint8(e.f.Defs(allocated)[0].Reg), in.typ), in.part)
	}
	dst.Mask = in.mask
	switch {
	case in.op == opMulAdd:
		e.emitMulAdd(in, dst)
	case in.op >= isa.NumOps:
		e.emitVirtual(in, dst)
		for _, def := range e.f.Defs(allocated) {
			e.writer[def.Reg] = 0
		}
		e.release()
	case in.op == isa.If:
		e.push(plainIf)
		fallthrough
	default:
		e.emitPlain(in, in.op, dst, len(in.src))
	}
}

func (e *emitter) emitPlain(in *inst, op isa.Op, dst isa.Operand, sources int) {
	p := e.add(op, dst)
	p.Options, p.Cond, p.Func, p.Pred, p.Flag = in.options, in.cond, in.fn, in.pred, in.flag
	for i := range sources {
		p.Src[i] = e.source(&in.src[i])
	}
	switch {
	case op.IsJump():
		p.Dst = isa.Operand{}
	case op.Info().Sources == 3:
		p.Options |= isa.Align16
		for i := range p.Src {
			if o := &p.Src[i]; e.vec4 && o.Region.V == 0 {
				*o = o.Element(o.Swizzle.Lane(0))
			}
		}
	}
	if in.results == 0 {
		return
	}
	w := &e.writer[dst.Nr]
	if in.base != 0 {
		p.previous = *w
	}
	// Gen6's math cannot write a message register.
	if *w = int32(len(e.code)); in.base != 0 && p.previous <= e.blockStart || op == isa.Math && e.messageRegisters || dst.Type.Size() < 4 {
		*w = 0
	}
}

// redirect makes the instructions that computed a value write elsewhere, if none comes before a position.
func (e *emitter) redirect(value *regalloc.Operand, file isa.File, nr uint8, since int32) bool {
	last := e.writer[value.Reg]
	if value.Flags&regalloc.Last == 0 || last == 0 {
		return false
	}
	first := last
	for e.code[first-1].previous != 0 {
		first = e.code[first-1].previous
	}
	if first <= max(since, e.blockStart) {
		return false
	}
	for i := last; i != 0; i = e.code[i-1].previous {
		e.code[i-1].Dst.File, e.code[i-1].Dst.Nr = file, nr
	}
	e.writer[value.Reg] = 0
	return true
}

// emitMulAdd has the addend computed into the accumulator, or else moves it there.
func (e *emitter) emitMulAdd(in *inst, dst isa.Operand) {
	factors, addend := e.uses, &e.uses[len(e.uses)-1]
	for _, factor := range factors[:len(factors)-1] {
		e.writer[factor.Reg] = 0
	}
	// The instruction that last read the accumulator may also write it.
	if w := e.writer[addend.Reg]; w == 0 || e.code[w-1].previous != 0 || e.code[w-1].Dst.Type != isa.F || e.code[w-1].Op == isa.Mov ||
		!e.redirect(addend, isa.ARF, isa.ARFAccumulator, e.accTouched-1) {
		e.uses = e.uses[len(e.uses)-1:]
		e.add(isa.Mov, isa.Acc(isa.F).Masked(in.mask), e.source(&in.src[2]))
	}
	e.uses = factors
	e.emitPlain(in, isa.Mac, dst, 2)
	e.accTouched = int32(len(e.code))
}

func (e *emitter) emitMove(m *regalloc.Move) {
	dst, from := isa.Reg(uint8(m.Dst), isa.UD), isa.Reg(uint8(m.Src), isa.UD)
	switch m.Kind {
	case regalloc.Copy:
		e.add(isa.Mov, dst, from)
		e.writer[m.Src], e.writer[m.Dst] = 0, int32(len(e.code))
	case regalloc.Swap:
		e.add(isa.Xor, dst, dst, from)
		e.add(isa.Xor, from, dst, from)
		e.add(isa.Xor, dst, dst, from)
		e.writer[m.Src], e.writer[m.Dst] = 0, 0
	case regalloc.Remat:
		if x := &e.values[m.Value].source; x.kind != absent {
			e.add(isa.Mov, dst.As(moveType(*x)), e.source(x))
		}
		e.writer[m.Dst] = 0
	case regalloc.Spill:
		e.storeSlot(e.spillBase+int(m.Slot), from)
		e.writer[m.Src] = 0
		e.spills++
	case regalloc.Fill:
		e.loadSlot(dst, e.spillBase+int(m.Slot))
		e.writer[m.Dst] = 0
		e.fills++
	}
	e.release()
}
