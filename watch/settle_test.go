package watch

import (
	"testing"
	"time"
)

func TestSettling(t *testing.T) {
	r := newRig(t)
	r.write("empty", "")
	start := time.Now()
	for _, c := range []struct {
		name, path string
		rewritten  bool
		want       time.Duration
	}{
		{"a saved file", "root/a.frag", false, quiet},
		{"a truncated file", "empty", false, grace},
		{"a deleted file", "missing", false, grace},
		{"a file that never rests", "root/a.frag", true, maxHold},
	} {
		s := newSettler()
		paths := []string{r.path(c.path)}
		s.touch(paths, start)
		var held time.Duration
		for ; held < 2*maxHold && len(s.take(start.Add(held))) == 0; held += time.Millisecond {
			if c.rewritten {
				s.touch(paths, start.Add(held))
			}
		}
		if held != c.want {
			t.Errorf("%s was held for %v, want %v", c.name, held, c.want)
		}
	}
}
