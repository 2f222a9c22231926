package sync_test

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	jarsync "jarfs/sync"
	"jarfs/sync/local"
)

func TestPromise7ARunKeepsShowingThatItIsAlive(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		run := jarsync.NewLibrary(local.Store(dir), time.Minute).NewRun()
		if err := run.Begin(t.Context(), []jarsync.Pin{{Name: "a.jar"}}); err != nil {
			t.Fatal(err)
		}
		defer run.Abort(t.Context())
		for range 5 {
			if err := os.RemoveAll(dir + "/.jarfs/runs"); err != nil {
				t.Fatal(err)
			}
			time.Sleep(31 * time.Minute)
			synctest.Wait()
			if lists, _ := filepath.Glob(dir + "/.jarfs/runs/*/pins"); len(lists) != 1 {
				t.Fatalf("the lists are %q", lists)
			}
		}
	})
}
