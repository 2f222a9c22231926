// Package digest hashes local files, and remembers the result for as long as a file provably stays the same.
package digest

import (
	"crypto/md5"
	"io"
	"math"
	"os"
	"time"

	jarsync "jarfs/sync"
)

// A Memo hashes files. It is safe for concurrent use, also by many processes. If its file is
// damaged or can't be written, it is slower and just as right.
type Memo struct {
	table *table // nil if nothing can be remembered

	// minAge is how long ago a file must have changed to be remembered. A clock tick would do, but
	// for a direct write that is still on its way to the disk.
	minAge time.Duration
	hash   func(*os.File) (jarsync.Digest, error)
}

// Open returns the memo in a cache directory. With "" it remembers nothing.
func Open(cacheDir string) *Memo {
	return &Memo{table: openTable(cacheDir), minAge: time.Second, hash: hash}
}

// Sum returns the digest of what file holds now. It leaves the file's offset alone.
func (m *Memo) Sum(file *os.File) (jarsync.Digest, error) {
	if m.table == nil {
		return m.hash(file)
	}
	before, ok := identify(file)
	if !ok {
		return m.hash(file)
	}
	key := before.key()
	if sum, ok := m.table.get(key); ok {
		return sum, nil
	}
	// From here on, any change to the bytes has to show in the identity.
	watched := before.olderThan(m.minAge) && settle(file)
	sum, err := m.hash(file)
	if after, ok := identify(file); err == nil && watched && ok && after == before {
		m.table.put(key, sum)
	}
	return sum, err
}

// Close ends the use of the memo.
func (m *Memo) Close() error {
	if m.table == nil {
		return nil
	}
	return m.table.file.Close()
}

func hash(file *os.File) (jarsync.Digest, error) {
	sum := md5.New()
	_, err := io.Copy(sum, io.NewSectionReader(file, 0, math.MaxInt64))
	return jarsync.Digest(sum.Sum(nil)), err
}
