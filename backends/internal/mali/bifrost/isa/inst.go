// Package isa is the instruction set of Mali Bifrost (architecture v7) as data,
// with an encoder, a decoder, a disassembler and a counter of static costs.
//
// Arm does not publish the instruction set. Opcodes, bit fields and operand
// rules are the facts that Mesa's contributors found and recorded in
// src/panfrost/compiler/bifrost. The tables hold what Mesa's compiler emits,
// and a few close relatives.
//
// Code is a run of clauses. A [Clause] runs without interruption, and holds up to
// eight tuples, their constants, and at most one message to another unit. A
// [Tuple] is an instruction for the FMA unit and then one for the ADD unit.
// Instructions name no registers: each [Source] is one of the tuple's three read
// ports, a word of its one 64-bit uniform or constant, or a recent result.
package isa

// NumRegs is the number of 32-bit registers.
const NumRegs = 64

// WarpSize is the number of threads that run in step.
const WarpSize = 8

// A Unit is one of the two halves of a tuple.
type Unit uint8

// The units, in the order in which they execute.
const (
	FMA Unit = iota
	ADD
)

// A Source says where an operand comes from.
type Source uint8

// The sources.
const (
	Port0 Source = iota
	Port1
	Port2
	Stage // in the FMA unit, zero; in the ADD unit, the FMA result of the same tuple
	FAULow
	FAUHigh
	LastFMA // the results of the tuple before, which are not yet in registers
	LastADD
)

// An Inst is one instruction. The zero Inst is a NOP.
type Inst struct {
	Op  Op
	Src [4]Source
	Imm [2]uint8 // indices, in the order of the listing
	Modifiers
}

// Message returns the type of the message that the instruction sends, if any.
func (in *Inst) Message() Message {
	switch {
	case in.Has(FragZ):
		return DepthStencilMessage
	case in.Has(UniformBuffer):
		return AttributeMessage
	}
	return infos[in.Op].Message
}

// CanReadStage reports whether source n of an ADD instruction may be the FMA
// result of its own tuple. Cores after the Mali-G71 cannot rearrange that
// result on its way (Mesa: bi_reads_t).
func (in *Inst) CanReadStage(n int) bool {
	part := in.SrcMods[n] & Swizzles
	switch in.Op {
	case F16ToF32, F16ToS32, F16ToU32, MkVecV2I16, S16ToF32, S16ToS32, U16ToF32, U16ToU32:
		return part == H0
	case S8ToF32, S8ToS32, U8ToF32, U8ToU32:
		return part == B0
	case FAddF32, FCmpF32, FrexpEF32, FrexpMF32, FRoundF32:
		return part == 0
	case IAddS32, IAddU32, ISubS32, ISubU32, IAddV4S8, ISubV4S8:
		return n == 0 || part == 0
	case IAddV2S16, IAddV2U16, ISubV2S16, ISubV2U16:
		return n == 0 || part&^(H0|H10) == 0
	case V2S8ToV2F16, V2S8ToV2S16, V2U8ToV2F16, V2U8ToV2U16:
		return part == B02
	case StCvt, TexC:
		return n != 2
	case Blend, BranchZI16, BranchZI32:
		return n == 0
	case Jump:
		return false
	}
	return !in.Op.Is(Lookup) && in.CanReadLast(n)
}

// CanReadLast reports whether source n may be a result of the tuple before.
// CLPER permutes only registers, and ATEST wants its coverage in r60 (Mesa: bi_reads_temps).
func (in *Inst) CanReadLast(n int) bool { return n > 0 || in.Op != CLPerI32 && in.Op != ATest }

// AccessBytes returns how many bytes a LOAD or STORE moves.
func (op Op) AccessBytes() int { return accessSizes[(op-LoadI8)%8] }

var accessSizes = [8]int{1, 2, 3, 4, 6, 8, 12, 16}

// Sized returns the member of the family LoadI8 or StoreI8 that moves so many bytes.
func (op Op) Sized(bytes int) Op {
	for op.AccessBytes() != bytes {
		op++
	}
	return op
}
