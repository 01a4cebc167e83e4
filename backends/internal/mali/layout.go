package mali

import (
	"cmp"
	"encoding/hex"
	"slices"

	"github.com/shaderd/shaderd/backends/internal/mali/maliabi"
	"github.com/shaderd/shaderd/internal/abi"
	"github.com/shaderd/shaderd/internal/ir"
	"github.com/shaderd/shaderd/internal/pass"
)

// A Layout gives a shader's resources their slots: each kind counts from 0, in
// the order of set and binding. Uniform buffer 0 is the push constants, and the
// one after the shader's own holds the driver's system values.
type Layout struct {
	shader       *ir.Shader
	slots        []uint32 // by resource
	order        []int    // the resources, by set and binding
	sysvals      []maliabi.Sysval
	sysvalBuffer uint32
}

const pushConstantBuffer = 0

// Reset lays out a shader's resources.
func (l *Layout) Reset(s *ir.Shader) {
	l.shader, l.sysvals, l.order, l.slots = s, l.sysvals[:0], l.order[:0], l.slots[:0]
	for i, r := range s.Resources {
		l.slots = append(l.slots, pushConstantBuffer)
		if r.Kind != ir.PushConstants {
			l.order = append(l.order, i)
		}
	}
	slices.SortStableFunc(l.order, func(i, j int) int { return compareBindings(&s.Resources[i], &s.Resources[j]) })

	next := [ir.PushConstants]uint32{ir.UniformBuffer: pushConstantBuffer + 1}
	for n, i := range l.order {
		r := &s.Resources[i]
		if r.Count == 0 {
			pass.Unsupported("an array of descriptors without a size")
		}
		l.slots[i] = next[r.Kind]
		if l.aliasesPrevious(n) {
			l.slots[i] = l.slots[l.order[n-1]]
		}
		end := uint64(l.slots[i]) + uint64(r.Count)
		if end >= 1<<24 {
			panic(&ir.LimitError{What: "descriptors of one kind", Limit: 1<<24 - 1})
		}
		next[r.Kind] = max(next[r.Kind], uint32(end))
	}
	l.sysvalBuffer = next[ir.UniformBuffer]
}

func compareBindings(a, b *ir.Resource) int {
	return cmp.Or(cmp.Compare(a.Set, b.Set), cmp.Compare(a.Binding, b.Binding), cmp.Compare(a.Kind, b.Kind))
}

// aliasesPrevious reports whether resource n in order is another view of the one before.
func (l *Layout) aliasesPrevious(n int) bool {
	return n > 0 && compareBindings(&l.shader.Resources[l.order[n]], &l.shader.Resources[l.order[n-1]]) == 0
}

// Slot returns the slot of a descriptor, to which dynamic must be added unless it is None.
func (l *Layout) Slot(descriptor ir.Ref) (slot uint32, dynamic ir.Ref) {
	resource, element, dynamic := l.shader.Descriptor(descriptor)
	return l.slots[resource] + min(element, max(l.shader.Resources[resource].Count, 1)-1), dynamic
}

// Sysval returns the uniform buffer that holds a system value, and its offset there.
func (l *Layout) Sysval(which maliabi.Sysval) (buffer, offset uint32) {
	for _, known := range l.sysvals {
		if which.Offset = known.Offset; which == known {
			return l.sysvalBuffer, uint32(known.Offset)
		}
	}
	which.Offset = 16 * len(l.sysvals)
	l.sysvals = append(l.sysvals, which)
	return l.sysvalBuffer, uint32(which.Offset)
}

// Sysvals is Sysval for count adjacent values, whose Index rises from that of first.
func (l *Layout) Sysvals(first maliabi.Sysval, count int) (buffer, offset uint32) {
	for i := 0; i+count <= len(l.sysvals); i++ {
		n := 0
		for n < count && l.sysvals[i+n].Name == first.Name && l.sysvals[i+n].Index == first.Index+n {
			n++
		}
		if n == count {
			return l.sysvalBuffer, uint32(l.sysvals[i].Offset)
		}
	}
	offset = 16 * uint32(len(l.sysvals))
	for range count {
		first.Offset = 16 * len(l.sysvals)
		l.sysvals = append(l.sysvals, first)
		first.Index++
	}
	return l.sysvalBuffer, offset
}

// Describe returns the metadata that does not depend on the architecture.
func (s *Selector) Describe(target string) *maliabi.Metadata {
	m := s.Layout.Describe(target)
	if m.Push = s.Push.Describe(); s.Shader.Stage == ir.Fragment {
		s.describeFragmentOutputs(m)
	}
	return m
}

// Describe returns the metadata of the shader's stage and resources.
func (l *Layout) Describe(target string) *maliabi.Metadata {
	sh := l.shader
	m := &maliabi.Metadata{
		Common: abi.Common{
			Target: target, Stage: abi.Stage(sh.Stage.String()),
			EarlyFragmentTests: sh.EarlyFragmentTests, SampleShading: sh.SampleShading,
			SharedSize: int(sh.SharedSize), ScratchSize: int(sh.ScratchSize), PushConstantSize: int(sh.PushConstantSize),
			Descriptors: make([]abi.Descriptor, 0, len(l.order)),
		},
		PushConstantUBO: pushConstantBuffer, SysvalUBO: int(l.sysvalBuffer),
		Sysvals: append([]maliabi.Sysval(nil), l.sysvals...),
	}
	for i, n := range sh.WorkgroupSize {
		m.WorkgroupSize[i] = int(n)
	}
	for n, i := range l.order {
		r := &sh.Resources[i]
		if r.Set == ir.ConstantDataSet {
			m.ConstantData = abi.ConstantData{Slot: int(l.slots[i]), Hex: hex.EncodeToString(sh.ConstantData)}
			continue
		}
		if l.aliasesPrevious(n) {
			last := &m.Descriptors[len(m.Descriptors)-1]
			last.Count = max(last.Count, int(r.Count))
			continue
		}
		m.Descriptors = append(m.Descriptors, abi.Descriptor{
			Set: int(r.Set), Binding: int(r.Binding), Kind: abi.DescriptorKind(r.Kind.String()),
			Count: int(r.Count), Slot: int(l.slots[i]), Format: abi.FormatName(r.Format),
		})
	}
	return m
}

// TypeName spells the type of an attribute or a colour as GLSL does.
func TypeName(base ir.Base, lanes int) string { return typeNames[base][lanes-1] }

var typeNames = [...][4]string{
	ir.Float: {"float", "vec2", "vec3", "vec4"},
	ir.Int:   {"int", "ivec2", "ivec3", "ivec4"},
	ir.Uint:  {"uint", "uvec2", "uvec3", "uvec4"},
}
