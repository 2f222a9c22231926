package storetest

import (
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	jarsync "jarfs/sync"
)

const (
	jarName = "a.jar"
	sidecar = "a.jar.md5"
	timeout = 2 * time.Minute
)

func jarOf(content string) jarsync.Jar {
	return jarsync.Jar{Name: jarName, Content: strings.NewReader(content), Size: int64(len(content)), MD5: md5.Sum([]byte(content))}
}

func digest(content string) string { return fmt.Sprintf("%x", md5.Sum([]byte(content))) }

// library takes no writer for dead that is only slow, as all are on a loaded machine.
func (f fixture) library(timeout time.Duration, h hook) *jarsync.Library {
	store := f.store
	if h != nil {
		store = hooked{store, h}
	}
	return jarsync.NewLibrary(store, timeout).WithWaits(jarsync.Waits{Slot: timeout, Tidy: timeout})
}

// impatient returns a library that takes any holder of a slot for dead.
func (f fixture) impatient() *jarsync.Library {
	return f.library(timeout, nil).WithWaits(jarsync.Waits{Tidy: timeout})
}

// publish returns the calls that it took.
func (f fixture) publish(content string, want jarsync.Result) (ops []string) {
	f.Helper()
	var noting sync.Mutex
	library := f.library(timeout, func(_ context.Context, op string, call func() error) error {
		noting.Lock()
		ops = append(ops, op)
		noting.Unlock()
		return call()
	})
	if got, err := library.Publish(f.Context(), jarOf(content)); got != want || err != nil {
		f.Fatalf("publishing %q: got %q, %v; want %q", content, got, err, want)
	}
	f.want(jarName, content)
	return ops
}

func (f fixture) wantPublished(content string) {
	f.Helper()
	f.want(jarName, content)
	f.want(sidecar, digest(content))
}

func (f fixture) wantTidy() {
	f.Helper()
	if left := slices.Concat(f.list(".jarfs/tmp"), f.list(".jarfs/slot/"+jarName)); len(left) > 0 {
		f.Fatalf("left behind: %q", left)
	}
}

func publishWritesKitesLayout(f fixture) {
	f.publish("abc", jarsync.Uploaded)
	f.want(sidecar, "900150983cd24fb0d6963f7d28e17f72") // RFC 1321's example
	f.publish("abd", jarsync.Replaced)
	f.wantPublished("abd")
	f.wantTidy()
	if names := f.list("."); !slices.Equal(names, []string{".jarfs", jarName, sidecar}) {
		f.Errorf("the library has %q", names)
	}
	for name, mode := range map[string]fs.FileMode{".": fs.ModeDir | 0o755, jarName: 0o644, sidecar: 0o644} {
		if got := f.stat(name).Mode; got != mode {
			f.Errorf("%s has mode %v", name, got)
		}
	}
}

func sendIsInvisibleUntilCommit(f fixture) {
	f.put(jarName, "old") // with no stamp, so that it must be read
	f.put(sidecar, digest("old"))
	sending := true
	library := f.library(timeout, func(_ context.Context, op string, call func() error) error {
		if !sending && (strings.HasPrefix(op, "Write") || op == "Read "+jarName) {
			f.Errorf("%s after Send", op)
		}
		return call()
	})
	dropped, kept := library.NewUpload(jarOf("dropped")), library.NewUpload(jarOf("new"))
	f.must(errors.Join(dropped.Send(f.Context()), kept.Send(f.Context())))
	sending = false
	dropped.Discard(f.Context())
	f.wantPublished("old")
	_, err := kept.Commit(f.Context())
	f.must(err)
	f.wantPublished("new")
	f.wantTidy()
}

func nothingShowsUntilTheCallerIsReady(f fixture) {
	f.publish("old", jarsync.Uploaded)
	for _, verdict := range []error{errDead, nil} {
		_, err := f.library(timeout, nil).NewUpload(jarOf("new")).CommitAfter(f.Context(), func() error {
			f.wantPublished("old")
			return verdict
		})
		if f.wantTidy(); !errors.Is(err, verdict) {
			f.Fatalf("got %v, want %v", err, verdict)
		}
	}
	f.wantPublished("new")
}

