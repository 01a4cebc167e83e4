package simulator

import (
	"github.com/shaderd/shaderd/backends/internal/mali/driver"
	"github.com/shaderd/shaderd/backends/internal/mali/maliabi"
	"github.com/shaderd/shaderd/backends/internal/mali/valhall/isa"
	"github.com/shaderd/shaderd/internal/sim"
)

// preloads are the values that the hardware has ready for a thread.
type preloads map[maliabi.Preloaded]uint32

// newWarp returns a warp for up to sixteen of count invocations, from first on.
func (r *run) newWarp(p *program, first, count int, start func(*thread) preloads) *warp {
	w := &warp{run: r, program: p, threads: make([]thread, min(count-first, isa.WarpSize))}
	for reg := range w.origins {
		w.origins[reg] = origin{cause: neverWritten, reg: isa.Reg(reg)}
	}
	for lane := range w.threads {
		t := &w.threads[lane]
		t.lane, t.index, t.scratch = lane, first+lane, privateMemory(r.meta.ScratchSize)
		values := start(t)
		for reg := range t.regs {
			t.regs[reg] = undefined
			if p.PreloadMask.Has(reg) {
				if value, ok := values[maliabi.ValhallPreloads(r.meta.Stage)[reg]]; ok {
					t.regs[reg] = word{bits: value}
				}
			}
		}
	}
	return w
}

func (r *run) shadeVertices(p *program) error {
	job := r.job
	for first := 0; first < len(job.Vertices); first += isa.WarpSize {
		w := r.newWarp(p, first, len(job.Vertices), func(t *thread) preloads {
			t.outputs = privateMemory(outputSize)
			return preloads{
				maliabi.OutputIndex: t.outputIndex(),
				maliabi.VertexID:    job.FirstVertex + uint32(t.index),
				maliabi.InstanceID:  job.Instance - job.FirstInstance,
			}
		})
		if err := w.execute(); err != nil {
			return err
		}
		for lane := range w.threads {
			w.collectVertex(&w.threads[lane])
		}
	}
	return nil
}

func (r *run) shadeQuads(p *program) error {
	job := r.job
	for first := 0; first < 4*len(job.Quads); first += isa.WarpSize {
		w := r.newWarp(p, first, 4*len(job.Quads), func(t *thread) preloads {
			quad, pixel := r.pixel(t)
			t.helper = !quad.Covers(pixel)
			return driver.FragmentIDs(job, t.index)
		})
		if err := w.execute(); err != nil {
			return err
		}
	}
	return nil
}

// pixel returns a fragment thread's quad and its place there.
func (r *run) pixel(t *thread) (*sim.Quad, int) { return &r.job.Quads[t.index/4], t.index % 4 }

func (r *run) dispatch(p *program) error {
	size := r.meta.WorkgroupSize
	count := size[0] * size[1] * size[2]
	for group := range r.job.Workgroups() {
		copy(r.shared, sim.Uninitialised(len(r.shared)))
		var warps []*warp
		for first := 0; first < count; first += isa.WarpSize {
			warps = append(warps, r.newWarp(p, first, count, func(t *thread) preloads {
				return driver.ComputeIDs(size, group, t.index)
			}))
		}
		if err := driver.RunWorkgroup(warps, (*warp).execute, (*warp).leaveBarrier); err != nil {
			return err
		}
	}
	return nil
}

func bit(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}
