package workspace

import (
	"crypto/md5"
	"errors"
	"hash"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"jarfs/resolve/jar"
	jarsync "jarfs/sync"
)

// A Draft is a file that is being written into the mount's root. It is safe for concurrent use.
type Draft struct {
	w       *Workspace
	serial  uint64
	created time.Time
	size    atomic.Int64 // readable while an upload holds mu

	// Guarded by w.drafts.mu.
	name  string
	users int

	mu      sync.Mutex
	file    *os.File
	shared  bool      // file is a copy that never changes, so a write must first make one of our own
	sum     hash.Hash // of the whole file, for as long as it is written from start to end
	dirty   bool      // changed since the last flush
	broken  error     // a write failed, so the content is not what the writer meant
	verdict error     // of the last flush, which every close of a duplicate must hear too
	sent    *sent
}

// Serial identifies d among the drafts and reports of its workspace.
func (d *Draft) Serial() uint64 { return d.serial }

// Size returns the present length. It never waits.
func (d *Draft) Size() int64 { return d.size.Load() }

// Created returns when the draft was begun.
func (d *Draft) Created() time.Time { return d.created }

// ReadAt implements io.ReaderAt.
func (d *Draft) ReadAt(p []byte, offset int64) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.file.ReadAt(p, offset)
}

// WriteAt implements io.WriterAt.
func (d *Draft) WriteAt(p []byte, offset int64) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	size := d.Size()
	err := d.change(size, func() error {
		_, err := d.file.WriteAt(p, offset)
		return err
	})
	if err != nil {
		return 0, err
	}
	if offset != size {
		d.sum = nil
	} else if d.sum != nil {
		d.sum.Write(p)
	}
	d.size.Store(max(size, offset+int64(len(p))))
	return len(p), nil
}

// Truncate sets the length.
func (d *Draft) Truncate(size int64) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if size == 0 {
		d.broken = nil
	}
	if err := d.change(min(size, d.Size()), func() error { return d.file.Truncate(size) }); err != nil {
		return err
	}
	if size == 0 {
		d.sum = md5.New()
	} else if size != d.Size() {
		d.sum = nil
	}
	d.size.Store(size)
	return nil
}

// change runs edit on a file of our own, which has at least the first keep bytes of the content.
func (d *Draft) change(keep int64, edit func() error) error {
	d.dirty = true
	d.cancelSend()
	if d.broken != nil {
		return d.broken
	}
	if d.broken = d.own(keep, d.Name()); d.broken == nil {
		d.broken = edit()
	}
	return d.broken
}

func (d *Draft) own(keep int64, name string) error {
	if !d.shared {
		return nil
	}
	spool, err := d.w.dir.newSpool(name)
	if err != nil {
		return err
	}
	if _, err := io.Copy(spool, io.NewSectionReader(d.file, 0, keep)); err != nil {
		return errors.Join(err, spool.Close(), os.Remove(spool.Name()))
	}
	_ = d.file.Close() // it has nothing unwritten
	d.file, d.shared = spool, false
	return nil
}

func (d *Draft) content() *io.SectionReader { return io.NewSectionReader(d.file, 0, d.Size()) }

// asJar returns the content as a jar of that name, if it is one.
func (d *Draft) asJar(name string) (jarsync.Jar, error) {
	if d.broken != nil {
		return jarsync.Jar{}, d.broken
	}
	sum, check := d.sum, jar.CheckWhole
	if sum == nil {
		// A writer that jumps about and is interrupted leaves holes or old bytes before a valid zip directory.
		sum, check = md5.New(), jar.CheckContent
	}
	if err := check(d.file); err != nil {
		return jarsync.Jar{}, err
	}
	if d.sum == nil {
		if _, err := io.Copy(sum, d.content()); err != nil {
			return jarsync.Jar{}, err
		}
		d.sum = sum
	}
	return jarsync.Jar{Name: name, Content: d.file, Size: d.Size(), MD5: jarsync.Digest(sum.Sum(nil))}, nil
}

// keep makes sure that the state directory has j, the draft's content, as a copy that never changes.
// It reports whether that copy was there already.
func (d *Draft) keep(j jarsync.Jar) (existed bool, err error) {
	path := d.w.dir.copyPath(j.MD5, j.Name)
	if existed, err = d.w.dir.reserve(path, d.content()); existed || err != nil {
		return existed, err
	}
	if err := d.own(j.Size, j.Name); err != nil {
		return false, err
	}
	d.shared = true // even a failure may have moved it
	return false, d.w.dir.adopt(d.file, path)
}

// discard is called once, when the draft has neither a user nor a name.
func (d *Draft) discard(name string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.cancelSend()
	if d.dirty && d.Size() == 0 && jarsync.IsJar(name) {
		_ = d.w.fail(name, nil, errEmpty) // nobody is left to hear it but the status
	}
	if !d.shared {
		_ = os.Remove(d.file.Name()) // or else the next mount sets it aside
	}
	_ = d.file.Close()
}
