package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

func TestFileKeepsToTheCap(t *testing.T) {
	t.Parallel()
	const limit = 2 << 20
	c := open(t, t.TempDir(), limit)
	for i := 0; i < 6000; i += 200 {
		c.fill(i, i+200)
		if size := c.stats().FileBytes; size > limit*3/2 {
			t.Fatalf("after %d entries the file has %d bytes", i+200, size)
		}
	}
	c.wantAll(5700, 6000)
	if stats := c.stats(); stats.Bytes < limit/3 || int(stats.Entries) != c.hits(0, 6000) {
		t.Errorf("stats: %+v", stats)
	}
}

func TestEntriesInUseAreKept(t *testing.T) {
	t.Parallel()
	c := open(t, t.TempDir(), 2<<20)
	c.fill(0, 100)
	for i := 100; i < 3000; i += 100 {
		c.wantAll(0, 50)
		c.fill(i, i+100)
	}
	if n := c.hits(50, 100); n != 0 {
		t.Errorf("%d unused entries outlived twice the cap", n)
	}
}

func TestHitsDoNotKeepWriting(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		limit       int64
		firstWrites bool
	}{"far below the cap": {0, false}, "near the cap": {4 << 20, true}} {
		dir := t.TempDir()
		c := open(t, dir, test.limit)
		c.fill(0, 800)
		for pass, wantWrite := range []bool{test.firstWrites, false, false} {
			before := readDatabase(t, dir)
			c.wantAll(0, 800)
			check(t, c.Flush())
			if wrote := !bytes.Equal(before, readDatabase(t, dir)); wrote != wantWrite {
				t.Errorf("%s: pass %d wrote: %v", name, pass, wrote)
			}
		}
	}
}

func TestLoweringTheCapFreesDiskAndKeepsWhatIsUsed(t *testing.T) {
	t.Parallel()
	dir := filled(t, 4000)
	later := open(t, dir, 0)
	later.now = func() time.Time { return time.Now().Add(48 * time.Hour) }
	later.wantAll(0, 50)
	check(t, later.Close())

	const limit = 1 << 20
	check(t, open(t, dir, limit).Close())
	c := open(t, dir, 0)
	if stats := c.stats(); stats.FileBytes > limit*3/2 || stats.MaxBytes != limit {
		t.Errorf("stats: %+v", stats)
	}
	c.wantAll(0, 50)
	c.wantAll(3950, 4000)
}

func TestCompactionLosesNothingWrittenMeanwhile(t *testing.T) {
	t.Parallel()
	dir := filled(t, 3000)
	var users sync.WaitGroup
	for range 2 {
		users.Go(func() {
			c := open(t, dir, 0)
			for range 3 {
				if err := c.GC(); err != nil {
					t.Error(err)
				}
			}
		})
	}
	c := open(t, dir, 0)
	for i := 3000; i < 3400; i += 10 {
		c.fill(i, i+10)
		c.wantAll(i-100, i)
	}
	users.Wait()
	c.wantAll(0, 3400)
	if _, err := os.Stat(filepath.Join(dir, fileName+".next")); err == nil || c.stats().Entries != 3400 {
		t.Errorf("temporary file: %v; stats: %+v", err, c.stats())
	}
}
