package intel

import (
	"github.com/shaderd/shaderd/backends/internal/intel/isa"
)

// stageBlock stages the header of a block message, for an offset in registers, with room for some after it.
// In a run of such messages, only the offset changes.
func (e *emitter) stageBlock(offset, regs int) isa.Operand {
	h := e.blockHeader
	if regs < e.blockRoom {
		e.addUnmasked(1, isa.Mov, h.Element(2), isa.ImmUD(uint32(2*offset)))
		return e.claim(h, 1+regs)
	}
	h = e.claim(e.stage(1+regs), 1+regs)
	e.emitHeader(&message{header: headerThread, headerBits: uint32(2 * offset)}, h)
	e.blockHeader, e.blockRoom = h, 1+regs
	return h
}

// storeSlot writes a value to scratch memory, at an offset in registers. Only enabled channels are written.
func (e *emitter) storeSlot(offset int, x isa.Operand) {
	width := min(int(e.width), 16)
	for group, regs := 0, width/8; group < int(e.width); group += width {
		h := e.stageBlock(offset+group/8, regs)
		e.add(isa.Mov, h.Offset(isa.RegSize), advanced(x, group)).on(group, width)
		m := e.Port(isa.BlockWrite, e.SurfaceScratch(), isa.BlockControl(2*regs)).Sized(1+regs, 0, true)
		p := e.addSend(m, isa.Null(isa.UW), h).on(group, width)
		p.Options, p.writes = 0, stateScratch
	}
}

// maxScratchReadOffset bounds the offsets, in registers, that go in a descriptor.
const maxScratchReadOffset = 1 << 12

// loadSlot undoes storeSlot. A block is read for all channels, so it can go straight to its place only where none is waiting.
func (e *emitter) loadSlot(dst isa.Operand, offset int) {
	regs, to := e.span(), dst
	m, h := e.Port(isa.BlockRead, e.SurfaceScratch(), isa.BlockControl(2*regs)).Sized(1, regs, true), g0
	if e.Gen > isa.Gen6 && offset < maxScratchReadOffset {
		m = e.Scratch(isa.ScratchRead, offset, regs)
	} else {
		h = e.stageBlock(offset, 0)
	}
	if len(e.constructs) > 0 {
		to = e.temporary(regs, isa.UD)
	}
	p := e.addSend(m, to, h).on(0, min(int(e.width), 16))
	if p.Options, p.reads = isa.NoMask, stateScratch; to != dst {
		e.add(isa.Mov, dst, to)
	}
}
