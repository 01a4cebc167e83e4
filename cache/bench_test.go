package cache

import (
	"bytes"
	"testing"
)

func BenchmarkGet(b *testing.B) {
	const entries = 20_000
	c := open(b, filled(b, entries), 0)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if _, ok := c.Get(keyOf(i % entries)); !ok {
			b.Fatal("miss")
		}
	}
}

// BenchmarkPut includes the time to get the entries onto the disk.
func BenchmarkPut(b *testing.B) {
	c := open(b, b.TempDir(), 0)
	value := valueOf(1)
	b.SetBytes(int64(len(value)))
	for i := range b.N {
		c.Put(keyOf(i), value)
	}
	check(b, c.Flush())
}

func BenchmarkImport(b *testing.B) {
	const entries = 20_000
	bundle := open(b, filled(b, entries), 0).export(nil)
	for b.Loop() {
		_, err := open(b, b.TempDir(), 0).Import(bytes.NewReader(bundle))
		check(b, err)
	}
	b.ReportMetric(float64(entries*b.N)/b.Elapsed().Seconds(), "entries/s")
}
