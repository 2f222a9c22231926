package integration

import (
	"fmt"
	"strings"
	"testing"

	"jarfs/integration/cluster"
	"jarfs/internal/jartest"
)

func TestAnotherMachineMountsWhatThisOneStaged(t *testing.T) {
	s := newSite(t)
	c, lib := s.hdfs()
	s.jar("1.jar", "p/app", "one", "noise", jartest.Noise(1, 20<<20))
	s.jar("2.jar", "p/app", "two", "noise", jartest.Noise(1, 20<<20))
	s.mountBase("--library hdfs://" + lib)
	s.sh("cp 1.jar 'mnt/a b.jar'; jarfs prepare --mount mnt p/app > pinned 2> /dev/null; jarfs unmount mnt")
	s.run(c.Shell("-put", "base.jar", lib+"/theirs.jar"))

	s.env = append(s.env, "XDG_CACHE_HOME="+s.path("cache"), "XDG_STATE_HOME="+s.path("state"))
	relay := s.newRelay(c)
	mount := fmt.Sprintf(`jarfs mount mnt --parent "$PROBE" --child '%s/*,%[1]s/missing.jar' 2> warnings; cat mnt/p/*; jarfs unmount mnt`, relay.url+lib)
	s.want(mount+"; grep -c 'skipped.*missing.jar' warnings", "onebase1")
	relay.take()
	s.want(mount, "onebase")
	if calls := relay.take(); calls["getBlockLocations"] > 0 {
		t.Errorf("the second mount took %v", calls)
	}
	s.want("chmod u+w cache/jarfs/jars/*/*; for jar in cache/jarfs/jars/*/a*; do cp 2.jar \"$jar\"; done; "+mount, "onebase")

	s.sh(fmt.Sprintf("cp 2.jar 'a b.jar'; jarfs push --library hdfs://%s 'a b.jar'", lib))
	s.want(mount, "twobase")
	s.want(fmt.Sprintf(`jarfs mount mnt --child @pinned,hdfs://%s/a%%20b.jar; cat mnt/p/app; jarfs which --mount mnt p/app | grep -c different`, lib), "one1")
	s.sh("jarfs unmount mnt")

	// A jar from the library never takes its name back to what it was.
	s.want(fmt.Sprintf(`export JARFS_LIBRARY=hdfs://%s; jarfs prepare --child @pinned | cmp - pinned
		jarfs mount mnt --child "$JARFS_LIBRARY/a b.jar"; cp 1.jar 'a b.jar'; jarfs push 'a b.jar'
		jarfs prepare --mount mnt --json | grep -c '"source": "hdfs:'; jarfs unmount mnt
		jarfs push 'a b.jar'; cp 2.jar 'a b.jar'; jarfs push 'a b.jar'; jarfs library ls | grep -vc pinned`, lib),
		"replaced   a b.jar\n1\nunchanged  a b.jar\nreplaced   a b.jar\n2")

	// What does not have its digest is never shown.
	s.run(c.Shell("-put", "-f", "2.jar", s.sh("cat pinned")))
	s.run(c.Shell("-put", "-f", "1.jar", lib+"/a b.jar"))
	s.refused("rm -rf cache; jarfs mount mnt --child @pinned", "when it was stored")
	s.refused("jarfs which --child 'hdfs://"+lib+"/a*.jar' p/app", "its sidecar says")
	s.refused("jarfs which --child 'hdfs://"+lib+"' p/app", "is a directory; for the jars in it, add /*")
	s.want("jarfs library verify --library hdfs://"+lib+" 2> /dev/null | cut -c1-10 | sort | xargs || echo $?; find cache -type f -name '*.jar' ! -name theirs.jar", "mismatch mismatch unrecorded\n3")
}