// The quota has room for the data only once the sum is closed, and the first sum stays open until the data is refused.
func roomForOneOpenFile(f fixture) {
	refused := make(chan struct{})
	var open atomic.Bool
	open.Store(true)
	_, err := f.library(timeout, func(ctx context.Context, op string, call func() error) error {
		switch write := strings.HasPrefix(op, "Write"); {
		case write && strings.HasSuffix(op, ".sum"):
			select {
			case <-refused:
			case <-ctx.Done():
				return ctx.Err()
			}
			defer open.Store(false)
		case write && open.Load():
			close(refused)
			return syscall.EDQUOT
		case strings.HasPrefix(op, "MkdirAll"):
			open.Store(true)
		}
		return call()
	}).Publish(f.Context(), jarOf("abc"))
	f.must(err)
	f.wantPublished("abc")
	f.wantTidy()
}

func sharedLibraryStaysShared(f fixture) {
	f.must(f.store.MkdirAll(f.Context(), ".", 0o777))
	f.publish("abc", jarsync.Uploaded)
	f.handOut("abc")
	for _, dir := range []string{
		".jarfs", ".jarfs/tmp", ".jarfs/slot", ".jarfs/slot/" + jarName, ".jarfs/runs", ".jarfs/used", ".jarfs/pinned", ".jarfs/pinned/" + digest("abc"),
	} {
		if mode := f.stat(dir).Mode; mode.Perm() != 0o777 {
			f.Errorf("%s has mode %v", dir, mode)
		}
	}
}

// Send finds that the library lacks nothing, or only the sidecar. By Commit that is no longer so.
func commitAfterTheLibraryChanged(f fixture) {
	for _, sidecarText := range []string{digest("mine"), "wrong"} {
		f.put(jarName, "mine")
		f.put(sidecar, sidecarText)
		upload := f.library(timeout, nil).NewUpload(jarOf("mine"))
		f.must(upload.Send(f.Context()))
		f.publish("your", jarsync.Replaced)
		if result, err := upload.Commit(f.Context()); result != jarsync.Replaced || err != nil {
			f.Fatalf("got %q, %v", result, err)
		}
		f.wantPublished("mine")
	}
}

func contentThatChangedIsRefused(f fixture) {
	f.publish("old", jarsync.Uploaded)
	jar := jarOf("new")
	jar.Content = strings.NewReader("odd")
	if _, err := f.library(timeout, nil).Publish(f.Context(), jar); err == nil {
		f.Error("it was published")
	}
	f.wantPublished("old")
	f.wantTidy()
}

// wantConsistent checks that the jar is one of contents, and that the sidecar is true or absent.
func (f fixture) wantConsistent(contents ...string) string {
	f.Helper()
	content, sum := f.get(jarName), f.get(sidecar)
	if !slices.Contains(contents, content) || sum != absent && sum != digest(content) {
		f.Errorf("the jar is %q and its sidecar %q", content, sum)
	}
	return content
}

// Only one call runs at a time, in whatever order the writers reach it, and the library is checked after each.
func writersRace(f fixture) {
	for _, contents := range [][]string{{"a", "b", "c", "d", "e", "f"}, {"g", "g", "g", "g", "g", "g"}} {
		f.put(jarName, "0")
		f.put(sidecar, digest("0"))
		var turn sync.Mutex
		library := f.library(timeout, func(_ context.Context, op string, call func() error) error {
			turn.Lock()
			defer turn.Unlock()
			if strings.HasPrefix(op, "Rename") || strings.HasPrefix(op, "Remove") {
				defer f.wantConsistent(append(slices.Clip(contents), "0")...)
			}
			return call()
		})
		var uploads atomic.Int32
		var writers sync.WaitGroup
		for _, content := range contents {
			writers.Go(func() {
				if result, err := library.Publish(f.Context(), jarOf(content)); err != nil {
					f.Error(err)
				} else if result == jarsync.Replaced {
					uploads.Add(1)
				}
			})
		}
		writers.Wait()
		f.wantPublished(f.wantConsistent(contents...))
		f.wantTidy()
		if distinct := len(slices.Compact(contents)); int(uploads.Load()) != distinct {
			f.Errorf("%d uploads of %d different jars", uploads.Load(), distinct)
		}
	}
}

// A writer stops between its two renames, for so long that another takes the slot and publishes.
func slowWriterIsFenced(f fixture) {
	overtaken := false
	slow := f.library(timeout, func(ctx context.Context, op string, call func() error) error {
		if op != "Rename to "+sidecar || overtaken {
			return call()
		}
		overtaken = true
		_, err := f.impatient().Publish(ctx, jarOf("quick"))
		f.must(err)
		defer f.wantPublished("quick")
		return call()
	})
	_, err := slow.Publish(f.Context(), jarOf("slow"))
	f.must(err)
	f.wantPublished("slow")
	if !overtaken {
		f.Error("the writer was never held up")
	}
}

