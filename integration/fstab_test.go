package integration

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"testing"
)

// newMachine is a site whose scripts run in a mount namespace of their own, where /sbin has mount.jarfs
// and root's home is the site's. A namespace holds on to the mounts that it starts with, so its test
// must not be parallel.
func newMachine(t *testing.T) *site {
	t.Helper()
	s := newSite(t)
	unshare, nsenter := "unshare --mount", "nsenter --mount"
	if os.Getuid() != 0 {
		unshare, nsenter = unshare+" --map-root-user", nsenter+" --user --preserve-credentials"
	}
	const unmountAll = "umount --all --lazy --no-mtab --no-canonicalize --types fuse.jarfs || true"
	s.sh(`mkdir sbin mnt; ln -s "$(command -v jarfs)" sbin/mount.jarfs; echo "root:x:0:0::$HOME:/bin/sh" > passwd`)
	holder := s.command("exec " + unshare + ` --propagation private bash -ec '` + unmountAll + `
		mount -n --bind sbin /sbin; mount -n --bind passwd /etc/passwd; mount -n -t tmpfs tmpfs /run; echo; exec cat'`)
	holder.Stderr = os.Stderr
	input, err := holder.StdinPipe()
	s.must(err)
	output, err := holder.StdoutPipe()
	s.must(err)
	s.must(holder.Start())
	t.Cleanup(func() { s.must(input.Close()); s.must(holder.Wait()) })
	_, err = bufio.NewReader(output).ReadByte()
	s.must(err)

	// Each script's bash reads this first, and starts again inside.
	s.write("enter", fmt.Sprintf(`unset BASH_ENV; exec %s --target %d env -C "$PWD" bash -euo pipefail -c "$BASH_EXECUTION_STRING"`, nsenter, holder.Process.Pid))
	s.env = append(s.env, "BASH_ENV="+s.path("enter"))
	t.Cleanup(func() { s.sh(unmountAll + "; " + awaitServers) })
	return s
}

const awaitServers = `find . -name jarfs.lock -exec flock {} true \;`

func TestMountingFromFstab(t *testing.T) {
	s := newMachine(t)
	s.jar("outer/a.jar", "p/who", "outer")
	s.jar("in ner.jar", "p/who", "inner", "p/inner", "inner")
	s.jar("b.jar", "p/b", "b")
	s.jar("c.jar", "p/c", "c")
	s.jar("app.jar", "p/app", "app")
	fstab := func(source, options string) {
		s.write("fstab", strings.ReplaceAll(source+` @/mnt jarfs parent=@/outer/*,parent=@/in\040ner.jar,child="@/b.jar,@/c.jar",`+
			`env.GORACE=atexit_sleep_ms=0,_netdev,nofail,x-systemd.mount-timeout=30,comment=x,noatime`+options+" 0 0\n", "@", s.dir))
	}
	const mounts = `grep -c " $PWD/mnt fuse.jarfs " /proc/mounts || true`

	// At boot there are no variables, and an automount has put a filesystem of its own there.
	fstab("jarfs", "")
	s.want(`mount -n -t tmpfs tmpfs mnt; env -i /bin/mount -n -T fstab -a; cat mnt/p/{who,inner,b,c}`, "outerinnerbc")
	s.want("cp app.jar mnt/; cmp app.jar home/.local/share/jarfs/library/app.jar; cat mnt/p/app", "app")
	s.want("mount -T fstab -a; "+mounts, "1")
	fstab("none", "") // by which mount(8) does not know the mount again
	s.want("mount -T fstab -a 2> /dev/null; "+mounts, "1")
	s.sh(`pid=$(grep -oP '"pid": *\K\d+' mnt/.jarfs/mount.json); [ "$(cut -d ' ' -f 6 /proc/$pid/stat)" = $pid ] # it leads a session`)

	// A shell's variables must not lead to another state or library.
	s.want(`umount mnt; HOME=$PWD/other XDG_STATE_HOME=$PWD/other JARFS_LIBRARY=$PWD/other mount -T fstab "$PWD/mnt"
		cp b.jar mnt/new.jar; ls home/.local/share/jarfs/library/*.jar | wc -l; cat mnt/p/app; [ ! -e other ]`, "2\napp")

	// umount returns before the server has ended. This one takes its time.
	s.want(`umount mnt; lock=$(echo home/.local/state/jarfs/*/jarfs.lock); exec 7< "$lock"; flock 7
		sleep 0.5 & exec 7<&-; mount -T fstab -a; cat mnt/p/app; umount mnt`, "app")

	for _, option := range []string{"ro", "read_only"} {
		fstab("jarfs", ","+option)
		s.refused("mount -T fstab -a; cp app.jar mnt/", "Read-only file system")
		s.sh("umount mnt")
	}
	fstab("jarfs", ",noauto")
	s.want("mount -T fstab -a; "+mounts, "0")
}

