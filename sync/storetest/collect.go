package storetest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	jarsync "jarfs/sync"
)

func (f fixture) wantCollected(age time.Duration, want ...string) {
	f.Helper()
	f.wantCollectedBy(f.library(timeout, nil), age, want...)
}

// wantCollectedBy makes a dry run first, which must name the same.
func (f fixture) wantCollectedBy(l *jarsync.Library, age time.Duration, want ...string) {
	f.Helper()
	for _, dryRun := range []bool{true, false} {
		garbage, err := l.Collect(f.Context(), age, dryRun)
		f.must(err)
		var got []string
		for _, g := range garbage {
			got = append(got, g.Path)
			if _, err := f.store.Stat(f.Context(), g.Path); errors.Is(err, fs.ErrNotExist) == dryRun {
				f.Errorf("%s after a run that is dry: %t: %v", g.Path, dryRun, err)
			}
		}
		if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			f.Fatalf("collected %q, want %q", got, want)
		}
	}
}

// aged shows the files that a store has now as older than they are.
type aged struct {
	jarsync.Store
	by    time.Duration
	until time.Time
}

func (f fixture) agedStore(by time.Duration) jarsync.Store {
	until := time.Now()
	// Later files must be younger by the kernel's clock for files, which lags, and in HDFS's milliseconds.
	for now := (unix.Timespec{}); time.Unix(now.Unix()).Sub(until) <= time.Millisecond; time.Sleep(time.Millisecond) {
		f.must(unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &now))
	}
	return aged{f.store, by, until}
}

func (f fixture) aged(by time.Duration) *jarsync.Library {
	return jarsync.NewLibrary(f.agedStore(by), timeout)
}

func (a aged) List(ctx context.Context, dir string) ([]jarsync.Entry, error) {
	entries, err := a.Store.List(ctx, dir)
	for i, e := range entries {
		if !e.ModTime.After(a.until) {
			entries[i].ModTime = e.ModTime.Add(-a.by)
		}
	}
	return entries, err
}

const day = 24 * time.Hour

func collectGoesByTheLastUse(f fixture) {
	f.publish("a", jarsync.Uploaded)
	f.handOut("a", "b", "c")
	f.put(".jarfs/pinned/notes/keep", "not ours")
	f.put(".jarfs/used/.nfs0001", "not ours")
	later := f.aged(10 * day)
	f.handOut("b")
	f.wantCollectedBy(later, 11*day)
	f.wantCollectedBy(later, 9*day, pinOf("a"), pinOf("c"))
	f.wantPublished("a")
	f.want(pinOf("b"), "b")
	if pins, receipts := f.list(".jarfs/pinned"), f.list(".jarfs/used"); len(pins) != 2 || len(receipts) != 2 || f.list(".jarfs/runs") != nil {
		f.Errorf("left: %q, %q and %q", pins, receipts, f.list(".jarfs/runs"))
	}

	// Without its record, nothing is known of a pin's use.
	f.put(".jarfs/used/"+f.list(".jarfs/used")[1], "jarfs pins 1\n")
	if _, err := later.Collect(f.Context(), 9*day, false); err == nil || !strings.Contains(err.Error(), "damaged") {
		f.Errorf("with a damaged receipt: %v", err)
	}
	f.want(pinOf("b"), "b")
}

func collectRemovesWhatIsAbandoned(f fixture) {
	f.put(".jarfs/tmp/DEAD/DEAD.data", "part")
	f.put(".jarfs/slot/b.jar/DEAD.sum", "sum")
	f.put(pinOf("a"), "a")
	f.put(".jarfs/runs/KILLED/pins", "jarfs pins 1\n"+pinOf("a")+"\n")
	f.put(".jarfs/runs/KILLED/classes.jar", "lent")
	f.wantCollected(0)
	later := f.aged(2 * time.Hour)
	upload := f.library(timeout, nil).NewUpload(jarOf("new"))
	f.must(upload.Send(f.Context()))
	f.wantCollectedBy(later, day, ".jarfs/tmp/DEAD", ".jarfs/slot/b.jar")
	f.wantCollectedBy(later, time.Hour, ".jarfs/runs/KILLED", pinOf("a"))

	// A writer that only seemed dead starts again.
	f.wantCollectedBy(f.aged(2*time.Hour), day, ".jarfs/tmp/"+f.list(".jarfs/tmp")[0])
	_, err := upload.Commit(f.Context())
	f.must(err)
	f.wantPublished("new")
}

// interrupted returns a library on store that stops before its nth call, until between has returned.
// It reports whether it came that far.
func interrupted(store jarsync.Store, n int, between func()) (l *jarsync.Library, reached func() bool) {
	var turn sync.Mutex
	return jarsync.NewLibrary(hooked{store, func(_ context.Context, _ string, call func() error) error {
		turn.Lock()
		defer turn.Unlock()
		if n--; n == 0 {
			between()
		}
		return call()
	}}, timeout), func() bool { return n <= 0 }
}

func runAtEveryStepOfCollect(f fixture) {
	for n, more := 1, true; more; n++ {
		f.handOut("a")
		var handed jarsync.Info
		l, reached := interrupted(f.agedStore(2*day), n, func() { f.handOut("a"); handed = f.stat(pinOf("a")) })
		_, err := l.Collect(f.Context(), day, false)
		f.must(err)
		if more = reached(); more {
			f.wantUntouched(pinOf("a"), handed)
		}
	}
	f.want(pinOf("a"), absent)
}

// A run comes after every few calls, which is too few to read the receipts twice.
func collectOnABusyLibrary(f fixture) {
	for _, content := range strings.Fields("a b c d e f") {
		f.put(pinOf(content), content)
	}
	store := f.agedStore(2 * day)
	for i := range 20 {
		f.handOut(fmt.Sprint(i))
	}
	var turn sync.Mutex
	calls := 0
	garbage, err := jarsync.NewLibrary(hooked{store, func(_ context.Context, _ string, call func() error) error {
		turn.Lock()
		defer turn.Unlock()
		if calls++; calls%19 == 0 {
			f.handOut("0")
		}
		return call()
	}}, timeout).Collect(f.Context(), day, false)
	if len(garbage) != 6 || err != nil {
		f.Errorf("collected %v, %v", garbage, err)
	}
}

func collectAtEveryStepOfARun(f fixture) {
	collect := func() {
		_, err := f.library(timeout, nil).Collect(f.Context(), 0, false)
		f.must(err)
	}
	for n, more := 1, true; more; n++ {
		f.handOut("old")
		l, reached := interrupted(f.store, n, collect)
		f.must(handOut(f.Context(), l, func() {
			collect()
			f.want(pinOf("old"), "old")
			f.want(pinOf("new"), "new")
		}, "old", "new"))
		more = reached()
		collect()
	}
}
