package storetest

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	jarsync "jarfs/sync"
)

func pinOf(content string) string { return ".jarfs/pinned/" + digest(content) + "/" + jarName }

// handOut is a whole run. It calls job, if there is one, when the pins are in place.
func handOut(ctx context.Context, l *jarsync.Library, job func(), contents ...string) error {
	var pins []jarsync.Pin
	for _, content := range contents {
		pins = append(pins, jarsync.Pin{MD5: jarOf(content).MD5, Name: jarName})
	}
	run := l.NewRun()
	err := run.Begin(ctx, pins)
	for _, content := range contents {
		if err == nil {
			_, err = run.Pin(ctx, jarOf(content))
		}
	}
	if err != nil {
		run.Abort(ctx)
		return err
	}
	if job != nil {
		job()
	}
	return errors.Join(run.Unrecorded, run.End(ctx))
}

func (f fixture) handOut(contents ...string) {
	f.Helper()
	f.must(handOut(f.Context(), f.library(timeout, nil), nil, contents...))
}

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
	const tick = 20 * time.Millisecond // of the coarsest clock for files
	until := time.Now()
	time.Sleep(tick)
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
	later := f.aged(10 * day)
	f.handOut("b")
	f.wantCollectedBy(later, 11*day)
	f.wantCollectedBy(later, 9*day, pinOf("a"), pinOf("c"))
	f.wantPublished("a")
	f.want(pinOf("b"), "b")
	if pins, receipts := f.list(".jarfs/pinned"), f.list(".jarfs/used"); len(pins) != 2 || len(receipts) != 1 || f.list(".jarfs/runs") != nil {
		f.Errorf("left: %q, %q and %q", pins, receipts, f.list(".jarfs/runs"))
	}

	// Without its record, nothing is known of a pin's use.
	f.put(".jarfs/used/"+f.list(".jarfs/used")[0], "jarfs pins 1\n")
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

func pinIsSentOnce(f fixture) {
	var renames []string
	var turn sync.Mutex
	l := f.library(timeout, func(_ context.Context, op string, call func() error) error {
		err := call()
		if op == "Rename to "+pinOf("a") && err == nil {
			turn.Lock()
			defer turn.Unlock()
			renames = append(renames, op)
		}
		return err
	})
	var runs sync.WaitGroup
	for range 6 {
		runs.Go(func() {
			if err := handOut(f.Context(), l, nil, "a"); err != nil {
				f.Error(err)
			}
		})
	}
	runs.Wait()
	if len(renames) != 1 || len(f.list(".jarfs/used")) != 1 {
		f.Errorf("%q, and the receipts %q", renames, f.list(".jarfs/used"))
	}
	f.wantTidy()

	f.put(pinOf("a"), "b")
	f.handOut("a")
	f.want(pinOf("a"), "a")
}

// The store's own stamps are refused, as on another user's jar.
func withoutStampsAJarIsReadOnce(f fixture) {
	reads := 0
	l := f.library(timeout, func(_ context.Context, op string, call func() error) error {
		if strings.HasPrefix(op, "SetStamp") {
			return fs.ErrPermission
		} else if op == "Read "+jarName {
			reads++
		}
		return call()
	}).WithMemory(f.TempDir())
	publish := func(want jarsync.Result) {
		f.Helper()
		if got, err := l.Publish(f.Context(), jarOf("mine")); got != want || err != nil {
			f.Fatalf("got %q, %v; want %q", got, err, want)
		}
	}
	f.put(jarName, "mine")
	publish(jarsync.Unchanged)
	reads = 0
	if publish(jarsync.Unchanged); (reads == 0) != (f.store.URL().Scheme == "hdfs") { // a local jar is always read
		f.Errorf("it was read %d times more", reads)
	}
	f.put(jarName, "your")
	publish(jarsync.Replaced)
}

// A remover stops before it takes the jar, for so long that a writer takes the slot and publishes.
func slowRemoveIsFenced(f fixture) {
	f.publish("old", jarsync.Uploaded)
	overtaken := false
	f.must(f.library(timeout, func(ctx context.Context, op string, call func() error) error {
		if !strings.HasSuffix(op, ".data") || overtaken {
			return call()
		}
		overtaken = true
		_, err := f.library(4*time.Second, nil).Publish(ctx, jarOf("quick"))
		f.must(err)
		defer f.wantPublished("quick")
		return call()
	}).Remove(f.Context(), jarName))
	f.want(jarName, absent)
	f.want(sidecar, absent)
	if f.wantTidy(); !overtaken {
		f.Error("the remover was never held up")
	}
}

func verifyAndDownload(f fixture) {
	file, err := os.Create(f.TempDir() + "/jar")
	f.must(err)
	defer file.Close()
	sum := digest("jar")
	for _, c := range []struct {
		name, sidecar      string
		recorded, mismatch bool
	}{
		{jarName, sum, true, false},
		{jarName, "\ufeff" + strings.ToUpper(sum) + "\r\n", true, false},
		{jarName, "MD5 (a.jar) = " + sum + "\n", true, false},
		{jarName, absent, false, false},
		{jarName, digest("other"), true, true},
		{jarName, sum[:31], true, true},
		{pinOf("jar"), absent, true, false},
		{pinOf("other"), absent, true, true},
	} {
		f.put(c.name, "jar")
		if f.put(sidecar, c.sidecar); c.sidecar == absent {
			f.must(f.store.RemoveAll(f.Context(), sidecar))
		}
		l := f.library(timeout, nil)
		got, recorded, err := l.Verify(f.Context(), c.name)
		_, downloadErr := l.Download(f.Context(), c.name, file)
		content, _ := os.ReadFile(file.Name())
		for _, err := range []error{err, downloadErr} {
			if got.String() != sum || string(content) != "jar" || recorded != c.recorded || (err != nil) != c.mismatch || errors.Is(err, jarsync.ErrMismatch) != c.mismatch {
				f.Errorf("%+v: got %s, %q, %t, %v", c, got, content, recorded, err)
			}
		}
	}
}
