package isa

import "encoding/binary"

// A clause is packed into quadwords that each hold a tag of 8 bits and eight
// slots of 15. A tuple fills five slots and three bits more, which go wherever
// there is room, often in a tag. What is left over holds the first constant; the
// others follow two to a quadword (Mesa: bi_clause_formats).

// A piece is a part of a clause that is never cut. It indexes pieces.
type piece uint8

const (
	heads piece = MaxTuples * iota // by tuple: three slots
	tails                          // two more
	tops                           // and the last three bits
	headerPiece
)

const (
	constantHead = headerPiece + 1 + iota // one slot
	constantTail                          // three
	modePiece                             // says whether that constant is Relative
	numPieces

	slotBits = 15
)

type pieces [numPieces]uint64

// A span is a piece's place in a quadword.
type span struct {
	piece     piece
	at, width uint8 // in bits
}

// A format is the layout of one quadword.
type format struct {
	tag, tagMask uint8
	spans        []span
}

// endBit, in the tag of a clause's last format and of its constants, says that no more follow.
const endBit = 0x40

func slot(n uint8) uint8 { return 8 + slotBits*n }

func head(tuple piece, at uint8) span { return span{heads + tuple, slot(at), 3 * slotBits} }
func tail(tuple piece, at uint8) span { return span{tails + tuple, slot(at), 2 * slotBits} }
func top(tuple piece, bit uint8) span { return span{tops + tuple, bit, 3} }

// whole puts a tuple in the first five slots.
func whole(tuple piece, others ...span) []span { return append(others, head(tuple, 0), tail(tuple, 3)) }

// layouts has the formats of a clause, by its number of tuples.
var layouts = func() [MaxTuples + 1][]format {
	constant := func(others ...span) []span {
		return append(others, span{constantHead, slot(0), slotBits}, span{constantTail, slot(1), 3 * slotBits}, span{modePiece, slot(4), slotBits})
	}
	constantStart, constantEnd := span{constantHead, slot(7), slotBits}, span{constantTail, slot(5), 3 * slotBits}
	first := format{0x28, 0xF8, whole(0, span{headerPiece, slot(5), 3 * slotBits}, top(0, 0))}
	second := format{0x20, 0xF8, whole(1, head(2, 5), top(1, 0))}
	third := format{0x01, 0xFF, whole(3, tail(2, 5), top(2, 125), top(3, 122))}
	fourth := format{0x60, 0xF8, whole(4, head(5, 5), top(4, 0))}
	return [...][]format{
		1: {{0x08, 0xB8, first.spans}},
		2: {first, {0x03, 0xBF, whole(1, top(1, 125))}},
		3: {first, second, {0x04, 0xBF, constant(tail(2, 5), top(2, 125))}},
		4: {first, second, {0x05, 0xBF, third.spans}},
		5: {
			first, second, {0x80, 0xC0, whole(3, tail(2, 5), constantStart, top(2, 0), top(3, 3))},
			{0x10, 0xB8, whole(4, constantEnd, top(4, 0))},
		},
		6: {first, second, third, fourth, {0x06, 0xBF, constant(tail(5, 5), top(5, 125))}},
		7: {first, second, third, fourth, {0x07, 0xBF, whole(6, tail(5, 5), top(5, 125), top(6, 122))}},
		8: {
			first, second, third, fourth, {0xC0, 0xC0, whole(6, tail(5, 5), constantStart, top(5, 0), top(6, 3))},
			{0x18, 0xB8, whole(7, constantEnd, top(7, 0))},
		},
	}
}()

// These are by a clause's number of tuples.
var (
	// inlineConstants is how many constants lie among the tuples.
	inlineConstants = [MaxTuples + 1]int{3: 1, 5: 1, 6: 1, 8: 1}
	// relativeConstant is the first that can be Relative. An inline one needs room for modePiece.
	relativeConstant = [MaxTuples + 1]int{5: 1, 8: 1}
	// constantTags are those of the quadwords of further constants.
	constantTags = [MaxTuples + 1][]uint8{
		1: {0x30}, 2: {0x31}, 3: {0x33}, 4: {0x32, 0x35}, 5: {0x34, 0x38},
		6: {0x37, 0x3B, 0x3E}, 7: {0x36, 0x3A, 0x3D}, 8: {0x39, 0x3C},
	}
)

// A quad is 128 bits.
type quad struct{ low, high uint64 }

func quadAt(code []byte) quad {
	return quad{binary.LittleEndian.Uint64(code), binary.LittleEndian.Uint64(code[8:])}
}

func (q quad) appendTo(code []byte) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(code, q.low), q.high)
}

// put and get rely on a shift by 64 or more, which includes one that wrapped, giving 0.
func (q quad) put(at uint8, v uint64) quad {
	return quad{q.low | v<<at, q.high | v>>(64-at) | v<<(at-64)}
}

func (q quad) get(at, width uint8) uint64 {
	return (q.low>>at | q.high<<(64-at) | q.high>>(at-64)) & (1<<width - 1)
}

func (f *format) pack(p *pieces) quad {
	q := quad{low: uint64(f.tag)}
	for _, s := range f.spans {
		q = q.put(s.at, p[s.piece])
	}
	return q
}

func (f *format) unpack(q quad, p *pieces) {
	for _, s := range f.spans {
		p[s.piece] = q.get(s.at, s.width)
	}
}

// A tuple's 78 bits are its register block, and then each unit's instruction.
const (
	blockBits = 35
	fmaBits   = 23
	addBits   = 20
)

type tupleBits struct {
	block uint64
	insts [2]Word
}

func (p *pieces) putTuple(n piece, t tupleBits) {
	q := quad{low: t.block | uint64(t.insts[FMA])<<blockBits}.put(blockBits+fmaBits, uint64(t.insts[ADD]))
	p[heads+n], p[tails+n], p[tops+n] = q.get(0, 3*slotBits), q.get(3*slotBits, 2*slotBits), q.get(5*slotBits, 3)
}

func (p *pieces) tuple(n piece) tupleBits {
	q := quad{low: p[heads+n]}.put(3*slotBits, p[tails+n]).put(5*slotBits, p[tops+n])
	return tupleBits{q.get(0, blockBits), [2]Word{Word(q.get(blockBits, fmaBits)), Word(q.get(blockBits+fmaBits, addBits))}}
}
