package adrenoabi

// The lanes in a wave. Vertex shaders always run narrow.
const (
	NarrowWave = 64
	WideWave   = 128
)

// MaxWaves is the most waves that a shader processor holds.
const MaxWaves = 16

// A GPU is what differs between the a6xx parts (Mesa: freedreno_devices.py).
type GPU struct {
	Name string
	// RegisterFile is the registers of four components that a pair of narrow waves could have, if alone.
	RegisterFile int
	// Gen4 marks the A660's generation, with getfiberid, getlast, brcst.active,
	// sad, a scalar ALU and 16-bit access to buffers.
	Gen4 bool
}

// A630 returns the Adreno 630.
func A630() GPU { return GPU{Name: "adreno-630", RegisterFile: 96} }

// A660 returns the Adreno 660.
func A660() GPU { return GPU{Name: "adreno-660", RegisterFile: 64, Gen4: true} }

// Waves returns how many waves the register file has room for. They come in pairs.
func (g GPU) Waves(registers, threadSize int) int {
	return min(g.RegisterFile/max(registers*threadSize/NarrowWave, 1)*2, MaxWaves)
}

// BufferSizeShift returns the log2 of the bytes in which resinfo measures a storage buffer.
func (g GPU) BufferSizeShift() uint32 {
	if g.Gen4 {
		return 1
	}
	return 2
}
