package bifrost

import (
	"math/bits"

	"github.com/shaderd/shaderd/backends/internal/mali/bifrost/isa"
)

// A window is the last 64 instructions of a run that are yet to be packed. A set of
// them is a word, with the latest in bit 0, so the dependency graph is a word for each.
type window struct {
	insts []instruction
	left  []uint32 // all that are yet to be packed, and those of the window that have been
	ids   [64]uint32

	pending, ready uint64
	blockers       [64]uint64 // what must be packed first, since it must run later
	// Each that is not ready watches only its earliest blocker, which is likely to be packed last.
	watchers [64]uint64

	byUnits [8]uint64 // those that have each unitSet
	sends   uint64
}

// lookAhead is the fewest instructions to choose among, while there are more.
const lookAhead = 24

func (w *window) inst(n int) *instruction { return &w.insts[w.ids[n&63]] }

// advance moves the window up, once most of it is packed.
func (w *window) advance() {
	if bits.OnesCount64(w.pending) >= lookAhead {
		return
	}
	kept := w.left[:len(w.left)-64]
	for rest := w.pending; rest != 0; {
		n := earliest(rest)
		kept, rest = append(kept, w.ids[n]), rest&^(1<<n)
	}
	w.open(kept)
}

func earliest(set uint64) int { return (bits.Len64(set) - 1) & 63 }

func (w *window) open(ids []uint32) {
	// By register and by kind of state: the instructions so far that write it, and those that use it at all.
	var registers [isa.NumRegs]struct{ writers, users uint64 }
	var states [8]struct{ writers, users uint64 }
	count := min(len(ids), 64)
	w.left, w.pending, w.ready, w.byUnits, w.sends = ids, 1<<count-1, 0, [len(w.byUnits)]uint64{}, 0
	for n := range count {
		id, own, blockers := ids[len(ids)-1-n], uint64(1)<<(n&63), uint64(0)
		in := &w.insts[id]
		for rest := in.writes | in.stagedWrites; rest != 0; rest &= rest - 1 {
			r := &registers[bits.TrailingZeros64(rest)&63]
			blockers, r.writers, r.users = blockers|r.users, own, own
		}
		for rest := in.ports | in.stagedReads; rest != 0; rest &= rest - 1 {
			r := &registers[bits.TrailingZeros64(rest)&63]
			blockers, r.users = blockers|r.writers, r.users|own
		}
		for rest := uint8(in.loads | in.stores); rest != 0; rest &= rest - 1 {
			if s := &states[bits.TrailingZeros8(rest)&7]; uint8(in.stores)&rest&-rest != 0 {
				blockers, s.writers, s.users = blockers|s.users, own, own
			} else {
				blockers, s.users = blockers|s.writers, s.users|own
			}
		}
		w.ids[n&63], w.blockers[n&63], w.watchers[n&63] = id, blockers&^own, 0
		w.watch(own, blockers&^own)
		if w.byUnits[in.units%8] |= own; in.traits&sends != 0 {
			w.sends |= own
		}
	}
}

// watch makes an instruction wait for the blockers that it has left, if any.
func (w *window) watch(own, blockers uint64) {
	if blockers == 0 {
		w.ready |= own
	} else {
		w.watchers[earliest(blockers)] |= own
	}
}

// take notes that instruction n has been packed.
func (w *window) take(n int) {
	w.pending, w.ready = w.pending&^(1<<(n&63)), w.ready&^(1<<(n&63))
	for rest := w.watchers[n&63]; rest != 0; rest &= rest - 1 {
		w.watch(rest&-rest, w.blockers[bits.TrailingZeros64(rest)&63]&w.pending)
	}
}
