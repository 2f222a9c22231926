package integration

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"jarfs/internal/jartest"
	"jarfs/internal/launch"
	"jarfs/resolve/jar"
)

const warmDir = "home/.cache/jarfs/warm"

// jdk25 returns the home of a second JDK, beside the one on PATH.
func jdk25(t *testing.T) string {
	t.Helper()
	if home := os.Getenv("JARFS_TEST_JDK25"); home != "" {
		return home
	}
	found, _ := filepath.Glob("/usr/lib/jvm/*-25*/bin/javac") // the pattern is valid
	if found == nil {
		t.Fatal("there is no JDK 25 in /usr/lib/jvm; install one, or set JARFS_TEST_JDK25 to its home")
	}
	return filepath.Dir(filepath.Dir(found[0]))
}

func (s *site) warmings() []launch.Warming {
	s.Helper()
	var status struct{ Warmed []launch.Warming }
	s.must(json.Unmarshal([]byte(s.sh("jarfs status --json mnt")), &status))
	return status.Warmed
}

// wantArchived takes the start of a java command, and asks the JVM itself where a class came from.
func (s *site) wantArchived(java, class string, want bool) {
	s.Helper()
	log := s.sh(fmt.Sprintf("%s -Xlog:class+load Probe 'fields %s' | grep -F ' %[2]s source: '", java, class))
	if strings.Contains(log, "shared objects file") != want {
		s.Fatalf("%s: archived is not %v: %s\n%s", java, want, log, s.sh("jarfs status mnt"))
	}
}

// mountWarm mounts a.jar, whose p.A has that field, and warms it.
func (s *site) mountWarm(java, field string) {
	s.Helper()
	jartest.Write(s, s.path("a.jar"), jartest.Stored("p/A.class", jartest.Class("p/A", field)))
	s.sh(`jarfs mount mnt --parent a.jar --child "$PROBE"`)
	s.want("jarfs warm mnt -- "+java+" Probe 'fields p.A' 2> /dev/null", field)
}

func TestOneWarmingServesLaterJobsAndNeverRunsStaleCode(t *testing.T) {
	t.Parallel()
	for name, java := range map[string]string{"default": "java", "25": jdk25(t) + "/bin/java"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			if name == "25" {
				s.env = append(s.env, "XDG_CACHE_HOME="+s.path(`the "cache" é`))
			}
			starts := []string{java + " @mnt/.jarfs/args", "jarfs run mnt -- " + java}
			s.mountWarm(java, "old")
			s.classJar("app.jar", "app", "p/A p/B")
			s.sh("cp app.jar mnt/")
			for _, start := range starts {
				s.wantArchived(start, "p.A", true)
				// With other modules than the archive's, Java 25 would remark on that in the program's output.
				s.want(start+" --add-opens java.base/java.lang=ALL-UNNAMED --add-modules java.sql Probe 'fields p.'{A,B}", "old\napp")
			}
			// Only the Java that was warmed gets the archive.
			s.want("grep -c XX mnt/.jarfs/args || true; echo 'class C { Probe p; }' > C.java; javac @mnt/.jarfs/args C.java", "0")

			jartest.Write(s, s.path("new.jar"), jartest.Stored("p/A.class", jartest.Class("p/A", "new")))
			s.sh("touch -r a.jar new.jar; dd if=new.jar of=a.jar bs=64k conv=notrunc; touch -r new.jar a.jar") // it is never half written
			s.want("jarfs status mnt | grep -c '^cold .*a.jar.* has changed; warm again'", "1")
			for _, start := range starts {
				s.want(start+" Probe 'fields p.A' 2> /dev/null", "new")
			}
			s.sh("jarfs warm mnt -- " + java + " Probe 'fields p.A'; jarfs unmount mnt; jarfs mount mnt --parent a.jar --child \"$PROBE\"")
			s.wantArchived(starts[0], "p.A", true)
			s.want(starts[0]+" Probe 'fields p.A'", "new")
		})
	}
}

