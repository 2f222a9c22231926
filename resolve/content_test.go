package resolve_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"

	"jarfs/internal/jartest"
	"jarfs/resolve"
	"jarfs/resolve/jar"
)

func openBig(t *testing.T, a *jar.Archive, cacheBytes int64) resolve.Content {
	t.Helper()
	view := resolve.NewView(chainOf(a), cacheBytes)
	n, _ := view.Lookup("big")
	content, err := n.Content()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = content.Close() })
	return content
}

func TestLargeEntryAtRandomOffsets(t *testing.T) {
	for _, size := range []int{resolve.ChunkSize, 3 * resolve.ChunkSize, 4*resolve.ChunkSize + 17} {
		want := jartest.Noise(1, size)
		a := newJar(t, "big", want)
		for _, cacheBytes := range []int64{0, 2 * resolve.ChunkSize, 64 << 20} {
			content := openBig(t, a, cacheBytes)
			var readers sync.WaitGroup
			for seed := range uint64(3) {
				readers.Go(func() {
					random := rand.New(rand.NewPCG(seed, 0))
					for range 15 {
						p, at := make([]byte, random.IntN(300<<10)), random.IntN(size)
						n, err := content.ReadAt(p, int64(at))
						if string(p[:n]) != want[at:min(size, at+len(p))] || errors.Is(err, io.EOF) != (n < len(p)) {
							t.Errorf("size %d, cache %d: %d bytes at %d: got %d, %v", size, cacheBytes, len(p), at, n, err)
						}
					}
				})
			}
			readers.Wait()
		}
	}
}

func TestPromise2NoByteOfADamagedLargeEntryIsServed(t *testing.T) {
	damaged := jartest.Stored("big", jartest.Noise(1, 3*resolve.ChunkSize))
	damaged[100] ^= 1
	content := openBig(t, open(t, damaged), 64<<20)
	for range 2 { // the second time, nothing unchecked may come from the cache
		if n, err := content.ReadAt(make([]byte, 200), 0); n != 0 || !errors.Is(err, jar.ErrCorrupt) {
			t.Fatalf("got %d bytes, %v", n, err)
		}
	}
}

func TestPromise2AJarRewrittenUnderAnOpenFileGivesAnError(t *testing.T) {
	a := open(t, jartest.Stored("big", jartest.Noise(1, 3*resolve.ChunkSize)))
	content, p := openBig(t, a, 0), make([]byte, 10)
	if _, err := content.ReadAt(p, 2*resolve.ChunkSize); err != nil {
		t.Fatal(err)
	}
	jartest.Write(t, a.Path(), jartest.Stored("big", jartest.Noise(2, 3*resolve.ChunkSize)))
	if n, err := content.ReadAt(p, 0); err == nil {
		t.Fatalf("got %d bytes of the new jar", n)
	}
}

func heap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMemoryStaysWithinTheBudget(t *testing.T) {
	const budget = 4 << 20
	big := strings.Repeat("x", 96<<20)
	want, files := sha256.Sum256([]byte(big)), []string{"big", big}
	for i := range 300 {
		files = append(files, fmt.Sprint("small/", i), big[:100<<10])
	}
	view := resolve.NewView(chainOf(newJar(t, files...)), budget)
	before := heap()

	for i := range 300 {
		if _, err := fs.ReadFile(view, fmt.Sprint("small/", i)); err != nil {
			t.Fatal(err)
		}
	}
	file, err := view.Open("big")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil || !bytes.Equal(sum.Sum(nil), want[:]) {
		t.Fatalf("wrong content, %v", err)
	}
	if grown := heap() - before; grown > budget+2*resolve.ChunkSize {
		t.Errorf("the heap grew by %d bytes", grown)
	}
	runtime.KeepAlive(files)
}

// A jar that is closed can give only what the cache has.
func TestTheCacheKeepsOnlyWhatAStreamHasNotHadInWhole(t *testing.T) {
	want := jartest.Noise(1, 3*resolve.ChunkSize)
	a := newJar(t, "big", want)
	view := resolve.NewView(chainOf(a), 64<<20)
	entry := view.Copies("big")[0]
	read := func(offset, size int) error {
		content, p := view.Stream(entry), make([]byte, size)
		_, err := content.ReadAt(p, int64(offset))
		if err == nil && string(p) != want[offset:offset+size] {
			t.Errorf("wrong bytes at %d", offset)
		}
		return errors.Join(err, content.Close())
	}
	if err := errors.Join(read(0, resolve.ChunkSize+10), a.Close()); err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(read(resolve.ChunkSize, 100), read(2*resolve.ChunkSize, 100)); err != nil {
		t.Errorf("a chunk that was not read to its end: %v", err)
	}
	if err := read(0, 100); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("a chunk that was read to its end: %v", err)
	}
}
