package isa

import "encoding/binary"

// A clause is cut into pieces of 15 bits, and packed into quadwords that each
// hold a tag of 8 bits and eight pieces. A tuple is five pieces and three bits
// more, which go wherever there is room, often in a tag. What is left over holds
// the first constant; the others follow two to a quadword (Mesa: bi_clause_formats).

// A piece indexes pieces.
type piece uint8

const (
	tuplePieces    piece = 0                         // five for each tuple
	headerPieces         = tuplePieces + 5*MaxTuples // three
	constantPieces       = headerPieces + 3          // four
	modePiece            = constantPieces + 4        // says whether that constant is Relative
	tops                 = modePiece + 1             // the last three bits of each tuple
	numPieces            = tops + MaxTuples

	pieceBits = 15
)

type pieces [numPieces]uint16

func (p *pieces) put(first piece, count int, v uint64) {
	for i := range count {
		p[first+piece(i)] = uint16(v >> (pieceBits * i) & (1<<pieceBits - 1))
	}
}

func (p *pieces) get(first piece, count int) (v uint64) {
	for i := range count {
		v |= uint64(p[first+piece(i)]) << (pieceBits * i)
	}
	return v
}

// A span is consecutive pieces in a quadword.
type span struct {
	first piece
	count int
	at    uint // the first bit
}

// A format is the layout of one quadword.
type format struct {
	tag, tagMask uint8
	spans        []span
}

// endBit, in the tag of a clause's last format and of its constants, says that no more follow.
const endBit = 0x40

func slot(n uint) uint { return 8 + pieceBits*n }

func whole(tuple piece) span        { return span{5 * tuple, 5, slot(0)} }
func head(tuple piece) span         { return span{5 * tuple, 3, slot(5)} }
func tail(tuple piece) span         { return span{5*tuple + 3, 2, slot(5)} }
func top(tuple piece, at uint) span { return span{tops + tuple, 1, at} }

// layouts has the formats of a clause, by its number of tuples.
var layouts = func() [MaxTuples + 1][]format {
	header, constant := span{headerPieces, 3, slot(5)}, span{constantPieces, 5, slot(0)}
	constantHead, constantTail := span{constantPieces, 1, slot(7)}, span{constantPieces + 1, 3, slot(5)}
	first := format{0x28, 0xF8, []span{whole(0), header, top(0, 0)}}
	second := format{0x20, 0xF8, []span{whole(1), head(2), top(1, 0)}}
	third := format{0x01, 0xFF, []span{whole(3), tail(2), top(2, 125), top(3, 122)}}
	fourth := format{0x60, 0xF8, []span{whole(4), head(5), top(4, 0)}}
	return [...][]format{
		1: {{0x08, 0xB8, first.spans}},
		2: {first, {0x03, 0xBF, []span{whole(1), top(1, 125)}}},
		3: {first, second, {0x04, 0xBF, []span{constant, tail(2), top(2, 125)}}},
		4: {first, second, {0x05, 0xBF, third.spans}},
		5: {
			first, second, {0x80, 0xC0, []span{whole(3), tail(2), constantHead, top(2, 0), top(3, 3)}},
			{0x10, 0xB8, []span{whole(4), constantTail, top(4, 0)}},
		},
		6: {first, second, third, fourth, {0x06, 0xBF, []span{constant, tail(5), top(5, 125)}}},
		7: {first, second, third, fourth, {0x07, 0xBF, []span{whole(6), tail(5), top(5, 125), top(6, 122)}}},
		8: {
			first, second, third, fourth, {0xC0, 0xC0, []span{whole(6), tail(5), constantHead, top(5, 0), top(6, 3)}},
			{0x18, 0xB8, []span{whole(7), constantTail, top(7, 0)}},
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

func (q *quad) put(at uint, v uint64) {
	if at >= 64 {
		q.high |= v << (at - 64)
		return
	}
	q.low, q.high = q.low|v<<at, q.high|v>>(64-at)
}

func (q quad) get(at, width uint) uint64 {
	if at >= 64 {
		return q.high >> (at - 64) & (1<<width - 1)
	}
	return (q.low>>at | q.high<<(64-at)) & (1<<width - 1)
}

func (f *format) pack(p *pieces) quad {
	q := quad{low: uint64(f.tag)}
	for _, s := range f.spans {
		for i := range s.count {
			q.put(s.at+pieceBits*uint(i), uint64(p[s.first+piece(i)]))
		}
	}
	return q
}

func (f *format) unpack(q quad, p *pieces) {
	for _, s := range f.spans {
		width := uint(pieceBits)
		if s.first >= tops {
			width = 3
		}
		for i := range s.count {
			p[s.first+piece(i)] = uint16(q.get(s.at+pieceBits*uint(i), width))
		}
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

func (p *pieces) putTuple(n int, t tupleBits) {
	q := quad{low: t.block | uint64(t.insts[FMA])<<blockBits}
	q.put(blockBits+fmaBits, uint64(t.insts[ADD]))
	p.put(piece(5*n), 4, q.low)
	p[5*n+4], p[tops+piece(n)] = uint16(q.get(60, pieceBits)), uint16(q.get(75, 3))
}

func (p *pieces) tuple(n int) tupleBits {
	q := quad{low: p.get(piece(5*n), 4)}
	q.put(60, uint64(p[5*n+4])|uint64(p[tops+piece(n)])<<pieceBits)
	return tupleBits{q.get(0, blockBits), [2]Word{Word(q.get(blockBits, fmaBits)), Word(q.get(blockBits+fmaBits, addBits))}}
}
