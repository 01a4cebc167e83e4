package simulator

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shaderd/shaderd/backends/internal/mali/bifrost/isa"
	"github.com/shaderd/shaderd/backends/internal/mali/driver"
	"github.com/shaderd/shaderd/internal/abi"
	"github.com/shaderd/shaderd/internal/sim"
)

// A word is 32 bits, and above them whether they are undefined.
//
// Correct code often moves undefined values around, such as the unused
// components of a colour, so reading one is no fault in itself. It spreads to
// the results that depend on it, and the fault comes when one decides a branch or
// an address, or is stored in a buffer. An output that holds one counts as not written.
type word uint64

const (
	undefinedBit word = 1 << 32
	undefined         = undefinedBit | 0x7FDE_7DAD // unlikely to pass for a right answer
)

func (v word) isDefined() bool { return v < undefinedBit }

type thread struct {
	regs    [isa.NumRegs]word
	sources [8]word // by isa.Source
	next    int     // the clause to run
	lane    int
	index   int // among the job's vertices or pixels, or in the workgroup
	state   threadState

	helper       bool // it is not covered or was discarded, and runs only for derivatives
	helpersEnded bool // it has entered a clause that ends helpers
	tested       bool // it has run ATEST

	handed uint32 // what an FMA instruction tells its partner: a cube's face, a carry, an operand
	exchange
	scoreboard
	scratch []byte
}

type threadState uint8

const (
	running threadState = iota
	atBarrier
	ended
	endedAsHelper
)

// A warp is threads that share instruction fetch. Those at the earliest clause
// run, so threads that jumped ahead wait for the others to catch up.
type warp struct {
	*run
	threads []thread
	active  []*thread
	err     error

	// Where it is.
	clause *clause
	tuple  int
	unit   isa.Unit
	in     step

	alu       operands
	coalesced []coalescedAtomic
}

// execute runs until every thread has ended or waits at a barrier.
func (w *warp) execute() error {
	for w.reconverge(); len(w.active) > 0 && w.err == nil; w.reconverge() {
		if w.result.Steps > w.job.StepLimit() {
			return sim.ErrTooLong
		}
		w.runClause(w.active[0].next)
	}
	return w.err
}

// reconverge activates the threads at the earliest clause.
func (w *warp) reconverge() {
	w.active = w.active[:0]
	for lane := range w.threads {
		switch t := &w.threads[lane]; {
		case t.state != running:
		case len(w.active) == 0 || t.next == w.active[0].next:
			w.active = append(w.active, t)
		case t.next < w.active[0].next:
			w.active = append(w.active[:0], t)
		}
	}
}

func (w *warp) runClause(index int) {
	if index == len(w.clauses) {
		if index > 0 { // a shader with no effect has no code
			w.fault("a thread leaves the program without ending")
		}
		for _, t := range w.active {
			t.state = ended
		}
		return
	}
	c := &w.clauses[index]
	w.clause, w.tuple = c, 0
	for _, t := range w.active {
		t.next++
		if t.helpersEnded = t.helpersEnded || c.EndHelpers; t.helper && t.helpersEnded {
			t.state = endedAsHelper
		}
	}
	if w.active = slices.DeleteFunc(w.active, func(t *thread) bool { return t.state != running }); len(w.active) == 0 {
		return
	}
	for n := range c.steps {
		w.tuple = n
		w.runTuple(&c.Tuples[n])
	}
	for _, t := range w.active {
		if t.endClause(&c.Header); c.Flow == isa.End {
			t.state = ended
		}
	}
	if c.Flow == isa.Continue {
		w.checkConverged(index + 1)
	}
	if w.meta.Stage == abi.Fragment {
		w.endEmptyQuads()
	}
}

// runTuple writes its results at once. check.go has made sure that the next tuple cannot tell.
func (w *warp) runTuple(tuple *isa.DecodedTuple) {
	reads := tuple.Reads[0].Mask() | tuple.Reads[1].Mask() | tuple.Reads[2].Mask()
	writes := tuple.Writes[isa.FMA].Mask() | tuple.Writes[isa.ADD].Mask()
	low, high := w.fau(tuple.FAU)
	for _, t := range w.active {
		w.checkRead(t, reads)
		s := &t.sources
		s[isa.Port0], s[isa.Port1], s[isa.Port2] = t.regs[tuple.Reads[0].Reg], t.regs[tuple.Reads[1].Reg], t.regs[tuple.Reads[2].Reg]
		s[isa.Stage], s[isa.FAULow], s[isa.FAUHigh] = 0, low, high
		if tuple.FAU == (isa.FAU{Value: isa.LaneID}) {
			s[isa.FAULow] = word(t.lane)
		}
	}
	var results [2][isa.WarpSize]word
	w.runUnit(isa.FMA, &results[isa.FMA])
	for _, t := range w.active {
		t.sources[isa.Stage] = results[isa.FMA][t.lane]
	}
	w.runUnit(isa.ADD, &results[isa.ADD])
	if w.in.Op == isa.ATest { // its port repeats what the message does
		writes = tuple.Writes[isa.FMA].Mask()
	}
	for _, t := range w.active {
		if w.in.Op.Is(isa.Staged) {
			w.complete(t)
		}
		w.checkWrite(t, writes)
		for unit, port := range tuple.Writes {
			if t.sources[isa.LastFMA+isa.Source(unit)] = results[unit][t.lane]; port.Used {
				t.regs[port.Reg] = results[unit][t.lane]
			}
		}
	}
}

