package valhall

import "github.com/shaderd/shaderd/backends/internal/mali/valhall/isa"

// A source can be marked as its register's last use, which lets the hardware
// drop the value from its register cache without writing it back. A register
// that a message in flight may still read must not be marked.

// markLastUses marks the sources in code, using liveAt for the registers live
// at each join, and returns the registers that are live on entry.
func markLastUses(code []instruction, liveAt []uint64) uint64 {
	for {
		var live uint64
		stale := false // a back edge saw less than its header turned out to need
		loops := false
		for i := len(code) - 1; i >= 0; i-- {
			in := &code[i]
			if in.Op == isa.BranchZ {
				if isJump(&in.Inst) {
					live = 0
				}
				live |= liveAt[code[in.target].join]
				loops = loops || int(in.target) <= i
			}
			live &^= in.writes
			// A blend shader reads the coverage after BLEND has.
			if in.Op != isa.Blend {
				markSources(in, live|in.inUse|uint64(1<<in.StagingCount-1)<<in.Staging)
			}
			live |= in.reads
			if in.join != 0 && live != liveAt[in.join] {
				liveAt[in.join], stale = live, stale || loops
			}
		}
		if !stale {
			return live
		}
	}
}

// markSources marks the sources that lie wholly outside the registers in keep.
func markSources(in *instruction, keep uint64) {
	if in.readsPair {
		keep |= keep >> 1 & (1 << (in.Src[0].Index % 64))
	}
	// Which sources die is too irregular for a branch predictor.
	for n := range in.Src {
		src, isRegister := &in.Src[n], uint64(0)
		if src.Kind == isa.Register {
			isRegister = 1
		}
		src.Flags = src.Flags&^isa.Last | isa.Last*isa.SrcFlags(isRegister&^(keep>>(src.Index%64)))
	}
}
