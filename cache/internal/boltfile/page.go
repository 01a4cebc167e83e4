package boltfile

import (
	"bytes"
	"encoding/binary"
	"sort"
)

// The layout of bbolt's file format 2, which is in the machine's byte order.
const (
	// pageSize is fixed so that [Salvage] needs no intact header to know it.
	pageSize    = 4096
	headerSize  = 16 // id, kind, element count, extra pages
	elementSize = 16

	branchPage   = 0x01
	leafPage     = 0x02
	freeListPage = 0x10
)

var native = binary.NativeEndian

type pageID uint64

// A page is a header, a table of elements, and the keys and values they point at.
type page []byte

func (p page) id() pageID   { return pageID(native.Uint64(p)) }
func (p page) kind() uint16 { return native.Uint16(p[8:]) }
func (p page) count() int   { return int(native.Uint16(p[10:])) }

// span is the number of pages that this one fills.
func (p page) span() int64 { return int64(native.Uint32(p[12:])) + 1 }

// element returns where the i'th key starts and ends, and where its value ends.
func (p page) element(i int) (start, keyEnd, end int64) {
	at := headerSize + i*elementSize
	field := func(n int) int64 { return int64(native.Uint32(p[at+4*n:])) }
	if p.kind() == branchPage {
		start = int64(at) + field(0)
		return start, start + field(1), start + field(1)
	}
	start = int64(at) + field(1)
	return start, start + field(2), start + field(2) + field(3)
}

// wellFormed reports whether the methods below stay inside the page.
func (p page) wellFormed() bool {
	if len(p) < headerSize || headerSize+p.count()*elementSize > len(p) {
		return false
	}
	if p.kind() != leafPage && (p.kind() != branchPage || p.count() == 0) {
		return false
	}
	for i := range p.count() {
		if start, keyEnd, end := p.element(i); start == keyEnd || end > int64(len(p)) {
			return false
		}
	}
	return true
}

func (p page) key(i int) []byte {
	start, keyEnd, _ := p.element(i)
	return p[start:keyEnd:keyEnd]
}

func (p page) value(i int) []byte {
	_, keyEnd, end := p.element(i)
	return p[keyEnd:end:end]
}

func (p page) child(i int) pageID {
	return pageID(native.Uint64(p[headerSize+i*elementSize+8:]))
}

// search returns the first element whose key is at least key.
func (p page) search(key []byte) (i int, exact bool) {
	return sort.Find(p.count(), func(i int) int { return bytes.Compare(key, p.key(i)) })
}

// childFor returns the element of a branch that key belongs under.
func (p page) childFor(key []byte) int {
	i, exact := p.search(key)
	if exact || i == 0 {
		return i
	}
	return i - 1
}
