package ir

// Control flow, and SSA construction with it.
//
// Nobody builds a phi. A client keeps changing values in Vars, and tells each
// construct which Vars it may change that are wanted afterwards. The Builder
// notes their values on each edge into the End, and makes a phi for those that
// differ. Other assignments inside a construct are forgotten when it ends.
//
//	b.Set(v, one)
//	b.If(c, v); b.Set(v, two); b.End()
//	b.Get(v) // phi two, one

// MaxNesting bounds how deep constructs nest once calls are inlined.
const MaxNesting = 4096

// A Var is a variable of the Builder's client.
type Var uint32

// A Label names an open block or loop, to break out of.
type Label int32

type variable struct {
	value Ref
	typ   Type
}

type assignment struct {
	to  Var
	old Ref
}

// A frame is an open construct. Its slices are reused by later ones.
type frame struct {
	opener     Value
	scope      Value // the marker that began the open arm or body
	trailDepth int
	merged     []Var
	carried    []Var // a loop's loopphis, in order
	edges      []Ref // a row of the merged variables' values per edge
	edgeCount  int
	lastBreak  Value
}

// NewVar returns a variable with no value yet.
func (b *Builder) NewVar(t Type) Var {
	b.vars = append(b.vars, variable{typ: t})
	return Var(len(b.vars) - 1)
}

// Get returns a variable's value.
func (b *Builder) Get(v Var) Ref {
	if b.vars[v].value == None {
		return b.Undef(b.vars[v].typ)
	}
	return b.vars[v].value
}

// Set assigns to a variable. None makes it undefined.
func (b *Builder) Set(v Var, value Ref) {
	if len(b.frames) > 0 {
		b.trail = append(b.trail, assignment{v, b.vars[v].value})
	}
	b.vars[v].value = value
}

// Reachable reports whether code built now could run. While it could not, the
// only calls allowed are Else and End.
func (b *Builder) Reachable() bool { return !b.dead }

// InScope reports whether an operand may be used here.
func (b *Builder) InScope(r Ref) bool { return !b.hidden[r.Value()] }

// If opens an if. Its Else may be left out.
func (b *Builder) If(condition Ref, merged ...Var) {
	b.open(Inst{Op: OpIf, Args: [4]Ref{condition}}, merged)
}

// Else turns from an if's first arm to its second.
func (b *Builder) Else() {
	f := b.innermost()
	b.noteEdge(f)
	b.closeScope(f)
	f.scope = b.appendMarker(OpElse, f)
	b.Insts[f.opener].Args[1] = Ref(f.scope)
	b.dead = false
}

// Block opens a block. Falling off its end breaks out of it.
func (b *Builder) Block(merged ...Var) Label { return b.open(Inst{Op: OpBlock}, merged) }

// Loop opens a loop. The carried variables are those whose values pass from one iteration to the next.
func (b *Builder) Loop(hint LoopHint, carried, merged []Var) Label {
	for _, v := range carried {
		b.Set(v, b.Get(v)) // so that no undef is built among the loopphis
	}
	label := b.open(Inst{Op: OpLoop, Aux: uint8(hint)}, merged)
	f := b.innermost()
	f.carried = append(f.carried, carried...)
	b.lastWrite, b.lastLocalWrite = f.opener, f.opener
	for _, v := range carried {
		phi := Inst{Op: OpLoopPhi, Type: b.vars[v].typ, Imm: uint32(f.opener), Args: [4]Ref{b.Get(v)}}
		b.Set(v, b.keep(&phi))
	}
	return label
}

// Break leaves a block or loop.
func (b *Builder) Break(label Label) {
	f := &b.frames[label]
	b.noteEdge(f)
	f.lastBreak = b.append(&Inst{Op: OpBreak, Imm: uint32(f.opener), Args: [4]Ref{1: Ref(f.edgeCount - 1)}})
	for i := int(label) + 1; i < len(b.frames); i++ {
		b.Insts[b.frames[i].opener].Flags |= Effects | Escapes
	}
	b.dead = true
}

