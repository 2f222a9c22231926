package digest

import (
	"bytes"
	"crypto/md5"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	jarsync "jarfs/sync"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fill returns once the clock has moved on from the write.
func fill(t testing.TB, file *os.File, content string) *os.File {
	t.Helper()
	t.Cleanup(func() { file.Close() })
	_, err := file.WriteAt([]byte(content), 0)
	check(t, err)
	for id, _ := identify(file); !id.olderThan(0); {
		time.Sleep(time.Millisecond)
	}
	return file
}

func newFile(t testing.TB, content string) *os.File {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "a.jar"))
	check(t, err)
	return fill(t, file, content)
}

// eager opens a memo that waits only for the clock's next tick.
func eager(t testing.TB, cache string) *Memo {
	m := Open(cache)
	m.minAge = 0
	t.Cleanup(func() { check(t, m.Close()) })
	return m
}

// wantSum reports whether the memo had to read the file.
func wantSum(t *testing.T, m *Memo, file *os.File, content string) (hashed bool) {
	t.Helper()
	m.hash = func(f *os.File) (jarsync.Digest, error) { hashed = true; return hash(f) }
	if sum, err := m.Sum(file); err != nil || sum != md5.Sum([]byte(content)) {
		t.Fatalf("got %v, %v, which is not the digest of %q", sum, err, content)
	}
	return hashed
}

// rememberable says what to expect of the filesystem that the tests run on.
func rememberable(t *testing.T, file *os.File) bool {
	var fs unix.Statfs_t
	check(t, unix.Fstatfs(int(file.Fd()), &fs))
	id, ok := identify(file)
	return fs.Type == unix.EXT4_SUPER_MAGIC && id.Changed.Nsec != 0 || ok && settle(file)
}

func TestAnUnchangedFileIsReadOnce(t *testing.T) {
	cache, file := t.TempDir(), newFile(t, "one")
	wantSum(t, eager(t, cache), file, "one")
	if hashed := wantSum(t, eager(t, cache), file, "one"); hashed == rememberable(t, file) {
		t.Errorf("hashed again: %v", hashed)
	}
	if offset, err := file.Seek(0, io.SeekCurrent); offset != 0 || err != nil {
		t.Errorf("the offset is %d, %v", offset, err)
	}
}

func TestAChangeThatKeepsSizeAndMtimeIsSeen(t *testing.T) {
	m, file := eager(t, t.TempDir()), newFile(t, "0000")
	// Many of these fall into one tick of the clock.
	for i := range 200 {
		content := fmt.Sprintf("%04d", i)
		if i > 0 {
			_, err := file.WriteAt([]byte(content), 0)
			check(t, err)
			check(t, os.Chtimes(file.Name(), time.Time{}, time.Unix(1e9, 0)))
		}
		wantSum(t, m, file, content)
	}
}

func TestAYoungFileIsNotRemembered(t *testing.T) {
	m, file := eager(t, t.TempDir()), newFile(t, "one")
	m.minAge = 24 * time.Hour
	wantSum(t, m, file, "one")
	if !wantSum(t, m, file, "one") {
		t.Error("it was remembered")
	}
}

func TestAChangeDuringTheHashIsSeen(t *testing.T) {
	m, file := eager(t, t.TempDir()), newFile(t, "one")
	m.hash = func(f *os.File) (jarsync.Digest, error) {
		defer fill(t, file, "two")
		return hash(f)
	}
	_, err := m.Sum(file)
	check(t, err)
	wantSum(t, m, file, "two")
}

