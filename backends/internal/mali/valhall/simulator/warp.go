package simulator

import (
	"fmt"
	"slices"

	"github.com/shaderd/shaderd/backends/internal/mali/valhall/isa"
	"github.com/shaderd/shaderd/internal/abi"
	"github.com/shaderd/shaderd/internal/sim"
)

type thread struct {
	regs  [isa.NumRegs]word
	pc    int
	lane  int
	index int // among the job's vertices or pixels, or in the workgroup
	state threadState

	helper       bool // it is not covered or was discarded, and runs only for derivatives
	helpersEnded bool // it has passed the flow Discard
	tested       bool // it has run ATEST

	scoreboard
	scratch, outputs span
}

type threadState uint8

const (
	running threadState = iota
	atBarrier
	ended
	endedAsHelper
)

// A warp is threads that share instruction fetch. Each has its own program
// counter. Those with the lowest run, so threads that jumped ahead wait for the
// others to catch up.
type warp struct {
	*run
	program *program
	threads []thread

	pc     int
	in     *isa.Inst
	active []*thread
	err    error
	alu    operands

	origins [isa.NumRegs]origin
	// lastOrigin is that of an undefined word which this instruction read.
	lastOrigin    origin
	readUndefined bool
}

// execute runs until every thread has ended or waits at a barrier.
func (w *warp) execute() error {
	for w.reconverge(); len(w.active) > 0; {
		if w.result.Steps++; w.result.Steps > w.job.StepLimit() {
			return sim.ErrTooLong
		}
		w.pc = w.active[0].pc
		w.in = &w.program.insts[w.pc]
		w.step()
		w.checkInProgram()
		w.active = slices.DeleteFunc(w.active, func(t *thread) bool { return t.state != running })
		if w.in.Flow != isa.Reconverge && len(w.active) > 0 {
			w.checkConverged()
		}
		w.reconverge()
		if w.err != nil {
			return w.err
		}
	}
	return nil
}

// reconverge activates the threads with the lowest program counter.
func (w *warp) reconverge() {
	w.active = w.active[:0]
	for lane := range w.threads {
		switch t := &w.threads[lane]; {
		case t.state != running:
		case len(w.active) == 0 || t.pc == w.active[0].pc:
			w.active = append(w.active, t)
		case t.pc < w.active[0].pc:
			w.active = append(w.active[:0], t)
		}
	}
}

// step executes one instruction in the active threads.
func (w *warp) step() {
	in, info := w.in, w.in.Op.Info()
	w.counts[in.Op]++
	w.readUndefined = false
	reads, writes := in.Reads(), in.Writes()

	// All threads read before any writes, since some read their neighbours' registers.
	var results [isa.WarpSize]results
	execute := executors[in.Op]
	for _, t := range w.active {
		t.pc++
		w.checkIssue(t, reads, writes)
		results[t.lane] = execute(w, t)
	}
	lastUses := w.lastUses()
	for _, t := range w.active {
		w.checkLastUses(t, lastUses)
		w.forget(t, lastUses, lastUse)
		w.writeResults(t, &results[t.lane])
		t.stagingReads.forget(writes)
		if info.IsMessage() {
			t.send(in, writes)
		}
		w.applyFlow(t)
	}
	if in.Op == isa.DiscardF32 {
		w.endEmptyQuads()
	}
}

func (w *warp) applyFlow(t *thread) {
	switch flow := w.in.Flow; flow {
	case isa.End:
		t.state = ended
	case isa.Discard:
		w.requireStage(abi.Fragment)
		t.helpersEnded = true
	default:
		t.wait(flow.Slots())
	}
	if t.helper && t.helpersEnded && t.state == running {
		t.state = endedAsHelper
	}
}

// endEmptyQuads ends quads of nothing but helpers, which serve no one.
func (w *warp) endEmptyQuads() {
	for _, t := range w.active {
		needed := false
		for _, other := range w.quad(t) {
			needed = needed || !other.helper && other.state == running
		}
		if !needed && t.state == running {
			t.state = endedAsHelper
		}
	}
}

// quad returns the four threads of which t is one.
func (w *warp) quad(t *thread) (threads [4]*thread) {
	for i := range threads {
		threads[i] = &w.threads[t.lane&^3+i]
	}
	return threads
}

func (w *warp) isActive(lane int) bool {
	for _, t := range w.active {
		if t.lane == lane {
			return true
		}
	}
	return false
}

// leaveBarrier releases the threads at a barrier, and reports whether there were any.
func (w *warp) leaveBarrier() (released bool) {
	for lane := range w.threads {
		if t := &w.threads[lane]; t.state == atBarrier {
			t.state, released = running, true
		}
	}
	return released
}

// fault ends the run at this instruction, unless something else already has.
func (w *warp) fault(format string, args ...any) {
	if w.err == nil {
		w.err = &sim.Fault{
			Offset: w.program.Offset + w.pc*isa.InstSize, Instruction: w.in.String(), Cause: fmt.Sprintf(format, args...),
		}
	}
}

// failed ends the run if err is not nil.
func (w *warp) failed(err error) bool {
	if w.err == nil {
		w.err = err
	}
	return err != nil
}

// unspecified notes that a thread did something for which Vulkan promises no result.
func (w *warp) unspecified(t *thread, cause string) {
	if t.helper {
		return
	}
	w.result.NoteUnspecified(cause)
	if w.meta.Stage != abi.Compute {
		w.result.Outputs[t.index].Unspecified = true
	}
}

func (w *warp) requireStage(stage abi.Stage) bool {
	if w.meta.Stage != stage {
		w.fault("this is only for %s shaders", stage)
	}
	return w.meta.Stage == stage
}