// End closes the innermost construct, and merges its variables.
func (b *Builder) End() {
	f := b.innermost()
	switch b.Insts[f.opener].Op {
	case OpIf:
		if f.edgeCount == 0 {
			b.Else()
		}
		b.noteEdge(f)
	case OpBlock:
		if !b.dead {
			b.Break(Label(len(b.frames) - 1))
		}
		if f.edgeCount == 0 || f.edgeCount == 1 && !b.hidden[f.lastBreak] {
			b.removeBlock(f)
			return
		}
	default:
		b.closeBackEdge(f)
	}
	b.closeScope(f)
	end := b.appendMarker(OpEnd, f)
	opener := &b.Insts[f.opener]
	opener.Imm = uint32(end)
	if opener.Op == OpIf {
		b.dead = b.dead && !b.Reached(b.ElseOf(f.opener))
	} else {
		opener.Args[1], b.dead = Ref(f.edgeCount), f.edgeCount == 0
	}
	b.frames = b.frames[:len(b.frames)-1]
	if b.dead {
		opener.Flags |= Effects // dropping it would let control fall through
	} else {
		b.merge(f)
	}
}

func (b *Builder) innermost() *frame { return &b.frames[len(b.frames)-1] }

func (b *Builder) open(opener Inst, merged []Var) Label {
	depth := len(b.frames)
	if depth == MaxNesting {
		panic(&LimitError{"nested branches, loops and calls", MaxNesting})
	}
	if depth == cap(b.frames) {
		b.frames = append(b.frames, frame{})
	}
	b.frames = b.frames[:depth+1]
	f := b.innermost()
	f.opener, f.trailDepth, f.edgeCount, f.lastBreak = b.append(&opener), len(b.trail), 0, 0
	f.scope, f.merged, f.carried, f.edges = f.opener, append(f.merged[:0], merged...), f.carried[:0], f.edges[:0]
	return Label(depth)
}

// closeScope hides the values of an arm or body, and undoes its assignments.
func (b *Builder) closeScope(f *frame) {
	for v, insts := f.scope+1, b.Insts; int(v) < len(insts); v++ {
		in := &insts[v]
		if b.hidden[v] = !in.Op.Floating(); in.Op.Opens() {
			v = Value(in.Imm) - 1 // what is inside was hidden when it ended
		}
	}
	for i := len(b.trail) - 1; i >= f.trailDepth; i-- {
		b.vars[b.trail[i].to].value = b.trail[i].old
	}
	b.trail = b.trail[:f.trailDepth]
}

func (b *Builder) appendMarker(op Op, f *frame) Value {
	marker := Inst{Op: op, Imm: uint32(f.opener)}
	if b.dead {
		marker.Flags = Unreachable
	}
	return b.append(&marker)
}

func (b *Builder) noteEdge(f *frame) {
	if len(f.edges)+len(b.Lists) > 16*MaxInsts {
		panic(&LimitError{"phi operands", 16 * MaxInsts})
	}
	for _, v := range f.merged {
		value := None
		if !b.dead {
			value = b.Get(v)
		}
		f.edges = append(f.edges, value)
	}
	f.edgeCount++
}

func (b *Builder) closeBackEdge(f *frame) {
	for i, v := range f.carried {
		phi := f.opener + 1 + Value(i)
		back := phi.Ref(b.vars[v].typ.Lanes())
		if !b.dead {
			back = b.Get(v)
		}
		b.Insts[phi].Args[1] = back
	}
}

// removeBlock ends a block that nothing jumps over: its body stays, as part of what is around it.
func (b *Builder) removeBlock(f *frame) {
	b.Insts[f.opener] = Inst{}
	if f.edgeCount == 1 {
		b.Insts[f.lastBreak] = Inst{}
		b.dead = false
	}
	b.frames = b.frames[:len(b.frames)-1]
}

func (b *Builder) merge(f *frame) {
	for column, v := range f.merged {
		start := len(b.Lists)
		for edge := range f.edgeCount {
			b.Lists = append(b.Lists, f.edges[edge*len(f.merged)+column])
		}
		value, agreed := b.common(b.Lists[start:])
		if agreed {
			b.Lists = b.Lists[:start]
		} else {
			args := [4]Ref{Ref(start), Ref(f.edgeCount)}
			value = b.keep(&Inst{Op: OpPhi, Type: b.vars[v].typ, Imm: uint32(f.opener), Args: args})
		}
		b.Set(v, value)
	}
}

// common returns the one defined value that all edges bring, if there is one and it is still in scope.
func (b *Builder) common(edges []Ref) (Ref, bool) {
	value := None
	for _, r := range edges {
		switch {
		case r == None || r == value || b.Def(r).Op == OpUndef:
		case value != None || !b.InScope(r):
			return None, false
		default:
			value = r
		}
	}
	return value, true
}
