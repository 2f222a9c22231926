package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"jarfs/resolve/jar"
	jarsync "jarfs/sync"
)

var errEmpty = fmt.Errorf("%w: nothing was written to it", jar.ErrCorrupt)

// Flush is a writer's close. If the draft has a jar's name, it returns nil only once the
// library holds the content and the view shows it.
//
// An empty draft passes, since shells, dd and touch close a duplicate before they write.
func (d *Draft) Flush() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.dirty {
		return d.verdict
	}
	if d.Size() == 0 && d.broken == nil {
		return nil
	}
	d.dirty = false
	if name := d.Name(); jarsync.IsJar(name) {
		d.verdict = d.stage(name)
		// The name is now the staged jar's, or nobody's. Close would see to that too, but only
		// after the writer has gone on.
		d.w.drafts.unlist(d)
	} else {
		d.verdict = d.sendAhead(name)
	}
	return d.verdict
}

// Sync is a writer's fsync: a Flush, unless the jar is not whole yet.
func (d *Draft) Sync() error {
	if d.unfinished() {
		return nil
	}
	return d.Flush()
}

func (d *Draft) unfinished() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.dirty || d.broken != nil {
		return false
	}
	_, err := d.asJar(d.Name())
	return errors.Is(err, jar.ErrCorrupt)
}

// stage publishes the content under name, and then puts it in the view. The caller holds d.mu.
func (d *Draft) stage(name string) error {
	w := d.w
	w.beginUpload(name)
	defer w.endUpload(name)
	if !d.shared {
		startWriteBack(d.file) // while the hash catches up
	}
	j, err := d.asJar(name)
	if err != nil {
		return w.fail(name, nil, err)
	}
	arrived := time.Now()
	defer w.publishing.lock(name)()
	// Or copies that queue for one name would wait out the timeout one after another.
	if err := w.publishing.outageAfter(arrived.Add(w.config.Timeout / 2)); err != nil {
		return d.failKeeping(j, fmt.Errorf("it waited behind another upload, which failed: %w", err))
	}
	existed, err := d.reserve(j)
	if err != nil {
		return w.fail(name, nil, err)
	}
	j.Content = d.file // reserve may have changed it

	// The library is asked, and sent what it lacks, while the disk takes the copy.
	upload := d.takeUpload(j)
	var staged Staged
	var kept *jarsync.Digest
	ctx, cancel := context.WithCancel(w.ctx)
	defer cancel()
	var local errgroup.Group
	local.Go(func() (err error) {
		if staged, kept, err = d.admit(j, existed); err != nil {
			cancel()
		}
		return err
	})
	result, err := asStaged(upload.CommitAfter(ctx, local.Wait))
	w.publishing.ended(err)
	if err = cmp.Or(local.Wait(), err); err == nil {
		staged.Result, staged.Library = result, w.library.String()
		err = w.commit(func(s *Snapshot) { s.state.stage(staged); s.unreachable = "" })
	}
	if err != nil {
		return w.fail(name, kept, err)
	}
	w.log.Info(string(staged.Result), "jar", name, "md5", j.MD5, "library", staged.Library)
	return nil
}

// failKeeping is fail for a whole jar that has no copy yet.
func (d *Draft) failKeeping(j jarsync.Jar, err error) error {
	if keepErr := d.keep(j); keepErr != nil {
		return d.w.fail(j.Name, nil, errors.Join(err, keepErr))
	}
	return d.w.fail(j.Name, &j.MD5, err)
}

// admit makes j a durable copy, and opens it. Whatever the error, kept is not nil once the bytes are safe.
func (d *Draft) admit(j jarsync.Jar, existed bool) (_ Staged, kept *jarsync.Digest, _ error) {
	w := d.w
	if !existed {
		if err := d.adopt(j); err != nil {
			return Staged{}, nil, err
		}
	} else if staged, ok := w.Snapshot().FindStaged(j.Name); ok && staged.MD5 == j.MD5 {
		return staged, &j.MD5, nil
	}
	opened, errs := w.Snapshot().loaders.OpenStaged(w.dir.copyPath(j.MD5, j.Name))
	return Staged{Name: j.Name, MD5: j.MD5, Size: j.Size, Time: time.Now(), opened: opened[0]}, &j.MD5, errs[0]
}

// asStaged folds Replaced into Uploaded, since version 1 of mount.json has one word for both.
func asStaged(result jarsync.Result, err error) (jarsync.Result, error) {
	if result == jarsync.Replaced {
		result = jarsync.Uploaded
	}
	return result, err
}

func (w *Workspace) unstage(name string) error {
	err := w.commit(func(s *Snapshot) { s.state.unstage(name) })
	if err != nil {
		w.log.Error("still staged", "jar", name, "cause", err)
	}
	return err
}

// fail puts err in the status and the log, and returns it.
func (w *Workspace) fail(name string, kept *jarsync.Digest, err error) error {
	w.log.Error("failed", "jar", name, "cause", err)
	w.note(func(s *Snapshot) { s.state.fail(failure{name, err.Error(), time.Now(), kept}) })
	return err
}

func (w *Workspace) beginUpload(name string) {
	w.noteUploads(func(names []string) []string { return append(names, name) })
}

func (w *Workspace) endUpload(name string) {
	w.noteUploads(func(names []string) []string {
		i := slices.Index(names, name)
		return slices.Delete(names, i, i+1)
	})
}

// sent is an upload that waits for the rename which will commit it.
type sent struct {
	name   string
	upload *jarsync.Upload
}

// finalName finds app.jar in .app.jar.Xa81 and in app.jar.part.
var finalName = regexp.MustCompile(`^\.?(.*(?i:\.jar))`)

// sendAhead transfers a scratch file that is a whole jar. The kernel locks the mount's root during
// a rename, and not during a close, so this is the time for the slow part.
func (d *Draft) sendAhead(scratchName string) error {
	w, name := d.w, finalName.FindStringSubmatch(scratchName)[1]
	w.beginUpload(name)
	defer w.endUpload(name)
	j, err := d.asJar(name)
	if errors.Is(err, jar.ErrCorrupt) {
		return nil // it need only be whole when it is renamed
	} else if err != nil {
		return w.fail(name, nil, err)
	}
	upload := w.library.NewUpload(j)
	if err := upload.Send(w.ctx); err != nil {
		return d.failKeeping(j, err)
	}
	d.sent = &sent{name, upload}
	return nil
}

func (d *Draft) takeUpload(j jarsync.Jar) *jarsync.Upload {
	if s := d.sent; s != nil && s.name == j.Name {
		d.sent = nil
		return s.upload
	}
	d.cancelSend()
	return d.w.library.NewUpload(j)
}

func (d *Draft) cancelSend() {
	if s := d.sent; s != nil {
		d.sent = nil
		d.w.background.Go(func() { s.upload.Discard(d.w.ctx) })
	}
}
