package local_test

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	jarsync "jarfs/sync"
	"jarfs/sync/local"
	"jarfs/sync/storetest"
)

func TestStore(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o077)) // the library's modes must not depend on it
	storetest.Run(t, func(t *testing.T) jarsync.Store {
		t.Helper()
		return local.Store(filepath.Join(t.TempDir(), "new", "lib"))
	})
}

func TestALinkDoesNotLeadARemovalOutOfTheLibrary(t *testing.T) {
	library, home := t.TempDir(), t.TempDir()
	if err := errors.Join(os.Mkdir(home+"/work", 0o755), os.Symlink(home, library+"/tmp")); err != nil {
		t.Fatal(err)
	}
	err := local.Store(library).RemoveAll(t.Context(), "tmp/work")
	if _, statErr := os.Stat(home + "/work"); err == nil || statErr != nil {
		t.Errorf("got %v, and then %v", err, statErr)
	}
}
