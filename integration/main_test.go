// Package integration tests the built binary on real mounts, with a real JVM and a real HDFS.
// If one of those is missing, its tests fail.
package integration

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/moby/sys/mountinfo"

	jarfuse "jarfs/fs"
	"jarfs/integration/cluster"
	"jarfs/internal/jartest"
	"jarfs/internal/workspace"
)

// built holds the binary, and the Java programs that need no library.
var built string

// sharedHDFS starts at its first use.
var sharedHDFS struct {
	once    sync.Once
	cluster *cluster.Cluster
	err     error
}

func TestMain(m *testing.M) {
	// The developer's own settings must not reach a test.
	for _, name := range []string{"JARFS_LIBRARY", "XDG_STATE_HOME", "XDG_DATA_HOME", "KRB5CCNAME", "KRB5_CLIENT_KTNAME", "HADOOP_CONF_DIR", "HADOOP_HOME", "HADOOP_USER_NAME", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "TERM", "NO_COLOR"} {
		_ = os.Unsetenv(name) // it can't fail on Linux
	}
	// Nor must the signals that nohup or a shell's & ignores: children inherit that, but not a handler.
	for _, sig := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(sig) {
			signal.Notify(make(chan os.Signal, 1), sig)
		}
	}
	syscall.Umask(0o022) // a second user runs what the tests make
	code := 1
	err := build()
	if err == nil {
		code = m.Run()
	}
	if sharedHDFS.cluster != nil {
		err = errors.Join(err, sharedHDFS.cluster.Stop())
	}
	if err := errors.Join(err, os.RemoveAll(built)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func build() (err error) {
	if built, err = os.MkdirTemp("", "jarfs-test-"); err != nil {
		return err
	}
	goBuild := exec.Command("go", "build", fmt.Sprint("-race=", raceDetector), "-o", built+"/bin/jarfs", "../cmd/jarfs")
	for _, cmd := range []*exec.Cmd{goBuild, exec.Command("javac", "-d", built+"/probe", "testdata/java/Probe.java", "testdata/java/RealChain.java", "testdata/java/EveryClass.java")} {
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", cmd, err, out)
		}
	}
	return os.Chmod(built, 0o755)
}

// A site is a directory for one test, with a home of its own and a mount point named mnt.
type site struct {
	*testing.T
	dir string
	env []string

	user *syscall.SysProcAttr // nil for the one who runs the tests
}

func newSite(t *testing.T) *site {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	s := &site{T: t, dir: dir, env: append(os.Environ(), environment(dir)...)}
	s.must(err)
	t.Cleanup(s.tearDown)
	return s
}

func environment(dir string) []string {
	return []string{
		"PATH=" + built + "/bin:" + os.Getenv("PATH"), "PROBE=" + built + "/probe", "LC_ALL=C.UTF-8",
		"HOME=" + dir + "/home", "XDG_CACHE_HOME=" + dir + "/home/.cache", "GORACE=atexit_sleep_ms=0",
	}
}

// tearDown fails the test if the mount can't be unmounted, or if its server has had a fault.
func (s *site) tearDown() {
	if state, _ := jarfuse.Inspect(s.path("mnt")); state != jarfuse.Unmounted {
		if out, err := s.try("jarfs unmount mnt"); err != nil {
			s.Errorf("unmounting: %v\n%s", err, out)
		}
	}
	detachAll(s.dir)
	logs, _ := filepath.Glob(s.path("home/.local/state/jarfs/*/jarfs.log"))
	for _, path := range logs {
		log, _ := os.ReadFile(path)
		for _, fault := range []string{"DATA RACE", "panic:", "fatal error:", "invalidating"} {
			if strings.Contains(string(log), fault) {
				s.Fail()
			}
		}
		if s.Failed() {
			s.Logf("%s:\n%s", path, log)
		}
	}
}

