package mali

import (
	"slices"
	"testing"
)

func TestListsFromASlabNeverOverlap(t *testing.T) {
	var slab Slab[int]
	var lists [][]int
	for n := range 2 * slabLength {
		lists = append(lists, slab.Clone(slices.Repeat([]int{n}, n)...))
	}
	for n := range lists {
		lists[n] = append(lists[n], n)
	}
	for n, list := range lists {
		if !slices.Equal(list, slices.Repeat([]int{n}, n+1)) {
			t.Errorf("list %d is %v", n, list)
		}
	}
}
