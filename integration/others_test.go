package integration

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"jarfs/internal/jartest"
)

const guestID = 65534

// newSharedSite returns a site whose home is closed, and the same site as a second user has it.
func newSharedSite(t *testing.T) (owner, guest *site) {
	t.Helper()
	if os.Getuid() != 0 && os.Getenv("CI") == "" {
		t.Skip("only root can become a second user")
	}
	s := newSite(t)
	s.sh(fmt.Sprintf(`mkdir -m 700 home guest; chown %d guest; chmod 755 . ..`, guestID))
	g := &site{T: t, dir: s.dir, env: append(slices.Clone(s.env), "HOME="+s.path("guest"), "XDG_CACHE_HOME="+s.path("guest/.cache"), "TMPDIR="+s.path("guest"))}
	g.user = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: guestID, Gid: guestID}}
	return s, g
}

// mighty returns the guest with the powers by which root overrides modes and owners.
func (s *site) mighty() *site {
	root := *s
	root.user = &syscall.SysProcAttr{Credential: s.user.Credential, AmbientCaps: []uintptr{unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN}}
	return &root
}

func TestPromise8PrivateByDefault(t *testing.T) {
	s, guest := newSharedSite(t)
	s.mountBase("")
	s.want("cat mnt/p/base; echo; stat -c %a "+s.status().State, "base\n700") // the kernel now has it cached
	if s.status().AllowOther {
		t.Error("the status says allowOther")
	}
	for _, other := range []*site{guest, guest.mighty()} {
		other.sh("cat base.jar")
		for _, script := range []string{"cat mnt/p/base", "ls mnt", "cat mnt/.jarfs/classpath", "cp base.jar mnt/a.jar"} {
			other.refused(script, "Permission denied")
		}
		other.refused("jarfs status mnt", "--allow-other")
		other.refused("jarfs unmount mnt", "only that user or root")
	}
}

func TestPromise8EveryViewServesOtherUsers(t *testing.T) {
	s, guest := newSharedSite(t)
	withClassPath := func(name, refs string, files ...string) {
		s.jar(name, append(files, "META-INF/MANIFEST.MF", "Class-Path: "+refs+"\n")...)
	}
	// Each name is won by an entry that the guest can't read where it is, and last.jar has them all.
	names := []string{"home", "mode", "loose", "relative", "linked", "absolute", "led", "staged", "p/protected"}
	var losers, questions []string
	for _, name := range names {
		losers, questions = append(losers, name, "wrong"), append(questions, "'resource "+name+"'")
	}
	s.jar("last.jar", losers...)
	s.jar("open.jar", "open", "open")
	s.jar("home/a.jar", "home", "home", "p/protected", "p/protected")
	s.jar("mode.jar", "mode", "mode")
	s.jar("home/lib/relative.jar", "relative", "relative")
	s.jar("home/lib/linked-1.0.jar", "linked", "linked")
	s.jar("absolute.jar", "absolute", "absolute", "relative", "wrong")
	withClassPath("home/tool.jar", "lib/relative.jar lib/linked.jar "+s.path("absolute.jar"))
	s.jar("home/led.jar", "led", "led")
	s.jar("after.jar", "led", "wrong")
	withClassPath("leads.jar", "home/led.jar after.jar")
	s.jar("home/app.jar", "staged", "staged", "p/protected", "wrong")
	s.want(`chmod 600 mode.jar; ln -s linked-1.0.jar home/lib/linked.jar; mkdir home/classes; printf loose > home/classes/loose; cp -r "$PROBE"/* home/classes
		jarfs mount mnt --allow-other --order child-first --protect p. --parent open.jar:home/a.jar:mode.jar:home/classes:home/tool.jar:leads.jar:last.jar
		cp home/app.jar mnt/; jarfs status mnt | grep -c 'other users may read'`, "1")

	ask := strings.Join(questions, " ") + " 'resources open' 'resources absolute'"
	answers := slices.Concat(names, []string{"[open]"})
	guest.wantInViews(views[1:], ask, append(answers, "[absolute, wrong]")...)
	guest.wantInViews(views[:1], ask, append(answers, "[absolute]")...)
	guest.want("jarfs run mnt -- java Probe "+ask, strings.Join(append(answers, "[absolute, wrong]"), "\n"))
	s.wantInViews(views[5:], ask, append(answers, "[absolute, wrong]")...)

	// The owner can hand a class path on, and a jar that all can read keeps its own path.
	s.sh("cp mnt/.jarfs/args mnt/.jarfs/classpath .; chmod 644 args classpath; grep -qF :$PWD/open.jar: classpath")
	guest.sh("cmp args mnt/.jarfs/args; cmp classpath mnt/.jarfs/classpath; cat mnt/.jarfs/{index,conflicts,status,mount.json} mnt/app.jar; ls -lR mnt")
	guest.want("jarfs which --mount mnt staged home loose linked | grep -c 'mnt/.jarfs/shared/'", "4")
	guest.sh("jarfs conflicts --mount mnt --all | grep a.jar; jarfs status --json mnt | grep '\"allowOther\": true'")

	// What was open when it was mounted may be closed later.
	s.sh("chmod 640 open.jar")
	s.await("the new mode", func() bool { return !strings.Contains(s.sh("cat mnt/.jarfs/classpath"), s.path("open.jar")) })
	guest.wantInViews(views[4:5], "'resource open'", "open")
}

