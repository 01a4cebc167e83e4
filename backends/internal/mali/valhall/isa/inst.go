// Package isa is the instruction set of Mali Valhall (architecture v9) as data,
// with an encoder, a decoder, a disassembler and a counter of static costs.
//
// Arm does not publish the instruction set. Opcodes, bit fields and operand
// rules are the facts that Mesa's contributors found and recorded in
// src/panfrost/compiler/valhall/ISA.xml. The table holds what Mesa's compiler
// emits, and a few more integer instructions whose meaning is recorded there.
//
// Every instruction is 64 bits:
//
//	63  62..59  58..57    56..48  47..40       39..0
//	0   flow    FAU page  opcode  destination  sources, modifiers, second opcode
//
// An arithmetic instruction has its result at once. A message is sent to another
// unit, moves its data through consecutive staging registers, and completes
// later: it names a Slot, on which some instruction's Flow must wait.
package isa

// InstSize is the length of every instruction in bytes.
const InstSize = 8

// An Inst is one instruction. Fields that its Op does not have must be zero.
type Inst struct {
	Op   Op
	Flow Flow // takes effect after the instruction

	// Dest is the result register, or the first of the DestCount that a message writes.
	Dest      Reg
	DestHalf  Half  // arithmetic only
	DestCount uint8 // messages only

	// A message reads StagingCount registers from Staging on: data to store,
	// texture coordinates, a colour.
	Staging      Reg
	StagingCount uint8

	// Src is in the order of the listing. A 64-bit source is one entry, naming its low word.
	Src [4]Src

	Modifiers
}

// A Reg is one of the 64 registers of 32 bits.
type Reg uint8

// NumRegs is the number of registers.
const NumRegs = 64

// Half selects the part of Dest that is written.
type Half uint8

// A write to one half keeps the other.
const (
	BothHalves Half = iota
	LowHalf
	HighHalf
)

// Flow is what a thread does after an instruction.
type Flow uint8

// The waits for slots 0, 1 and 2 combine with bitwise or.
const (
	FlowNone   Flow = 0
	Wait0      Flow = 1
	Wait1      Flow = 2
	Wait2      Flow = 4
	Wait012    Flow = 7
	Wait0126   Flow = 8  // must precede ATEST and ZS_EMIT
	WaitAll    Flow = 9  // also slot 7; must precede BLEND, and be on or follow BARRIER
	Reconverge Flow = 10 // the set of active threads may change after this instruction
	Discard    Flow = 13 // ends helper and discarded threads
	End        Flow = 15
)

// IsWait reports whether f is FlowNone or only waits.
func (f Flow) IsWait() bool { return f <= WaitAll }

// Slots returns the slots that f waits on, slot n as bit n.
func (f Flow) Slots() uint8 {
	switch {
	case f <= Wait012:
		return uint8(f)
	case f == Wait0126:
		return 0b0100_0111
	case f == WaitAll:
		return 0b1100_0111
	}
	return 0
}

// Reads returns the registers that the instruction reads, register n as bit n.
// The half of Dest that a partial write keeps does not count.
func (in *Inst) Reads() uint64 {
	mask := regMask(in.Staging, in.StagingCount)
	for i, operand := range in.Op.Info().Srcs {
		if s := in.Src[i]; s.Kind == Register {
			mask |= regMask(Reg(s.Index), operand.Words(s.Swizzle))
		}
	}
	return mask
}

// Writes returns the registers that the instruction writes.
func (in *Inst) Writes() uint64 {
	return regMask(in.Dest, in.DestCount+in.Op.Info().DestWords)
}

func regMask(first Reg, count uint8) uint64 { return (1<<count - 1) << first }
