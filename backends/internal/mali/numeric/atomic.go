package numeric

// The codes of the atomic operations, which both architectures share.
const (
	atomicAdd  = 2
	atomicSMin = 8
	atomicSMax = 9
	atomicUMin = 10
	atomicUMax = 11
	atomicAnd  = 12
	atomicOr   = 13
	atomicXor  = 14
)

// Atomic returns the word that the operation with some code leaves. Any other code exchanges.
func Atomic(code uint8, old, operand uint32) uint32 {
	switch code {
	case atomicAdd:
		return old + operand
	case atomicSMin:
		return uint32(min(int32(old), int32(operand)))
	case atomicSMax:
		return uint32(max(int32(old), int32(operand)))
	case atomicUMin:
		return min(old, operand)
	case atomicUMax:
		return max(old, operand)
	case atomicAnd:
		return old & operand
	case atomicOr:
		return old | operand
	case atomicXor:
		return old ^ operand
	}
	return operand
}
