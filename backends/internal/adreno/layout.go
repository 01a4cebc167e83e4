package adreno

import (
	"cmp"
	"slices"

	"github.com/shaderd/shaderd/internal/abi"
	"github.com/shaderd/shaderd/internal/ir"
)

// A layout gives a shader's resources their slots in the one bindless set.
// Textures come first and uniform buffers last, because a texture instruction
// has four bits for a slot and the others have eight.
type layout struct {
	shader *ir.Shader
	slots  []uint32 // by resource
	order  []int    // the resources, by slot
}

// These stand for the push constants and the shader's tables, which are in no set, and which the driver copies itself.
const (
	pushSlot = 1<<32 - 1
	dataSlot = pushSlot - 1
)

const (
	maxSlots = 1 << 24
	// unsizedSlots is the room for an array of descriptors without a size. Those come after all others.
	unsizedSlots = 1 << 16
)

func slotsOf(r *ir.Resource) uint32 { return cmp.Or(r.Count, unsizedSlots) }

func compareResources(a, b *ir.Resource) int {
	rank := [...]int{ir.Texture: 0, ir.Sampler: 1, ir.StorageBuffer: 2, ir.Image: 3, ir.UniformBuffer: 4}
	return cmp.Or(int(min(b.Count, 1))-int(min(a.Count, 1)), rank[a.Kind]-rank[b.Kind], cmp.Compare(a.Set, b.Set), cmp.Compare(a.Binding, b.Binding))
}

func (l *layout) reset(s *ir.Shader) {
	l.shader, l.slots, l.order = s, l.slots[:0], l.order[:0]
	for i := range s.Resources {
		if l.slots = append(l.slots, pushSlot); s.Resources[i].Set == ir.ConstantDataSet {
			l.slots[i] = dataSlot
		} else if s.Resources[i].Kind != ir.PushConstants {
			l.order = append(l.order, i)
		}
	}
	slices.SortStableFunc(l.order, func(i, j int) int { return compareResources(&s.Resources[i], &s.Resources[j]) })
	next := uint64(0)
	for n, i := range l.order {
		if l.slots[i] = uint32(next); l.aliasesPrevious(n) {
			l.slots[i] = l.slots[l.order[n-1]]
		}
		if next = max(next, uint64(l.slots[i])+uint64(slotsOf(&s.Resources[i]))); next > maxSlots {
			panic(&ir.LimitError{What: "descriptors", Limit: maxSlots})
		}
	}
}

// aliasesPrevious reports whether resource n in order is another view of the one before.
func (l *layout) aliasesPrevious(n int) bool {
	return n > 0 && compareResources(&l.shader.Resources[l.order[n]], &l.shader.Resources[l.order[n-1]]) == 0
}

// slot returns the slot of a descriptor, to which dynamic must be added unless it is None.
func (l *layout) slot(descriptor ir.Ref) (slot uint32, dynamic ir.Ref) {
	resource, element, dynamic := l.shader.Descriptor(descriptor)
	return l.slots[resource] + min(element, slotsOf(&l.shader.Resources[resource])-1), dynamic
}

func (l *layout) describe() []abi.Descriptor {
	descriptors := make([]abi.Descriptor, 0, len(l.order))
	for n, i := range l.order {
		r := &l.shader.Resources[i]
		if l.aliasesPrevious(n) {
			last := &descriptors[len(descriptors)-1]
			last.Count = max(last.Count, int(slotsOf(r)))
			continue
		}
		descriptors = append(descriptors, abi.Descriptor{
			Set: int(r.Set), Binding: int(r.Binding), Kind: abi.DescriptorKind(r.Kind.String()),
			Count: int(slotsOf(r)), Slot: int(l.slots[i]), Format: abi.FormatName(r.Format),
		})
	}
	return descriptors
}