func (w *warp) runUnit(unit isa.Unit, results *[isa.WarpSize]word) {
	w.unit, w.in = unit, w.clause.steps[w.tuple][unit]
	if w.in.Op != isa.Nop || unit == isa.ADD && len(w.clause.steps) == 1 && w.clause.steps[0][isa.FMA].Op == isa.Nop {
		w.counts[w.in.Op]++
		w.result.Steps++
	}
	w.coalesced = w.coalesced[:0]
	sends := w.in.Op.Info().Message != isa.NoMessage
	for _, t := range w.active {
		if sends {
			w.checkSend(t)
		}
		results[t.lane] = w.in.execute(w, t)
	}
}

// codeAddress is where the code lies. A branch to address 0 ends a thread.
const codeAddress = 0x10_0000

// blendDescriptors, plus a render target, stands for its descriptor, which is opaque to code.
const blendDescriptors = 0xB1E4_D000

func (w *warp) fau(fau isa.FAU) (low, high word) {
	var value uint64
	switch {
	case fau.Kind == isa.Uniform:
		words := [2]word{undefined, undefined}
		for i := 2 * int(fau.Value); i < min(2*int(fau.Value)+2, len(w.Uniforms)); i++ {
			words[i%2] = word(w.Uniforms[i])
		}
		return words[0], words[1]
	case fau.Kind == isa.Relative:
		return word(uint32(fau.Value)), word(uint32(codeAddress + w.clause.Target(fau)))
	case fau.Kind == isa.Constant:
		value = fau.Value
	case fau.Value == isa.SamplePositions:
		value = w.SamplePositions
	case fau.Value >= isa.BlendDescriptor0:
		value = blendDescriptors + fau.Value - isa.BlendDescriptor0
	}
	return word(uint32(value)), word(value >> 32)
}

// source returns source n without its modifiers.
func (w *warp) source(t *thread, n int) word { return t.sources[w.in.Src[n]] }

// needed returns source n, which must be defined.
func (w *warp) needed(t *thread, n int, what string) uint32 {
	return w.decisive(t, w.source(t, n), what)
}

// decisive returns a word that must be defined. A helper thread may act on
// garbage, since nothing that it does can be seen.
func (w *warp) decisive(t *thread, v word, what string) uint32 {
	if !v.isDefined() && !t.helper {
		w.fault("%s is undefined in lane %d", what, t.lane)
	}
	return uint32(v)
}

func (w *warp) isActive(t *thread) bool { return slices.Contains(w.active, t) }

// fault ends the run at this instruction, unless something else already has.
func (w *warp) fault(format string, args ...any) {
	if w.err != nil {
		return
	}
	if cause := fmt.Sprintf(format, args...); w.clause != nil {
		w.err = fault(w.clause.DecodedClause, w.tuple, w.unit, cause)
	} else {
		w.err = &sim.Fault{Instruction: "a preloaded message", Cause: cause}
	}
}

// unspecified notes that a thread did something for which Vulkan promises no result.
func (w *warp) unspecified(t *thread, cause string) {
	if !t.helper {
		w.result.NoteUnspecified(cause)
		if t.index < len(w.result.Outputs) {
			w.result.Outputs[t.index].Unspecified = true
		}
	}
}

// resolved deals with the error from looking up a slot. An index past a
// descriptor array may give any value; a descriptor that the job lacks ends the run.
func (w *warp) resolved(t *thread, err error) bool {
	if err == nil {
		return true
	}
	if noSlot := new(driver.NoSlotError); errors.As(err, &noSlot) {
		w.unspecified(t, err.Error())
	} else if !t.helper && w.err == nil {
		w.err = err
	}
	return false
}

func (w *warp) inStage(stage abi.Stage) bool {
	if w.meta.Stage != stage {
		w.fault("this is only for %s shaders", stage)
	}
	return w.meta.Stage == stage
}
