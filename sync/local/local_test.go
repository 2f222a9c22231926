package local_test

import (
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
