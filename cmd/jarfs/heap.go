package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// keepHeapTight has the collector leave less room for garbage than Go's default, which is as much
// again as is in use. A server's heap is mostly its index, which has no pointers and is cheap to keep.
// A fixed percentage would either waste that much on a large heap, or collect a small one all the time.
func keepHeapTight() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const room, leastPercent, defaultPercent = 4 << 20, 15, 100
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := 100 * room / max(live[0].Value.Uint64(), 1)
	debug.SetGCPercent(int(min(max(percent, leastPercent), defaultPercent)))
	runtime.AddCleanup(new(*int), func(struct{}) { keepHeapTight() }, struct{}{}) // after the next collection
}
