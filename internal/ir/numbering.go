package ir

import "slices"

// Value numbering: the Builder finds an instruction's equal, or appends it.

// A head is the fields of an Inst before its Args, as one word. Go passes a
// struct that holds an array through memory, and a word in a register.
type head uint64

func headOf(op Op, t Type, flags Flags) head { return head(op) | head(t)<<8 | head(flags)<<16 }

func (in *Inst) head() head {
	return head(uint64(in.Op) | uint64(in.Type)<<8 | uint64(in.Flags)<<16 | uint64(in.Aux)<<24 | uint64(in.Imm)<<32)
}

func (in *Inst) set(h head, x, y, z, w Ref) {
	in.Op, in.Type, in.Flags, in.Aux, in.Imm = Op(h), Type(h>>8), Flags(h>>16), uint8(h>>24), uint32(h>>32)
	in.Args[0], in.Args[1], in.Args[2], in.Args[3] = x, y, z, w
}

func (h head) op() Op       { return Op(h) }
func (h head) typ() Type    { return Type(h >> 8) }
func (h head) flags() Flags { return Flags(h >> 16) }

func (h head) withType(t Type) head { return h&^0xff00 | head(t)<<8 }

// A numbering is a hash table of the instructions that may be reused.
type numbering struct {
	// A slot holds base plus a Value, or anything less if it is empty. So raising base empties them all.
	slots []uint32
	base  uint32
}

// reset empties the table, and sizes it for about that many instructions.
func (n *numbering) reset(count int) {
	size := 256
	for size < 4*count {
		size *= 2
	}
	if n.base += MaxInsts; size > cap(n.slots) {
		n.slots = make([]uint32, size)
	} else if n.base == 0 {
		clear(n.slots[:cap(n.slots)])
	}
	n.slots = n.slots[:size]
}

const hashFactor = 0x9e3779b97f4a7c15

func hash(h head, x, y, z, w Ref) uint {
	mixed := (uint64(h) ^ uint64(z)<<32 ^ uint64(w)<<8) * hashFactor
	return uint((mixed ^ mixed>>32 ^ uint64(x) ^ uint64(y)<<29) * hashFactor >> 40)
}

// number returns the value of an instruction whose operands are no list. It
// reuses an equal one that is in scope, unless that comes before since.
func (b *Builder) number(h head, x, y, z, w Ref, since Value) Ref {
	insts, slots, base := b.Insts, b.table.slots, b.table.base
	for i := hash(h, x, y, z, w); ; i++ {
		slot := &slots[i&uint(len(slots)-1)]
		if *slot > base {
			v := Value(*slot - base)
			old := &insts[v]
			if old.Args[0] != x || old.head() != h || old.Args[1] != y || old.Args[2] != z || old.Args[3] != w {
				continue
			}
			if v >= since && !b.hidden[v] {
				return v.whole(h.typ())
			}
		}
		v := len(insts)
		if v >= b.room {
			b.grow()
			return b.number(h, x, y, z, w, since)
		}
		*slot = base + uint32(v)
		b.extend(v).set(h, x, y, z, w)
		return Value(v).whole(h.typ())
	}
}

// numberList is number for a phi or texture operation, whose operands are the last in Lists.
func (b *Builder) numberList(in *Inst) Ref {
	if len(b.Insts) >= b.room {
		b.grow()
	}
	slot, base := b.find(in), b.table.base
	if *slot > base && !b.hidden[*slot-base] {
		b.Lists = b.Lists[:in.Args[0]]
	} else {
		*slot = base + uint32(b.append(in))
	}
	return Value(*slot - base).whole(in.Type)
}

// find returns the slot of the table that holds in's equal, or else the empty one where it belongs.
func (b *Builder) find(in *Inst) *uint32 {
	h, isList := in.head(), in.Op.has(listed)
	i := hash(h, in.Args[0], in.Args[1], in.Args[2], in.Args[3])
	if isList {
		var sum Ref
		for _, r := range b.Operands(in) {
			sum = sum*31 + r
		}
		i = hash(h, sum, None, None, None)
	}
	for slots := b.table.slots; ; i++ {
		slot := &slots[i&uint(len(slots)-1)]
		if *slot <= b.table.base {
			return slot
		}
		old := &b.Insts[*slot-b.table.base]
		if old.head() == h && (old.Args == in.Args || isList && slices.Equal(b.Operands(old), b.Operands(in))) {
			return slot
		}
	}
}

// append adds an instruction, whether or not it has an equal.
func (b *Builder) append(in *Inst) Value {
	v := len(b.Insts)
	if v >= b.room {
		b.grow()
	}
	*b.extend(v) = *in
	return Value(v)
}

// extend adds instruction v, for which there is room, and leaves the caller to fill it in.
func (b *Builder) extend(v int) *Inst {
	s := b.Shader
	s.Positions = s.Positions[:v+1]
	s.Positions[v], b.hidden[v] = b.Position, false
	s.Insts = s.Insts[:v+1]
	return &s.Insts[v]
}

// reserve makes room for at least count instructions in all, and empties the table.
func (b *Builder) reserve(count int) {
	b.table.reset(min(count, MaxInsts))
	b.room = min(len(b.table.slots)/2, MaxInsts)
	b.Insts = slices.Grow(b.Insts, b.room-len(b.Insts))
	b.Positions = slices.Grow(b.Positions, b.room-len(b.Positions))
	if len(b.hidden) < b.room {
		b.hidden = append(b.hidden, make([]bool, b.room-len(b.hidden))...)
	}
}

func (b *Builder) grow() {
	if b.room == MaxInsts {
		panic(&LimitError{"instructions after inlining and unrolling", MaxInsts})
	}
	b.reserve(2 * b.room)
	for v := range b.Limit() {
		if in := &b.Insts[v]; in.Op.has(pure | loads) {
			*b.find(in) = b.table.base + uint32(v)
		}
	}
}
