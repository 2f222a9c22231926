package sync

import (
	"cmp"
	"context"
	"crypto/md5"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"
)

const (
	dataSuffix = ".data"
	sumSuffix  = ".sum"
)

// An Upload is Publish in two steps, for a caller that can afford to wait now and not later.
// It ends with Commit or Discard, and is not safe for concurrent use.
type Upload struct {
	library *Library
	jar     Jar
	target  string // jar.Name, or a path under workDir, which gets no sidecar
	there   Info   // what the last comparison found at the target, if anything
	differs string // a Version of the library's jar that need not be hashed again
	cramped bool   // a quota has refused the two files at once

	// What Send has put in the store, if token is not "".
	token   string
	hasData bool
	sidecar string // the Version of the sum file
	claimed bool   // the files may have moved to the slot
}

// NewUpload returns an upload of jar that has done nothing yet.
func (l *Library) NewUpload(jar Jar) *Upload { return &Upload{library: l, jar: jar, target: jar.Name} }

// Send transfers what the library lacks, under names that no reader uses.
func (u *Upload) Send(ctx context.Context) error {
	return u.attempt(ctx, func() error { return u.send(ctx) })
}

// Commit makes the jar the library's. After a Send it costs a few round trips, whatever the size.
func (u *Upload) Commit(ctx context.Context) (Result, error) {
	return u.CommitAfter(ctx, func() error { return nil })
}

// CommitAfter is Commit for a caller with work of its own to finish meanwhile. No reader sees a change
// until ready has returned nil. That is called once for each attempt that has something to change.
func (u *Upload) CommitAfter(ctx context.Context, ready func() error) (Result, error) {
	result := Unchanged
	err := u.attempt(ctx, func() error {
		if u.token == "" {
			if err := u.send(ctx); err != nil || u.token == "" {
				return err
			}
		}
		if err := ready(); err != nil {
			return err
		}
		return u.commit(ctx, &result)
	})
	return result, err
}

// Discard removes what Send has transferred, if the store answers soon. What stays is harmless.
func (u *Upload) Discard(ctx context.Context) {
	if u.token == "" {
		return
	}
	left := []string{u.tmp()}
	if u.claimed {
		left = append(left, path.Join(u.slot(), u.token+dataSuffix), path.Join(u.slot(), u.token+sumSuffix))
	}
	u.library.tidy(ctx, left...)
	u.reset()
}

func (u *Upload) reset() {
	*u = Upload{library: u.library, jar: u.jar, target: u.target, differs: u.differs, cramped: u.cramped}
}

func (u *Upload) hasSidecar() bool { return u.target == u.jar.Name }
func (u *Upload) tmp() string      { return path.Join(tmpDir, u.token) }

// slot is not the same for a pin, so that a jar and its pin can be sent side by side.
func (u *Upload) slot() string {
	if u.hasSidecar() {
		return path.Join(slotDir, u.jar.Name)
	}
	return path.Join(slotDir, u.jar.Name+".pin")
}

// attempt starts afresh after each failure, since a call that failed may have taken effect.
func (u *Upload) attempt(ctx context.Context, step func() error) error {
	if err := CheckName(u.jar.Name); err != nil {
		return err
	}
	return u.library.retry(ctx, func() error {
		err := step()
		if err != nil {
			u.Discard(ctx)
		}
		return err
	})
}

// send leaves the token empty if there is nothing to commit.
func (u *Upload) send(ctx context.Context) error {
	found, _, err := u.compare(ctx)
	if err != nil || found == lacksNothing {
		return err
	}
	if u.hasSidecar() && u.there != (Info{}) {
		// A sidecar of ours beside their jar would take the name from them, too.
		err = u.library.checkSticky(ctx, u.target, u.there)
	}
	if err == nil {
		u.token, u.hasData = rand.Text(), found == lacksJar
		err = u.writeFiles(ctx)
	}
	if errors.Is(err, syscall.EDQUOT) && u.hasData && u.hasSidecar() && !u.cramped {
		// HDFS counts a whole block for each open file, so there may be room for one at a time.
		u.Discard(ctx)
		u.cramped = true
		return u.send(ctx)
	}
	if found == lacksSidecar && errors.Is(err, fs.ErrPermission) {
		// The library has the jar, and this user may only read it.
		u.Discard(ctx)
		return nil
	}
	return fenced(err)
}

