package storetest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing/iotest"
	"time"

	jarsync "jarfs/sync"
)

// A drill is work on a library, and what must hold whatever becomes of it.
type drill struct {
	setUp  func(fixture)
	work   func(fixture, *jarsync.Library) error
	always func(fixture)
	done   func(fixture) // once the work has returned nil
}

var errDead = errors.New("the writer is dead")

// When a call fails.
const (
	before = "before"
	midway = "midway" // of a Write: the file is there, and was not closed
	after  = "after"
)

// faulty fails one call. Either the store is back at once, or the writer is dead from then on.
type faulty struct {
	jarsync.Store
	at   string // one of the calls of an earlier faulty
	when string
	dies bool

	mu     sync.Mutex
	calls  []string // each once, and by a name that does not depend on how goroutines take turns
	failed string   // the op
}

var token = regexp.MustCompile(`[A-Z2-7]{26}`)

// begin reports whether op is the call to fail, or comes after the writer's death.
func (s *faulty) begin(op string) (chosen, dead bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	name := token.ReplaceAllString(op, "TOKEN")
	for slices.Contains(s.calls, name) {
		name += " again"
	}
	if s.calls = append(s.calls, name); name == s.at {
		s.failed = op
	}
	return name == s.at, s.dies && s.failed != ""
}

func (s *faulty) hook(_ context.Context, op string, call func() error) error {
	chosen, dead := s.begin(op)
	if !chosen && !dead {
		return call()
	}
	if chosen && s.when != before {
		_ = call()
	}
	if dead {
		return errDead
	}
	return jarsync.ErrUnavailable
}

func (s *faulty) Write(ctx context.Context, name string, r io.Reader, size int64, perm fs.FileMode) error {
	s.mu.Lock()
	if s.when == midway && s.failed == "Write "+name {
		r = io.MultiReader(io.LimitReader(r, size/2), iotest.ErrReader(errDead))
	}
	s.mu.Unlock()
	return s.Store.Write(ctx, name, r, size, perm)
}

// everyCallFails has each call fail in turn, in each way. A writer that lives must succeed, and after
// one that dies the next must.
func (f fixture) everyCallFails(d drill) {
	f.Helper()
	failures := 0
	try := func(at, when string, dies bool) (calls []string) {
		f.store = f.newStore(f.T)
		defer func() { f.must(f.store.Close()) }()
		d.setUp(f)
		s := &faulty{Store: f.store, at: at, when: when, dies: dies}
		err := d.work(f, jarsync.NewLibrary(hooked{s, s.hook}, timeout).WithWaits(jarsync.Waits{Tidy: timeout}))
		if s.failed != "" {
			failures++
			f.Logf("%s fails %s; dies: %t: %q", at, when, dies, fmt.Sprint(err))
		}
		if d.always(f); dies && err != nil {
			err = d.work(f, f.impatient())
		}
		f.must(err)
		d.always(f)
		d.done(f)
		return s.calls
	}
	calls := try("", before, false)
	for _, at := range calls {
		ways := []string{before} // a call that only reads has no effect to come after
		switch kind, _, _ := strings.Cut(at, " "); kind {
		case "Write":
			ways = append(ways, midway, after)
		case "MkdirAll", "Rename", "RemoveAll", "SetStamp":
			ways = append(ways, after)
		}
		for _, when := range ways {
			try(at, when, false)
			if try(at, when, true); f.Failed() {
				return
			}
		}
	}
	if failures <= 2*len(calls) {
		f.Errorf("only %d failures in %q", failures, calls)
	}
}

func everyCallOfPublishFails(f fixture) {
	publish := func(f fixture, l *jarsync.Library) error { _, err := l.Publish(f.Context(), jarOf("new")); return err }
	published := func(f fixture) { f.wantPublished("new") }
	f.everyCallFails(drill{
		func(f fixture) { f.publish("old", jarsync.Uploaded) }, publish, func(f fixture) { f.wantConsistent("old", "new") }, published,
	})

	// Only the sidecar is missing, so the jar must never be touched.
	var jar jarsync.Info
	f.everyCallFails(drill{
		func(f fixture) { f.put(jarName, "new"); jar = f.stat(jarName) }, publish,
		func(f fixture) { f.wantConsistent("new"); f.wantUntouched(jarName, jar) }, published,
	})
}

func (f fixture) wantUntouched(name string, was jarsync.Info) {
	f.Helper()
	if now := f.stat(name); now != was {
		f.Errorf("%s was %+v, and is %+v", name, was, now)
	}
}

func everyCallOfRemoveFails(f fixture) {
	f.everyCallFails(drill{
		setUp: func(f fixture) { f.publish("old", jarsync.Uploaded) },
		work: func(f fixture, l *jarsync.Library) error {
			err := l.Remove(f.Context(), jarName)
			if errors.Is(err, fs.ErrNotExist) { // the dead one got that far
				return nil
			}
			return err
		},
		always: func(f fixture) { f.wantConsistent("old", absent) },
		done:   func(f fixture) { f.want(jarName, absent); f.want(sidecar, absent) },
	})
}

func everyCallOfARunFails(f fixture) {
	var old jarsync.Info
	f.everyCallFails(drill{
		setUp: func(f fixture) { f.handOut("old"); old = f.stat(pinOf("old")) },
		work:  func(f fixture, l *jarsync.Library) error { return handOut(f.Context(), l, nil, "old", "new") },
		always: func(f fixture) {
			if f.wantUntouched(pinOf("old"), old); f.get(pinOf("new")) != absent {
				f.want(pinOf("new"), "new")
			}
		},
		done: func(f fixture) { f.wantCollected(time.Hour); f.want(pinOf("new"), "new") },
	})
}

func everyCallOfCollectFails(f fixture) {
	f.everyCallFails(drill{
		setUp: func(f fixture) {
			f.put(jarName, "unused")
			f.put(pinOf("unused"), "unused")
			f.put(pinOf("in use"), "in use")
			f.put(".jarfs/runs/ALIVE/pins", fmt.Sprintln("jarfs pins 1\n"+pinOf("in use")))
		},
		work:   func(f fixture, l *jarsync.Library) error { _, err := l.Collect(f.Context(), 0, false); return err },
		always: func(f fixture) { f.want(jarName, "unused"); f.want(pinOf("in use"), "in use") },
		done:   func(f fixture) { f.want(pinOf("unused"), absent) },
	})
}
