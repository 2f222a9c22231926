package integration

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"jarfs/internal/jartest"
)

// One mount has a jar for each byte, with that byte flipped.
func TestPromise2EachFlippedByteOnARealMount(t *testing.T) {
	s := newSite(t)
	content, jars := strings.Repeat("some text ", 8), 0
	for _, build := range []func(...string) []byte{jartest.Deflated, jartest.Stored} {
		for i := range build("0000/a", content, "0000/b", content) {
			jars++
			dir := fmt.Sprintf("%04d", jars)
			flipped := build(dir+"/a", content, dir+"/b", content)
			flipped[i] ^= 0x10
			jartest.Write(t, s.path("jars/"+dir+".jar"), flipped)
		}
	}
	skipped := strings.Count(s.sh("jarfs mount mnt --parent 'jars/*'"), "warning: skipped")
	right, refused := 0, 0
	s.must(filepath.WalkDir(s.path("mnt"), func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || strings.Contains(path, "/mnt/.jarfs") {
			return err
		}
		switch got, err := os.ReadFile(path); {
		case errors.Is(err, syscall.EIO):
			refused++
		case err == nil && string(got) == content:
			right++
		default:
			t.Errorf("%q is %q, %v", path, got, err)
		}
		return nil
	}))
	if skipped == 0 || refused == 0 || right < jars {
		t.Errorf("of %d jars %d were skipped; %d files were right, and %d refused", jars, skipped, right, refused)
	}
}
