package isa

import "fmt"

// Append encodes a clause at the end of code.
func Append(code []byte, c *Clause) ([]byte, error) {
	n := len(c.Tuples)
	if n < 1 || n > MaxTuples {
		return code, fmt.Errorf("a clause cannot have %d tuples", n)
	}
	var pool constantPool
	if err := pool.arrange(c.Tuples); err != nil {
		return code, err
	}
	var p pieces
	for i := range c.Tuples {
		encoded, err := c.encodeTuple(i, &pool)
		if err != nil {
			return code, fmt.Errorf("tuple %d: %w", i, err)
		}
		p.putTuple(piece(i), encoded)
	}
	p[headerPiece], p[constantHead], p[constantTail] = c.encode(), pool.values[0]%(1<<slotBits), pool.values[0]>>slotBits
	if pool.relative == 0 {
		p[modePiece] = relativeMode
	}

	for i := range layouts[n] {
		code = layouts[n][i].pack(&p).appendTo(code)
	}
	for i, tags := inlineConstants[n], constantTags[n]; i < pool.count; i, tags = i+2, tags[1:] {
		code = quad{low: uint64(tags[0])}.put(slot(0), pool.values[i]).put(slot(4), pool.values[i+1]).appendTo(code)
	}
	code[len(code)-QuadSize] |= endBit
	return code, nil
}

func (c *Clause) encodeTuple(i int, pool *constantPool) (encoded tupleBits, err error) {
	t, before := &c.Tuples[i], &c.Tuples[len(c.Tuples)-1]
	if i > 0 {
		before = &c.Tuples[i-1]
	}
	selector, err := pool.selector(t.FAU)
	if err != nil {
		return encoded, err
	}
	encoded.insts = t.Words
	encoded.block, err = encodePorts(&t.Reads, &before.Writes, i == 0)
	encoded.block |= fauField.Pack(selector)
	return encoded, err
}
