package opt

import (
	"slices"

	"github.com/shaderd/shaderd/internal/ir"
)

// A Promoter turns Locals into SSA values. Each element becomes a variable of
// the Builder, which makes the phis. With structured control flow that needs no
// dominance frontiers: a construct merges the elements that are stored inside
// it and still matter after it.
//
// An array that is indexed at run time can be promoted too, if it is small: a
// load then selects among all its elements, and a store selects for each.
type Promoter struct {
	r         *ir.Rewriter
	lifetimes Lifetimes
	cells     []ir.Var   // by Local: the variable of its first element, or kept
	listedFor []ir.Value // by variable: the last construct to list it
	carried   []ir.Var
	merged    []ir.Var
	remaining bool
}

const kept = ^ir.Var(0)

var promoted = ir.OpsOf(ir.OpLoop, ir.OpBlock, ir.OpIf, ir.OpLoadLocal, ir.OpStoreLocal, ir.OpClearLocal)

// Run copies src to dst. It promotes the arrays that only constants index, and others of up to selectBytes.
func (p *Promoter) Run(r *ir.Rewriter, dst, src *ir.Shader, selectBytes uint32) {
	r.Read(src)
	r.Begin(dst, p, promoted)
	p.r, p.cells, p.remaining = r, p.cells[:0], false
	p.lifetimes.Analyze(src, r.Live.Lanes)
	var count ir.Var
	for i, local := range src.Locals {
		life, first := &p.lifetimes.Of[i], count
		switch {
		case life.Read == 0:
		case life.Indexed && local.Bytes() > selectBytes:
			first, p.remaining = kept, true
		default:
			for range local.Len {
				count = r.NewVar(local.Type) + 1
			}
		}
		p.cells = append(p.cells, first)
	}
	p.listedFor = slices.Grow(p.listedFor[:0], int(count))[:count]
	clear(p.listedFor)
	r.Run()
}

// Remaining reports whether the last Run left any array.
func (p *Promoter) Remaining() bool { return p.remaining }

// Visit implements ir.Visitor.
func (p *Promoter) Visit(v ir.Value) ir.Value {
	in := &p.r.Src.Insts[v]
	switch {
	case in.Op.Opens():
		return p.construct(v)
	case p.cells[in.Imm] == kept:
		return 0
	case p.lifetimes.Of[in.Imm].Read == 0:
	case in.Op == ir.OpLoadLocal:
		p.r.Define(v, p.load(in))
	case in.Op == ir.OpStoreLocal:
		p.store(in)
	default:
		for i := range p.r.Src.Locals[in.Imm].Len {
			p.r.Set(p.cells[in.Imm]+ir.Var(i), ir.None)
		}
	}
	return v + 1
}

func (p *Promoter) construct(opener ir.Value) ir.Value {
	src, end := p.r.Src, p.r.Src.EndOf(opener)
	// Inner constructs append to the same lists, and cut them back.
	carried, merged := len(p.carried), len(p.merged)
	for _, store := range p.lifetimes.storesIn(opener, end) {
		in := &src.Insts[store]
		life, cell := &p.lifetimes.Of[in.Imm], p.cells[in.Imm]
		if life.Read == 0 || cell == kept {
			continue
		}
		length := src.Locals[in.Imm].Len
		from, to := cell, cell+ir.Var(length)
		if element, ok := src.Constant(in.Args[0]); ok {
			from += ir.Var(min(element, length))
			to = min(from+1, to)
		}
		for cell := from; cell < to; cell++ {
			if p.listedFor[cell] == opener {
				continue
			}
			if p.listedFor[cell] = opener; life.Last > end {
				p.merged = append(p.merged, cell)
			}
			if life.First <= opener {
				p.carried = append(p.carried, cell)
			}
		}
	}
	next := p.r.CopyConstruct(opener, p.carried[carried:], p.merged[merged:])
	p.carried, p.merged = p.carried[:carried], p.merged[:merged]
	return next
}

func (p *Promoter) load(in *ir.Inst) ir.Ref {
	r, first, length := p.r, p.cells[in.Imm], p.r.Src.Locals[in.Imm].Len
	index := r.Map(in.Args[0])
	if element, ok := r.Constant(index); ok {
		return r.Get(first + ir.Var(min(element, length-1)))
	}
	value := r.Get(first)
	for i := uint32(1); i < length; i++ {
		value = r.Select(r.OpInt(ir.OpIEq, index, i), r.Get(first+ir.Var(i)), value)
	}
	return value
}

func (p *Promoter) store(in *ir.Inst) {
	r, first, length := p.r, p.cells[in.Imm], p.r.Src.Locals[in.Imm].Len
	index := r.Map(in.Args[0])
	if element, ok := r.Constant(index); ok {
		if element < length {
			r.Set(first+ir.Var(element), p.stored(in, first+ir.Var(element)))
		}
		return
	}
	for i := range length {
		cell := first + ir.Var(i)
		r.Set(cell, r.Select(r.OpInt(ir.OpIEq, index, i), p.stored(in, cell), r.Get(cell)))
	}
}

// stored returns what a store leaves in an element.
func (p *Promoter) stored(in *ir.Inst, cell ir.Var) ir.Ref {
	value, mask := in.Args[1], ir.Mask(in.Aux)
	if mask.Count() == value.Lanes() {
		return p.r.Map(value)
	}
	var lanes [4]ir.Ref
	old := p.r.Get(cell)
	for i := range value.Lanes() {
		if lanes[i] = old.Lane(i); mask.Has(i) {
			lanes[i] = p.r.MapLane(value, i)
		}
	}
	return p.r.Vec(lanes[:value.Lanes()]...)
}
