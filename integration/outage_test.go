package integration

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"jarfs/integration/cluster"
	"jarfs/internal/jartest"
)

// ownHDFS is for a test that restarts the cluster.
func (s *site) ownHDFS() *cluster.Cluster {
	s.Helper()
	c, err := cluster.Start(0)
	s.must(err)
	s.Cleanup(func() { s.must(c.Stop()) })
	return c
}

func TestPromise6OneMountOutlastsAHangAndARestart(t *testing.T) {
	s := newSite(t)
	c := s.ownHDFS()
	relay, library := s.newRelay(c), s.witness(c, "/lib")
	s.mountBase("--timeout 2s --library " + relay.url + "/lib")
	version := 0
	build := func() string {
		version++
		jar := jartest.Stored(fmt.Sprint("p/", version), "new", "noise", jartest.Noise(byte(version), 8<<20)) // more than sockets hold
		jartest.Write(t, s.path("app.jar"), jar)
		return string(jar)
	}
	// On a slow machine even a healthy cluster can miss so short a deadline.
	works := func() {
		jar := build()
		s.await("a copy to succeed", func() bool { _, err := s.try("cp app.jar mnt/"); return err == nil })
		library.wantPublished(jar)
		s.sh("cp app.jar staged.jar; ! grep -E '^failed +app.jar' mnt/.jarfs/status")
	}

	// The cluster stops first between two calls to the NameNode, and then with a block on its way to the DataNode.
	for _, after := range []string{"getFileInfo", "addBlock"} {
		works()
		build()
		frozen := make(chan func() error, 1)
		freeze := sync.OnceFunc(func() {
			thaw, _ := c.Freeze() // if it has ended, so will the test
			frozen <- thaw
		})
		relay.decide(func(method string) fate {
			if method == after {
				return fate{then: freeze}
			}
			return fate{}
		})
		s.await("the cluster to stop", func() bool {
			s.refused("cp app.jar mnt/", "Host is down")
			return len(frozen) > 0
		})
		relay.decide(nil)

		// Nothing has read this jar's files yet, and the copies all end while the cluster still hangs.
		s.want(fmt.Sprintf(`timeout 100 cp app.jar mnt/ 2>> errors & rsync app.jar mnt/other.jar 2>> errors &
			cmp staged.jar mnt/app.jar; unzip -p staged.jar noise | cmp - mnt/noise; cat mnt/p/%d; test ! -e mnt/p/%d
			wait; grep -c 'Host is down' errors; rm errors`, version-1, version), "new2")
		if after == "addBlock" {
			s.await("copies that queue for a name to share one timeout", func() bool {
				s.sh("for i in 1 2 3; do if cp app.jar mnt/; then touch taken; fi & done; wait; test ! -e taken")
				return strings.Contains(fmt.Sprint(s.status().Failed), "waited behind another upload")
			})
			s.sh("cmp app.jar " + s.wantFailure("app.jar", "unavailable"))
		}
		s.must((<-frozen)())
	}
	works()
	s.must(c.Restart())
	library = s.witness(c, "/lib")
	works()
}