func unchangedIsNotSentOrTouched(f fixture) {
	f.publish("abc", jarsync.Uploaded)
	jar, sum := f.stat(jarName), f.stat(sidecar)
	ops := f.publish("abc", jarsync.Unchanged)
	if f.stat(jarName) != jar || f.stat(sidecar) != sum {
		f.Error("the jar or its sidecar was touched")
	}
	stamp, err := f.store.Stamp(f.Context(), jarName)
	f.must(err)
	if stamp != "" && !slices.Equal(ops, []string{"Stat a.jar", "Stamp a.jar", "Stat a.jar.md5"}) ||
		slices.ContainsFunc(ops, func(op string) bool { return strings.HasPrefix(op, "Write") }) {
		f.Errorf("it took %q", ops)
	}
}

func sidecarsAreNotBelieved(f fixture) {
	// Another writer replaces the jar, and the sidecar still matches what we are about to send.
	f.publish("mine", jarsync.Uploaded)
	stamp, err := f.store.Stamp(f.Context(), jarName)
	f.must(err)
	f.put(jarName, "your")
	_ = f.store.SetStamp(f.Context(), jarName, stamp) // as a copy that keeps xattrs would
	f.publish("mine", jarsync.Replaced)

	// The jar is right, and its sidecar is not what Kite can read, or is.
	sum := digest("mine")
	for text, want := range map[string]string{
		absent: sum, "": sum, digest("your"): sum, strings.ToUpper(sum): sum, "\ufeff" + sum: sum, sum + "  a.jar\n": sum + "  a.jar\n",
	} {
		f.put(jarName, "mine")
		f.put(sidecar, text)
		if text == absent {
			f.must(f.store.RemoveAll(f.Context(), sidecar))
		}
		before := f.stat(jarName)
		f.publish("mine", jarsync.Unchanged)
		f.want(sidecar, want)
		if f.stat(jarName) != before {
			f.Errorf("with the sidecar %q, the jar was touched", text)
		}
	}
	f.wantTidy()
}

func jarReplacedWhileItIsHashed(f fixture) {
	f.put(jarName, "mine")
	f.put(sidecar, digest("mine"))
	var once sync.Once
	_, err := f.library(timeout, func(_ context.Context, op string, call func() error) error {
		if op == "Read "+jarName {
			defer once.Do(func() { f.put(jarName, "theirs") })
		}
		return call()
	}).Publish(f.Context(), jarOf("mine"))
	f.must(err)
	f.wantPublished("mine")
}

// A jar that can't be read is replaced, but not for a failure that passes.
func unreadableJar(f fixture) {
	for _, c := range []struct {
		err   error
		times int
		want  jarsync.Result
		limit time.Duration
	}{
		{fs.ErrPermission, 1, jarsync.Replaced, timeout},
		{jarsync.ErrUnavailable, 2, jarsync.Unchanged, timeout},
		{jarsync.ErrUnavailable, math.MaxInt, jarsync.Replaced, 10 * time.Second}, // half of which it waits
	} {
		f.put(jarName, "mine")
		failures := 0
		result, err := f.library(c.limit, func(_ context.Context, op string, call func() error) error {
			if op == "Read "+jarName && failures < c.times {
				failures++
				return c.err
			}
			return call()
		}).Publish(f.Context(), jarOf("mine"))
		if result != c.want || err != nil {
			f.Errorf("%+v: got %q, %v", c, result, err)
		}
	}
}

func stalledStoreTimesOut(f fixture) {
	for name, h := range map[string]hook{
		"hangs":   func(ctx context.Context, _ string, _ func() error) error { <-ctx.Done(); return ctx.Err() },
		"is down": func(context.Context, string, func() error) error { return jarsync.ErrUnavailable },
	} {
		if _, err := f.library(50*time.Millisecond, h).Publish(f.Context(), jarOf("abc")); !errors.Is(err, jarsync.ErrUnavailable) {
			f.Errorf("a store that %s: %v", name, err)
		}
	}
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
		_, err := f.impatient().Publish(ctx, jarOf("quick"))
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
