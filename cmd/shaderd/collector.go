package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector lets the heap grow by a seventh between collections, or
// by 32 MiB if that is more. Go's default, to double, would hold hundreds of
// megabytes of garbage for months beside a large tree.
func paceCollector() {
	const leastRoom, leastPercent, mostPercent = 32 << 20, 14, 400
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(max(100*leastRoom/(live[0].Value.Uint64()+1), leastPercent), mostPercent)))
	// The cleanup of an object that nothing holds runs after the next collection.
	runtime.AddCleanup(new([64]byte), func(struct{}) { paceCollector() }, struct{}{})
}