func TestMountWithTheTypeJarfs(t *testing.T) {
	s := newMachine(t)
	c, lib := s.hdfs()
	s.jar("a.jar", "p/a", "a")
	const mount = `mount -t jarfs -o "parent=$PWD/a.jar,env.GORACE=atexit_sleep_ms=0" `

	s.sh(mount + `-o "library=hdfs://` + lib + `,env.HADOOP_CONF_DIR=` + c.ConfDir + `,release=11" jarfs mnt; cp a.jar mnt/
		grep -q '"release": 11' mnt/.jarfs/mount.json; jarfs unmount mnt`)
	s.want("jarfs push --library hdfs://"+lib+" a.jar", "unchanged  a.jar")

	for arguments, want := range map[string]struct{ why, status string }{
		"-o frob jarfs mnt":                   {`unknown option "frob"`, "1"},
		"-o foreground jarfs mnt":             {`unknown option "foreground"`, "1"},
		"-o child=/b.jar,/c.jar jarfs mnt":    {"quote that", "1"},
		"-o order=sideways jarfs mnt":         {"parent-first or child-first", "1"},
		"-o timeout=soon jarfs mnt":           {`invalid argument "soon"`, "1"},
		"-o state jarfs mnt":                  {"needs a value", "1"},
		"-f -o state=state jarfs mnt":         {"give the whole path", "1"},
		"-f -o library=lib jarfs mnt":         {"give the whole path", "1"},
		"-s -o remount jarfs mnt":             {"mount again", "1"},
		"a.jar mnt":                           {"as parent=CP", "1"},
		`-o "child=$PWD/gone.jar" jarfs mnt`:  {"gone.jar", "32"},
		"jarfs sbin":                          {"not empty", "32"},
		`-o "state=$PWD/theirs" jarfs mnt`:    {"jarfs did not make", "32"},
		"-f -v jarfs mnt":                     {"", "0"},
		"-s -o frob jarfs mnt && umount mnt ": {`skipping the unknown option "frob"`, "0"},
	} {
		out := s.sh("mkdir -p theirs/spool; " + mount + arguments + " && echo 0 || echo $?; ls -A mnt")
		if !strings.Contains(out, want.why) || !strings.HasSuffix("\n"+out, "\n"+want.status) {
			t.Errorf("%s: got %q, want %q and the status %s", arguments, out, want.why, want.status)
		}
	}

	// The manual's line.
	s.write("fstab", strings.NewReplacer("/mnt/spark", s.path("mnt"), "/opt/spark/jars", s.dir, "hdfs:///lib", s.path("lib")).
		Replace(codeIn(t, "../docs/install.md", "fstab")[0]+"\n"))
	s.sh(`mount -T fstab "$PWD/mnt"`) // it may warn that other users can't enter the site
	s.want(`cat mnt/p/a; grep -c " $PWD/mnt .*allow_other" /proc/mounts; umount mnt`, "a1")

	// A helper that is a copy starts the server under its own name.
	s.want(`cp --remove-destination "$(command -v jarfs)" sbin/mount.jarfs; `+mount+"jarfs mnt; cat mnt/p/a; umount mnt", "a")
}