// writeFiles writes the sum beside the data, since a small jar takes no longer than its 32 digits.
func (u *Upload) writeFiles(ctx context.Context) error {
	if err := u.library.makeDirs(ctx, slotDir, u.tmp()); err != nil {
		return err
	}
	var summing errgroup.Group
	if u.sidecar = noSidecar; u.hasSidecar() {
		summing.Go(func() error { return u.writeSum(ctx) })
	}
	if !u.hasData || u.cramped {
		if err := summing.Wait(); err != nil || !u.hasData {
			return err
		}
	}
	data, err := u.writeData(ctx)
	if err := cmp.Or(err, summing.Wait()); err != nil {
		return err
	}
	return u.library.tryStamp(ctx, path.Join(u.tmp(), u.token+dataSuffix), stamp{u.jar.MD5, data.Version, u.sidecar})
}

func (u *Upload) writeSum(ctx context.Context) error {
	digits := u.jar.MD5.String()
	sum, err := u.write(ctx, sumSuffix, strings.NewReader(digits), int64(len(digits)))
	u.sidecar = sum.Version
	return err
}

func (u *Upload) writeData(ctx context.Context) (Info, error) {
	content := io.NewSectionReader(u.jar.Content, 0, u.jar.Size)
	if u.jar.Sealed {
		return u.write(ctx, dataSuffix, content, u.jar.Size)
	}
	// The stamp and the sidecar must be true of the bytes that were sent, whatever the caller has hashed.
	sent := md5.New()
	data, err := u.write(ctx, dataSuffix, io.TeeReader(content, sent), u.jar.Size)
	if err == nil && Digest(sent.Sum(nil)) != u.jar.MD5 {
		err = fmt.Errorf("the local copy of %q has changed since it was hashed; copy it again", u.jar.Name)
	}
	return data, err
}

func (u *Upload) write(ctx context.Context, suffix string, content io.Reader, size int64) (Info, error) {
	name := path.Join(u.tmp(), u.token+suffix)
	perm := fs.FileMode(0o644)
	if u.jar.Private {
		perm = privateMode
	}
	if err := u.library.store.write(ctx, name, content, size, perm); err != nil {
		return Info{}, err
	}
	info, err := u.library.store.stat(ctx, name)
	if err == nil && info.Size != size {
		err = fmt.Errorf("%d bytes of %q arrived, not %d", info.Size, u.jar.Name+suffix, size)
	}
	return info, err
}

// commit takes the name's slot, and empties it into the library, which also releases it.
func (u *Upload) commit(ctx context.Context, result *Result) error {
	l, sidecar := u.library, u.jar.Name+sidecarSuffix
	data, sum := path.Join(u.slot(), u.token+dataSuffix), path.Join(u.slot(), u.token+sumSuffix)
	u.claimed = true
	if err := l.acquire(ctx, u.tmp(), u.slot()); err != nil {
		return fenced(err)
	}
	// Only now can no other jarfs change the jar. One may have just published the same bytes.
	found, known, err := u.compare(ctx)
	switch {
	case err != nil:
		return err
	case found == lacksNothing:
		u.Discard(ctx)
		return nil
	case found == lacksJar && !u.hasData:
		return errReplaced
	case found == lacksJar:
		if u.hasSidecar() {
			err = l.store.removeAll(ctx, sidecar)
		} else {
			err = l.makeDirs(ctx, path.Dir(u.target))
		}
		if err != nil {
			return fenced(err)
		}
		// This stands if the reply is lost, and the next attempt finds the jar there.
		if *result = Uploaded; u.there != (Info{}) {
			*result = Replaced
		}
		err = l.store.rename(ctx, data, u.target)
	default:
		known.sidecar = u.sidecar
		err = errors.Join(l.store.removeAll(ctx, data), l.tryStamp(ctx, u.jar.Name, known))
	}
	if err == nil && u.hasSidecar() {
		err = l.store.rename(ctx, sum, sidecar)
	}
	if err == nil {
		u.reset()
	}
	return fenced(err)
}

// fenced makes the loss of our files a reason to start again. A writer that waited too long, or Collect, took them.
func fenced(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: another writer cleared this upload: %w", ErrUnavailable, err)
	}
	return err
}
