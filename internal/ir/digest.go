package ir

import (
	"crypto/sha256"
	"encoding/binary"
)

// Digest identifies what the shader computes, and its interface. Source
// positions are left out, and the result is the same on every machine.
func (s *Shader) Digest() [sha256.Size]byte {
	data := make([]byte, 0, 1024+len(s.Insts)*24+4*len(s.Lists))
	words := func(words ...uint32) {
		for _, word := range words {
			data = binary.LittleEndian.AppendUint32(data, word)
		}
	}
	count := func(n int) uint32 { return uint32(n) }
	words(count(len(s.Insts)), count(len(s.Lists)), count(len(s.Resources)),
		count(len(s.Inputs)), count(len(s.Outputs)), count(len(s.Locals)))
	for i := range s.Insts {
		in := &s.Insts[i]
		data = append(data, byte(in.Op), byte(in.Type), byte(in.Flags), in.Aux)
		words(in.Imm, uint32(in.Args[0]), uint32(in.Args[1]), uint32(in.Args[2]), uint32(in.Args[3]))
	}
	for _, r := range s.Lists {
		words(uint32(r))
	}
	// Encoding these whole means that a field added later cannot be forgotten.
	data = appendFixed(data, s.Properties)
	data = appendFixed(data, s.Resources)
	data = appendFixed(data, s.Inputs)
	data = appendFixed(data, s.Outputs)
	data = appendFixed(data, s.Locals)
	return sha256.Sum256(data)
}

func appendFixed[T Properties | []Resource | []Slot | []Local](data []byte, value T) []byte {
	data, err := binary.Append(data, binary.LittleEndian, value)
	if err != nil {
		panic(err) // a field that is not of a fixed size
	}
	return data
}
