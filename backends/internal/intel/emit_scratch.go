package intel

import (
	"github.com/shaderd/shaderd/backends/internal/intel/isa"
)

// stageBlock stages the header of a block message, for an offset in registers, with room for some after it.
// In a run of such messages, only the offset changes.
func (e *emitter) stageBlock(offset, regs int) isa.Operand {
	h := e.blockHeader
	if e.halfPair = (halfPair{}); regs < e.blockRoom {
		e.addUnmasked(1, isa.Mov, h.Element(2), isa.ImmUD(uint32(2*offset)))
		return e.claim(h, 1+regs)
	}
	h = e.claim(e.stage(1+regs), 1+regs)
	e.emitHeader(&message{header: headerThread, headerBits: uint32(2 * offset)}, h)
	e.blockHeader, e.blockRoom = h, 1+regs
	return h
}

// pairRegs is the staging registers that let one message store two values.
const pairRegs = 3

// A halfPair is a store of one register that the next may join, if their slots are neighbours.
type halfPair struct {
	send   int // its index in the code, or 0
	offset int
}

// storeSlot writes a value to scratch memory, at an offset in registers. It leaves the slots of waiting channels alone.
func (e *emitter) storeSlot(offset int, x isa.Operand) {
	if e.width == 8 && len(e.constructs) == 0 && (e.messageRegisters || e.staging.size >= pairRegs) {
		e.storeInPairs(offset, x)
		return
	}
	width := min(int(e.width), 16)
	for group, regs := 0, width/8; group < int(e.width); group += width {
		h := e.stageBlock(offset+group/8, regs)
		e.add(isa.Mov, h.Offset(isa.RegSize), advanced(x, group)).on(group, width)
		e.writeBlock(h, regs).on(group, width)
	}
}

// storeInPairs is storeSlot where no channel is waiting, so that a message can do without the mask.
func (e *emitter) storeInPairs(offset int, x isa.Operand) {
	if first := e.halfPair; first.send != 0 && first.offset+1 == offset && e.blockRoom >= pairRegs {
		h := e.claim(e.blockHeader, pairRegs)
		e.code[first.send].Op, e.halfPair = opDropped, halfPair{}
		e.add(isa.Mov, h.Offset(2*isa.RegSize), x)
		e.writeBlock(h, 2).on(0, 16).Options = isa.NoMask
		return
	}
	h := e.stageBlock(offset, 2)
	e.add(isa.Mov, h.Offset(isa.RegSize), x)
	e.writeBlock(h, 1)
	e.halfPair = halfPair{len(e.code) - 1, offset}
}

func (e *emitter) writeBlock(h isa.Operand, regs int) *placed {
	m := e.Port(isa.BlockWrite, e.SurfaceScratch(), isa.BlockControl(2*regs)).Sized(1+regs, 0, true)
	p := e.addSend(m, isa.Null(isa.UW), h)
	p.Options, p.writes = 0, stateScratch
	return p
}

// maxScratchReadOffset bounds the offsets, in registers, that go in a descriptor.
const maxScratchReadOffset = 1 << 12

// loadSlot undoes storeSlot. A block is read for all channels, so it can go straight to its place only where none is waiting.
func (e *emitter) loadSlot(dst isa.Operand, offset int) {
	regs, to := e.span(), dst
	var m isa.Message
	h := g0
	if e.halfPair = (halfPair{}); e.Gen > isa.Gen6 && offset < maxScratchReadOffset {
		m = e.Scratch(isa.ScratchRead, offset, regs)
	} else {
		m, h = e.Port(isa.BlockRead, e.SurfaceScratch(), isa.BlockControl(2*regs)).Sized(1, regs, true), e.stageBlock(offset, 0)
	}
	if len(e.constructs) > 0 {
		to = e.temporary(regs, isa.UD)
	}
	p := e.addSend(m, to, h).on(0, min(int(e.width), 16))
	if p.Options, p.reads = isa.NoMask, stateScratch; to != dst {
		e.add(isa.Mov, dst, to)
	}
}
