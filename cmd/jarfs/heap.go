package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const defaultGCPercent = 100

// setGCPercent leaves a user's own setting alone.
func setGCPercent(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

func afterNextCollection(do func()) { runtime.AddCleanup(new(*int), func(do func()) { do() }, do) }

// collectLate is for a process that is about to index jars. Nearly all that it allocates stays in use,
// so the first collection waits for a heap of 64 MiB, and not 4. After that, pace takes over.
func collectLate(pace func()) {
	setGCPercent(16 * defaultGCPercent)
	afterNextCollection(pace)
}

func paceAsUsual() { setGCPercent(defaultGCPercent) }

// paceTightly leaves less room for garbage than Go's default, which is as much again as is in use.
// A server's heap is mostly its index, which has no pointers and so is cheap to collect around.
// A fixed percentage would either waste memory on a large heap, or collect a small one all the time.
func paceTightly() {
	const room, leastPercent = 4 << 20, 15
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := 100 * room / max(live[0].Value.Uint64(), 1)
	setGCPercent(int(min(max(percent, leastPercent), defaultGCPercent)))
	afterNextCollection(paceTightly)
}

// returnMemory is for a process that is about to go idle, and would sit on its garbage.
func returnMemory() {
	runtime.GC() // it takes two collections to empty the pools
	debug.FreeOSMemory()
}