func detachAll(dir string) {
	mounts, _ := mountinfo.GetMounts(mountinfo.PrefixFilter(dir))
	for _, m := range mounts {
		_ = jarfuse.Unmount(m.Mountpoint, true) // the test has failed already
	}
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

// jar writes a jar of the given names and contents.
func (s *site) jar(name string, files ...string) {
	s.Helper()
	jartest.Write(s, s.path(name), jartest.Deflated(files...))
}

// mountBase mounts a parent of one jar, with further flags.
func (s *site) mountBase(flags string) {
	s.Helper()
	s.jar("base.jar", "p/base", "base")
	s.sh("jarfs mount mnt --parent base.jar " + flags)
}

func (s *site) command(script string) *exec.Cmd {
	cmd := exec.Command("bash", "-euo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.dir, s.env, s.user
	return cmd
}

func (s *site) try(script string) (string, error) {
	out, err := s.command(script).CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

// sh runs a script that must succeed, and returns all that it printed.
func (s *site) sh(script string) string {
	s.Helper()
	out, err := s.try(script)
	if err != nil {
		s.Fatalf("%s: %v\n%s", script, err, out)
	}
	return out
}

// want runs a script that must succeed and print just that.
func (s *site) want(script, output string) {
	s.Helper()
	if out := s.sh(script); out != output {
		s.Fatalf("%s:\n%s\nwant:\n%s", script, out, output)
	}
}

// refused runs a script that must fail and say why.
func (s *site) refused(script, why string) {
	s.Helper()
	if out, err := s.try(script); err == nil || !strings.Contains(out, why) {
		s.Fatalf("%s: got %v and %q, want a failure with %q", script, err, out, why)
	}
}

func (s *site) status() (status workspace.Status) {
	s.Helper()
	text, err := os.ReadFile(s.path("mnt/.jarfs/mount.json"))
	s.must(err)
	s.must(json.Unmarshal(text, &status))
	return status
}

// wantStaged takes a "NAME RESULT" for each staged jar.
func (s *site) wantStaged(want ...string) {
	s.Helper()
	var got []string
	for _, j := range s.status().Staged {
		got = append(got, j.Name+" "+j.Result)
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		s.Fatalf("staged: %q, want %q", got, want)
	}
}

// wantFailure checks that the status, in both its forms, gives the cause. It returns where the bytes are kept.
func (s *site) wantFailure(name, cause string) string {
	s.Helper()
	text := s.sh("cat mnt/.jarfs/status")
	for _, f := range s.status().Failed {
		if f.Name == name && strings.Contains(f.Cause, cause) && strings.Contains(text, cause) && strings.Contains(text, f.Kept) {
			return f.Kept
		}
	}
	s.Fatalf("no failure of %s with %q in:\n%s", name, cause, text)
	return ""
}

// await is for what jarfs does in the background. Its limit is only there to end a test that has failed.
func (s *site) await(what string, done func() bool) {
	s.Helper()
	for start := time.Now(); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			s.Fatal("still waiting for " + what)
		}
	}
}

// withoutServer runs work, which stops the server, and fails if the work then waits for it.
func (s *site) withoutServer(pid int, work func()) {
	s.Helper()
	wake := func() { _ = syscall.Kill(pid, syscall.SIGCONT) }
	defer wake()
	rescue := time.AfterFunc(30*time.Second, wake)
	if work(); !rescue.Stop() {
		s.Error("something waited for the server")
	}
}

// hdfs points the site's Hadoop configuration at the shared cluster, and returns that and a new directory's name.
func (s *site) hdfs() (*cluster.Cluster, string) {
	s.Helper()
	sharedHDFS.once.Do(func() { sharedHDFS.cluster, sharedHDFS.err = cluster.Start(0) })
	s.must(sharedHDFS.err)
	s.env = append(s.env, "HADOOP_CONF_DIR="+sharedHDFS.cluster.ConfDir)
	return sharedHDFS.cluster, s.dir + "/lib"
}

// run runs one of Hadoop's commands in the site.
func (s *site) run(cmd *exec.Cmd) string {
	s.Helper()
	cmd.Dir, cmd.Env = s.dir, s.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return strings.TrimSpace(string(out))
}

// views are all the ways to start a JVM on a mount.
var views = []string{
	"-cp mnt", "-cp 'mnt/*'", "-cp mnt/.jarfs.jar", `-cp "$(cat mnt/.jarfs/classpath)"`, "-cp 'mnt/.jarfs/jars/*'", "@mnt/.jarfs/args",
}

// wantInEveryView asks Probe, which must be on the mount's class path.
func (s *site) wantInEveryView(questions string, answers ...string) {
	s.Helper()
	s.wantInViews(views, questions, answers...)
}

func (s *site) wantInViews(views []string, questions string, answers ...string) {
	s.Helper()
	for _, view := range views {
		s.want("java -XX:TieredStopAtLevel=1 "+view+" Probe "+questions, strings.Join(answers, "\n"))
	}
}