func TestPromise8JarsFromHDFSServeOtherUsers(t *testing.T) {
	s, guest := newSharedSite(t)
	_, lib := s.hdfs()
	s.jar("a.jar", "a", "fetched")
	s.sh(fmt.Sprintf(`jarfs push --library hdfs://%s a.jar; jarfs mount mnt --allow-other --parent "$PROBE" --child hdfs://%[1]s/a.jar`, lib))
	guest.wantInViews(views[5:], "'resource a'", "fetched")
}

func TestPromise8WhatAnotherUserWasHandedNeverChanges(t *testing.T) {
	s, guest := newSharedSite(t)
	s.jar("home/1.jar", "v", "1")
	s.jar("home/2.jar", "v", "2")
	const mount = `jarfs mount mnt --allow-other --parent "$PROBE"`
	s.sh(mount + "; cp home/1.jar mnt/app.jar")
	guest.sh("cp mnt/.jarfs/args guest/")
	s.sh("cp home/2.jar mnt/app.jar; jarfs unmount mnt; " + mount)
	guest.want("java @guest/args Probe 'resource v'", "1")
	guest.want(`cmp mnt/app.jar "$(cut -d: -f2 mnt/.jarfs/classpath)"`, "")
}

func TestASharedJarThatIsRewrittenGivesNoMixture(t *testing.T) {
	s, _ := newSharedSite(t)
	s.jar("home/a.jar", "v", "1")
	s.jar("home/b.jar", "v", "2")
	s.jar("home/c.jar", "v", "3")
	s.sh("cp home/a.jar old; jarfs mount mnt --allow-other --parent home/a.jar")
	path := s.sh("cat mnt/.jarfs/classpath")
	s.sh("exec 3< " + path + "; cp home/b.jar new; mv new home/a.jar; cmp old - <&3; cmp home/b.jar " + path)
	s.refused("touch -d 2020-01-01 home/a.jar; exec 3< "+path+"; cp home/c.jar home/a.jar; cat <&3", "Input/output error")
}

func TestASharedJarOutlastsAChmod(t *testing.T) {
	s, _ := newSharedSite(t)
	jartest.Write(s, s.path("home/a.jar"), jartest.Stored("v", "1"))
	jartest.Write(s, s.path("home/b.jar"), jartest.Stored("v", "2"))
	s.sh("touch -r home/a.jar home/b.jar; jarfs mount mnt --allow-other --parent home/a.jar")
	path := s.sh("cat mnt/.jarfs/classpath")
	s.sh("exec 3< " + path + "; sleep 0.02; chmod 644 home/a.jar; ln home/a.jar home/backup; cmp home/a.jar - <&3")
	s.refused("exec 3< "+path+"; sleep 0.02; cp -p home/b.jar home/a.jar; cat <&3", "Input/output error")
}

func TestPromise8WhatTakesASharedPathLaterIsPrivate(t *testing.T) {
	s, guest := newSharedSite(t)
	for _, name := range []string{"1", "2", "SECRET"} {
		s.jar("home/"+name+".jar", "v", name)
	}
	s.sh("ln -s 1.jar home/current.jar; jarfs mount mnt --allow-other --parent home/current.jar")
	path := guest.sh("cat mnt/.jarfs/classpath")
	s.sh("ln -sfn 2.jar home/current.jar; grep 2.jar mnt/.jarfs/classpath")
	guest.want("unzip -p "+path, "1")
	s.sh("mv home/SECRET.jar home/1.jar")
	guest.refused("cat "+path, "No such file")
}

