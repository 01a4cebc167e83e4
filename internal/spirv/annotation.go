package spirv

import "iter"

// Whole is the Member of an Annotation that is on an id itself.
const Whole = -1

// maxAnnotations bounds what decoration groups can multiply a small module into.
const maxAnnotations = 1 << 22

// An Annotation is one decoration of an id, or of a member of a struct type.
type Annotation struct {
	Member int
	Kind   Decoration
	// Value is the decoration's first operand, or 0 if it has none.
	Value uint32
}

type annotationLink struct {
	member int32
	kind   Decoration
	value  uint32
	next   uint32
}

// Annotations yields an id's decorations, with those that it has through a group.
func (m *Module) Annotations(id ID) iter.Seq[Annotation] {
	return func(yield func(Annotation) bool) {
		if int64(id) >= int64(len(m.ids)) {
			return
		}
		for i := m.ids[id].annotations; i != 0; i = m.annotations[i].next {
			if link := &m.annotations[i]; !yield(Annotation{int(link.member), link.kind, link.value}) {
				return
			}
		}
	}
}

// Decorated returns the operand of one of an id's own decorations, if it has it.
func (m *Module) Decorated(id ID, kind Decoration) (value uint32, ok bool) {
	for a := range m.Annotations(id) {
		if a.Kind == kind && a.Member == Whole {
			return a.Value, true
		}
	}
	return 0, false
}

func (m *Module) indexAnnotation(in Inst, at int) error {
	ok := true
	add := func(id ID, member int32, kind Decoration, value uint32) {
		if ok = ok && int64(id) < int64(len(m.ids)) && len(m.annotations) < maxAnnotations; ok {
			m.annotations = append(m.annotations, annotationLink{member, kind, value, m.ids[id].annotations})
			m.ids[id].annotations = uint32(len(m.annotations) - 1)
		}
	}
	optional := func(i int) uint32 {
		if i < len(in) {
			return in[i]
		}
		return 0
	}
	member := func(i int) int32 { return int32(in[i] & 0x7fffffff) }

	switch in.Op() {
	case OpMemberDecorate:
		add(in[1], member(2), Decoration(in[3]), optional(4))
	case OpGroupDecorate:
		for i := 2; i < len(in) && ok; i++ {
			for a := range m.Annotations(in[1]) {
				add(in[i], Whole, a.Kind, a.Value)
			}
		}
	case OpGroupMemberDecorate:
		for i := 2; i+1 < len(in) && ok; i += 2 {
			for a := range m.Annotations(in[1]) {
				add(in[i], member(i+1), a.Kind, a.Value)
			}
		}
	default:
		add(in[1], Whole, Decoration(in[2]), optional(3))
	}
	if !ok {
		return Invalidf("invalid SPIR-V: %v at word %d decorates an id outside the bound, or too many", in.Op(), at)
	}
	return nil
}
