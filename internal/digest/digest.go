// Package digest hashes local files.
package digest

import (
	"crypto/md5"
	"io"
	"math"
	"os"

	jarsync "jarfs/sync"
)

// A Memo hashes files. It is safe for concurrent use.
type Memo struct{}

// Open returns the memo in a cache directory.
func Open(string) *Memo { return &Memo{} }

// Sum returns the digest of what file holds now. It leaves the file's offset alone.
func (*Memo) Sum(file *os.File) (jarsync.Digest, error) {
	sum := md5.New()
	_, err := io.Copy(sum, io.NewSectionReader(file, 0, math.MaxInt64))
	return jarsync.Digest(sum.Sum(nil)), err
}

// Close ends the use of the memo.
func (*Memo) Close() error { return nil }
