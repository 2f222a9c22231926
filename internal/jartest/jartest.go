// Package jartest builds jars for tests, with archive/zip, so that no test depends on our own reader
// or on a binary fixture.
package jartest

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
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

// Class returns a class file that the JVM can load, with an int field of each name.
func Class(name string, fields ...string) string {
	u2 := func(b []byte, values ...int) []byte {
		for _, v := range values {
			b = binary.BigEndian.AppendUint16(b, uint16(v))
		}
		return b
	}
	const utf8Tag, classTag, public, java8 = 1, 7, 1, 52
	texts := append([]string{name, "java/lang/Object", "I"}, fields...) // constants 3 and on
	b := u2([]byte("\xca\xfe\xba\xbe"), 0, java8, 3+len(texts))
	b = u2(append(u2(append(b, classTag), 3), classTag), 4)
	for _, text := range texts {
		b = append(u2(append(b, utf8Tag), len(text)), text...)
	}
	b = u2(b, public, 1, 2, 0, len(fields))
	for i := range fields {
		b = u2(b, public, 6+i, 5, 0)
	}
	return string(u2(b, 0, 0))
}

// Directory returns a jar of n empty entries, with whatever sizes their headers claim.
func Directory(n int, header func(i int) zip.FileHeader) []byte {
	var jar bytes.Buffer
	out := zip.NewWriter(&jar)
	for i := range n {
		if _, err := out.CreateRaw(new(header(i))); err != nil {
			panic(err)
		}
	}
	if err := out.Close(); err != nil {
		panic(err)
	}
	return jar.Bytes()
}
