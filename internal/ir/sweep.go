package ir

import "slices"

// A Sweeper copies what is live of a shader and of its interface. Unlike a Rewriter it builds
// nothing anew, and so is several times as quick. Constants come first, in the order of
// their use, so that dead code leaves no trace.
type Sweeper struct {
	dst, src     *Shader
	live         []Mask
	moved        []Value // by Value of src
	lastConstant Value
	pruner       pruner
}

// Sweep copies src, whose live lanes are given, to dst.
func (w *Sweeper) Sweep(dst, src *Shader, live []Mask) {
	at := w.begin(dst, src, live)
	from, to, moved, exact := src.Insts, dst.Insts, w.moved, true
	for v := 1; v < len(from); v++ {
		in := &from[v]
		if in.Op <= OpUndef || live[v] == 0 && in.Op != OpElse && in.Op != OpEnd {
			if in.Op.Opens() {
				v, exact = int(in.Imm), false // its own tests may be all that keeps something else alive
			}
			continue
		}
		at++
		out := &to[at]
		*out, dst.Positions[at], dst.live[at], moved[v] = *in, src.Positions[v], live[v], at
		if !in.Op.has(evaluable) {
			w.relink(at, out, live[v])
			continue
		}
		out.Args[0] = w.operand(in.Args[0])
		if in.Args[1] != None {
			out.Args[1] = w.operand(in.Args[1])
		}
		if in.Args[2] != None {
			out.Args[2] = w.operand(in.Args[2])
		}
	}
	if dst.Insts, dst.Positions, dst.live = to[:at+1], dst.Positions[:at+1], dst.live[:at+1]; !exact {
		dst.live = dst.live[:0]
	}
	w.pruner.prune(dst)
}

// begin sizes the buffers, and returns how many constants need a place.
func (w *Sweeper) begin(dst, src *Shader, live []Mask) (constants Value) {
	count := len(src.Insts)
	dst.Reset(src)
	dst.Insts, dst.Positions = slices.Grow(dst.Insts, count)[:count], slices.Grow(dst.Positions, count)[:count]
	dst.live, w.moved = slices.Grow(dst.live, count)[:count], slices.Grow(w.moved[:0], count)[:count]
	w.dst, w.src, w.live, w.lastConstant = dst, src, live, 0
	w.pruner.reset(src)
	clear(w.moved)
	for v, lanes := range live[:count] {
		if src.Insts[v].Op.Floating() && lanes != 0 {
			constants++
		}
	}
	clear(dst.Insts[:constants+1])
	clear(dst.live[:constants+1])
	return constants
}

// operand renumbers one that is not None.
func (w *Sweeper) operand(r Ref) Ref {
	if v := w.moved[r>>refValueShift]; v != 0 {
		return Ref(v)<<refValueShift | r&refSelection
	}
	return w.placeConstant(r)
}

func (w *Sweeper) placeConstant(r Ref) Ref {
	w.lastConstant++
	old, v := r.Value(), w.lastConstant
	w.dst.Insts[v], w.dst.Positions[v], w.dst.live[v], w.moved[old] = w.src.Insts[old], Position{}, w.live[old], v
	return Ref(v)<<refValueShift | r&refSelection
}

func (w *Sweeper) operands(list []Ref) {
	for i, r := range list {
		if r != None {
			list[i] = w.operand(r)
		}
	}
}

// relink renumbers all that an instruction names, unless it is Evaluable.
func (w *Sweeper) relink(v Value, in *Inst, live Mask) {
	switch {
	case in.Op == OpVec:
		for lane := range in.Type.Lanes() {
			if !live.Has(lane) {
				in.Args[lane] = in.Args[live.First()]
			}
		}
	case OpElse <= in.Op && in.Op <= OpLoopPhi && !in.Op.Opens():
		if w.relinkToOpener(v, in); in.Op == OpLoopPhi {
			in.Args[0] = w.operand(in.Args[0]) // the other has to wait for the End
			return
		}
	case tables[in.Op] != noTable:
		w.pruner.note(v, in)
	}
	if in.Op.has(listed) {
		start := len(w.dst.Lists)
		w.dst.Lists, in.Args[0] = append(w.dst.Lists, w.src.Operands(in)...), Ref(start)
	}
	w.operands(w.dst.Operands(in))
}

func (w *Sweeper) relinkToOpener(v Value, in *Inst) {
	opener := w.moved[in.Imm]
	switch in.Imm = uint32(opener); in.Op {
	case OpElse:
		w.dst.Insts[opener].Args[1] = Ref(v)
	case OpEnd:
		w.dst.Insts[opener].Imm = uint32(v)
		for phi := opener + 1; w.dst.Insts[phi].Op == OpLoopPhi; phi++ {
			w.operands(w.dst.Insts[phi].Args[1:2])
		}
	}
}
