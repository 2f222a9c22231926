package integration

import (
	"bytes"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"jarfs/integration/cluster"
	"jarfs/internal/jartest"
	jarsync "jarfs/sync"
	"jarfs/sync/hdfs"
)

// The steps share one cluster, and each leaves it as the next one needs it.
func TestHighAvailability(t *testing.T) {
	ha, err := cluster.StartHA()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := ha.Stop(); err != nil {
			t.Error(err)
		}
	})
	t.Setenv("HADOOP_CONF_DIR", ha.ConfDir)
	step := func(name string, run func(*site)) {
		if !t.Run(name, func(t *testing.T) { run(newSite(t)) }) {
			t.FailNow()
		}
	}

	step("LoopbackOnly", func(s *site) {
		s.wantOnLoopback(ha.Pid(), ha.DataNode.Pid(), ha.NameNodes[0].Pid(), ha.NameNodes[1].Pid())
	})
	step("ErasureCoding", func(s *site) { erasureCoding(s, ha) })
	step("GracefulFailover", func(s *site) {
		s.copyThroughout(ha, "2m", func() {
			s.tell(ha.NameNodes[0], "standby")
			s.tell(ha.NameNodes[1], "activate")
		})
	})
	step("ActiveKilled", func(s *site) {
		s.copyThroughout(ha, "2m", func() {
			ha.NameNodes[1].Kill()
			s.tell(ha.NameNodes[0], "activate")
		})
	})
	step("ActiveHung", func(s *site) {
		s.must(ha.StartNameNode(1))
		s.tell(ha.NameNodes[1], "await 3")
		s.copyThroughout(ha, "20s", func() {
			_, err := ha.NameNodes[0].Freeze()
			s.must(err)
			s.tell(ha.NameNodes[1], "activate")
		}, func() {
			s.sh("jarfs unmount mnt") // a new mount has yet to learn that the first address hangs
			s.mountBase("--timeout 20s")
			s.sh("cp base.jar mnt/late.jar")
			ha.NameNodes[0].Kill()
		})
	})
	step("NameNodeRestart", func(s *site) {
		s.copyThroughout(ha, "2m", func() {
			ha.NameNodes[1].Kill()
			s.must(ha.StartNameNode(1))
			s.tell(ha.NameNodes[1], "activate")
		})
		s.tell(ha.NameNodes[1], "await 3")
	})
	step("DataNodeHung", func(s *site) { dataNodeHung(s, ha) })
	step("DataNodeKilled", func(s *site) { dataNodeKilled(s, ha) })
}

// tell runs a command in one of a cluster's processes.
func (s *site) tell(p *cluster.Process, command string) string {
	s.Helper()
	out, err := p.Run(strings.Fields(command)...)
	s.must(err)
	return out
}

func (s *site) wantOnLoopback(pids ...int) {
	s.Helper()
	for _, pid := range pids {
		for address := range strings.FieldsSeq(s.sh(fmt.Sprintf("ss -Hltunp | grep 'pid=%d,' | awk '{print $5}'", pid))) {
			if !strings.HasPrefix(address, "127.0.0.1:") {
				s.Errorf("process %d listens on %s", pid, address)
			}
		}
	}
}

// copyThroughout has three writers copy jars before, during and after a fault. Every copy must
// succeed, and Hadoop must find it in the library.
func (s *site) copyThroughout(ha *cluster.HA, timeout string, fault func(), afterwards ...func()) {
	s.Helper()
	s.jar("app.jar", "v", jartest.Noise(1, 300<<10))
	s.mountBase("--timeout " + timeout + " --library hdfs://" + s.path("lib"))
	writers := s.command(`copy() { for ((i = 0; ; i++)); do [ ! -e stop ] || break; cp app.jar mnt/$1-$i.jar; echo $1-$i.jar >> copied.$1; done; }
		for w in a b c; do (trap 'touch stop' EXIT; copy $w) & pids+=($!); done
		for pid in "${pids[@]}"; do wait $pid; done`)
	var output strings.Builder
	writers.Stderr = &output
	s.must(writers.Start())
	finish := sync.OnceValue(func() error { return errors.Join(os.WriteFile(s.path("stop"), nil, 0o644), writers.Wait()) })
	s.Cleanup(func() { _ = finish() })
	awaitCopies := func() {
		for _, list := range []string{"copied.a", "copied.b", "copied.c"} {
			count := func() int { text, _ := os.ReadFile(s.path(list)); return bytes.Count(text, []byte("\n")) }
			before := count()
			s.await("more copies", func() bool { _, err := os.Stat(s.path("stop")); return err == nil || count() > before+1 })
		}
	}

	awaitCopies()
	fault()
	awaitCopies()
	if err := finish(); err != nil {
		s.Fatalf("%v\n%s%s", err, &output, s.sh("cat mnt/.jarfs/status"))
	}
	for _, step := range afterwards {
		step()
	}
	s.must(os.Mkdir(s.path("got"), 0o755))
	s.tell(ha.Process, fmt.Sprintf("fs -get %[1]s/lib/[^.]* %[1]s/got", s.dir))
	s.sh(`for jar in $(cat copied.*); do cmp app.jar got/$jar; md5sum < app.jar | head -c 32 | cmp - got/$jar.md5; done`)
}

