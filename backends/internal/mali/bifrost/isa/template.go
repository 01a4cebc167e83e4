package isa

import (
	"fmt"
	"math/bits"
)

// A Word is an encoded instruction.
type Word uint32

// Idle returns a unit's NOP.
func Idle(unit Unit) Word { return Word([2][]form{FMA: fmaForms, ADD: addForms}[unit][0].exact) }

// A Template is an instruction encoded for one unit, but for its sources. The
// zero Template is that of an instruction which the unit cannot run.
type Template struct {
	bits, swapped Word // the second is for an ordered form whose sources must change places
	ok, ordered   bool
	sources       uint8
	shifts        [4]uint8
	allowed       [4]uint8 // Sources, as bits
}

// OK reports whether the unit can run the instruction.
func (t *Template) OK() bool { return t.ok }

// Sources returns how many sources the instruction has.
func (t *Template) Sources() int { return int(t.sources) }

// Allows reports whether the encoding has room for s as source n.
func (t *Template) Allows(n int, s Source) bool { return t.allowed[n]>>s&1 != 0 }

// Fill returns the instruction with some sources, which the template must allow.
func (t *Template) Fill(src [4]Source) Word {
	word := t.bits
	if t.ordered && src[0] > src[1] {
		word, src[0], src[1] = t.swapped, src[1], src[0]
	}
	for n := range t.sources {
		if n %= 4; t.allowed[n]>>src[n]&1 == 0 {
			panic(fmt.Sprintf("isa: source %d of %#x cannot be %d", n, t.bits, src[n]))
		}
		word |= Word(src[n]) << (t.shifts[n] % 32)
	}
	return word
}

// Template encodes all of the instruction but its sources. Ordered forms are
// never chosen with Abs, since that would depend on the sources.
func (in *Inst) Template(unit Unit) Template {
	f, word := in.encode(unit)
	if f == nil {
		return Template{}
	}
	t := Template{bits: word, ok: true, ordered: f.ordered, sources: uint8(f.sourceCount())}
	for n := range t.Sources() {
		t.shifts[n], t.allowed[n] = 3*uint8(f.position(n)), allowedSources[f.sources[f.position(n)]]
	}
	if f.ordered {
		swapped := *in
		swapped.Swap()
		_, t.swapped = swapped.encode(unit)
	}
	return t
}

// encode returns the first form that can express the instruction, or nil.
func (in *Inst) encode(unit Unit) (*parsedForm, Word) {
	want := in.set()
	for _, f := range indices()[unit].byOp[in.Op] {
		word, ok := f.exact, want.op&^f.all.op|want.src&^f.all.src == 0
		for i := 0; ok && i < len(f.parsed); i++ {
			var code uint32
			code, ok = f.parsed[i].encode(want)
			word |= code
		}
		for i, imm := range f.immediates {
			word |= deposit(uint32(in.Imm[i]), imm.mask)
			ok = ok && in.Imm[i]>>bits.OnesCount32(imm.mask) == 0
		}
		if ok && (!f.ordered || (in.SrcMods[0]|in.SrcMods[1])&Abs == 0) {
			return f, Word(word)
		}
	}
	return nil, 0
}

func (f *parsedField) encode(want modSet) (uint32, bool) {
	want = modSet{want.op & f.all.op, want.src & f.all.src}
	for i := range f.choices {
		if f.choices[i].set == want {
			return f.choices[i].bits, true
		}
	}
	return 0, false
}
