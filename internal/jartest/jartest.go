// Package jartest builds jars for tests, with archive/zip, so that no test depends on our own reader
// or on a binary fixture.
package jartest

import (
	"archive/zip"
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

// Deflated returns a jar of the given files: a name, its content, the next name, and so on.
func Deflated(files ...string) []byte { return build(zip.Deflate, files) }

// Stored is Deflated without compression, so a test can find the content in the jar's bytes.
func Stored(files ...string) []byte { return build(zip.Store, files) }

func build(method uint16, files []string) []byte {
	var jar bytes.Buffer
	out := zip.NewWriter(&jar)
	for i := 0; i < len(files); i += 2 {
		entry, err := out.CreateHeader(&zip.FileHeader{Name: files[i], Method: method})
		if err == nil {
			_, err = io.WriteString(entry, files[i+1])
		}
		if err != nil {
			panic(err)
		}
	}
	if err := out.Close(); err != nil {
		panic(err)
	}
	return jar.Bytes()
}

// Noise returns n bytes that don't compress, the same for one seed.
func Noise(seed byte, n int) string {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(b) // it never fails
	return string(b)
}

// Write writes a file, and the directories on the way to it. It returns path.
func Write(t testing.TB, path string, content []byte) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}
