package valhall

import (
	"encoding/binary"

	"github.com/shaderd/shaderd/backends/internal/mali"
	"github.com/shaderd/shaderd/backends/internal/mali/maliabi"
	"github.com/shaderd/shaderd/backends/internal/mali/valhall/isa"
	"github.com/shaderd/shaderd/internal/ir"
	"github.com/shaderd/shaderd/internal/trace"
)

// An assembler encodes programs one after another, and counts what it encodes.
type assembler struct {
	bytes     []byte
	stats     isa.Stats
	addresses []int32 // by join, in instructions

	trace   *trace.Trace // or nil
	origin  ir.Value
	counted bool // invocations pay for the program
}

// programAlignment is that of a program's start. The padding also covers what
// the hardware prefetches past the end of the one before.
const programAlignment = 128

// assemble appends a program and returns its offset.
func (a *assembler) assemble(name maliabi.ProgramName, code []instruction, joins int32) int {
	if a.counted = name != maliabi.PositionWithoutPointSize; a.trace != nil {
		a.trace.Enter(string(name))
	}
	if n := len(a.bytes); n > 0 {
		padded := (n + 2*programAlignment - 1) / programAlignment * programAlignment
		a.bytes = append(a.bytes, make([]byte, padded-n)...)
	}
	offset := len(a.bytes)
	a.stats = isa.Stats{}
	if joins > 0 {
		a.locateJoins(code, joins)
	}
	for i := range code {
		in := &code[i]
		a.origin, a.stats.Registers = in.origin, a.stats.Registers|in.reads|in.writes
		if in.before != isa.FlowNone {
			a.put(&isa.Inst{Op: isa.Nop, Flow: in.before})
		}
		switch {
		case in.Op == isa.BranchZ:
			in.Imm = a.addresses[code[in.target].join] - int32(a.stats.Instructions+1)
			a.put(&in.Inst)
		case in.Op == isa.Blend:
			a.putBlend(in.Inst)
		case !in.isIdle():
			a.put(&in.Inst)
		}
		if in.after != isa.FlowNone {
			a.put(&isa.Inst{Op: isa.Nop, Flow: in.after})
		}
	}
	return offset
}

// isIdle reports whether in is a NOP, such as a memory barrier, that has no flow to carry.
func (in *instruction) isIdle() bool { return in.Op == isa.Nop && in.Flow == isa.FlowNone }

// locateJoins finds the addresses of branch targets. No BLEND comes before one.
func (a *assembler) locateJoins(code []instruction, joins int32) {
	a.addresses = append(a.addresses[:0], make([]int32, joins+1)...)
	address := int32(0)
	for i := range code {
		in := &code[i]
		a.addresses[in.join] = address
		for _, present := range [...]bool{in.before != isa.FlowNone, !in.isIdle(), in.after != isa.FlowNone} {
			if present {
				address++
			}
		}
	}
}

// putBlend follows BLEND with the call of a blend shader. With fixed-function
// blending the hardware skips the call, or ends; with a blend shader it ignores
// the BLEND's flow and runs on. A return address of zero ends the thread.
func (a *assembler) putBlend(blend isa.Inst) {
	link := isa.Inst{Op: isa.IAddImmI32, Dest: mali.RegLink, Src: [4]isa.Src{isa.Zero()}}
	if blend.Flow != isa.End {
		blend.Imm = 2
		link.Src[0], link.Imm = isa.S(isa.ProgramCounter), isa.InstSize
	}
	shader := blend.Src[0]
	shader.Index++
	a.put(&blend)
	a.put(&link)
	a.put(&isa.Inst{Op: isa.BranchZI, Src: [4]isa.Src{isa.Zero(), shader}, Modifiers: isa.Modifiers{Flags: isa.IfZero | isa.Absolute}})
}

func (a *assembler) put(in *isa.Inst) {
	word, err := isa.Encode(in)
	if err != nil {
		panic(err)
	}
	if a.trace != nil {
		a.traceStep(in)
	}
	a.bytes = binary.LittleEndian.AppendUint64(a.bytes, word)
	a.stats.AddWork(in)
}
