package midgard

import (
	"slices"

	"github.com/shaderd/shaderd/backends/internal/midgard/isa"
)

// usualWindow is how far up the program the scheduler looks. Staying near the
// program's own order is what keeps register pressure near the program's own.
const (
	usualWindow  = 20
	narrowWindow = 4
)

// A bundle is scheduled instructions, each as one more than its index. A test
// has the unit that its select or branch leaves it.
type bundle struct {
	kind   kind
	units  [isa.NumUnits]int32 // for a load/store or texture bundle, from the first on
	isTest isa.Units
	branch int32
	pool   pool
}

// A scheduler fills bundles from the end of each block to its start. It also
// gives out the registers for messages: a node takes its slot when its reader is
// placed, and gives it back once its writers are.
type scheduler struct {
	*code
	graph
	bundles []bundle

	window  int
	ready   []int32 // latest first
	placed  []bool
	latest  int32   // no instruction after this one is left
	writers []int32 // by node: how many are left to place
	held    []bool  // by node: it has its slot
	files   [spilledClass]file
	chosen  []int32 // placed, but not yet released
	// stuck says that all that was ready needed a register which shared coordinates were holding.
	stuck bool
}

func (s *scheduler) run(c *code, window int) {
	s.code, s.window, s.bundles, s.files = c, window, s.bundles[:0], [spilledClass]file{}
	s.build(c)
	s.stuck = false
	s.placed = append(s.placed[:0], make([]bool, len(c.insts))...)
	s.held = append(s.held[:0], make([]bool, len(c.nodes))...)
	s.writers = append(s.writers[:0], make([]int32, len(c.nodes))...)
	for i := range c.insts {
		if in := &c.insts[i]; in.kind != deleted {
			s.writers[in.dest]++
		}
	}
	for b := range c.blocks {
		c.blocks[b].firstBundle = int32(len(s.bundles))
		s.block(c.blocks[b])
		slices.Reverse(s.bundles[c.blocks[b].firstBundle:])
	}
}

func (s *scheduler) block(b block) {
	s.ready, s.latest = s.ready[:0], b.end-1
	for i := b.end - 1; i >= b.start; i-- {
		if s.placed[i] = s.insts[i].kind == deleted; !s.placed[i] && s.waits[i] == 0 {
			s.ready = append(s.ready, i)
		}
	}
	for len(s.ready) > 0 && !s.stuck {
		for s.placed[s.latest] {
			s.latest--
		}
		s.stuck = !s.fillBundle(s.window) && !s.fillBundle(len(s.insts))
	}
}

// wanted reports whether an instruction is within the window, or is holding up a scarce register.
func (s *scheduler) wanted(i int32, window int) bool {
	return int(s.latest-i) < 2*window-1 || s.held[s.insts[i].dest]
}

func (s *scheduler) fillBundle(window int) bool {
	var found [writeoutKind + 1]int
	first, starved := deleted, false
	for _, i := range s.ready {
		switch in := &s.insts[i]; {
		case !s.wanted(i, window):
		case !s.reserve(in, false):
			starved = true
		default:
			if found[in.kind]++; first == deleted {
				first = in.kind
			}
		}
	}
	// Arithmetic goes first while a message waits, so that loads pair up and textures
	// are read early; but not while something waits for the message's register.
	if found[aluKind] > 0 && (first == memoryKind && found[memoryKind] < 2 || first == textureKind && !starved) {
		first = aluKind
	}
	next := bundle{kind: first}
	switch first {
	case deleted:
		return false
	case aluKind, branchKind:
		next.kind = aluKind
		s.fillALU(&next, window)
	default:
		s.fillMessages(&next, window)
	}
	s.release(true)
	s.bundles = append(s.bundles, next)
	return true
}

func (s *scheduler) fillMessages(b *bundle, window int) {
	room, count := 1, 0
	if b.kind == memoryKind {
		room = 2
	}
	for n := 0; n < len(s.ready) && count < room; n++ {
		i := s.ready[n]
		in := &s.insts[i]
		if in.kind != b.kind || !s.wanted(i, window) || count == 1 && s.storesVarying(in) != s.storesVarying(&s.insts[b.units[0]-1]) || !s.reserve(in, true) {
			continue
		}
		b.units[count], count = i+1, count+1
		s.choose(n)
		n--
	}
}

func (c *code) storesVarying(in *inst) bool { return c.messages[in.extra].Op == isa.StoreVarying }

func (s *scheduler) choose(n int) {
	i := s.ready[n]
	s.ready, s.placed[i], s.chosen = slices.Delete(s.ready, n, n+1), true, append(s.chosen, i)
}

// release lets go of what the chosen instructions were holding back: after a bundle's second stage, or after all of it.
func (s *scheduler) release(wholeBundle bool) {
	for _, i := range s.chosen {
		for n := s.first[i]; n < s.first[i+1]; n++ {
			e := &s.edges[n]
			if e.to < 0 || e.late && !wholeBundle {
				continue
			}
			if s.waits[e.to]--; s.waits[e.to] == 0 {
				s.makeReady(e.to)
			}
			e.to = -1
		}
		if dest := s.insts[i].dest; wholeBundle && s.held[dest] {
			if s.writers[dest]--; s.writers[dest] == 0 {
				s.files[s.nodes[dest].class].release(&s.nodes[dest])
			}
		}
	}
	if wholeBundle {
		s.chosen = s.chosen[:0]
	}
}

func (s *scheduler) makeReady(i int32) {
	at := len(s.ready)
	for s.ready = append(s.ready, i); at > 0 && s.ready[at-1] < i; at-- {
		s.ready[at] = s.ready[at-1]
	}
	s.ready[at] = i
}

// reserve finds slots for an instruction's operands that need special registers, and keeps them if told to.
func (s *scheduler) reserve(in *inst, keep bool) bool {
	if !in.readsSpecial {
		return true
	}
	files := s.files
	var taken [4]uint32
	for j, o := range in.src {
		if o.kind != inNode || s.held[o.index] || slices.Contains(taken[:j], o.index) {
			continue
		}
		n, base := &s.nodes[o.index], isa.RegTexture
		switch n.class {
		case workClass, spilledClass:
			continue
		case addressClass:
			base = isa.RegAddress
		case texelClass:
			n.lanes = 15 // one texture's result must not share a register with another's
		}
		if taken[j] = o.index; !files[n.class].take(n, base) {
			return false
		}
	}
	for _, index := range taken {
		if keep && index != 0 {
			s.files, s.held[index] = files, true
		}
	}
	return true
}
