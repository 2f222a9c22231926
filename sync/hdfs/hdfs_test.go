package hdfs_test

import (
	"context"
	"crypto/md5"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	"jarfs/integration/cluster"
	"jarfs/internal/jartest"
	jarsync "jarfs/sync"
	"jarfs/sync/hdfs"
	"jarfs/sync/storetest"
)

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
	c, err := cluster.Start(0)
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
	storetest.Run(t, newStore)

	for _, test := range []struct {
		name string
		run  func(fixture)
	}{
		{"Replication", replication},
		{"CallersErrors", callersErrors},
		{"Refusals", refusals},
		{"SafeMode", safeMode},
		// These leave the cluster with other settings.
		{"WithoutXAttrs", withoutXAttrs},
		{"SeveralBlocksThatAreReportedLate", severalBlocks},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := fixture{t, c, newStore(t)}
			f.must(f.store.MkdirAll(t.Context(), ".", 0o755))
			test.run(f)
		})
	}
}

type fixture struct {
	*testing.T
	cluster *cluster.Cluster
	store   jarsync.Store
}

func (f fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// hadoop runs a command of the cluster's, in which LIB stands for the store's directory.
func (f fixture) hadoop(command string) string {
	f.Helper()
	out, err := f.cluster.Run(strings.Fields(strings.ReplaceAll(command, "LIB", f.store.URL().Path))...)
	f.must(err)
	return out
}

func (f fixture) publish(store jarsync.Store, timeout time.Duration, content string) (jarsync.Result, error) {
	jar := jarsync.Jar{Name: "a.jar", Content: strings.NewReader(content), Size: int64(len(content)), MD5: md5.Sum([]byte(content))}
	return jarsync.NewLibrary(store, timeout).Publish(f.Context(), jar)
}

// wantError takes nil for an error of no kind.
func (f fixture) wantError(err, kind error, text string) {
	f.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		f.Fatalf("got %v, want %q", err, text)
	}
	for _, other := range []error{jarsync.ErrUnavailable, errors.ErrUnsupported, fs.ErrPermission, syscall.EDQUOT, syscall.ENOSPC} {
		if errors.Is(err, other) != errors.Is(kind, other) {
			f.Errorf("%v: its kind is not just %v", err, kind)
		}
	}
}

func replication(f fixture) {
	for i, c := range []struct {
		conf         string
		option, want int
	}{{"other=", 0, 1}, {"dfs.replication=2", 0, 2}, {"dfs.replication=2", 5, 5}} {
		dir := f.TempDir()
		jartest.Write(f, dir+"/hdfs-site.xml", []byte(cluster.SiteXML(c.conf)))
		f.Setenv("HADOOP_CONF_DIR", dir)
		store, err := hdfs.New(f.store.String(), hdfs.Options{Replication: c.option})
		f.must(err)
		f.must(errors.Join(store.Write(f.Context(), fmt.Sprint(i), strings.NewReader("x"), 1, 0o644), store.Close()))
		if got := f.hadoop(fmt.Sprint("fs -stat %r LIB/", i)); got != fmt.Sprint(c.want) {
			f.Errorf("%+v: got %s", c, got)
		}
	}
}

func callersErrors(f fixture) {
	for _, size := range []int{0, 1 << 20} {
		r := io.MultiReader(strings.NewReader(strings.Repeat("x", size)), iotest.ErrReader(io.ErrUnexpectedEOF))
		if err := f.store.Write(f.Context(), rand.Text(), r, 2<<20, 0o644); err != io.ErrUnexpectedEOF { //nolint:errorlint // It must be the very error.
			f.Errorf("after %d bytes: %v", size, err)
		}
	}
	f.must(f.store.Write(f.Context(), "file", strings.NewReader("x"), 1, 0o644))
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	f.must(err)
	defer full.Close()
	f.wantError(f.store.Read(f.Context(), "file", full), syscall.ENOSPC, "write /dev/full")
}

