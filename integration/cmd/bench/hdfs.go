package main

import (
	"errors"
	"os"
	"syscall"

	"jarfs/integration/cluster"
	"jarfs/sync/hdfs"
)

// onHDFS gives work a cluster of its own, and the URL for a library there.
func (b *bench) onHDFS(work func(c *cluster.Cluster, library string)) {
	b.do(func() error {
		c, err := cluster.Start(0)
		if err != nil {
			return err
		}
		work(c, c.URL+"/lib")
		return errors.Join(b.err, c.Stop())
	})
}

// startAfresh empties a library on HDFS and jarfs's cache, and leaves the disk nothing to write.
func (b *bench) startAfresh(library string) {
	b.do(func() error {
		store, err := hdfs.New(library, hdfs.Options{})
		if err != nil {
			return err
		}
		defer syscall.Sync()
		return errors.Join(store.RemoveAll(b.ctx, "."), store.MkdirAll(b.ctx, ".", 0o755), store.Close(), os.RemoveAll(b.path("cache")))
	})
}

// inNewMount gives work a mount of a library, with nothing staged.
func (b *bench) inNewMount(library string, work func()) {
	b.exec(b.jarfs, "mount", "mnt", "--parent", b.sparkJars()[0], "--state", "empty", "--library", library)
	work()
	b.unmount()
	b.do(func() error { return os.RemoveAll(b.path("empty")) })
}

func (b *bench) copyIn(jars []string) { b.exec("cp", append([]string{"-t", "mnt"}, jars...)...) }
