package integration

import (
	"bytes"
	"crypto/rand"
	"debug/elf"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// newBuildSite has jarfs only once it is installed, and lets go keep the developer's settings and caches.
func newBuildSite(t *testing.T) *site {
	t.Helper()
	s := newSite(t)
	names := []string{"GOCACHE", "GOMODCACHE", "GOPATH"}
	values, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	s.must(err)
	for i, value := range strings.SplitN(strings.TrimSpace(string(values)), "\n", len(names)) {
		s.env = append(s.env, names[i]+"="+value)
	}
	config, err := os.UserConfigDir()
	s.must(err)
	s.env = append(s.env, "XDG_CONFIG_HOME="+config, "PATH="+os.Getenv("PATH"), "MAKEFLAGS=", "MAKELEVEL=", "DESTDIR=")
	return s
}

// The parts run in turn, since side by side each would compile everything.
func TestInstalling(t *testing.T) {
	t.Parallel()
	checkout, err := filepath.Abs("..")
	s := newBuildSite(t)
	s.must(err)
	// This is a source archive: it has no .git, and of bin/ only the packager that `make tools` has built.
	s.sh(`mkdir -p source/bin; tar -cC '` + checkout + `' --anchored --exclude={./.git,./bin,./dist} . | tar -xmC source
		find '` + checkout + `' -maxdepth 2 -path '*/bin/nfpm-*' -exec ln -s {} source/bin/ \;`)
	source := s.path("source")

	t.Run("by the README", func(t *testing.T) { followTheReadme(newBuildSite(t), source) })
	t.Run("by make install", func(t *testing.T) { makeInstall(newBuildSite(t), source) })
	t.Run("from make dist", func(t *testing.T) { makeDist(newBuildSite(t), source) })
}

func followTheReadme(s *site, source string) {
	script := "cd '" + source + "'\n"
	for _, line := range codeIn(s.T, "../README.md", "sh") {
		script += strings.Replace(line, "make test", "make --dry-run test", 1) + "\n" // which is what runs this
	}
	out := s.sh(script + `echo "$PATH"`)
	if !strings.Contains(out, "Hello from greeter 2.0") {
		s.Errorf("the README's commands printed:\n%s", out)
	}
	s.env = append(s.env, "PATH="+out[strings.LastIndexByte(out, '\n')+1:]+":"+s.path("spark/bin"))
	s.want("command -v jarfs", s.path("home/.local/bin/jarfs"))

	s.hdfs()
	s.installSpark(beyondSQL)
	s.fetch("hive-exec-2.3.8")
	s.compile("spark/jars/*", "Job")
	s.sh("mkdir target; jar cf target/app.jar -C classes .; ln -s hive-exec-2.3.8/*.jar .")
	script = ""
	for _, line := range codeIn(s.T, "../README.md", "console") {
		script += strings.TrimPrefix(line, "$ ") + "\n"
	}
	const rows = `rows \[\[0,166833\], \[1,166167\], \[2,166500\]\]`
	story := `(?s)` + rows + `.*winner +parent +\S*/slf4j-api.*hides hive-exec-2.3.8.jar.*\nhdfs://\S*/lib/.jarfs/pinned/\w+/app.jar\n1\n` + rows
	if out, _ := s.spark(script); !regexp.MustCompile(story).MatchString(out) {
		s.Errorf("the README's example printed:\n%s", out)
	}
	s.wantSparkArchived(true)
}

func makeInstall(s *site, source string) {
	run := "make -s -C '" + source + "' "
	s.refused(run+"install PREFIX=relative", "give an absolute path")
	s.sh(`umask 077; ` + run + `install DESTDIR="$PWD/stage" PREFIX=/opt/jarfs
		grep -q '^ExecStart="/opt/jarfs/bin/jarfs"' stage/opt/jarfs/lib/systemd/system/jarfs@.service`)
	s.want(`find stage/opt ! -perm -444; `+run+`uninstall DESTDIR="$PWD/stage" PREFIX=/opt/jarfs; find stage ! -type d`, "")

	// After make, root needs no Go.
	s.write("nogo/go", "#!/bin/sh\nexit 1\n")
	s.sh(`chmod +x nogo/go; PATH=$PWD/nogo:$PATH ` + run + `install 'PREFIX=~/my apps'`)
	prefix := s.path("home/my apps")
	s.wantInstalled(prefix, s.sh("'"+source+"/scripts/version'"))

	// Each command that completion offers has a page.
	const complete = `set +eu; . /usr/share/bash-completion/bash_completion; XDG_DATA_DIRS="$HOME/my apps/share" __load_completion jarfs
		offers() {
			COMP_LINE=$1 COMP_POINT=${#1}; read -ra COMP_WORDS <<< "$1"; [[ $1 == *' ' ]] && COMP_WORDS+=('')
			COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); $(complete -p jarfs | awk '{ print $(NF - 1) }') 2> /dev/null; echo ${COMPREPLY[@]%% *}
		}; offers `
	s.want(complete+"'jarfs unm'; offers 'jarfs mount mnt --par'; offers 'jarfs mount mnt --order c'", "unmount\n--parent\nchild-first")
	pages := []string{"jarfs", "mount.jarfs", "jarfs-library-gc"}
	for command := range strings.FieldsSeq(s.sh(complete + "'jarfs '")) {
		if command != "help" {
			pages = append(pages, "jarfs-"+command)
		}
	}
	for _, page := range pages {
		s.want(`man --warnings -M "$HOME/my apps/share/man" `+page+` > `+page+`.txt; grep -x EXAMPLE `+page+`.txt`, "EXAMPLE")
	}
	s.sh(`grep -qF "'dir/*'," jarfs-mount.txt; grep -qx ' *--parent=CP' jarfs-mount.txt`)
	s.wantServiceToWork(prefix + "/lib/systemd/system/jarfs@.service")
}

// wantInstalled runs the main job from a prefix, which it puts on PATH.
func (s *site) wantInstalled(prefix, version string) {
	s.Helper()
	s.env = append(s.env, "PATH="+prefix+"/bin:"+os.Getenv("PATH"), "INSTALLED="+prefix)
	s.want("command -v jarfs; jarfs version | cut -d ' ' -f 3; jarfs --version | cut -d ' ' -f 3", prefix+"/bin/jarfs\n"+version+"\n"+version)
	s.sh(`cd "$INSTALLED"; sbin/mount.jarfs --help | grep 'mount(8)'; grep -q 'Apache License' share/doc/jarfs/LICENSE
		grep -q 'Tommi Virtanen' share/doc/jarfs/THIRD-PARTY-LICENSES; man -M share/man -w jarfs mount.jarfs
		grep -q __complete share/{bash-completion/completions/jarfs,zsh/site-functions/_jarfs,fish/vendor_completions.d/jarfs.fish}
		cmp lib/systemd/system/jarfs@.service share/systemd/user/jarfs@.service`)
	s.jar("app.jar", "r", prefix)
	s.want(`jarfs mount mnt --parent "$PROBE" --library lib; cp app.jar mnt/; java -cp mnt Probe 'resource r'; jarfs unmount mnt; cmp app.jar lib/app.jar`, prefix)
}

// wantServiceToWork runs the unit's commands as systemd would, on the settings that the manual shows.
func (s *site) wantServiceToWork(path string) {
	s.Helper()
	s.want(`cp '`+path+`' jarfs@spark.service; MANPATH="$INSTALLED/share/man" systemd-analyze verify ./jarfs@spark.service 2>&1 | grep jarfs || true`, "")
	s.sh("systemd-analyze verify --man=no ./jarfs@spark.service")
	setting := func(name string) string {
		return regexp.MustCompile(`(?m)^` + name + `=(.*)`).FindStringSubmatch(readPage(s.T, path))[1]
	}
	s.jar("jars/a.jar", "p/a", "a")
	here := strings.NewReplacer("/mnt/spark", s.path("mnt"), "/opt/spark", s.dir, "hdfs:///lib", s.path("lib"), "/etc/hadoop", s.dir)
	service := s.command("set -f; exec " + setting("ExecStart"))
	service.Dir, service.Env = "/", []string{"PATH=/usr/bin:/bin", "XDG_STATE_HOME=" + s.path("state"), "XDG_CACHE_HOME=" + s.path("cache")}
	for _, line := range codeIn(s.T, "../docs/install.md", "ini") {
		service.Env = append(service.Env, here.Replace(line))
	}
	socket := "@jarfs-" + rand.Text()
	manager, err := net.ListenPacket("unixgram", socket)
	s.must(err)
	defer func() { s.must(manager.Close()) }()
	hear := func(state string) {
		s.Helper()
		s.must(manager.SetReadDeadline(time.Now().Add(time.Minute)))
		for message := make([]byte, 4096); !bytes.Contains(message, []byte(state)); {
			_, _, err := manager.ReadFrom(message)
			s.must(err)
		}
	}
	service.Env = append(service.Env, "NOTIFY_SOCKET="+socket)
	s.must(service.Start())
	defer func() { _ = service.Process.Kill() }() // it has ended, unless the test has failed
	hear("READY=1")
	s.want(`MAINPID=$(grep -oP '"pid": *\K\d+' mnt/.jarfs/mount.json); `+setting("ExecReload")+"; cat mnt/p/a", "a")

	// A copy that runs when the stop comes still arrives.
	s.jar("late.jar", "p/late", "late")
	copying, err := os.Create(s.path("mnt/late.jar"))
	s.must(err)
	defer copying.Close()
	s.must(service.Process.Signal(syscall.SIGTERM))
	hear("STOPPING=1")
	_, err = copying.WriteString(readPage(s.T, s.path("late.jar")))
	s.must(err)
	s.must(copying.Close())
	s.must(service.Wait())
	s.want("cmp late.jar lib/late.jar; ls -A mnt", "")
}

func makeDist(s *site, source string) {
	const version = "1.2.0+3.gabc1234"
	s.sh("umask 077; make -s -C '" + source + "' dist VERSION=" + version + "; mv '" + source + "/dist' .")
	s.want("cd dist; sha256sum -c SHA256SUMS | wc -l; ls | wc -l", "6\n7")

	for arch, machine := range map[string]struct {
		rpm string
		elf elf.Machine
	}{"amd64": {"x86_64", elf.EM_X86_64}, "arm64": {"aarch64", elf.EM_AARCH64}} {
		deb, rpm := "dist/jarfs_"+version+"_"+arch+".deb", "dist/jarfs-"+version+"-1."+machine.rpm+".rpm"
		s.want("dpkg-deb --show --showformat '${Architecture} ${Depends}' "+deb, arch+" fuse3")
		s.want(`rpm -qp --qf '%{ARCH} %{LICENSE} ' `+rpm+"; rpm -qpR "+rpm+" | grep -v ^rpmlib", machine.rpm+" Apache-2.0 fuse3")
		// rpm refuses a package that claims the system's directories with other modes than they have.
		s.want("rpm -qplv "+rpm+" | grep -v -e jarfs -e '^drwxr-xr-x.*/share/systemd' || true", "")

		dpkg := `dpkg --root="$PWD/` + arch + `/deb" --log=/dev/null --force-depends,architecture,not-root,bad-path `
		rpmIn := `rpm --root "$PWD/` + arch + `/rpm" --dbpath /db --nodeps `
		s.sh(`mkdir -p ` + arch + `/{tar/usr,deb/var/lib/dpkg,rpm}
			tar -xf dist/jarfs-` + version + `-linux-` + arch + `.tar.gz --strip-components=1 -C ` + arch + `/tar/usr
			` + dpkg + "-i " + deb + "; " + rpmIn + "--ignorearch -i " + rpm)
		for _, format := range []string{"tar", "deb", "rpm"} {
			prefix := s.path(arch + "/" + format + "/usr")
			binary, err := elf.Open(prefix + "/bin/jarfs")
			s.must(err)
			dynamic := slices.ContainsFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP || p.Type == elf.PT_DYNAMIC })
			if s.must(binary.Close()); dynamic || binary.Machine != machine.elf {
				s.Errorf("%s has a binary for %s, dynamic: %t", prefix, binary.Machine, dynamic)
			}
			s.want("find '"+prefix+"' -xtype l -o ! -perm -444", "")
			if arch == runtime.GOARCH {
				s.wantInstalled(prefix, version)
			}
		}
		s.sh(dpkg + "--purge jarfs; " + rpmIn + "-e jarfs")
		s.want("find "+arch+"/{deb,rpm} -name '*jarfs*'", "")
	}
}

