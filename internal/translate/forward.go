package translate

import "github.com/shaderd/shaderd/internal/ir"

// Most loads of a variable follow a store that plainly reaches them, and are
// answered here. A shader with no other loads needs no promotion pass at all.
//
// The latest access to an element says what it holds if that access is still in
// scope, and no loop has been entered since: a later store could come round.

// maxForwarded is the length up to which a Local's elements are followed. It covers matrices.
const maxForwarded = 4

// A local is what is known of an ir.Local.
type local struct {
	held            entry // the pointer or image that it was last given
	written, loaded bool
	cells           uint32 // its first in Translator.cells
}

// A cell is an element's contents after an access. The zero cell is undefined from the start.
type cell struct {
	since ir.Value
	lanes [4]ir.Ref
	lost  bool
}

// cellsOf returns the cells that an access may touch, and whether it is sure to touch one.
func (t *Translator) cellsOf(index uint32, p *pointer) (cells []cell, sure bool) {
	length := t.b.Locals[index].Len
	if !t.Forward || length > maxForwarded {
		return nil, false
	}
	cells = t.cells[t.locals[index].cells:][:length]
	if p == nil || p.index != ir.None || p.offset >= length {
		return cells, false
	}
	return cells[p.offset:][:1], true
}

func (t *Translator) reaches(c *cell) bool {
	return !c.lost && c.since >= t.loopStart && t.b.InScope(c.since.Lane(0))
}

func (t *Translator) loadLocal(p *pointer, index uint32) ir.Ref {
	of := t.b.Locals[index].Type
	cells, sure := t.cellsOf(index, p)
	if sure && t.reaches(&cells[0]) {
		lanes := cells[0].lanes
		for i := range of.Lanes() {
			if lanes[i] == ir.None {
				lanes[i] = t.b.Undef(ir.Vector(of.Size(), 1))
			}
		}
		return t.b.Vec(lanes[:of.Lanes()]...)
	}
	t.locals[index].loaded = true
	value := t.b.Emit(ir.Inst{Op: ir.OpLoadLocal, Type: of, Imm: index, Args: [4]ir.Ref{t.position(p)}})
	if sure {
		cells[0].take(value.Value(), value, ir.FirstLanes(of.Lanes()))
	}
	return value
}

func (t *Translator) storeLocal(p *pointer, index uint32, value ir.Ref) {
	lanes := t.b.Locals[index].Type.Lanes()
	mask := ir.FirstLanes(lanes)
	if known, ok := t.b.Constant(p.lane); ok {
		value, mask = value.Splat(lanes), mask&(1<<min(known, 4))
	} else if p.lane != ir.None {
		value = t.insertLane(t.loadLocal(p, index), value, p.lane)
	}
	if mask == 0 {
		return
	}
	t.locals[index].written = true
	t.b.Emit(ir.Inst{Op: ir.OpStoreLocal, Aux: uint8(mask), Imm: index, Args: [4]ir.Ref{t.position(p), value}})
	cells, sure := t.cellsOf(index, p)
	if sure && (mask.Count() == lanes || t.reaches(&cells[0])) {
		cells[0].take(t.b.Limit()-1, value, mask)
		return
	}
	for i := range cells {
		cells[i].lost = true
	}
}

// clearLocal tells the optimiser that a new variable in a loop keeps nothing from the last call.
func (t *Translator) clearLocal(index uint32) {
	t.b.Emit(ir.Inst{Op: ir.OpClearLocal, Imm: index})
	cells, _ := t.cellsOf(index, nil)
	for i := range cells {
		cells[i].since = t.b.Limit() - 1
	}
}

func (c *cell) take(access ir.Value, value ir.Ref, lanes ir.Mask) {
	for c.since, c.lost = access, false; lanes != 0; lanes &= lanes - 1 {
		c.lanes[lanes.First()&3] = value.Lane(lanes.First())
	}
}

// dropUnloaded removes the stores that no load is left to see, and the Locals if that is all of them.
func (t *Translator) dropUnloaded() {
	loaded := false
	for i := range t.b.Insts {
		switch in := &t.b.Insts[i]; {
		case in.Op == ir.OpLoadLocal:
			loaded = true
		case (in.Op == ir.OpStoreLocal || in.Op == ir.OpClearLocal) && !t.locals[in.Imm].loaded:
			*in = ir.Inst{}
		}
	}
	if !loaded {
		t.b.Locals = t.b.Locals[:0]
	}
}
