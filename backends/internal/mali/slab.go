package mali

// A Slab hands out the short lists of a result. It allocates for many results at once, and never uses memory twice.
type Slab[T any] struct{ rest []T }

const slabLength = 64

// List returns an empty list with room for n elements, or nil if n is 0.
func (s *Slab[T]) List(n int) []T {
	if n == 0 {
		return nil
	}
	if n > len(s.rest) {
		s.rest = make([]T, max(n, slabLength))
	}
	list := s.rest[:0:n]
	s.rest = s.rest[n:]
	return list
}

// Clone returns a copy of a list.
func (s *Slab[T]) Clone(list ...T) []T { return append(s.List(len(list)), list...) }
