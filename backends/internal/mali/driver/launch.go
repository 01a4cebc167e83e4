package driver

import (
	"github.com/shaderd/shaderd/backends/internal/mali/maliabi"
	"github.com/shaderd/shaderd/internal/sim"
)

// ComputeIDs returns what the hardware preloads for one invocation of a workgroup.
func ComputeIDs(size [3]int, group [3]uint32, index int) map[maliabi.Preloaded]uint32 {
	local := sim.LocalID(index, size)
	global := func(axis int) uint32 { return group[axis]*uint32(size[axis]) + local[axis] }
	return map[maliabi.Preloaded]uint32{
		maliabi.LocalIDXY: local[0] | local[1]<<16, maliabi.LocalIDZ: local[2],
		maliabi.WorkgroupIDX: group[0], maliabi.WorkgroupIDY: group[1], maliabi.WorkgroupIDZ: group[2],
		maliabi.GlobalIDX: global(0), maliabi.GlobalIDY: global(1), maliabi.GlobalIDZ: global(2),
	}
}

// FragmentIDs returns what the hardware can preload for one pixel of a job.
func FragmentIDs(job *sim.Job, index int) map[maliabi.Preloaded]uint32 {
	quad, pixel := &job.Quads[index/4], index%4
	x, y := quad.Pixel(pixel)
	inputs, covered := &quad.Inputs[pixel].Slots, uint32(quad.Covered>>pixel&1)
	ids := map[maliabi.Preloaded]uint32{
		maliabi.PrimitiveID: inputs[sim.PrimitiveID][0], maliabi.Layer: inputs[sim.Layer][0], maliabi.BackFacing: 0,
		maliabi.PixelXY: uint32(x) | uint32(y)<<16, maliabi.Coverage: covered, maliabi.SampleMaskAndID: covered,
	}
	if job.BackFacing {
		ids[maliabi.BackFacing] = 1
	}
	return ids
}

// RunWorkgroup runs each warp as far as it can go before starting the next, so that a
// missing barrier shows. Release lets a warp past a barrier, and reports whether it was at one.
func RunWorkgroup[Warp any](warps []Warp, execute func(Warp) error, release func(Warp) bool) error {
	for waiting := true; waiting; {
		waiting = false
		for _, w := range warps {
			if err := execute(w); err != nil {
				return err
			}
			waiting = release(w) || waiting
		}
	}
	return nil
}
