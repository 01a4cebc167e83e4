package valhall

import (
	"github.com/shaderd/shaderd/backends/internal/mali"
	"github.com/shaderd/shaderd/backends/internal/mali/valhall/isa"
	"github.com/shaderd/shaderd/internal/regalloc"
)

// Every instruction has one flow field, which takes effect after it: a wait for
// messages, a change in the active lanes, the end of helpers, or the end. Where
// two are needed at one point, the second costs a NOP.
//
// Waits are found in one forward pass. What is in flight at a branch is carried
// to its target; at a loop's back edge, whatever the header did not already
// expect is waited for, so nothing has to iterate. The rules are Mesa's
// (va_insert_flow.c).

const (
	generalSlots = 3
	barrierSlot  = 7
)

// inFlight is what the messages in one slot may still be doing.
type inFlight struct {
	writes, staging uint64 // registers
	loads, stores   regalloc.State
	varying         bool
}

type scoreboard [generalSlots]inFlight

func (s *inFlight) merge(other *inFlight) {
	s.writes, s.staging = s.writes|other.writes, s.staging|other.staging
	s.loads, s.stores, s.varying = s.loads|other.loads, s.stores|other.stores, s.varying || other.varying
}

func (s *scoreboard) merge(other *scoreboard) {
	for slot := range s {
		s[slot].merge(&other[slot])
	}
}

// blocking returns the slots that in must wait for. A message stalls whatever
// would overwrite its staging registers, so that needs no wait.
func (s *scoreboard) blocking(in *instruction) (wait isa.Flow) {
	for slot := range s {
		if s[slot].writes&(in.reads|in.writes) != 0 {
			wait |= 1 << slot
		}
	}
	if unit := in.Op.Info().Unit; unit == isa.V {
		// Varying loads share a hidden register.
		wait |= s.where(func(f *inFlight) bool { return f.varying })
	} else if in.Op == isa.Barrier {
		wait |= s.where(func(f *inFlight) bool { return *f != inFlight{} })
	} else if in.loads|in.stores != 0 && in.Op != isa.DiscardF32 {
		wait |= s.where(func(f *inFlight) bool { return f.stores&(in.loads|in.stores) != 0 || f.loads&in.stores != 0 })
	}
	return wait
}

func (s *scoreboard) where(holds func(*inFlight) bool) (slots isa.Flow) {
	for slot := range s {
		if holds(&s[slot]) {
			slots |= 1 << slot
		}
	}
	return slots
}

func (s *scoreboard) wait(flow isa.Flow) {
	for slot := range s {
		if flow.Slots()>>slot&1 != 0 {
			s[slot] = inFlight{}
		}
	}
}

// union returns a wait that covers two others.
func union(a, b isa.Flow) isa.Flow {
	if a > isa.Wait012 || b > isa.Wait012 {
		return max(a, b)
	}
	return a | b
}

type flowMarker struct {
	code     []instruction
	board    scoreboard
	atJoins  []scoreboard
	lastSlot uint8
}

func (m *flowMarker) mark(code []instruction, joins int32) {
	m.code, m.board, m.lastSlot = code, scoreboard{}, generalSlots-1
	m.atJoins = append(m.atJoins[:0], make([]scoreboard, joins+1)...)
	for i := range code {
		in := &code[i]
		if in.join != 0 {
			m.board.merge(&m.atJoins[in.join])
			m.atJoins[in.join] = m.board
		}
		wait := m.board.blocking(in)
		switch in.Op {
		case isa.ATest, isa.ZSEmit:
			wait = isa.Wait0126
		case isa.Blend:
			wait = isa.WaitAll
		}
		endsBlock := in.Op == isa.BranchZ || i+1 < len(code) && code[i+1].join != 0
		if endsBlock && !in.Op.Info().IsMessage() {
			wait |= m.beforeLeaving(i)
		}
		if wait != isa.FlowNone {
			m.waitBefore(i, wait)
		}
		in.inUse = m.board[0].staging | m.board[1].staging | m.board[2].staging
		if in.Op.Info().IsMessage() {
			m.send(in, endsBlock)
		}
		if endsBlock {
			m.leave(i)
		}
	}
	if last := &code[len(code)-1]; last.Op == isa.Barrier { // ending waits for every slot but the barrier's
		last.after = isa.End
	} else {
		last.Flow = isa.End
	}
}

