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
