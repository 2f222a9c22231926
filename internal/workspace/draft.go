package workspace

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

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
	shared  bool        // file is a copy that never changes, and the content is the start of it
	origin  *Staged     // the jar that file is the copy of, if the draft began as that
	link    string      // in the spool, to file, once that has become a copy
	sum     *runningSum // for as long as the file is written from start to end
	oldEnd  bool        // the content ends as it did when it was last a whole jar
	torn    bool        // it has been written over since, but not as far as that end
	dirty   bool        // changed since the last flush
	broken  error       // a write failed, so the content is not what the writer meant
	verdict error       // of the last flush, which every close of a duplicate must hear too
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
	return d.content().ReadAt(p, offset)
}

// WriteAt implements io.WriterAt.
func (d *Draft) WriteAt(p []byte, offset int64) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	size := d.Size()
	err := d.change(func() error {
		if offset > maxStaged-int64(len(p)) {
			return errTooBig
		}
		if d.shared && offset == size && hasAt(d.file, p, offset) {
			return nil // most copies over a staged jar bring the same bytes again
		}
		if err := d.own(size, d.Name()); err != nil {
			return err
		}
		_, err := d.file.WriteAt(p, offset)
		return err
	})
	if err != nil {
		return 0, err
	}
	d.size.Store(max(size, offset+int64(len(p))))
	d.oldEnd = d.oldEnd && offset+int64(len(p)) < size
	d.torn = d.oldEnd
	if offset != size {
		d.sum = nil
	} else if d.sum != nil && !d.shared {
		d.sum.follow(d.content())
	}
	return len(p), nil
}

// Truncate sets the length.
func (d *Draft) Truncate(size int64) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if size == 0 {
		d.broken = nil
	}
	err := d.change(func() error {
		if size > maxStaged {
			return errTooBig
		}
		if d.shared && size <= d.Size() {
			return nil
		}
		if err := d.own(d.Size(), d.Name()); err != nil {
			return err
		}
		return d.file.Truncate(size)
	})
	if err != nil {
		return err
	}
	if size == 0 {
		d.sum = newRunningSum()
	} else if size != d.Size() {
		d.sum = nil
	}
	// A writer that skips what is the same, as rsync --inplace does, sets the length when it has done.
	d.oldEnd, d.torn = d.oldEnd && size == d.Size(), false
	d.size.Store(size)
	return nil
}

func (d *Draft) change(edit func() error) error {
	d.dirty = true
	d.cancelSend()
	if d.broken == nil {
		d.broken = edit()
	}
	return d.broken
}

// own gives the draft a file of its own, with the first keep bytes of the content.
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
	d.file, d.shared, d.origin = spool, false, nil
	d.dropLink()
	return nil
}

func (d *Draft) content() *io.SectionReader { return io.NewSectionReader(d.file, 0, d.Size()) }

// trim makes the file end where the content does. It reports whether that is a staged copy,
// written again from start to end, and still as it was when it was hashed.
func (d *Draft) trim() (rewritten bool, err error) {
	if !d.shared {
		return false, nil
	}
	var stat unix.Stat_t
	if err := unix.Fstat(int(d.file.Fd()), &stat); err != nil {
		return false, err
	} else if stat.Size != d.Size() {
		return false, d.own(d.Size(), d.Name())
	}
	return d.origin != nil && d.sum != nil && time.Unix(stat.Ctim.Unix()).Before(d.origin.Time), nil
}

// No CRC covers the names and times in a jar's headers, so the start of one build can pass with the rest of another.
var errTorn = fmt.Errorf("%w: it was written over in place, and not to its end, so the rest is the old jar's; copy it again with cp", jar.ErrCorrupt)

// asJar returns the content as a jar of that name, if it is one.
func (d *Draft) asJar(name string) (jarsync.Jar, error) {
	if d.broken != nil {
		return jarsync.Jar{}, d.broken
	} else if d.torn {
		return jarsync.Jar{}, errTorn
	}
	rewritten, err := d.trim()
	if err != nil {
		return jarsync.Jar{}, err
	}
	j := jarsync.Jar{Name: name, Content: d.file, Size: d.Size(), Sealed: !rewritten}
	if rewritten {
		j.MD5, d.oldEnd = d.origin.MD5, true
		return j, nil
	}
	sum, check := d.sum, jar.CheckWhole
	if sum == nil {
		// A writer that jumps about and is interrupted leaves holes or old bytes before a valid zip directory.
		sum, check = newRunningSum(), jar.CheckContent
	}
	sum.follow(d.content())
	if err := check(d.file); err != nil {
		return jarsync.Jar{}, err
	}
	d.sum, d.oldEnd = sum, true
	j.MD5, err = sum.of(d.content())
	return j, err
}

// keep makes sure that the state directory has j, the draft's content, as a copy that never changes.
func (d *Draft) keep(j jarsync.Jar) error {
	existed, err := d.reserve(j)
	if existed || err != nil {
		return err
	}
	return d.adopt(j)
}

// reserve is the quick half of keep. Unless the copy was there already, adopt must follow.
func (d *Draft) reserve(j jarsync.Jar) (existed bool, err error) {
	if existed, err = d.w.dir.reserve(d.w.dir.copyPath(j.MD5, j.Name), d.file); existed || err != nil {
		return existed, err
	}
	return false, d.own(j.Size, j.Name)
}

// adopt waits for the disk. The file can be read meanwhile.
func (d *Draft) adopt(j jarsync.Jar) error {
	d.shared = true // even a failure may have moved it
	d.link = d.file.Name() + linkSuffix
	// A short target needs no block of the disk. Without the link, only a warning after a crash is lost.
	_ = os.Symlink(filepath.Join("../jars", j.MD5.String(), j.Name), d.link)
	return d.w.dir.adopt(d.file, d.w.dir.copyPath(j.MD5, j.Name))
}

func (d *Draft) dropLink() {
	if d.link != "" {
		_ = os.Remove(d.link) // or else the next mount does
		d.link = ""
	}
}

// discard is called once, when the draft has neither a user nor a name.
func (d *Draft) discard(name string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.cancelSend()
	if d.dirty && d.Size() == 0 && jarsync.IsJar(name) {
		_ = d.w.fail(name, nil, errEmpty) // nobody is left to hear it but the status
	}
	if d.dropLink(); !d.shared {
		_ = os.Remove(d.file.Name()) // or else the next mount sets it aside
	}
	_ = d.file.Close()
}
