package jar_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"jarfs/internal/jartest"
	"jarfs/resolve/jar"
)

const launcher = "#!/bin/sh\nexec java -jar \"$0\"\n"

func readAll(path string) (map[string]string, error) {
	a, err := jar.Open(path, jar.Options{})
	if err != nil {
		return nil, err
	}
	defer a.Close()
	files := map[string]string{}
	for e := range a.Entries() {
		content, err := e.ReadAll()
		if err != nil {
			return nil, err
		}
		files[e.Name()] = string(content)
	}
	return files, nil
}

func save(t *testing.T, content []byte) string {
	t.Helper()
	return jartest.Write(t, filepath.Join(t.TempDir(), "a.jar"), content)
}

// patch returns content with a 16-bit field changed, at an offset from the last record with that signature.
func patch(content []byte, signature string, offset int, value uint16) []byte {
	content = slices.Clone(content)
	binary.LittleEndian.PutUint16(content[bytes.LastIndex(content, []byte(signature))+offset:], value)
	return content
}

func TestAcceptsWhatTheJVMAccepts(t *testing.T) {
	const central, end = "PK\x01\x02", "PK\x05\x06"
	good := jartest.Deflated("p/a", "one", "b", "two")
	for name, c := range map[string]struct {
		content         []byte
		readable, whole bool
	}{
		"plain":                 {good, true, true},
		"launch script":         {slices.Concat([]byte(launcher), good), true, true},
		"launcher with PK":      {slices.Concat([]byte("PK\x03\x04"+launcher), good), true, true},
		"comment":               {append(patch(good, end, 20, 2000), make([]byte, 2000)...), true, true},
		"count too low":         {patch(good, end, 10, 1), true, true},
		"10 trailing bytes":     {slices.Concat(good, make([]byte, 10)), true, false},
		"60000 trailing bytes":  {slices.Concat(good, make([]byte, 60000)), true, false},
		"two zips joined":       {slices.Concat(jartest.Deflated("c", "first"), good), true, false},
		"66000 trailing bytes":  {slices.Concat(good, make([]byte, 66000)), false, false},
		"empty file":            {nil, false, false},
		"html":                  {[]byte("<html>404 Not Found</html>"), false, false},
		"cut short":             {good[:len(good)-1], false, false},
		"encrypted":             {patch(good, central, 8, 1), false, false},
		"bzip2":                 {patch(good, central, 10, 12), false, false},
		"name is not UTF-8":     {patch(good, central, 46, 0x50ff), false, false},
		"directory is too long": {patch(good, end, 14, 0x7000), false, false},
	} {
		t.Run(name, func(t *testing.T) {
			path := save(t, c.content)
			files, err := readAll(path)
			if c.readable && (err != nil || !maps.Equal(files, map[string]string{"p/a": "one", "b": "two"})) {
				t.Errorf("read %q, %v", files, err)
			}
			if !c.readable && !errors.Is(err, jar.ErrCorrupt) {
				t.Errorf("Open: got %v, want ErrCorrupt", err)
			}
			if err := check(t, jar.CheckWhole, path); c.whole && err != nil || !c.whole && !errors.Is(err, jar.ErrCorrupt) {
				t.Errorf("CheckWhole: got %v, want whole = %v", err, c.whole)
			}
		})
	}
}

func check(t *testing.T, check func(*os.File) error, path string) error {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	return check(file)
}

// One of the cuts ends exactly with the inner jar, which is then all that a zip reader sees.
func TestNoPartOfAFatJarIsWhole(t *testing.T) {
	inner := string(jartest.Deflated("inner", "text"))
	for _, prefix := range []string{"", launcher} {
		fat := slices.Concat([]byte(prefix), jartest.Stored("a", "text", "lib/inner.jar", inner, "z", "text"))
		path := save(t, fat)
		for n := len(fat); n >= 0; n-- {
			if err := os.Truncate(path, int64(n)); err != nil {
				t.Fatal(err)
			}
			if err := check(t, jar.CheckWhole, path); (err == nil) != (n == len(fat)) {
				t.Fatalf("%d of %d bytes: %v", n, len(fat), err)
			}
		}
	}
}

func TestCheckContentFindsDamageThatTheDirectoryHides(t *testing.T) {
	path := save(t, bytes.Replace(jartest.Stored("a", "right"), []byte("right"), []byte("wrong"), 1))
	if err := check(t, jar.CheckWhole, path); err != nil {
		t.Fatal(err)
	}
	if err := check(t, jar.CheckContent, path); !errors.Is(err, jar.ErrCorrupt) {
		t.Fatalf("got %v, want ErrCorrupt", err)
	}
}

