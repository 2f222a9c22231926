package workspace

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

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
	d.mu.Lock()
	unfinished := d.dirty && d.broken == nil && errors.Is(jar.CheckWhole(d.file), jar.ErrCorrupt)
	d.mu.Unlock()
	if unfinished {
		return nil
	}
	return d.Flush()
}

// stage publishes the content under name, and then puts it in the view. The caller holds d.mu.
func (d *Draft) stage(name string) error {
	w := d.w
	w.beginUpload(name)
	defer w.endUpload(name)
	j, err := d.asJar(name)
	if err != nil {
		return w.fail(name, nil, err)
	}
	existed, err := d.keep(j)
	if err != nil {
		return w.fail(name, nil, err)
	}
	j.Content = d.file // keep may have changed it

	defer w.publishing.lock(name)()
	staged, ok := w.Snapshot().FindStaged(name)
	if !ok || staged.MD5 != j.MD5 || !existed {
		staged = Staged{Name: name, MD5: j.MD5, Size: j.Size, Time: time.Now()}
		opened, errs := w.loaders.OpenStaged(w.dir.copyPath(j.MD5, name))
		if staged.opened = opened[0]; errs[0] != nil {
			return w.fail(name, &j.MD5, errs[0])
		}
	}
	if staged.Result, err = asStaged(d.takeUpload(j).Commit(w.ctx)); err == nil {
		staged.Library = w.library.String()
		err = w.commit(func(s *Snapshot) { s.state.stage(staged); s.unreachable = "" })
	}
	if err != nil {
		return w.fail(name, &j.MD5, err)
	}
	w.log.Info(string(staged.Result), "jar", name, "md5", j.MD5, "library", staged.Library)
	return nil
}

// asStaged folds Replaced into Uploaded, since version 1 of mount.json has one word for both.
func asStaged(result jarsync.Result, err error) (jarsync.Result, error) {
	if result == jarsync.Replaced {
		result = jarsync.Uploaded
	}
	return result, err
}

func (w *Workspace) unstage(name string) error {
	return w.commit(func(s *Snapshot) { s.state.unstage(name) })
}

// fail puts err in the status and the log, and returns it.
func (w *Workspace) fail(name string, kept *jarsync.Digest, err error) error {
	w.log.Error("failed", "jar", name, "cause", err)
	w.note(func(s *Snapshot) { s.state.fail(failure{name, err.Error(), time.Now(), kept}) })
	return err
}

func (w *Workspace) beginUpload(name string) {
	w.note(func(s *Snapshot) { s.uploading = append(s.uploading, name) })
}

func (w *Workspace) endUpload(name string) {
	w.note(func(s *Snapshot) {
		i := slices.Index(s.uploading, name)
		s.uploading = slices.Delete(s.uploading, i, i+1)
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
		if _, keepErr := d.keep(j); keepErr != nil {
			return w.fail(name, nil, errors.Join(err, keepErr))
		}
		return w.fail(name, &j.MD5, err)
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
