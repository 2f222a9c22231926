package hdfs_test

import (
	"crypto/rand"
	"testing"

	"jarfs/integration/cluster"
	jarsync "jarfs/sync"
	"jarfs/sync/hdfs"
	"jarfs/sync/storetest"
)

func TestStore(t *testing.T) {
	c, err := cluster.Start(0)
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := c.Stop(); err != nil {
			t.Error(err)
		}
	}()
	t.Setenv("HADOOP_CONF_DIR", c.ConfDir)
	t.Setenv("HADOOP_USER_NAME", "")
	storetest.Run(t, func(t *testing.T) jarsync.Store {
		t.Helper()
		store, err := hdfs.New("hdfs:///" + rand.Text() + "/lib")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = store.Close() })
		return store
	})
}
