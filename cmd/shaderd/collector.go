package main

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	// These bound how much the heap grows between collections.
	leastRoom    = 32 << 20
	leastPercent = 14
	mostPercent  = 400
	// quietTime without a collection means that the work is over.
	quietTime = 3 * time.Second
)

// paceCollector lets the heap grow by a seventh between collections, or by
// leastRoom if that is more. Go's default, to double, would hold hundreds of
// megabytes of garbage for months beside a large tree.
var paceCollector = sync.OnceFunc(func() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	pace := func() {
		debug.SetGCPercent(int(min(max(100*leastRoom/(memoryMetric("/gc/heap/live:bytes")+1), leastPercent), mostPercent)))
	}
	pace()
	go func() {
		for ; ; pace() {
			select {
			case <-nextCollection():
			case <-time.After(quietTime):
				restCollector()
			}
		}
	}()
})

// restCollector gives spare memory back to the system, and returns when new work has filled the usual room.
// A limit stands in for the percentage meanwhile, since with one Go collects every two minutes, even at rest.
func restCollector() {
	debug.FreeOSMemory()
	held := memoryMetric("/memory/classes/total:bytes") - memoryMetric("/memory/classes/heap/released:bytes")
	debug.SetMemoryLimit(held + max(leastRoom, held*leastPercent/100))
	debug.SetGCPercent(-1)
	<-nextCollection()
	debug.SetMemoryLimit(math.MaxInt64)
}

// nextCollection returns a channel that is closed after it, by the cleanup of an object that nothing holds.
func nextCollection() <-chan struct{} {
	done := make(chan struct{})
	runtime.AddCleanup(new([64]byte), func(done chan struct{}) { close(done) }, done)
	return done
}

func memoryMetric(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
