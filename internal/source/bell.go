package source

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
)

// maxWatches leaves the user's other programs half of the kernel's smallest allowance.
const maxWatches = 4096

// A Bell rings when Files may have changed. It is a hint: where inotify is used up or blind, it is silent.
// The zero value watches nothing.
type Bell struct {
	paths   map[string]bool
	watcher *fsnotify.Watcher
	rung    chan struct{}
}

// Watch listens for changes to f instead. It reports whether those are other paths than before.
func (b *Bell) Watch(f Files) bool {
	paths := f.paths()
	if maps.Equal(paths, b.paths) {
		return false
	}
	b.Close()
	*b = Bell{paths: paths, rung: make(chan struct{}, 1)}
	if b.watcher, _ = fsnotify.NewWatcher(); b.watcher == nil {
		return true
	}
	go listen(b.watcher, paths, b.rung)
	dirs := map[string]bool{}
	for path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			path = filepath.Dir(path)
		}
		dirs[path] = true
	}
	shallowFirst := slices.SortedFunc(maps.Keys(dirs), func(a, b string) int { return len(a) - len(b) })
	for _, dir := range shallowFirst[:min(len(dirs), maxWatches)] {
		_ = b.watcher.Add(dir)
	}
	return true
}

// listen ends with its watcher.
func listen(watcher *fsnotify.Watcher, paths map[string]bool, rung chan<- struct{}) {
	for {
		select {
		case event, open := <-watcher.Events:
			if !open {
				return
			} else if !paths[event.Name] && !paths[filepath.Dir(event.Name)] {
				continue // a jar's neighbour
			}
		case <-watcher.Errors: //nolint:errcheck // Events were lost, whatever the cause.
		}
		select {
		case rung <- struct{}{}:
		default:
		}
	}
}

// Rung gives a value once it has rung.
func (b *Bell) Rung() <-chan struct{} { return b.rung }

// AwaitQuiet waits for a pause in the ringing, so that a jar which is being copied is not left out in between.
func (b *Bell) AwaitQuiet(limit time.Duration) {
	const pause = 30 * time.Millisecond
	for start := time.Now(); time.Since(start) < limit; {
		time.Sleep(pause)
		select {
		case <-b.rung:
		default:
			return
		}
	}
}

// Close stops the ringing, until the next Watch.
func (b *Bell) Close() {
	if watcher := b.watcher; watcher != nil {
		go func() { _ = watcher.Close() }() // the kernel takes its time
	}
	*b = Bell{}
}