func TestPromise8APublicFileDoesNotOpenThePrivateOneBeforeIt(t *testing.T) {
	s, guest := newSharedSite(t)
	s.jar("child.jar", "p/key", "wrong")
	s.sh(`mkdir -p conf/p lib; echo SECRET > conf/p/key; chmod 600 conf/p/key; echo PUBLIC > next; touch -r conf/p/key next; cp child.jar lib/
		jarfs mount mnt --allow-other --order child-first --protect p. --parent conf --child 'lib/*'; cat mnt/p/key`)
	s.sh("cp child.jar $'lib/a\\n.jar'") // the view stays as it is from here on
	s.awaitWarning("until this is mended")
	s.sh("mv next conf/p/key")
	if all, _ := guest.try(`cat mnt/p/key || :; tr : '\n' < mnt/.jarfs/classpath | xargs cat`); strings.Contains(all, "SECRET") {
		t.Errorf("another user got %q", all)
	}
}

func TestPromise8AnotherUserCannotLeadTheMountToAPrivateFile(t *testing.T) {
	s, guest := newSharedSite(t)
	s.jar("home/private.zip", "secret", "SECRET")
	s.jar("open.jar", "open", "open")
	s.jar("naming.jar", "META-INF/MANIFEST.MF", "Class-Path: ../home/private.zip\n")
	s.jar("lib/base.jar", "base", "base")
	s.sh("mkdir home/classes; echo SECRET > home/classes/loose; chmod 777 lib; jarfs mount mnt --allow-other --parent 'lib/*'")
	s.sh("chgrp 65534 open.jar; chmod 640 open.jar")
	guest.sh("ln -s ../open.jar lib/open.jar")
	guest.awaitFile("open", "open")
	for _, plant := range []string{"ln -s ../home/private.zip", "ln -s ../home/classes", "cp naming.jar"} {
		guest.sh(plant + " lib/a.jar")
		s.awaitWarning("does not follow it")
		guest.want("ls mnt", "base\nopen")
		s.refused("jarfs mount other --allow-other --parent 'lib/*'", "chown -h")
		guest.sh("rm lib/a.jar")
		s.await("the rescan", func() bool { return !s.status().Outdated })
	}

	// Nor by changing a link while it is checked.
	guest.want(`cp lib/base.jar guest/own.jar
		(while [ ! -e guest/stop ]; do ln -sf ../home/private.zip lib/l; mv lib/l lib/a.jar; cp guest/own.jar lib/l; mv lib/l lib/a.jar; rm lib/a.jar; done) &
		for i in {1..60}; do cat mnt/.jarfs/classpath mnt/secret 2> /dev/null || :; done | grep -c -e private.zip -e SECRET || :
		touch guest/stop; wait`, "0")
}

func TestPromise8OnlyTheOwnerChangesAnything(t *testing.T) {
	s, guest := newSharedSite(t)
	s.mountBase("--allow-other")
	s.jar("evil.jar", "evil", "evil")
	s.sh("cp base.jar mnt/app.jar; cp base.jar mnt/next.jar.part")
	for _, other := range []*site{guest, guest.mighty()} {
		for _, script := range []string{
			"cp evil.jar mnt/", "cp evil.jar mnt/app.jar", "cat evil.jar >> mnt/app.jar", "cp evil.jar mnt/next.jar.part", "cp evil.jar mnt/p/",
			"mv mnt/app.jar mnt/b.jar", "rm -f mnt/app.jar", "truncate -s 0 mnt/app.jar", "touch mnt/app.jar", "mkdir mnt/d", "ln -s x mnt/l.jar",
			"chmod 666 mnt/app.jar", "chmod 777 mnt", "chown 65534 mnt/app.jar",
		} {
			if out, err := other.try(script); err == nil || !strings.Contains(out, "Permission denied") && !strings.Contains(out, "not permitted") {
				t.Errorf("%s: got %v and %q", script, err, out)
			}
		}
		other.refused("mv mnt/next.jar.part mnt/next.jar", "No such file")
		other.refused("jarfs unmount mnt", "only that user or root")
		other.refused("jarfs unmount --lazy mnt", "only that user or root")
	}
	s.wantStaged("app.jar uploaded")
	s.want("cmp base.jar mnt/app.jar; cmp base.jar mnt/next.jar.part; ls home/.local/share/jarfs/library", "app.jar\napp.jar.md5")
	if failed := s.status().Failed; len(failed) > 0 {
		t.Errorf("another user has written to the status: %v", failed)
	}
}