func (s *site) openStore(dir string, timeout time.Duration) *hdfs.Store {
	s.Helper()
	store, err := hdfs.New("hdfs://"+dir, hdfs.Options{Timeout: timeout})
	s.must(err)
	s.Cleanup(func() { _ = store.Close() })
	return store
}

func jarOf(name, content string) jarsync.Jar {
	return jarsync.Jar{Name: name, Content: strings.NewReader(content), Size: int64(len(content)), MD5: md5.Sum([]byte(content))}
}

func erasureCoding(s *site, ha *cluster.HA) {
	const policy = "XOR-2-1-1024k"
	lib := s.path("lib")
	s.mountBase("--library hdfs://" + lib)
	s.tell(ha.Process, "ec -enablePolicy -policy "+policy)
	s.tell(ha.Process, "fs -mkdir -p "+lib)
	for _, dir := range []string{s.dir, lib} {
		s.tell(ha.Process, "ec -setPolicy -policy "+policy+" -path "+dir)
		s.refused("cp base.jar mnt/app.jar", "app.jar")
		s.wantFailure("app.jar", "erasure-coded, which jarfs can't write; run hdfs ec -setPolicy -replicate -path "+lib)
	}

	s.tell(ha.Process, "fs -put "+s.path("base.jar")+" "+lib+"/app.jar")
	err := s.openStore(lib, 0).Read(s.Context(), "app.jar", io.Discard)
	if !errors.Is(err, errors.ErrUnsupported) || errors.Is(err, jarsync.ErrUnavailable) || !strings.Contains(err.Error(), "erasure-coded") {
		s.Errorf("reading: %v", err)
	}

	s.tell(ha.Process, "ec -setPolicy -replicate -path "+lib)
	s.tell(ha.Process, "fs -rm "+lib+"/app.jar")
	s.sh("cp base.jar mnt/app.jar")
	s.wantStaged("app.jar uploaded")
	s.must(s.openStore(lib, 0).Read(s.Context(), "app.jar", io.Discard))
}

func dataNodeHung(s *site, ha *cluster.HA) {
	store, content := s.openStore(s.path("lib"), 10*time.Second), jartest.Noise(1, 1<<20)
	library := jarsync.NewLibrary(store, 2*time.Minute)
	_, err := library.Publish(s.Context(), jarOf("before.jar", content))
	s.must(err)
	thaw, err := ha.DataNode.Freeze()
	s.must(err)
	defer func() { s.must(thaw()) }()

	for range 8 { // the NameNode shuffles the replicas
		var got strings.Builder
		if s.must(store.Read(s.Context(), "before.jar", &got)); got.String() != content {
			s.Fatal("other bytes came back")
		}
	}
	_, err = library.Publish(s.Context(), jarOf("during.jar", content))
	s.must(err)
}

// halfway calls a function before it gives the second half of its content.
type halfway struct {
	*strings.Reader
	call func()
}

func (h halfway) ReadAt(p []byte, offset int64) (int, error) {
	if offset >= h.Size()/2 {
		h.call()
	}
	return h.Reader.ReadAt(p, offset)
}

func dataNodeKilled(s *site, ha *cluster.HA) {
	lib, content := s.path("lib"), jartest.Noise(1, 10<<20)
	library := jarsync.NewLibrary(s.openStore(lib, time.Minute), time.Minute)
	jar := jarOf("app.jar", content)
	jar.Content = halfway{strings.NewReader(content), ha.DataNode.Kill}
	_, err := library.Publish(s.Context(), jar)
	s.must(err)
	s.mountBase("--library hdfs://" + lib)
	s.sh("for i in $(seq 10); do cp base.jar mnt/$i.jar; done")

	if got := s.tell(ha.Process, "fs -stat %r "+lib+"/[^.]*"); got+"\n" != strings.Repeat("3\n", 22) {
		s.Errorf("the replications are %q", got)
	}
	s.tell(ha.Process, "fs -get "+lib+"/app.jar "+s.dir)
	s.want("md5sum < app.jar", jar.MD5.String()+"  -")
}
