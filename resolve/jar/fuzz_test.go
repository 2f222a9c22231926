package jar_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"jarfs/internal/jartest"
	"jarfs/resolve/jar"
)

func addJars(f *testing.F) {
	plain := jartest.Deflated("p/a", "one", "p/", "", "b", "two", "b", "again", "../c", "odd")
	for _, seed := range [][]byte{
		nil, plain, jartest.Stored(), slices.Concat([]byte(launcher), plain), slices.Concat(plain, plain), plain[:len(plain)-1],
		append(patch(plain, "PK\x05\x06", 20, 3), "abc"...), patch(plain, "PK\x05\x06", 12, 0),
		jartest.Stored("lib/inner.jar", string(plain), "z", "text"),
		jartest.Stored(jar.ManifestName, "Multi-Release: true\nClass-Path: a.jar b/\n", "A", "8", "META-INF/versions/9/A", "9", "META-INF/INDEX.LIST", "a.jar\nb.jar\n"),
		jartest.Directory(2, func(i int) zip.FileHeader { return zip.FileHeader{Name: "far", UncompressedSize64: uint64(i) << 40} }),
	} {
		f.Add(seed)
	}
}

// A file that both readers can read has the same bytes in both. In a whole jar they find the same names.
func FuzzZipDirectory(f *testing.F) {
	addJars(f)
	path := filepath.Join(f.TempDir(), "a.jar")
	f.Fuzz(func(t *testing.T, content []byte) {
		jartest.Write(t, path, content)
		if newest, err := jar.Open(path, jar.Options{Release: jar.MaxRelease}); err == nil {
			_ = newest.Close()
		}
		a, err := jar.Open(path, jar.Options{})
		if err != nil {
			if !errors.Is(err, jar.ErrCorrupt) && !errors.Is(err, jar.ErrSkipped) && !errors.Is(err, jar.ErrTooLarge) {
				t.Fatalf("the error does not blame the jar: %v", err)
			}
			return
		}
		defer a.Close()
		ours := map[string]jar.Entry{}
		for e := range a.Entries() {
			if found, _ := a.Find(e.Name()); found != e || !fs.ValidPath(e.Name()) {
				t.Fatalf("%q is listed, and can't be found", e.Name())
			}
			if _, err := e.ReadAll(); err != nil && !errors.Is(err, jar.ErrCorrupt) && !errors.Is(err, jar.ErrTooLarge) {
				t.Fatalf("the error does not blame the jar: %v", err)
			}
			ours[e.Name()] = e
		}

		reader, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
		if err != nil || isAmbiguous(content) || check(t, jar.CheckWhole, path) != nil {
			return
		}
		theirs := map[string]*zip.File{}
		for _, file := range reader.File {
			if fs.ValidPath(file.Name) && file.Name != "." && !strings.Contains(file.Name, "\x00") {
				theirs[file.Name] = file
			}
		}
		for name, file := range theirs {
			e, ok := ours[name]
			if !ok && len(name) <= 1024 {
				t.Fatalf("only archive/zip finds %q", name)
			}
			if in, err := file.Open(); ok && err == nil {
				want, theirErr := io.ReadAll(io.LimitReader(in, jar.MaxInMemory))
				if got, err := e.ReadAll(); err == nil && theirErr == nil && !bytes.Equal(got, want) {
					t.Fatalf("%q is %q, and to archive/zip %q", name, got, want)
				}
			}
		}
		// archive/zip stops at a record that it dislikes, with no error if the count then agrees.
		if len(ours) > len(theirs) && len(reader.File) == bytes.Count(content, []byte("PK\x01\x02")) {
			t.Fatalf("found %q, and archive/zip %q", slices.Collect(maps.Keys(ours)), slices.Collect(maps.Keys(theirs)))
		}
	})
}

// isAmbiguous reports whether there are several end records, or a directory's size and offset point
// to different places. The JVM goes by the size, and archive/zip by the offset.
func isAmbiguous(content []byte) bool {
	at := bytes.LastIndex(content, []byte("PK\x05\x06"))
	if bytes.Count(content, []byte("PK\x05\x06")) > 1 {
		return true
	}
	size, offset := int(binary.LittleEndian.Uint32(content[at+12:])), int(binary.LittleEndian.Uint32(content[at+16:]))
	return offset < at && offset+size != at && bytes.HasPrefix(content[offset:], []byte("PK\x01\x02"))
}

// A jar is whole whatever it stores, and it is not once it is cut short anywhere.
func FuzzWhole(f *testing.F) {
	inner := jartest.Deflated("inner", "text")
	for _, stored := range [][]byte{nil, inner, jartest.Stored(), slices.Concat([]byte(launcher), inner)} {
		f.Add(stored, uint(len(stored)), false)
		f.Add(stored, uint(len(stored)), true)
	}
	path := filepath.Join(f.TempDir(), "a.jar")
	f.Fuzz(func(t *testing.T, stored []byte, kept uint, script bool) {
		content, start := jartest.Stored("a", string(stored)), uint(30+len("a"))
		if script {
			content, start = slices.Concat([]byte(launcher), content), start+uint(len(launcher))
		}
		if err := check(t, jar.CheckContent, jartest.Write(t, path, content)); err != nil {
			t.Fatal(err)
		}
		cut := content[:(start+kept)%uint(len(content))]
		if err := check(t, jar.CheckWhole, jartest.Write(t, path, cut)); !errors.Is(err, jar.ErrCorrupt) && !errors.Is(err, jar.ErrTooLarge) {
			t.Fatalf("%d of %d bytes: got %v", len(cut), len(content), err)
		}
	})
}

// What was read is written so that it reads the same, in lines that the JVM takes.
func FuzzManifest(f *testing.F) {
	for _, seed := range []string{
		"", "A: b", "Class-Path: a.jar\r\n  b.jar\r\n\r\nName: p/\r\nSealed: true\r\n\r\nName: p/A.class\r\nX: y\r\n",
		"A: \rB: " + strings.Repeat("é", 200) + "\r\rName: p\r /\r\rname: p/\rK: v\r", " A: b\n", "A: b\n\nB: c\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := jar.ParseManifest(text)
		if err != nil {
			return
		}
		written := m.Bytes()
		if again, err := jar.ParseManifest(written); err != nil || !reflect.DeepEqual(again, m) {
			t.Fatalf("read %q, wrote %q, and read %q, %v", m, written, again, err)
		}
		for line := range bytes.SplitSeq(written, []byte("\r\n")) {
			if len(line) > 72 {
				t.Fatalf("wrote the line %q", line)
			}
		}
	})
}

func FuzzClassPathURL(f *testing.F) {
	for _, ref := range []string{"a.jar", "../b/", "file:///c%20d.jar", "//localhost/e", "url:file:f#g", "http://h/i", "%zz", "é ?"} {
		f.Add(ref)
	}
	f.Fuzz(func(t *testing.T, ref string) {
		base := jar.FileURL("/lib/app.jar", false)
		if u, ok := base.Resolve(ref); ok && !strings.HasPrefix(string(u), "/") {
			t.Fatalf("resolved to %q", u)
		}
		path := filepath.Join("/d", ref)
		if u, ok := base.Resolve("file:" + string(jar.FileURL(path, false))); !ok || u.Path() != path {
			t.Fatalf("%q came back as %q", path, u.Path())
		}
	})
}