func TestPromise8PrivateFilesStayPrivate(t *testing.T) {
	s, guest := newSharedSite(t)
	s.jar("home/app/app.jar", "META-INF/MANIFEST.MF", "Class-Path: .\n", "app", "app")
	s.jar("last.jar", "app.conf", "wrong", "META-INF/services/a.B", "a.Open\n")
	s.jar("home/failed.jar", "f", "SECRET")
	s.sh(`cd home; echo SECRET > key; echo SECRET > app/SECRET-beside
		mkdir -p classes/{p,SECRET-dir,META-INF/services}; cd classes; echo open > p/open; echo later > later; ln -s p/open inside; ln -s ../key SECRET-link
		for name in p/SECRET-mode SECRET-dir/file .env app.conf META-INF/services/a.B SECRET-acl; do echo SECRET > $name; done
		chmod 600 p/SECRET-mode app.conf META-INF/services/a.B; chmod 700 SECRET-dir; ln -s .env SECRET-hidden`)
	// It is 0644, but for the guest.
	acl := "\x02\x00\x00\x00" + "\x01\x00\x06\x00\xff\xff\xff\xff" + "\x02\x00\x00\x00\xfe\xff\x00\x00" + "\x04\x00\x04\x00\xff\xff\xff\xff" + "\x10\x00\x04\x00\xff\xff\xff\xff" + "\x20\x00\x04\x00\xff\xff\xff\xff"
	if err := unix.Setxattr(s.path("home/classes/SECRET-acl"), "system.posix_acl_access", []byte(acl), 0); errors.Is(err, unix.ENOTSUP) {
		s.sh("chmod 604 home/classes/SECRET-acl")
	} else {
		s.must(err)
	}
	warnings := s.sh(`KRB5CCNAME=/SECRET jarfs mount mnt --allow-other --library home/key/lib --parent "$PROBE":home/classes:home/app/app.jar:last.jar`)
	for _, want := range []string{`can't read 8 of the files in "` + s.path("home/classes"), `can't read 2 of the files in "` + s.path("home/app")} {
		if !strings.Contains(warnings, want) {
			t.Errorf("no %q in %s", want, warnings)
		}
	}
	s.refused("cp home/failed.jar mnt/SECRET.jar", "cp:")
	kept := s.status().Failed[0].Kept
	s.sh("echo SECRET > mnt/SECRET.jar.part")

	private := []string{"p/SECRET-mode", "SECRET-dir/file", ".env", "app.conf", "META-INF/services/a.B", "SECRET-acl", "SECRET-link", "SECRET-hidden"}
	classes := s.sh("cut -d: -f2 mnt/.jarfs/classpath")
	s.sh("ls -R mnt; cat mnt/.jarfs/{index,status} mnt/{SECRET-beside,later}; cd mnt; cat " + strings.Join(private, " ")) // which fills the kernel's caches
	for _, other := range []*site{guest, guest.mighty()} {
		other.want("cat mnt/p/open mnt/inside "+classes+"/p/open", "open\nopen\nopen")
		for _, name := range private {
			other.refused("cat mnt/"+name, "Permission denied")
			other.refused("cat "+classes+"/"+name, "Permission denied")
		}
		other.refused("cat mnt/SECRET-beside", "Permission denied")
		other.refused("cat mnt/SECRET.jar.part", "No such file")
		other.refused("cat mnt/.jarfs/shared/"+filepath.Base(filepath.Dir(kept))+"/SECRET.jar", "No such file")
		other.refused("cat mnt/.jarfs/shared/"+filepath.Base(filepath.Dir(kept))+"/../../../state.json", "No such file")
		all := other.sh("find -L mnt; find -L mnt -type f -exec cat {} + 2> /dev/null || true; jarfs status mnt")
		if at := strings.Index(all, "SECRET"); at >= 0 || !strings.Contains(all, "mnt/p/open") {
			t.Errorf("another user got %q", all[max(at-80, 0):min(at+80, len(all))])
		}
	}
	s.want("ls mnt/p", "SECRET-mode\nopen")
	guest.want("find home -readable 2> /dev/null || true", "")

	// A private winner is an error, and never the copy that it hides.
	guest.wantInViews([]string{views[0], views[5]}, "'resource app'", "app")
	for _, view := range []string{views[0], views[5]} {
		guest.refused("java "+view+" Probe 'resource app.conf'", "Permission denied")
	}
	guest.refused("jarfs prepare --mount mnt", "permission denied")

	guest.want("cat mnt/later", "later")
	s.sh("chmod 600 home/classes/later")
	guest.refused("cat mnt/later", "Permission denied")
}