func TestWritesThroughAMappingAreSeen(t *testing.T) {
	fd, err := unix.MemfdCreate("a.jar", unix.MFD_CLOEXEC)
	check(t, err)
	inMemory := fill(t, os.NewFile(uintptr(fd), "a.jar"), "a")
	for _, file := range []*os.File{newFile(t, "a"), inMemory} {
		m := eager(t, t.TempDir())
		page, err := unix.Mmap(int(file.Fd()), 0, 1, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
		check(t, err)
		for range 3 {
			page[0]++
			wantSum(t, m, fill(t, file, ""), string(page))
		}
		check(t, unix.Munmap(page))
	}
	if settle(inMemory) {
		t.Error("a file with no disk was written back, so an overlay on tmpfs would be trusted")
	}
}

func TestOnlyTheKernelsOwnCtimeIsTrusted(t *testing.T) {
	for _, fs := range []uint32{unix.FUSE_SUPER_MAGIC, unix.NFS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.SQUASHFS_MAGIC, unix.MSDOS_SUPER_MAGIC} {
		if keepsCtime(fs, true) {
			t.Errorf("filesystem %#x is trusted", fs)
		}
	}
	if keepsCtime(unix.OVERLAYFS_SUPER_MAGIC, false) {
		t.Error("an overlay is trusted though the next one may get its number")
	}
}

func TestADigestDoesNotOutliveItsFilesystem(t *testing.T) {
	table := eager(t, t.TempDir()).table
	id, _ := identify(newFile(t, "one"))
	table.put(id.key(), jarsync.Digest{1})
	rebooted, remounted, another := id, id, id
	rebooted.Boot[0]++
	remounted.Mount++
	another.Filesystem.Val[0]++
	for _, other := range []identity{id, rebooted, remounted, another} {
		if _, found := table.get(other.key()); found != (other == id) {
			t.Errorf("%+v found: %v", other, found)
		}
	}
}

func TestABrokenMemoOnlyCostsTime(t *testing.T) {
	file := newFile(t, "one")
	sum := md5.Sum([]byte("one"))
	for name, spoil := range map[string]func(path string, old []byte) error{
		"another digest": func(path string, old []byte) error {
			return os.WriteFile(path, bytes.ReplaceAll(old, sum[:], make([]byte, len(sum))), 0o600)
		},
		"cut short":   func(path string, old []byte) error { return os.WriteFile(path, old[:max(0, len(old)-1)], 0o600) },
		"a directory": func(path string, _ []byte) error { return os.Mkdir(path, 0o700) },
		"a pipe":      func(path string, _ []byte) error { return unix.Mkfifo(path, 0o600) },
	} {
		cache := t.TempDir()
		wantSum(t, eager(t, cache), file, "one")
		path := filepath.Join(cache, tableName)
		old, err := os.ReadFile(path)
		check(t, err)
		check(t, os.Remove(path))
		check(t, spoil(path, old))
		if !wantSum(t, eager(t, cache), file, "one") {
			t.Errorf("%s: it was believed", name)
		}
	}
	wantSum(t, eager(t, filepath.Join(file.Name(), "cache")), file, "one")
	wantSum(t, eager(t, ""), file, "one")
}

func TestRacingWritersKeepTheTableTrueAndBounded(t *testing.T) {
	cache := t.TempDir()
	var writers sync.WaitGroup
	for writer := range byte(4) {
		table := eager(t, cache).table
		writers.Go(func() {
			for i := range byte(200) {
				k := key{4: writer, 5: i}
				binary.LittleEndian.PutUint32(k[:], buckets-1)
				table.put(k, jarsync.Digest{writer, i})
				if sum, ok := table.get(k); ok && sum != (jarsync.Digest{writer, i}) {
					t.Errorf("got %v for %d, %d", sum, writer, i)
				}
			}
		})
	}
	writers.Wait()
	info, err := os.Stat(filepath.Join(cache, tableName))
	check(t, err)
	if info.Size() != buckets*bucketSize {
		t.Errorf("the table has %d bytes", info.Size())
	}
}

func BenchmarkUnchangedJars(b *testing.B) {
	cache := b.TempDir()
	first, files := eager(b, cache), make([]*os.File, 290)
	for i := range files {
		files[i] = newFile(b, "jar")
		_, err := first.Sum(files[i])
		check(b, err)
	}
	for b.Loop() {
		m := Open(cache)
		for _, file := range files {
			_, err := m.Sum(file)
			check(b, err)
		}
		check(b, m.Close())
	}
}