func TestNames(t *testing.T) {
	long := strings.Repeat("n", 300)
	files, err := readAll(save(t, jartest.Deflated(
		"twice", "first", "p/a", "a", "twice", "last", "é/b\\c", "odd", long, "long", "dir/", "",
		"../up", "x", "/abs", "x", "./twice", "x", "p/../twice", "x", "p//a", "x", "nul\x00", "x", strings.Repeat("n", 1025), "x",
	)))
	want := map[string]string{"twice": "last", "p/a": "a", "é/b\\c": "odd", long: "long"}
	if err != nil || !maps.Equal(files, want) {
		t.Fatalf("got %q, %v", files, err)
	}
}

func TestZip64(t *testing.T) {
	const count = 70000
	var files []string
	for i := range count {
		files = append(files, fmt.Sprintf("p%d/%d", i%7, i), fmt.Sprint(i))
	}
	got, err := readAll(save(t, jartest.Stored(files...)))
	if err != nil || len(got) != count || got["p6/69999"] != "69999" {
		t.Fatalf("got %d files, %v", len(got), err)
	}
}

// The entry starts after a hole of 5 GiB, so its offset is in a zip64 extra field.
func TestOffsetsPast4GiB(t *testing.T) {
	const hole = 5 << 30
	file, err := os.Create(filepath.Join(t.TempDir(), "a.jar"))
	if err != nil {
		t.Fatal(err)
	}
	out := zip.NewWriter(io.NewOffsetWriter(file, hole))
	out.SetOffset(hole)
	entry, err := out.Create("far")
	if err == nil {
		_, err = io.WriteString(entry, "away")
	}
	if err := errors.Join(err, out.Close(), file.Close()); err != nil {
		t.Fatal(err)
	}
	if files, err := readAll(file.Name()); err != nil || files["far"] != "away" {
		t.Fatalf("got %q, %v", files, err)
	}
}

func TestPromise2AFlippedByteGivesRightBytesOrAnError(t *testing.T) {
	content := strings.Repeat("some text ", 20)
	for _, good := range [][]byte{jartest.Deflated("p/a", content), jartest.Stored("p/a", content)} {
		dir, refused := t.TempDir(), 0
		for i := range good {
			for _, bits := range []byte{0x01, 0x80, 0xff} {
				bad := slices.Clone(good)
				bad[i] ^= bits
				files, err := readAll(jartest.Write(t, fmt.Sprintf("%s/%d-%d.jar", dir, i, bits), bad))
				if err != nil {
					refused++
				}
				for name, got := range files {
					if got != content {
						t.Fatalf("byte %d ^ %#x: %q is %q", i, bits, name, got)
					}
				}
			}
		}
		if refused == 0 {
			t.Fatal("no damage was noticed")
		}
	}
}

func TestClassDirectory(t *testing.T) {
	dir := t.TempDir()
	class := jartest.Write(t, dir+"/p/A.class", []byte("one"))
	jartest.Write(t, dir+"/empty", nil)
	if err := errors.Join(
		os.Symlink("p", dir+"/q"), os.Symlink("..", dir+"/p/loop"), os.Symlink("nowhere", dir+"/dangling"),
		syscall.Mkfifo(dir+"/fifo", 0o600),
	); err != nil {
		t.Fatal(err)
	}
	files, err := readAll(dir)
	if err != nil || !maps.Equal(files, map[string]string{"p/A.class": "one", "q/A.class": "one", "empty": ""}) {
		t.Fatalf("got %q, %v", files, err)
	}
	if _, err := jar.Open(dir+"/fifo", jar.Options{}); !errors.Is(err, jar.ErrCorrupt) {
		t.Errorf("opening a FIFO: %v", err)
	}

	a, err := jar.Open(dir+"/p", jar.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, changed := range []string{"two", "longer", "s"} {
		jartest.Write(t, class, []byte(changed))
		if err := os.Chtimes(class, time.Time{}, time.Unix(1e9, 0)); err != nil {
			t.Fatal(err)
		}
		e := slices.Collect(a.Entries())[0]
		if content, err := e.ReadAll(); err == nil || !strings.Contains(err.Error(), "has changed") {
			t.Errorf("%s after a change to %q: got %q, %v", e.Name(), changed, content, err)
		}
	}
}
