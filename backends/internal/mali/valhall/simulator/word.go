package simulator

import (
	"fmt"

	"github.com/shaderd/shaderd/backends/internal/mali/valhall/isa"
)

// A word is 32 bits, each of which may be undefined.
//
// Correct code often moves undefined bits around: the unused half of a 16-bit
// value, the unused components of a colour. So reading them is no fault in
// itself. They spread to every result that they could change, and the fault
// comes when one decides a branch or an address, or is stored in a buffer.
// An output that holds one counts as not written.
type word struct{ bits, undefined uint32 }

// undefined has bits that are unlikely to pass for a right answer.
var undefined = word{bits: 0x7FDE_7DAD, undefined: ^uint32(0)}

func (w word) isDefined() bool { return w.undefined == 0 }

// part returns so many bits, from bit lo on.
func (w word) part(lo, bits uint8) word {
	mask := uint32(1)<<bits - 1
	return word{w.bits >> lo & mask, w.undefined >> lo & mask}
}

// insert returns w with so many bits replaced, from bit lo on.
func (w word) insert(lo, bits uint8, v word) word {
	mask := (uint32(1)<<bits - 1) << lo
	return word{w.bits&^mask | v.bits<<lo&mask, w.undefined&^mask | v.undefined<<lo&mask}
}

// convert applies a function in which every bit may depend on every other.
func (w word) convert(f func(uint32) uint32) word {
	if !w.isDefined() {
		return undefined
	}
	return word{bits: f(w.bits)}
}

// An origin says how the undefined bits in a register came about.
type origin struct {
	cause cause
	reg   isa.Reg
	pc    int
}

type cause uint8

const (
	neverWritten cause = iota
	lastUse
	blendShader
	leftUndefined
)

func (o origin) String() string {
	switch o.cause {
	case neverWritten:
		return fmt.Sprintf("r%d was never written", o.reg)
	case lastUse:
		return fmt.Sprintf("instruction %d marked the last use of r%d", o.pc, o.reg)
	case blendShader:
		return fmt.Sprintf("a blend shader may overwrite r%d at instruction %d", o.reg, o.pc)
	}
	return fmt.Sprintf("instruction %d left it undefined in r%d", o.pc, o.reg)
}

// A span is some memory. That of a single thread also remembers which bits are
// undefined; for any other, undefined is nil.
type span struct{ bytes, undefined []byte }

func privateMemory(size int) span {
	m := span{make([]byte, size), make([]byte, size)}
	for i := range m.undefined {
		m.undefined[i] = 0xFF
	}
	return m
}

// load returns the word at an offset. Bytes past the end are undefined.
func (m span) load(offset int) word {
	w := undefined
	for i := range min(4, len(m.bytes)-offset) {
		b := word{bits: uint32(m.bytes[offset+i])}
		if m.undefined != nil {
			b.undefined = uint32(m.undefined[offset+i])
		}
		w = w.insert(uint8(8*i), 8, b)
	}
	return w
}

// store writes as much of a word as fits.
func (m span) store(offset int, w word) {
	for i := range min(4, len(m.bytes)-offset) {
		m.bytes[offset+i] = byte(w.bits >> (8 * i))
		if m.undefined != nil {
			m.undefined[offset+i] = byte(w.undefined >> (8 * i))
		}
	}
}
