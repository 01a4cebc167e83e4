package sim

import (
	"maps"
	"slices"
)

// Memory is a GPU's address space. Each piece of memory lies in the middle of
// its own window of 16 GiB, so that no 32-bit offset reaches another.
type Memory struct {
	windows [][]byte
	buffers map[Binding]uint64
	images  map[*Image]uint64
}

const (
	windowBits = 34
	// windowStart has low bits set so that code must add to an address, not replace its low word.
	windowStart = 1<<(windowBits-1) | 0x10_0000
)

// NewMemory maps the buffers of r. Their addresses depend only on which bindings
// there are, so a test can put one buffer's address into another.
func NewMemory(r *Resources) *Memory {
	m := &Memory{windows: [][]byte{nil}, buffers: map[Binding]uint64{}, images: map[*Image]uint64{}}
	for _, b := range slices.SortedFunc(maps.Keys(r.Buffers), Binding.Compare) {
		m.buffers[b] = m.Map(r.Buffers[b])
	}
	return m
}

// Map gives data an address.
func (m *Memory) Map(data []byte) uint64 {
	m.windows = append(m.windows, data)
	return uint64(len(m.windows)-1)<<windowBits | windowStart
}

// BufferAddress returns the address of the buffer at b, or an *UnboundError.
func (m *Memory) BufferAddress(b Binding) (uint64, error) { return bound(m.buffers, b, "buffer") }

// ImageAddress returns the address of an image's Data.
func (m *Memory) ImageAddress(image *Image) uint64 {
	if _, ok := m.images[image]; !ok {
		m.images[image] = m.Map(image.Data)
	}
	return m.images[image]
}

// Bytes returns the size bytes at an address, or nil if any is out of bounds.
func (m *Memory) Bytes(address uint64, size int) []byte {
	if address>>windowBits >= uint64(len(m.windows)) {
		return nil
	}
	return Window(m.windows[address>>windowBits], int64(address&(1<<windowBits-1))-windowStart, size)
}

// Window returns the size bytes at an offset of data, or nil if any is out of bounds.
func Window(data []byte, offset int64, size int) []byte {
	if offset < 0 || offset+int64(size) > int64(len(data)) {
		return nil
	}
	return data[offset:][:size]
}

// Uninitialised returns memory whose contents Vulkan does not promise, filled so
// that code which relies on zeros gives a wrong answer.
func Uninitialised(size int) []byte { return slices.Repeat([]byte{0xCD}, size) }
