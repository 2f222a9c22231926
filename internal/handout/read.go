package handout

import (
	"os"

	"jarfs/internal/digest"
	"jarfs/internal/xdg"
	"jarfs/resolve/jar"
	jarsync "jarfs/sync"
)

// A Reader is Read for the jars that outlive the command: it hashes only those that have changed since
// any process last did. It is safe for concurrent use.
type Reader struct{ memo *digest.Memo }

// NewReader returns a reader for the caller to close.
func NewReader() Reader {
	cache, _ := xdg.Cache() // without one, every jar is hashed
	return Reader{digest.Open(cache)}
}

// Close ends the use of r. What it has returned stays valid.
func (r Reader) Close() { _ = r.memo.Close() }

// Read returns a jar for a library to have under name.
func (r Reader) Read(a *jar.Archive, name string) (jarsync.Jar, error) {
	var sum jarsync.Digest
	content, err := a.ReadWhole(func(file *os.File) (err error) { sum, err = r.memo.Sum(file); return err })
	if err != nil {
		return jarsync.Jar{}, err
	}
	return jarsync.Jar{Name: name, Content: content, Size: content.Size(), MD5: sum}, nil
}

// Read hashes a jar, and returns it for a library to have under name.
func Read(a *jar.Archive, name string) (jarsync.Jar, error) {
	return Reader{digest.Open("")}.Read(a, name)
}