func TestTwoUsersShareALibrary(t *testing.T) {
	s := newSite(t)
	c, _ := s.hdfs()
	s.jar("1/app.jar", "v", "1")
	s.jar("2/app.jar", "v", "2")
	s.run(c.Shell("-mkdir", "/shared", "/sticky"))
	s.run(c.Shell("-chmod", "777", "/shared"))
	s.run(c.Shell("-chmod", "1777", "/sticky"))
	const users = `ann() { HADOOP_USER_NAME=ann XDG_CACHE_HOME=$PWD/ann jarfs "$@"; }; bob() { HADOOP_USER_NAME=bob XDG_CACHE_HOME=$PWD/bob jarfs "$@"; }; `
	in := func(library string) string { return "export JARFS_LIBRARY=hdfs://" + library + "; " + users }

	s.want(in("/shared")+`ann prepare --child 1/app.jar > first; bob prepare --child 1/app.jar | cmp - first
		bob push 2/app.jar; bob prepare --child 2/app.jar > second; ann push 1/app.jar
		bob library gc --unused-for 0 | wc -l; bob library rm app.jar; ann library ls`,
		"replaced   app.jar\nreplaced   app.jar\n2\nremoved  app.jar")

	// Each owns their names, and that is no reason to fail the other's job.
	s.sh(in("/sticky") + "ann push 1/app.jar")
	s.refused(in("/sticky")+"bob prepare --child 2/app.jar --by-name", `permission denied for HDFS user "bob"`)
	s.want(in("/sticky")+`bob prepare --child 2/app.jar 2> said > pin; grep -c 'could not be brought up to date' said
		ann push 1/app.jar; ann library verify | cut -c1-2 | xargs`, "1\nunchanged  app.jar\nok ok")

	s.refused(in("/sticky")+"bob push 2/app.jar", `the name is user "ann"'s`)
	s.run(c.Shell("-rm", "/sticky/app.jar.md5"))
	s.want(in("/sticky")+"bob push 1/app.jar; ann push 2/app.jar; jarfs push 1/app.jar", "unchanged  app.jar\nreplaced   app.jar\nreplaced   app.jar")

	// What the superuser does in a library leaves it the owner's.
	s.run(c.Shell("-mkdir", "/anns"))
	s.run(c.Shell("-chown", "ann", "/anns"))
	s.want(in("/anns")+`jarfs library gc --unused-for 0; jarfs prepare --child 1/app.jar > first; jarfs library rm app.jar
		ann prepare --child 1/app.jar:2/app.jar > second; ann library gc --unused-for 0 | wc -l`, "removed  app.jar\n2")

	// A secret in a class directory is not for the other users.
	s.want(in("/shared")+`mkdir conf; echo a > conf/site.xml; echo b > conf/user.keytab; chmod 644 conf/site.xml; chmod 600 conf/user.keytab
		ann prepare --child conf 2> said > secret; grep -c 'for you alone to read.*(user.keytab)' said; ann which --child @secret user.keytab | wc -l`, "1\n2")
	s.refused(in("/shared")+"bob which --child @secret user.keytab", "Permission denied")

	// Nor if it was pinned while anyone could read it, or another directory has it in the open.
	s.sh(in("/shared") + `echo c > conf/user.keytab; chmod 644 conf/user.keytab; mkdir open; cp -rp conf open/
		ann prepare --child conf > secret; bob which --child @secret user.keytab; chmod 600 conf/user.keytab`)
	s.refused(in("/shared")+"bob prepare --child conf", "others can read")
	s.sh(in("/shared") + "ann prepare --child open/conf:conf | cmp - secret")
	s.refused(in("/shared")+"rm -r bob; bob which --child @secret user.keytab", "Permission denied")

	// To use the pins that are there, it is enough to be able to read them.
	s.want(in("/closed")+`jarfs prepare --child 1/app.jar > first; bob prepare --child 1/app.jar 2> said | cmp - first; grep -c "gc' can't know" said`, "1")
	s.refused(in("/closed")+"bob prepare --child 2/app.jar", `permission denied for HDFS user "bob"`)
}

func TestReplicationAndThePublicCache(t *testing.T) {
	s := newSite(t)
	c, lib := s.hdfs()
	for _, name := range []string{"pushed", "prepared", "copied"} {
		s.jar(name+".jar", "v", name)
	}
	s.env = append(s.env, "JARFS_LIBRARY=hdfs://"+lib)
	pin := s.sh("jarfs push --replication 2 pushed.jar > /dev/null; jarfs prepare --replication 3 --child prepared.jar")
	s.mountBase("--replication 4")
	mountsPin := s.sh("cp copied.jar mnt/; jarfs prepare --mount mnt | tail -1")
	if got := strings.Fields(s.run(c.Shell("-stat", "%r", lib+"/pushed.jar", pin, lib+"/copied.jar", mountsPin))); fmt.Sprint(got) != "[2 3 4 4]" {
		t.Errorf("the replications are %s", got)
	}

	s.run(c.Shell("-chmod", "750", s.dir))
	s.want("jarfs prepare --child prepared.jar 2>&1 > /dev/null | cut -d, -f1", fmt.Sprintf("jarfs: warning: %q has mode 750", s.dir))
}

func TestAFullLibraryCanBeUsedAndEmptied(t *testing.T) {
	s := newSite(t)
	c, lib := s.hdfs()
	s.jar("a.jar", "v", "a")
	s.jar("b.jar", "v", "b")
	s.env = append(s.env, "JARFS_LIBRARY=hdfs://"+lib)
	s.sh("jarfs prepare --child a.jar:b.jar")

	// Less than a block is left.
	s.run(c.Admin("-setSpaceQuota", "3m", lib))
	s.want("jarfs prepare --child a.jar -- jarfs library gc --unused-for 0 | sed 's,.*/,,'", "b.jar")

	s.run(c.Admin("-setQuota", strings.TrimSpace(s.sh(fmt.Sprintf("awk '{print $1 + $2}' <<< '%s'", s.run(c.Shell("-count", lib))))), lib))
	s.refused("jarfs library gc --unused-for 0", "remove a jar or a pin with 'jarfs library rm' first")
	s.want("jarfs library rm a.jar; jarfs library gc --unused-for 0 | wc -l", "removed  a.jar\n1")
}

func TestAnotherSpellingOfALibraryPublishesNothing(t *testing.T) {
	s := newSite(t)
	c, lib := s.hdfs()
	s.jar("app.jar", "v", "theirs")
	jartest.Write(t, s.path("conf/core-site.xml"), []byte(cluster.SiteXML("fs.defaultFS=hdfs://prod", "dfs.namenode.rpc-address.prod="+strings.TrimPrefix(c.URL, "hdfs://"))))
	s.mountBase("--library " + c.URL + lib)
	s.want(fmt.Sprintf(`cp base.jar mnt/app.jar; jarfs unmount mnt; export HADOOP_CONF_DIR=$PWD/conf JARFS_LIBRARY=hdfs://%s; jarfs push app.jar
		jarfs mount mnt --parent base.jar; grep -c 'library *hdfs://prod/' mnt/.jarfs/status; jarfs unmount mnt; jarfs push app.jar`, lib),
		"replaced   app.jar\n1\nunchanged  app.jar")
}
