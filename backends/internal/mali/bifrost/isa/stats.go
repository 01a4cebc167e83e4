package isa

// Stats are the static figures of a program.
type Stats struct {
	Instructions, Tuples, Clauses, Bytes int
	// Work is by Pipe: tuples, messages, or 16-bit varying components.
	Work [NumPipes]int
}

// A Pipe is a part of the core that works beside the others.
type Pipe uint8

// The pipes.
const (
	ArithmeticPipe Pipe = iota
	LoadStorePipe
	VaryingPipe
	TexturePipe
	NumPipes
)

func (p Pipe) String() string { return [...]string{"arith", "ls", "v", "t"}[p] }

// perCycle is how much of its Work each pipe does in a cycle at best (Mesa: bi_print_stats).
var perCycle = [NumPipes]float64{ArithmeticPipe: 24, LoadStorePipe: 1, VaryingPipe: 16, TexturePipe: 2}

// Count reads the figures of a program from its bytes.
func Count(code []byte) (Stats, error) {
	var s Stats
	clauses, err := Decode(code)
	for _, c := range clauses {
		var insts [MaxTuples][2]*Inst
		for i := range c.Tuples {
			insts[i] = [2]*Inst{&c.Tuples[i].Insts[FMA].Inst, &c.Tuples[i].Insts[ADD].Inst}
		}
		s.AddClause(insts[:len(c.Tuples)])
		s.Bytes += c.Size
	}
	return s, err
}

// AddClause counts the instructions of one more clause, by tuple and unit.
func (s *Stats) AddClause(tuples [][2]*Inst) {
	s.Clauses, s.Tuples = s.Clauses+1, s.Tuples+len(tuples)
	sends, empty := false, 0
	for _, t := range tuples {
		fma, add := t[FMA], t[ADD]
		s.Instructions += int(bit(fma.Op != Nop) + bit(add.Op != Nop))
		switch {
		case add.Op.TakesMessageSlot():
			sends = true
			s.Work[ArithmeticPipe] += int(bit(fma.Op != Nop))
			s.addMessage(add.Message(), add)
		case fma.Op == Nop && add.Op == Nop:
			empty++
		default:
			s.Work[ArithmeticPipe]++
		}
	}
	if sends { // Mesa counts an empty tuple only in such a clause
		s.Work[ArithmeticPipe] += empty
	}
}

func (s *Stats) addMessage(message Message, in *Inst) {
	switch message {
	case VaryingMessage:
		s.Work[VaryingPipe] += in.Components() << bit(!in.Has(F16))
	case VaryingTextureMessage:
		s.Work[VaryingPipe] += 4
		s.Work[TexturePipe]++
	case TextureMessage:
		s.Work[TexturePipe]++
	case AttributeMessage, LoadMessage, StoreMessage, AtomicMessage:
		s.Work[LoadStorePipe]++
	}
}

// Cycles returns the cycles that a pipe spends on one thread.
func (s *Stats) Cycles(p Pipe) float64 { return float64(s.Work[p]) / perCycle[p] }

// Busiest returns the pipe that limits the program.
func (s *Stats) Busiest() (busiest Pipe) {
	for p := range NumPipes {
		if s.Cycles(p) > s.Cycles(busiest) {
			busiest = p
		}
	}
	return busiest
}