// The kernel has one entry for a name, whoever looks it up.
func TestPromise8UsersWhoReadAtOnceGetTheirOwnStatus(t *testing.T) {
	s, guest := newSharedSite(t)
	s.mountBase("--allow-other")
	const count = `cat $(printf 'mnt/.jarfs/status %.0s' {1..500}) | awk '/^mount/ {m++} /^log/ {l++} END {print m+0, l+0}'`
	owners := make(chan string)
	go func() { out, _ := s.try(count); owners <- out }()
	guests, _ := guest.try(count)
	if owners := <-owners; owners != "500 500" || guests != "500 0" {
		t.Errorf("the reports, and those that name the log: %s for the owner, and %s for the guest", owners, guests)
	}
}

func TestAStateDirectoryThatOthersMayEnterShowsThemNothing(t *testing.T) {
	s, guest := newSharedSite(t)
	s.sh("mkdir -m 755 state")
	s.mountBase("--allow-other --state state")
	s.sh("cp base.jar mnt/a.jar; cp base.jar mnt/b.jar.part; cat mnt/.jarfs/classpath")
	guest.want("find state -mindepth 1 '(' -readable -o -executable ')' 2> /dev/null || true", "")
}

func TestPromise8APrivateProtectedFileIsNotCopiedForOthers(t *testing.T) {
	s, guest := newSharedSite(t)
	s.jar("child.jar", "p/key", "wrong", "p/open", "wrong")
	s.sh(`mkdir -p conf/p; echo SECRET > conf/p/key; chmod 600 conf/p/key; printf open > conf/p/open
		jarfs mount mnt --allow-other --order child-first --protect p. --parent "$PROBE":conf --child child.jar`)
	generated := s.status().ClassPath[0]
	s.sh("grep SECRET " + generated)
	guest.refused("cat mnt/.jarfs/shared/"+filepath.Base(filepath.Dir(generated))+"/"+filepath.Base(generated), "No such file")
	guest.wantInViews(views[5:], "'resource p/open'", "open")
	guest.refused("java @mnt/.jarfs/args Probe 'resource p/key'", "Permission denied")
}

func TestAnotherUserWritesOnlyItsOwnFiles(t *testing.T) {
	s, guest := newSharedSite(t)
	s.jar("home/app.jar", "v", "staged")
	// The owner's cache and library would let the guest in.
	s.env = append(s.env, "XDG_CACHE_HOME="+s.path("cache"))
	s.sh(`jar cf home/probe.jar -C "$PROBE" .; mkdir -m 777 lib; jarfs mount mnt --allow-other --library lib --parent home/probe.jar; cp home/app.jar mnt/
		jarfs warm mnt -- java Probe 'resource v'; chmod -R a+rwX cache lib`)
	const theirs = "find cache lib -printf '%p %u %T@\\n' | sort"
	const source = " Probe 'source Probe' 'resource v' | tr -d 0-9"
	s.want("java @mnt/.jarfs/args"+source, "merged-.jar\nstaged")
	before := s.sh(theirs)

	guest.want("java @mnt/.jarfs/args"+source, "probe.jar\nstaged")
	guest.want("jarfs run mnt -- java"+source, "probe.jar\nstaged")
	guest.sh("jarfs warm mnt -- java" + source + "; test -d guest/.cache/jarfs/warm; jarfs status mnt | grep ^warmed")
	guest.want("jarfs run mnt -- java"+source, "merged-.jar\nstaged")
	guest.want("jarfs prepare --mount mnt 2> guest/said | grep -c guest/.local/share/jarfs/library; grep -c -e --library guest/said", "2\n1")
	guest.sh("cmp mnt/app.jar guest/.local/share/jarfs/library/app.jar")
	s.want(theirs, before)
}

func TestAllowOtherSaysWhatIsInTheWay(t *testing.T) {
	s, _ := newSharedSite(t)
	s.jar("base.jar", "a", "a")
	s.want("jarfs mount home/mnt --allow-other --parent base.jar 2>&1 | grep -c 'not every user can get to'; jarfs unmount home/mnt", "1")
	s.refused("jarfs mount a:b --allow-other --state state --parent base.jar", "choose another MOUNT")

	// Root is never refused, so this says what the helper says to others.
	const refusal = "#!/bin/sh\necho \"fusermount3: option allow_other only allowed if 'user_allow_other' is set in /etc/fuse.conf\" >&2; exit 1\n"
	jartest.Write(s, s.path("bin/fusermount3"), []byte(refusal))
	s.refused("chmod +x bin/*; PATH=$PWD/bin:$PATH jarfs mount mnt --allow-other --parent base.jar", "user_allow_other in /etc/fuse.conf; have root add it")
}