func TestAnArchiveServesOnlyItsOwnJVM(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	// A JDK of links, with files of its own where an upgrade would show.
	s.sh(fmt.Sprintf("cp -rs '%[1]s/.' jdk; rm jdk/{release,bin/java}; cp '%[1]s/release' jdk/; cp '%[1]s/bin/java' jdk/bin/", jdk25(t)))
	const java = "jdk/bin/java @mnt/.jarfs/args"
	s.mountWarm("jdk/bin/java", "x")
	s.sh("echo -XX:AOTCache=missing.aot -Xlog:disable > own.args; echo -Dx=y > harmless.args")
	s.wantArchived(java+" @harmless.args", "p.A", true)
	s.want("jdk/bin/java -Xlog:gc::level @mnt/.jarfs/args -XX:+UseSerialGC Probe 'source p.A'", "[info] Using Serial\nmerged-1.jar")

	for _, other := range []string{"java @mnt/.jarfs/args", java + " -XX:+UseZGC -Xmx256m", java + " @own.args", java + " -Xmx40g", "JAVA_TOOL_OPTIONS=-XX:AOTMode=off " + java, java + " -Xshare:off"} {
		s.wantArchived(other, "p.A", false)
		s.want(other+" Probe 'source p.A' 2> /dev/null", "a.jar")
	}
	s.want("jarfs run mnt -- java Probe 2>&1 | grep -c 'warmed for another Java'", "1")
	s.sh("jarfs warm mnt -- jdk/bin/java -Xmx40g Probe 'fields p.A'")
	s.wantArchived(java+" -Xmx64g", "p.A", true)
	s.wantArchived(java, "p.A", true)

	s.want("echo UPGRADED=yes >> jdk/release; jarfs status mnt | grep -c '^cold .*the JDK has changed'", "2")
	s.wantArchived(java, "p.A", false)
}

func TestADamagedCacheIsNotUsed(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.mountWarm("java", "x")
	for _, damage := range []string{"chmod u+w */*.jsa; truncate -s 100000 */*.jsa", "rm */1/a.jar", "touch -d yesterday */merged-1.jar", "echo '{' | tee records/*", "rm -r */merged-1.jar */used"} {
		s.sh("cd " + warmDir + "; " + damage)
		s.want("java @mnt/.jarfs/args Probe 'source p.A'; jarfs status mnt | grep -c '^cold .*warm again'", "a.jar\n1")
		s.sh("jarfs warm mnt -- java Probe 'fields p.A'")
		s.wantArchived("java @mnt/.jarfs/args", "p.A", true)
	}
}

func TestWarmingsAtOnceAndAKilledOne(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.classJar("a.jar", "x", "p/A")
	s.sh(`jarfs mount mnt --parent a.jar --child "$PROBE"`)
	const warm = "jarfs warm mnt -- java Probe 'fields p.A'"

	killAt := func(stage string) {
		killed := s.command("export TMPDIR=$PWD; exec " + warm)
		stages, err := killed.StderrPipe()
		s.must(err)
		s.must(killed.Start())
		for lines := bufio.NewScanner(stages); lines.Scan() && !strings.Contains(lines.Text(), stage); {
			t.Log(lines.Text())
		}
		s.must(killed.Process.Kill())
		_ = killed.Wait() // on a fast machine it may have ended by itself
		s.want("java @mnt/.jarfs/args Probe 'fields p.A'", "x")
	}
	killAt("merging")
	killAt("archiving")

	s.sh(warm + " & first=$!; " + warm + " & second=$!; while kill -0 $second 2> /dev/null; do [ $(java @mnt/.jarfs/args Probe 'fields p.A') = x ]; done; wait $first; wait $second")
	s.want("cd "+warmDir+"; ls | wc -l; ls records */*.jsa | grep -c '[.]js'", "3\n2")
	killAt("archiving")
	s.wantArchived("java @mnt/.jarfs/args", "p.A", true)
}

func TestTheCacheIsPrunedButForWhatIsInUse(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	warm := func(field, limit string) (dir string) {
		s.classJar(field+".jar", field, "p/A p/B", "r", field)
		s.sh(fmt.Sprintf(`jarfs unmount mnt || true; jarfs mount mnt --parent %s.jar --child "$PROBE"; jarfs warm mnt --cache-limit %s -- java Probe 'fields p.A'`, field, limit))
		return filepath.Dir(s.warmings()[0].Archive)
	}
	running := warm("running", "1GB")
	jvm := s.command("exec jarfs run mnt -- java Probe 'fields p.A' input 'resource r'")
	input, err := jvm.StdinPipe()
	s.must(err)
	pipe, err := jvm.StdoutPipe()
	s.must(err)
	s.must(jvm.Start())
	t.Cleanup(func() { _ = input.Close() }) // which ends the JVM after a failure
	output := bufio.NewReader(pipe)
	_, err = output.ReadString('\n')
	s.must(err)

	idle, recent := warm("idle", "1GB"), warm("recent", "1GB")
	s.sh(fmt.Sprintf("touch -d yesterday '%s/used' '%s/used'", running, idle))
	count := "ls " + warmDir + "/records | wc -l"
	s.want("jarfs warm mnt -- java Probe 2> /dev/null;"+count, "3")
	last := warm("last", "1kB")
	s.want(fmt.Sprintf("test -d '%s' -a -d '%s' -a -d '%s'; test ! -e '%s'; %s", running, recent, last, idle, count), "3")

	s.must(input.Close())
	rest, err := io.ReadAll(output)
	s.must(err)
	s.must(jvm.Wait())
	if string(rest) != "-1\nrunning\n" {
		t.Errorf("the JVM went on with %q", rest)
	}
}

