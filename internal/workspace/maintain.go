package workspace

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	jarsync "jarfs/sync"
)

func (w *Workspace) ping() {
	defer close(w.pinged)
	if err := w.library.Ping(w.ctx); err != nil && w.ctx.Err() == nil {
		w.note(func(s *Snapshot) { s.unreachable = fmt.Sprintf("copies will fail until this is mended: %v", err) })
	}
}

// maintain runs until Close. Its first round publishes pending, which claimPending gave.
func (w *Workspace) maintain(pending []string) {
	// A mount that follows a clean end has nothing of its own to look for in the library at once.
	for untidy := w.dir.hasLeftovers(); ; untidy = true {
		if err := w.dir.sweep(); err != nil {
			w.log.Error("removing old copies", "cause", err)
		}
		w.republishAll(pending)
		pause := time.Hour
		if len(pending) > 0 {
			pause = time.Minute
		} else if untidy {
			if err := w.library.Sweep(w.ctx); err != nil && w.ctx.Err() == nil {
				w.log.Warn("removing abandoned uploads", "cause", err)
			}
		}
		select {
		case <-time.After(pause):
			pending = w.claimPending()
		case <-w.ctx.Done():
			return
		}
	}
}

// claimPending returns the jars that were staged when the mount had another library. It lists them
// all as uploading at once, so that an unmount can't slip in between two.
func (w *Workspace) claimPending() (names []string) {
	w.note(func(s *Snapshot) {
		for _, j := range s.state.Staged {
			if j.Library != w.library.String() {
				names = append(names, j.Name)
			}
		}
		s.uploading = append(s.uploading, names...)
	})
	return names
}

func (w *Workspace) republishAll(names []string) {
	group, ctx := errgroup.WithContext(w.ctx)
	group.SetLimit(4)
	for _, name := range names {
		group.Go(func() error {
			defer w.endUpload(name)
			// When the library is down, one timeout is enough for the round.
			if err := w.republish(ctx, name); errors.Is(err, jarsync.ErrUnavailable) {
				return err
			}
			return nil
		})
	}
	_ = group.Wait() // the status has the causes
}

func (w *Workspace) republish(ctx context.Context, name string) error {
	defer w.publishing.lock(name)()
	j, ok := w.Snapshot().FindStaged(name)
	if !ok || j.Library == w.library.String() || ctx.Err() != nil {
		return nil
	}
	file, err := w.OpenStaged(j)
	if err == nil {
		defer file.Close()
		j.Result, err = asStaged(w.library.Publish(ctx, jarsync.Jar{Name: name, Content: file, Size: j.Size, MD5: j.MD5}))
		w.publishing.ended(err)
	}
	if err != nil {
		if ctx.Err() == nil {
			w.log.Error("failed", "jar", name, "cause", err)
			w.note(func(s *Snapshot) { s.unreachable = fmt.Sprintf("pending jars are tried again every minute: %v", err) })
		}
		return err
	}
	j.Library = w.library.String()
	w.log.Info(string(j.Result), "jar", name, "md5", j.MD5, "library", j.Library)
	w.note(func(s *Snapshot) {
		s.unreachable = ""
		for i := range s.state.Staged { // unless it was removed meanwhile
			if s.state.Staged[i].Name == name {
				s.state.Staged[i].Result, s.state.Staged[i].Library = j.Result, j.Library
			}
		}
	})
	return nil
}