func refusals(f fixture) {
	_, err := f.publish(f.store, time.Minute, "old")
	f.must(err)
	f.wantError(f.store.Read(f.Context(), ".", io.Discard), nil, "is a directory")
	_, err = f.store.List(f.Context(), "a.jar")
	f.wantError(err, nil, "not a directory")

	f.Setenv("HADOOP_USER_NAME", "guest")
	guest, err := hdfs.New(f.store.String(), hdfs.Options{})
	f.must(err)
	_, err = f.publish(guest, time.Minute, "newer")
	f.must(guest.Close())
	f.wantError(err, fs.ErrPermission, `for HDFS user "guest"`)

	f.hadoop("dfsadmin -setSpaceQuota 1m LIB")
	_, err = f.publish(f.store, time.Minute, "newer")
	f.wantError(err, syscall.EDQUOT, "DiskSpace quota")
	f.hadoop("dfsadmin -clrSpaceQuota LIB")
	f.hadoop("dfsadmin -setQuota 8 LIB")
	_, err = f.publish(f.store, time.Minute, "newer")
	f.wantError(err, syscall.EDQUOT, "NameSpace quota")
	if got := f.hadoop("fs -cat LIB/a.jar"); got != "old" {
		f.Errorf("the library has %q", got)
	}
}

// onRefusal calls leave when the NameNode has turned a MkdirAll down.
type onRefusal struct {
	jarsync.Store
	leave func()
}

func (s onRefusal) MkdirAll(ctx context.Context, dir string, perm fs.FileMode) error {
	err := s.Store.MkdirAll(ctx, dir, perm)
	if err != nil {
		s.leave()
	}
	return err
}

func safeMode(f fixture) {
	f.hadoop("dfsadmin -safemode enter")
	defer f.hadoop("dfsadmin -safemode leave")
	_, err := f.publish(f.store, time.Second, "jar")
	if strings.Contains(fmt.Sprint(err), "no progress") { // a loaded NameNode is slow even to refuse
		_, err = f.publish(f.store, 30*time.Second, "jar")
	}
	f.wantError(err, jarsync.ErrUnavailable, "Name node is in safe mode")

	result, err := f.publish(onRefusal{f.store, func() { f.hadoop("dfsadmin -safemode leave") }}, time.Minute, "jar")
	if err != nil || result != jarsync.Uploaded {
		f.Errorf("got %s, %v", result, err)
	}
}

func withoutXAttrs(f fixture) {
	f.must(f.cluster.Restart("dfs.namenode.xattrs.enabled=false"))
	for _, want := range []jarsync.Result{jarsync.Uploaded, jarsync.Unchanged} {
		if result, err := f.publish(f.store, time.Minute, "jar"); err != nil || result != want {
			f.Fatalf("got %s, %v; want %s", result, err, want)
		}
	}
	f.wantError(f.store.SetStamp(f.Context(), "a.jar", "stamp"), nil, "XAttrs has been disabled")
}

// Large clusters batch their block reports like this.
func severalBlocks(f fixture) {
	const blockSize = 1 << 20
	f.must(f.cluster.Restart("dfs.blocksize=1m", "dfs.blockreport.incremental.intervalMsec=500"))
	f.must(f.store.Close())
	for _, size := range []int{blockSize, blockSize + 100, 3 * blockSize} {
		ours, content := fmt.Sprint(size), jartest.Noise(1, size)
		f.must(f.store.Write(f.Context(), ours, strings.NewReader(content), int64(size), 0o644))
		f.hadoop("fs -cp -f LIB/" + ours + " LIB/theirs")
		var got strings.Builder
		f.must(f.store.Read(f.Context(), "theirs", &got))
		if got.String() != content || f.hadoop("fs -stat %o LIB/theirs") != fmt.Sprint(blockSize) {
			f.Errorf("%d bytes did not come back from blocks of %d", size, blockSize)
		}
	}
}