func TestWarmShowsItsStagesOnATerminalAndStopsWhenAsked(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.mountWarm("java", "x")
	holder := s.command("exec flock " + warmDir + "/lock sh -c 'echo; cat'")
	input, err := holder.StdinPipe()
	s.must(err)
	held, err := holder.StdoutPipe()
	s.must(err)
	s.must(holder.Start())
	defer func() { s.must(input.Close()); s.must(holder.Wait()) }()
	_, err = held.Read(make([]byte, 1))
	s.must(err)

	warm := s.command("exec jarfs warm mnt -- java Probe")
	terminal, err := pty.StartWithSize(warm, &pty.Winsize{Rows: 24, Cols: 100})
	s.must(err)
	defer terminal.Close()
	screen := bufio.NewReader(terminal)
	for line := ""; !strings.Contains(line, "waiting for another jarfs warm"); {
		line, err = screen.ReadString('\n')
		s.must(err)
	}
	s.must(warm.Process.Signal(syscall.SIGTERM))
	rest, _ := io.ReadAll(screen) // a terminal ends with EIO
	if _ = warm.Wait(); warm.ProcessState.ExitCode() != 128+int(syscall.SIGTERM) || !strings.Contains(string(rest), "stopped by SIGTERM") {
		t.Errorf("%v\n%s", warm.ProcessState, rest)
	}
}

func TestRunTakesJavasOwnArguments(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.jar("base.jar", "r", "base")
	s.jar("more/extra.jar", "r", "extra")
	s.sh(`jarfs mount mnt --parent base.jar; ln -s base.jar link.jar; echo -Dx=y Probe > options; echo '-cp "x"' > other`)
	s.want(`jarfs run mnt -- java --add-opens java.base/java.lang=ALL-UNNAMED -cp "link.jar:more/*:$PROBE" Probe 'resources r'`, "[base, extra]")
	s.want(`jarfs run mnt -- java --class-path="$PROBE" @options 'resources r'`, "[base]")
	s.want(`jarfs run mnt -- java @mnt/.jarfs/args -cp "mnt:mnt/*:$PROBE" @<(echo Probe) 'resources r'`, "[base]")
	s.want(`echo A | jarfs run mnt -- java -cp "$PROBE" Probe input; jarfs run mnt -- java Missing 2> /dev/null || echo $?`, "65\n1")
	s.want(`jarfs warm mnt -- java Missing 2>&1 | tail -n 1 || echo $?`, "jarfs: nothing is warmed, since the command failed\n1")

	s.refused("jarfs run mnt -- java -jar base.jar", "name its main class")
	s.refused("jarfs run mnt -- java @other Probe", "would replace the mount's")
	s.refused("jarfs run mnt -- ls", ".jarfs/classpath")
	s.refused("jarfs run mnt java", "then --")
	s.refused("jarfs run mnt java -Xmx1g Probe", "put -- before")
	s.refused("jarfs warm mnt --keep lib/a.jar -- java Probe", "file name")
	s.refused("jarfs run more -- java Probe", "not a jarfs mount")
	s.refused("jarfs warm mnt --cache-limit lots -- java Probe", "such as 5GB")
	s.refused(`jarfs warm mnt -- java -cp "$PROBE" Probe`, "no class that an archive could hold")
	s.refused(`mkdir shims; printf '#!/bin/sh\nexec java "$@"' > shims/java; chmod +x shims/java; jarfs warm mnt -- shims/java Probe`, "the JDK's own bin/java")
}

func TestAClassPathTooLongForACommandLineRuns(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const jars = 700
	for i := range jars {
		s.classJar(fmt.Sprintf("lib/%0200d.jar", i), "x", fmt.Sprint("p/C", i, " own", i, "/C"), jar.ManifestName, fmt.Sprintln("Implementation-Version:", i))
	}
	s.sh(`jarfs mount mnt --parent 'lib/*' --child "$PROBE"; jarfs warm mnt -- java Probe 'fields own699.C'`)
	s.wantArchived("jarfs run mnt -- java", "own699.C", true)
	// A jar that jarfs can't open is not one that the JVM would skip.
	s.refused("ulimit -n 300; jarfs warm mnt -- java -version", "too many open files")
	// All the jars share this package, and each has a version of its own.
	s.want("for i in 1 699; do jarfs run mnt -- java Probe \"version p.C$i\"; done", "1\n699")
}
