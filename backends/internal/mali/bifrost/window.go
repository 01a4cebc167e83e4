package bifrost

import (
	"math/bits"

	"github.com/shaderd/shaderd/backends/internal/mali/bifrost/isa"
)

// A window is the last 64 entries of a run that are yet to be packed. A set of
// them is a word, with the latest in bit 0, so the dependency graph is a word for each.
type window struct {
	left     []entry // all that are yet to be packed, and those of the window that have been
	pending  uint64
	blockers [64]uint64         // what must be packed first, since it must run later
	byUnits  [inBoth + 1]uint64 // the entries that have each unitSet
	sends    uint64
}

// lookAhead is the fewest entries to choose among, while there are more.
const lookAhead = 24

func (w *window) entry(n int) *entry { return &w.left[len(w.left)-1-n] }

// advance moves the window up, once most of it is packed.
func (w *window) advance() {
	if len(w.left) <= 64 || bits.OnesCount64(w.pending) >= lookAhead {
		return
	}
	kept := w.left[:len(w.left)-64]
	for rest := w.pending; rest != 0; {
		n := 63 - bits.LeadingZeros64(rest)
		kept, rest = append(kept, *w.entry(n)), rest&^(1<<n)
	}
	w.open(kept)
}

func (w *window) open(entries []entry) {
	// By register and by kind of state: the entries so far that write it, and those that use it at all.
	var writers, users [isa.NumRegs]uint64
	var storers, accessors [8]uint64
	count := min(len(entries), 64)
	w.left, w.pending, w.byUnits, w.sends = entries, 1<<count-1, [len(w.byUnits)]uint64{}, 0
	for n := range count {
		e, own, blockers := w.entry(n), uint64(1)<<(n%64), uint64(0)
		for rest := e.writes; rest != 0; rest &= rest - 1 {
			r := bits.TrailingZeros64(rest) % isa.NumRegs
			blockers, writers[r], users[r] = blockers|users[r], own, own
		}
		for rest := e.reads; rest != 0; rest &= rest - 1 {
			r := bits.TrailingZeros64(rest) % isa.NumRegs
			blockers, users[r] = blockers|writers[r], users[r]|own
		}
		for rest := uint8(e.loads | e.stores); rest != 0; rest &= rest - 1 {
			if kind := bits.TrailingZeros8(rest) % 8; e.stores>>kind&1 != 0 {
				blockers, storers[kind], accessors[kind] = blockers|accessors[kind], own, own
			} else {
				blockers, accessors[kind] = blockers|storers[kind], accessors[kind]|own
			}
		}
		if w.blockers[n%64], w.byUnits[e.units] = blockers&^own, w.byUnits[e.units]|own; e.sends {
			w.sends |= own
		}
	}
}

// ready reports whether entry n can be packed next.
func (w *window) ready(n int) bool { return w.blockers[n%64]&w.pending == 0 }

func (w *window) anyReady(entries uint64) bool {
	for entries != 0 && !w.ready(bits.TrailingZeros64(entries)) {
		entries &= entries - 1
	}
	return entries != 0
}
