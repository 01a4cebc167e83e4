package isa

import "github.com/shaderd/shaderd/internal/bitfield"

// words are the 128 bits of an uncompacted instruction.
type words [2]uint64

// A field lies in one of the words. The zero field stands for one that a
// generation lacks: it reads as zero, and holds nothing else.
type field struct {
	word uint8
	bitfield.Field
}

func span(high, low uint8) field { return field{low / 64, bits(high, low)} }

func bit(n uint8) field { return span(n, n) }

func (w *words) put(f field, v uint8) { w[f.word&1] |= f.Pack(uint64(v)) }

func (w *words) putWide(f field, v uint64) { w[f.word&1] |= f.Pack(v) }

func (w *words) putSigned(f field, v int32) { w[f.word&1] |= bitfield.Signed(f.Field).Pack(int64(v)) }

func (w *words) putBool(f field, set bool) {
	if set {
		w.put(f, 1)
	}
}

func (w *words) get(f field) uint8 { return uint8(f.Get(w[f.word&1])) }

func (w *words) getWide(f field) uint64 { return f.Get(w[f.word&1]) }

func (w *words) getSigned(f field) int32 { return int32(bitfield.Signed(f.Field).Get(w[f.word&1])) }

// Fields that all generations have in the same place.
var (
	fieldOp       = span(6, 0)
	fieldReserved = bit(7)
	fieldQuarter  = span(13, 12)
	fieldPred     = span(19, 16)
	fieldSize     = span(23, 21)
	fieldFunction = span(27, 24) // Cond, MathFunc or SFID
	fieldCompact  = bit(29)
	fieldDebug    = bit(30)
	fieldImm      = span(127, 96)
	fieldImm64    = span(127, 64)
	fieldEOT      = bit(127)
)

// operandFields are those of a destination or source. In Align16 the swizzle or write mask
// takes the place of the low bits of sub and of h and w. Indirect addressing takes those of nr and sub.
type operandFields struct {
	file, typ, nr, sub, half field
	v, w, h                  field
	abs, negate              field
	lanesLow, lanesHigh      field
	indirect, address        field
	offsetLow, offsetSign    field
}

// source3Fields are those of a source of a three-source instruction, whose sub counts double words.
type source3Fields struct{ nr, sub, swizzle, replicate, abs, negate field }

// A layout is one generation's fields.
type layout struct {
	options           [10]field // by the bit in Options, up to Switch
	nibble            field
	flagSub, flagNr   field
	dst               operandFields
	src               [2]operandFields
	jip, uip          field
	jipOfBlock        field // if, else, endif and while
	flagSub3, flagNr3 field
	dstIsMRF3         field
	dstType3          field
	srcType3          field
	isHalf3           [3]field
	src3              [3]source3Fields
}

// Fields of the destination of a three-source instruction.
var (
	fieldDstNr3   = span(63, 56)
	fieldDstSub3  = span(55, 53)
	fieldDstMask3 = span(52, 49)
)

func sourceFields(base uint8, file, typ field) operandFields {
	return operandFields{
		file: file, typ: typ, sub: span(base+4, base), half: bit(base + 4), nr: span(base+12, base+5),
		abs: bit(base + 13), negate: bit(base + 14), indirect: bit(base + 15),
		h: span(base+17, base+16), w: span(base+20, base+18), v: span(base+24, base+21),
		lanesLow: span(base+3, base), lanesHigh: span(base+19, base+16),
		address: span(base+12, base+10), offsetLow: span(base+8, base), offsetSign: bit(base + 9),
	}
}

func sources3Fields(firstModifier uint8) (sources [3]source3Fields) {
	for i := range uint8(len(sources)) {
		base := 64 + 21*i
		sources[i] = source3Fields{
			replicate: bit(base), swizzle: span(base+8, base+1), sub: span(base+11, base+9), nr: span(base+19, base+12),
			abs: bit(firstModifier + 2*i), negate: bit(firstModifier + 2*i + 1),
		}
	}
	return sources
}

func gen6Layout() layout {
	return layout{
		options: [...]field{bit(8), bit(9), bit(31), bit(20), bit(28), {}, bit(10), bit(11), bit(14), bit(15)},
		flagSub: bit(89),
		dst: operandFields{
			file: span(33, 32), typ: span(36, 34), sub: span(52, 48), half: bit(52), nr: span(60, 53), h: span(62, 61),
			lanesLow: span(51, 48), indirect: bit(63), address: span(60, 58), offsetLow: span(56, 48), offsetSign: bit(57),
		},
		src: [2]operandFields{sourceFields(64, span(38, 37), span(41, 39)), sourceFields(96, span(43, 42), span(46, 44))},
		jip: span(111, 96), uip: span(127, 112), jipOfBlock: span(63, 48),

		flagSub3: bit(33), dstIsMRF3: bit(32), src3: sources3Fields(36),
	}
}

func gen7Layout() layout {
	l := gen6Layout()
	l.nibble, l.flagNr, l.jipOfBlock = bit(47), bit(90), l.jip
	l.flagNr3, l.dstIsMRF3, l.dstType3, l.srcType3 = bit(34), field{}, span(45, 44), span(43, 42)
	return l
}

func gen8Layout() layout {
	l := gen7Layout()
	l.options = [...]field{bit(8), bit(34), bit(31), bit(20), bit(28), bit(28), bit(9), bit(10), bit(14), bit(15)}
	l.nibble, l.flagSub, l.flagNr = bit(11), bit(32), bit(33)
	l.dst.file, l.dst.typ, l.dst.address, l.dst.offsetSign = span(36, 35), span(40, 37), span(60, 57), bit(47)
	l.src = [2]operandFields{sourceFields(64, span(42, 41), span(46, 43)), sourceFields(96, span(90, 89), span(94, 91))}
	l.src[0].address, l.src[0].offsetSign = span(76, 73), bit(95)
	l.src[1].address, l.src[1].offsetSign = span(108, 105), bit(121)
	l.jip, l.jipOfBlock, l.uip = span(127, 96), span(127, 96), span(95, 64)

	l.flagSub3, l.flagNr3, l.dstType3, l.srcType3 = l.flagSub, l.flagNr, span(48, 46), span(45, 43)
	l.isHalf3, l.src3 = [3]field{1: bit(36), 2: bit(35)}, sources3Fields(37)
	return l
}

var layouts = [...]layout{Gen6: gen6Layout(), Gen7: gen7Layout(), Gen8: gen8Layout()}

func (l *layout) jipOf(op Op) field {
	if op <= While {
		return l.jipOfBlock
	}
	return l.jip
}

// A register's Type is its own code. Immediates and three-source instructions have others.
var (
	immediateTypes = []Type{UD, D, UW, W, UV, VF, V, F, UQ, Q, DF, HF}
	types3         = []Type{F, D, UD, DF, HF}

	immediateCodes = codesOf(immediateTypes)
	codes3         = codesOf(types3)
)

// noCode fits no field.
const noCode = 0xFF

func codesOf(types []Type) (codes [numTypes]uint8) {
	for t := range codes {
		codes[t] = noCode
	}
	for code, t := range types {
		codes[t] = uint8(code)
	}
	return codes
}