func TestTheVersionFollowsGit(t *testing.T) {
	checkout, err := filepath.Abs("..")
	s := newSite(t)
	s.must(err)
	s.env = append(s.env, "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_DATE=@1700000000 +0000", "GIT_COMMITTER_DATE=@1700000000 +0000")
	const commit = "git -c user.name=test -c user.email= commit -qm test --allow-empty; "
	// In the clone and in its archive.
	const versions = `rm -rf ../archive; git archive --prefix archive/ HEAD | tar -xC ..; { scripts/version; ../archive/scripts/version; } | sed "s/$(git log -1 --format=%h)/HASH/"`
	s.want(`mkdir -p clone/scripts; cd clone; cp '`+checkout+`/.gitattributes' .; cp '`+checkout+`/scripts/version' scripts
		sed -i "/^described=/c described='\$Format:%(describe:tags,match=v[0-9]*)\$' commit='\$Format:%ct.g%h\$' dirty=" scripts/version # if this source is an archive
		scripts/version`, "0.0.0+unknown")
	s.want("cd clone; git init -qb main; git add .; "+commit+versions, "0.0.0+1700000000.gHASH\n0.0.0+1700000000.gHASH")
	s.want("cd clone; git tag v1.2.0-rc1; "+versions, "1.2.0~rc1\n1.2.0~rc1")
	s.want("cd clone; "+commit+"git tag v1.2.0; "+commit+"echo >> .gitattributes; "+versions, "1.2.0+1.gHASH+dirty\n1.2.0+1.gHASH")
}
