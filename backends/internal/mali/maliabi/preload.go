package maliabi

import (
	"fmt"
	"strconv"

	"github.com/shaderd/shaderd/internal/abi"
)

// Preloaded names a value that the hardware puts in a register before a thread starts.
type Preloaded string

// The preloaded values, by stage.
const (
	OutputIndex Preloaded = "output_index"  // the operand of LEA_BUF_IMM
	VertexID    Preloaded = "vertex_id"     // includes the first vertex
	InstanceID  Preloaded = "instance_id"   // does not include the first instance
	RawVertexID Preloaded = "raw_vertex_id" // Bifrost: counts from 0

	PrimitiveID     Preloaded = "primitive_id"
	BackFacing      Preloaded = "back_facing"        // zero for a front face
	PixelXY         Preloaded = "pixel_xy"           // two 16-bit whole numbers
	Coverage        Preloaded = "coverage"           // the operand of ATEST
	SampleMaskAndID Preloaded = "sample_mask_and_id" // the mask, and the id in bits 16-20
	Layer           Preloaded = "layer"

	LocalIDXY    Preloaded = "local_id_xy" // two 16-bit numbers
	LocalIDZ     Preloaded = "local_id_z"  // in the low half
	WorkgroupIDX Preloaded = "workgroup_id_x"
	WorkgroupIDY Preloaded = "workgroup_id_y"
	WorkgroupIDZ Preloaded = "workgroup_id_z"
	GlobalIDX    Preloaded = "global_id_x"
	GlobalIDY    Preloaded = "global_id_y"
	GlobalIDZ    Preloaded = "global_id_z"
)

// The registers are fixed by the hardware (Mesa: pan_make_preload).
var (
	vertexPreloads        = [64]Preloaded{59: OutputIndex, VertexID, InstanceID}
	bifrostVertexPreloads = [64]Preloaded{61: RawVertexID, InstanceID}
	fragmentPreloads      = [64]Preloaded{57: PrimitiveID, BackFacing, PixelXY, Coverage, SampleMaskAndID, Layer}
	computePreloads       = [64]Preloaded{
		55: LocalIDXY, LocalIDZ, WorkgroupIDX, WorkgroupIDY, WorkgroupIDZ, GlobalIDX, GlobalIDY, GlobalIDZ,
	}
)

// ValhallPreload returns what Valhall can preload into a register, or "".
func ValhallPreload(stage abi.Stage, register int) Preloaded {
	switch stage {
	case abi.Vertex:
		return vertexPreloads[register]
	case abi.Fragment:
		return fragmentPreloads[register]
	default:
		return computePreloads[register]
	}
}

// BifrostPreload returns what Bifrost can preload into a register, or "".
func BifrostPreload(stage abi.Stage, register int) Preloaded {
	if stage == abi.Vertex {
		return bifrostVertexPreloads[register]
	}
	if value := ValhallPreload(stage, register); value != Layer {
		return value
	}
	return ""
}

// BifrostProgram describes a shader's one program, which reads the registers in live on entry.
func BifrostProgram(stage abi.Stage, workRegisters int, live RegisterMask) Program {
	return Program{Name: Main, WorkRegisters: workRegisters, PreloadMask: live}.naming(stage, BifrostPreload)
}

// ValhallProgram describes a program that reads the registers in live on entry.
func ValhallProgram(stage abi.Stage, name ProgramName, offset, workRegisters int, live RegisterMask) Program {
	return Program{Name: name, Offset: offset, WorkRegisters: workRegisters, PreloadMask: live}.naming(stage, ValhallPreload)
}

// naming fills in Preload from PreloadMask.
func (p Program) naming(stage abi.Stage, preload func(abi.Stage, int) Preloaded) Program {
	for register := range 64 {
		if value := preload(stage, register); p.PreloadMask.Has(register) && value != "" {
			if p.Preload == nil {
				p.Preload = make(map[Preloaded]int)
			}
			p.Preload[value] = register
		}
	}
	return p
}

// A RegisterMask has bit n set for register n. In JSON it is a hexadecimal
// string, since a number there may hold only 53 bits.
type RegisterMask uint64

// Has reports whether the mask includes a register.
func (m RegisterMask) Has(register int) bool { return m>>register&1 != 0 }

// MarshalText implements encoding.TextMarshaler.
func (m RegisterMask) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "0x%016x", uint64(m)), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (m *RegisterMask) UnmarshalText(text []byte) error {
	v, err := strconv.ParseUint(string(text), 0, 64)
	*m = RegisterMask(v)
	return err
}
