package hdfs_test

import (
	"context"
	"crypto/rand"
	"strings"
	"testing"
	"time"

	"jarfs/integration/cluster"
	jarsync "jarfs/sync"
	"jarfs/sync/hdfs"
	"jarfs/sync/storetest"
)

func start(t *testing.T, settings ...string) {
	t.Helper()
	c, err := cluster.Start(0, settings...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := c.Stop(); err != nil {
			t.Error(err)
		}
	})
	t.Setenv("HADOOP_CONF_DIR", c.ConfDir)
	t.Setenv("HADOOP_USER_NAME", "")
}

func newStore(t *testing.T) jarsync.Store {
	t.Helper()
	store, err := hdfs.New("hdfs:///"+rand.Text()+"/lib", hdfs.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func TestStore(t *testing.T) {
	start(t)
	storetest.Run(t, newStore)
}

// Large clusters batch their block reports like this.
func TestFilesOverTheBlockSizeWhenBlocksAreReportedLate(t *testing.T) {
	const blockSize = 1 << 20
	start(t, "dfs.blocksize=1m", "dfs.blockreport.incremental.intervalMsec=500")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	store := newStore(t)
	if err := store.MkdirAll(ctx, ".", 0o755); err != nil {
		t.Fatal(err)
	}
	for _, size := range []int{blockSize, blockSize + 100, 3 * blockSize} {
		if err := store.Write(ctx, rand.Text(), strings.NewReader(strings.Repeat("x", size)), int64(size)); err != nil {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
}