// canWaitBefore reports whether the instruction before number i can carry its waits.
func (m *flowMarker) canWaitBefore(i int) bool {
	return i > 0 && m.code[i].join == 0 && m.code[i-1].Flow.IsWait()
}

func (m *flowMarker) waitBefore(i int, wait isa.Flow) {
	if m.canWaitBefore(i) {
		m.code[i-1].Flow = union(m.code[i-1].Flow, wait)
	} else {
		m.code[i].before = wait
	}
	m.board.wait(wait)
}

// beforeLeaving returns the waits to do before instruction i, the last of its block.
func (m *flowMarker) beforeLeaving(i int) isa.Flow {
	in := &m.code[i]
	// A quad that diverges shares the varyings' hidden register between its paths.
	wait := m.board.where(func(f *inFlight) bool { return f.varying })
	if in.Op == isa.BranchZ && int(in.target) <= i {
		for slot, expected := range m.atJoins[m.code[in.target].join] {
			both := expected
			if both.merge(&m.board[slot]); both != expected {
				wait |= 1 << slot
			}
		}
	}
	// A wait at the very start of a block would cost a NOP. Here it is free.
	if m.canWaitBefore(i) {
		if in.Op == isa.BranchZ {
			wait |= m.board.blocking(&m.code[in.target])
		}
		if !isJump(&in.Inst) {
			wait |= m.board.blocking(&m.code[i+1])
		}
	}
	return wait
}

// send gives a message its slot: an idle one if possible, so that waiting for it waits for nothing else.
func (m *flowMarker) send(in *instruction, endsBlock bool) {
	switch in.Op {
	case isa.Barrier:
		in.Slot, in.Flow = barrierSlot, isa.WaitAll
		return
	case isa.ATest: // nothing may overtake it
		in.Flow = isa.Wait0
		return
	case isa.ZSEmit:
	default:
		in.Slot = (m.lastSlot + 1) % generalSlots
		for tried := 0; tried < generalSlots && m.board[in.Slot] != (inFlight{}); tried++ {
			in.Slot = (in.Slot + 1) % generalSlots
		}
		m.lastSlot = in.Slot
	}
	staging := uint64(1<<in.StagingCount-1) << in.Staging
	m.board[in.Slot].merge(&inFlight{in.writes, staging, in.loads, in.stores, in.Op.Info().Unit == isa.V})
	if endsBlock {
		in.Flow = m.board.where(func(f *inFlight) bool { return f.varying })
		m.board.wait(in.Flow)
	}
}

// leave marks the last instruction of a block, after which the active lanes may change.
func (m *flowMarker) leave(i int) {
	in := &m.code[i]
	if in.Flow == isa.FlowNone {
		in.Flow = isa.Reconverge
	} else {
		in.after = isa.Reconverge
	}
	if in.Op == isa.BranchZ && int(in.target) > i {
		m.atJoins[m.code[in.target].join].merge(&m.board)
	}
	if isJump(&in.Inst) {
		m.board = scoreboard{}
	}
}

// endHelpers stops a fragment shader's helper and discarded threads at the
// first free flow field after which no instruction can need them.
func endHelpers(code []instruction) {
	last := 0
	for i := range code {
		if in := &code[i]; mali.NeedsHelpers(in.Op, &in.Modifiers) || in.Op == isa.BranchZ && int(in.target) <= last {
			last = i
		}
	}
	joined := 0 // from here on, no branch seen so far skips an instruction
	due := 0    // from here on, some thread may be there to stop
	for i := range code {
		switch in := &code[i]; in.Op {
		case isa.BranchZ:
			joined = max(joined, int(in.target))
		case isa.DiscardF32:
			due = min(due, i)
		}
		if in := &code[i]; i >= max(last, due) && in.Flow == isa.FlowNone && in.Op != isa.Blend {
			if in.Flow, due = isa.Discard, joined; i >= joined {
				due = len(code)
			}
		}
	}
}
