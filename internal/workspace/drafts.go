package workspace

import (
	"errors"
	"maps"
	"os"
	"strings"
	"sync"
	"time"

	"jarfs/resolve"
	jarsync "jarfs/sync"
)

// The refusals of the operations on the mount's root.
var (
	ErrNotJarName = errors.New(`the mount takes only plain files with ".jar" in their name`)
	ErrNotOurs    = errors.New("it is not a file that was copied in")
	ErrUnfinished = errors.New("the jar is still being written")
	ErrGone       = errors.New("the file is gone")
)

// checkName also lets through the temporary names of copy tools, such as .app.jar.Xa81 and app.jar.part.
func checkName(name string) error {
	switch {
	case name == resolve.PathingJar:
		return ErrNotOurs
	case !strings.Contains(strings.ToLower(name), ".jar"):
		return ErrNotJarName
	}
	return jarsync.CheckName(name)
}

// drafts are those that have a name in the root. One with a jar's name has it only while it is open.
// Any other is a scratch file, and stays until it is renamed or removed.
type drafts struct {
	mu     sync.Mutex // look-ups take it, so it is never held for long
	byName map[string]*Draft
}

// Name returns the draft's present name. It never waits long.
func (d *Draft) Name() string {
	d.w.drafts.mu.Lock()
	defer d.w.drafts.mu.Unlock()
	return d.name
}

// use returns the draft of that name, for the caller to release.
func (ds *drafts) use(name string) (*Draft, bool) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	d, ok := ds.byName[name]
	if ok {
		d.users++
	}
	return d, ok
}

// list makes d, which is in use, the draft that is found under its name.
func (ds *drafts) list(d *Draft) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	ds.byName[d.name] = d
}

func (ds *drafts) unlist(d *Draft) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	if ds.byName[d.name] == d {
		delete(ds.byName, d.name)
	}
}

// FindDraft returns the draft of that name. A staged jar of the same name comes before it.
func (w *Workspace) FindDraft(name string) (*Draft, bool) {
	w.drafts.mu.Lock()
	defer w.drafts.mu.Unlock()
	d, ok := w.drafts.byName[name]
	return d, ok
}

// Scratch returns the drafts that have a temporary name. The others are jars that are not whole yet.
func (w *Workspace) Scratch() map[string]*Draft {
	w.drafts.mu.Lock()
	defer w.drafts.mu.Unlock()
	scratch := maps.Clone(w.drafts.byName)
	maps.DeleteFunc(scratch, func(name string, _ *Draft) bool { return jarsync.IsJar(name) })
	return scratch
}

// Create begins a new file, for the caller to close.
func (w *Workspace) Create(name string) (*Draft, error) {
	if err := checkName(name); err != nil {
		return nil, w.fail(name, nil, err)
	}
	spool, err := w.dir.newSpool(name)
	if err != nil {
		return nil, w.fail(name, nil, err)
	}
	d := w.newDraft(name, spool)
	d.sum, d.dirty = newRunningSum(), true
	w.drafts.list(d)
	return d, nil
}

// Refuse puts in the status that something other than a plain file was to be made, and returns the error.
func (w *Workspace) Refuse(name string) error { return w.fail(name, nil, ErrNotJarName) }

// Rewrite begins a private copy of the staged jar of that name, for the caller to close.
// If there is none, it is Create.
func (w *Workspace) Rewrite(name string) (*Draft, error) {
	j, ok := w.Snapshot().FindStaged(name)
	if !ok {
		return w.Create(name)
	}
	file, err := w.OpenStaged(j)
	if errors.Is(err, os.ErrNotExist) {
		return w.Create(name) // copying again is how to mend a lost copy
	} else if err != nil {
		return nil, w.fail(name, nil, err)
	}
	d := w.newDraft(name, file)
	d.shared, d.origin, d.oldEnd = true, &j, true
	d.size.Store(j.Size)
	return d, nil
}

func (w *Workspace) newDraft(name string, file *os.File) *Draft {
	return &Draft{w: w, serial: w.serial.Add(1), created: time.Now(), name: name, users: 1, file: file}
}

// Reopen makes the caller one more user of a scratch file.
func (d *Draft) Reopen() error {
	ds := &d.w.drafts
	ds.mu.Lock()
	defer ds.mu.Unlock()
	switch {
	case ds.byName[d.name] != d:
		return ErrGone
	case jarsync.IsJar(d.name):
		return ErrUnfinished
	}
	d.users++
	return nil
}

// Close ends one use of the draft. It stages nothing: only Flush can report how that went.
func (d *Draft) Close() error {
	d.release()
	return nil
}

func (d *Draft) release() {
	ds := &d.w.drafts
	ds.mu.Lock()
	name := d.name
	d.users--
	listed := ds.byName[name] == d
	last := d.users == 0 && (!listed || jarsync.IsJar(name))
	if last && listed {
		delete(ds.byName, name)
	}
	ds.mu.Unlock()
	if last {
		d.discard(name)
	}
}

// dropDraft takes the name from the draft that has it, if there is one.
func (w *Workspace) dropDraft(name string) bool {
	d, ok := w.drafts.use(name)
	if ok {
		w.drafts.unlist(d)
		d.release()
	}
	return ok
}

// Remove unstages a jar or removes a scratch file. It leaves the library alone, since mv and install
// unlink a file before they write it.
func (w *Workspace) Remove(name string) error {
	if _, ok := w.Snapshot().FindStaged(name); ok {
		return w.unstage(name)
	}
	if !w.dropDraft(name) {
		return ErrNotOurs
	}
	return nil
}

// Rename moves a staged jar or a draft. If the new name is a jar's, it stages the file as that.
func (w *Workspace) Rename(from, to string) error {
	if from == to { // the kernel sees two files if the jar was replaced between its look-ups
		return nil
	}
	_, wasStaged := w.Snapshot().FindStaged(from)
	d, err := w.useForRename(from, wasStaged)
	if err != nil {
		return err
	}
	defer d.release()
	if err := checkName(to); err != nil {
		return w.fail(to, nil, err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if jarsync.IsJar(to) {
		err = d.stage(to)
	} else if err = d.own(d.Size(), to); err != nil { // a scratch file lives in the spool, where the next mount finds it
		err = w.fail(to, nil, err)
	}
	if err == nil && wasStaged {
		err = w.unstage(from)
	}
	if err != nil {
		return err
	}

	w.dropDraft(to)
	w.drafts.unlist(d)
	w.drafts.mu.Lock()
	d.name = to
	w.drafts.mu.Unlock()
	if jarsync.IsJar(to) {
		d.dirty, d.verdict = false, nil
	} else {
		w.drafts.list(d)
	}
	return nil
}

func (w *Workspace) useForRename(name string, staged bool) (*Draft, error) {
	if staged {
		return w.Rewrite(name)
	}
	d, ok := w.drafts.use(name)
	if !ok {
		return nil, ErrNotOurs
	}
	return d, nil
}
