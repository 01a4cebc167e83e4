package isa

// An Op is an operation. Comments call its sources a, b, c and d.
type Op uint8

// The operations, named after their mnemonics.
const (
	// Control flow.

	Nop        Op = iota
	BranchZ       // skips Imm instructions if a != 0, or with IfZero if a == 0
	BranchZI      // likewise, to the address b
	DiscardF32    // discards the fragment if a Cond b
	Barrier

	// Moves and selection.

	Mov
	MkVecV2I16 // the low lanes of a and b
	MkVecV2I8  // a | b<<8 | c<<16
	CSelF32    // a Cond b ? c : d
	CSelV2F16
	CSelU32
	CSelV2U16
	CSelS32
	CSelV2S16
	MuxI32 // Mux(c) ? a : b
	MuxV2I16
	MuxV4I8

	// Conversions.

	S32ToF32
	U32ToF32
	V2S16ToV2F16
	V2U16ToV2F16
	S16ToS32
	S16ToF32
	U16ToU32
	U16ToF32
	F32ToS32
	F32ToU32
	V2F16ToV2S16
	V2F16ToV2U16
	F16ToS32
	F16ToU32
	F16ToF32
	S8ToS32
	S8ToF32
	U8ToU32
	U8ToF32
	V2S8ToV2S16
	V2S8ToV2F16
	V2U8ToV2U16
	V2U8ToV2F16
	V2F32ToV2F16

	// Float arithmetic. There is no multiplication: FMA adds -0.

	FAddF32
	FAddV2F16
	FMinF32
	FMinV2F16
	FMaxF32
	FMaxV2F16
	FAddImmF32
	FAddImmV2F16
	FMAF32
	FMAV2F16
	FMARScale        // (a*b + c) * 2^d
	FMARScaleN       // where 0 times anything is 0
	FMARScaleLeft    // where a product with 0 is a
	FMARScaleScale16 // where d has 16 bits
	LdexpF32
	LdexpV2F16
	FRoundF32
	FRoundV2F16
	FlushF32
	FlushV2F16
	FrexpMF32
	FrexpMV2F16
	FrexpEF32
	FrexpEV2F16
	FCmpOrF32 // (a Cond b) || c
	FCmpOrV2F16
	FCmpAndF32 // (a Cond b) && c
	FCmpAndV2F16

	// Special functions.

	FRcpF32
	FRcpF16
	FRsqF32
	FRsqF16
	FLogD      // log2(m) / (m-1), where m is a's mantissa in [0.75, 1.5)
	FAddLScale // a + that mantissa of b
	FExp       // 2^a for a in 8.24 fixed point; b is the same as a float
	FSinTable  // sin(n*pi/32) for a's low six bits n
	FCosTable
	CubeFace1 // the largest magnitude of x, y, z
	CubeFace2 // the face that x, y, z points at
	CubeSSel  // s, from z, x and the face
	CubeTSel  // t, from y, z and the face

	// Integer arithmetic.

	IAddU32
	IAddV2U16
	IAddV4U8
	IAddS32
	IAddV2S16
	IAddV4S8
	IAddU64
	IAddS64
	ISubU32
	ISubV2U16
	ISubV4U8
	ISubS32
	ISubV2S16
	ISubV4S8
	ISubU64
	ISubS64
	IAddImmI32
	IAddImmV2I16
	IAddImmV4I8
	ShAddXU64 // a + b<<Imm
	ShAddXS64
	IMulI32
	IMulV2I16
	IMulV4I8
	IMulDU64 // the 64-bit product of two words, each with W0
	HAddU32  // (a + b) >> 1, without overflow
	HAddV2U16
	HAddV4U8
	HAddS32
	HAddV2S16
	HAddV4S8
	IAbsS32
	IAbsV2S16
	IAbsV4S8
	IDPV4S8 // dot(a, b) + c
	IDPV4U8
	ICmpOrU32 // (a Cond b) || c
	ICmpOrV2U16
	ICmpOrV4U8
	ICmpOrS32
	ICmpOrV2S16
	ICmpOrV4S8
	ICmpAndU32 // (a Cond b) && c
	ICmpAndV2U16
	ICmpAndV4U8
	ICmpAndS32
	ICmpAndV2S16
	ICmpAndV4S8
	ICmpMultiU32 // half of a 64-bit comparison; c is the order of the low words
	ICmpMultiS32

	// Bit operations. The only logic is a shift of a by a byte of b, combined with c.

	LShiftAndI32
	LShiftAndV2I16
	LShiftAndV4I8
	LShiftOrI32
	LShiftOrV2I16
	LShiftOrV4I8
	LShiftXorI32
	LShiftXorV2I16
	LShiftXorV4I8
	RShiftAndI32
	RShiftAndV2I16
	RShiftAndV4I8
	RShiftOrI32
	RShiftOrV2I16
	RShiftOrV4I8
	RShiftXorI32
	RShiftXorV2I16
	RShiftXorV4I8
	ClzU32
	ClzV2U16
	ClzV4U8
	PopCount
	BitRev

	// Across the lanes of a warp.

	WMask // the lanes in which a != 0
	CLPer // a, from the lane that b names

	// Memory. The sizes of each family are consecutive.

	LoadI8 // from the address a + Imm
	LoadI16
	LoadI24
	LoadI32
	LoadI48
	LoadI64
	LoadI96
	LoadI128
	StoreI8
	StoreI16
	StoreI24
	StoreI32
	StoreI48
	StoreI64
	StoreI96
	StoreI128
	LdBufferI8 // from byte a of the buffer with handle b
	LdBufferI16
	LdBufferI24
	LdBufferI32
	LdBufferI48
	LdBufferI64
	LdBufferI96
	LdBufferI128
	LeaBuffer // the address of byte a of the buffer with handle b
	LeaBufImm // the address of the outputs of vertex a
	Atom
	AtomReturn // with Compare, the staging registers are the new value and then the comparand
	Atom1Return

	// Attributes and images. A handle, table<<24 | index, is the last source unless it is immediate.

	LdAttrImm // of vertex a and instance b
	LdAttr
	LdTexImm // the texel at a = x | y<<16 and b = sample | z<<16
	LdTex
	LeaTexImm // that texel's address and conversion descriptor
	LeaTex
	StCvt // stores a texel at a, converted by the descriptor b

	// Varyings. Source a is r61 as preloaded, or with AtOffset a position in the pixel.

	LdVarBufImmF32
	LdVarBufImmF16
	LdVarBufF32 // at byte offset b
	LdVarBufF16
	LdVarSpecial

	// Textures. The 64-bit source names the sampler and the texture.

	TexFetch
	TexSingle
	TexGather
	TexGradient

	// Fragment output.

	ATest  // the new coverage, from coverage a, alpha b and ATestDatum; uses slot 0
	ZSEmit // the new coverage, from depth a, stencil b and coverage c
	Blend  // with blend descriptor a and coverage b

	NumOps
)
