package translate

import (
	"github.com/shaderd/shaderd/internal/ir"
	"github.com/shaderd/shaderd/internal/spirv"
)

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
	whole ir.Ref // if it is set, lanes are not
	lanes [4]ir.Ref
	lost  bool
	local uint32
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

// plainVariable returns the cell of a pointer to a whole variable of a plain type, or else nil. Most accesses are of those.
func (t *Translator) plainVariable(id spirv.ID) *cell {
	if int64(id) < int64(len(t.entries)) && t.entries[id].cell != 0 {
		return &t.cells[t.entries[id].cell-1]
	}
	return nil
}

func (t *Translator) reaches(c *cell) bool {
	return !c.lost && c.since >= t.loopStart && t.b.InScope(c.since.Lane(0))
}

func (t *Translator) loadLocal(p *pointer, index uint32) ir.Ref {
	of := t.b.Locals[index].Type
	cells, sure := t.cellsOf(index, p)
	if sure && t.reaches(&cells[0]) {
		if c := &cells[0]; c.whole == ir.None {
			return t.assemble(c.lanes, of)
		}
		return cells[0].whole
	}
	t.locals[index].loaded = true
	value := t.b.Keep(ir.Inst{Op: ir.OpLoadLocal, Type: of, Imm: index, Args: [4]ir.Ref{t.position(p)}})
	if sure {
		cells[0].set(value.Value(), value)
	}
	return value
}

func (t *Translator) assemble(lanes [4]ir.Ref, of ir.Type) ir.Ref {
	for i := range of.Lanes() {
		if lanes[i] == ir.None {
			lanes[i] = t.b.Undef(ir.Vector(of.Size(), 1))
		}
	}
	return t.b.Vec(lanes[:of.Lanes()]...)
}

func (t *Translator) storeLocal(p *pointer, index uint32, value ir.Ref) {
	of := t.b.Locals[index].Type
	all := ir.FirstLanes(of.Lanes())
	mask := all
	if known, ok := t.b.Constant(p.lane); ok {
		value, mask = value.Splat(of.Lanes()), all&(1<<min(known, 4))
	} else if p.lane != ir.None {
		value = t.insertLane(t.loadLocal(p, index), value, p.lane)
	}
	if mask == 0 {
		return
	}
	at := t.write(index, t.position(p), value, mask)
	switch cells, sure := t.cellsOf(index, p); {
	case sure && mask == all:
		cells[0].set(at, value)
	case sure && t.reaches(&cells[0]):
		cells[0].setLane(at, mask.First(), value.Lane(0))
	default:
		for i := range cells {
			cells[i].lost = true
		}
	}
}

func (t *Translator) write(index uint32, element, value ir.Ref, lanes ir.Mask) ir.Value {
	if t.b.TypeOf(value) != t.b.Locals[index].Type {
		t.invalid("stores what does not fit")
	}
	at := t.b.Effect(&ir.Inst{Op: ir.OpStoreLocal, Aux: uint8(lanes), Imm: index, Args: [4]ir.Ref{element, value}})
	t.writes, t.locals[index].written = append(t.writes, at), true
	return at
}

// clearLocal tells the optimiser that a new variable in a loop keeps nothing from the last call.
func (t *Translator) clearLocal(index uint32) {
	at := t.b.Effect(&ir.Inst{Op: ir.OpClearLocal, Imm: index})
	t.writes = append(t.writes, at)
	cells, _ := t.cellsOf(index, nil)
	for i := range cells {
		cells[i].since = at
	}
}

func (c *cell) set(access ir.Value, value ir.Ref) { c.since, c.whole, c.lost = access, value, false }

func (c *cell) setLane(store ir.Value, lane int, value ir.Ref) {
	for i := 0; c.whole != ir.None && i < c.whole.Lanes(); i++ {
		c.lanes[i] = c.whole.Lane(i)
	}
	c.since, c.whole, c.lanes[lane] = store, ir.None, value
}

// dropUnloaded removes the stores that no load is left to see, and the Locals if that is all of them.
func (t *Translator) dropUnloaded() {
	for _, v := range t.writes {
		if in := &t.b.Insts[v]; !t.locals[in.Imm].loaded {
			*in = ir.Inst{}
		}
	}
	for i := range t.locals {
		if t.locals[i].loaded {
			return
		}
	}
	t.b.Locals = t.b.Locals[:0]
}
