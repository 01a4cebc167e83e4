package simulator

import (
	"github.com/shaderd/shaderd/backends/internal/mali/bifrost/isa"
	"github.com/shaderd/shaderd/backends/internal/mali/driver"
	"github.com/shaderd/shaderd/backends/internal/mali/maliabi"
	"github.com/shaderd/shaderd/internal/sim"
)

// preloads are the values that the hardware has ready for a thread.
type preloads map[maliabi.Preloaded]uint32

// newWarp returns a warp for up to eight of count invocations, from first on.
func (r *run) newWarp(first, count int, start func(*thread) preloads) *warp {
	w := &warp{run: r, threads: make([]thread, min(count-first, isa.WarpSize))}
	for lane := range w.threads {
		t := &w.threads[lane]
		t.lane, t.index, t.scratch = lane, first+lane, sim.Uninitialised(r.meta.ScratchSize)
		t.waited = uint8(bit(r.meta.WaitForDepth)<<isa.DepthSlot | bit(r.meta.WaitForColor)<<isa.ColorSlot)
		values := start(t)
		for reg := range t.regs {
			if t.regs[reg] = undefined; !r.program.PreloadMask.Has(reg) {
				continue
			}
			if value, ok := values[maliabi.BifrostPreloads(r.meta.Stage)[reg]]; ok {
				t.regs[reg] = word(value)
			}
		}
	}
	return w
}

func (r *run) shadeVertices() error {
	count := len(r.job.Vertices)
	r.result.Outputs = make([]sim.Output, count)
	for first := 0; first < count; first += isa.WarpSize {
		w := r.newWarp(first, count, func(t *thread) preloads {
			return preloads{maliabi.RawVertexID: uint32(t.index), maliabi.InstanceID: r.job.Instance - r.job.FirstInstance}
		})
		if err := w.execute(); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) shadeQuads() error {
	count := 4 * len(r.job.Quads)
	r.result.Outputs = make([]sim.Output, count)
	for first := 0; first < count; first += isa.WarpSize {
		w := r.newWarp(first, count, r.startFragment)
		w.preloadMessages()
		if err := w.execute(); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) startFragment(t *thread) preloads {
	quad, pixel := r.pixel(t)
	t.helper = !quad.Covers(pixel)
	r.result.Outputs[t.index].Discarded = t.helper
	return driver.FragmentIDs(r.job, t.index)
}

// pixel returns a fragment thread's quad and its place there.
func (r *run) pixel(t *thread) (*sim.Quad, int) { return &r.job.Quads[t.index/4], t.index % 4 }

// preloadMessages does what the metadata asks for before a fragment shader starts.
func (w *warp) preloadMessages() {
	for _, m := range w.meta.Messages {
		if m.Register < 0 || m.Register > 4 || m.Components < 1 || m.Components > 4 {
			w.fault("it fills registers other than r0 to r7")
			return
		}
		for lane := range w.threads {
			t := &w.threads[lane]
			v := w.varying(t, m.Varying, false)
			if m.Operation == maliabi.SampleAtVarying {
				v = w.sampleAtVarying(t, m.Varying, m.Texture, !m.ZeroLOD, m.Skip)
			}
			copy(t.regs[m.Register:], pack(v, m.Components, m.Type == "f16"))
		}
	}
}

func (r *run) dispatch() error {
	r.shared = make([]byte, r.meta.SharedSize)
	r.sharedAddress = r.Memory.Map(r.shared)
	size := r.meta.WorkgroupSize
	count := size[0] * size[1] * size[2]
	for group := range r.job.Workgroups() {
		copy(r.shared, sim.Uninitialised(len(r.shared)))
		var warps []*warp
		for first := 0; first < count; first += isa.WarpSize {
			warps = append(warps, r.newWarp(first, count, func(t *thread) preloads { return driver.ComputeIDs(size, group, t.index) }))
		}
		if err := driver.RunWorkgroup(warps, (*warp).execute, (*warp).leaveBarrier); err != nil {
			return err
		}
	}
	return nil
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

func bit(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}
