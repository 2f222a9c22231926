package integration

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"jarfs/integration/cluster"
	"jarfs/internal/jartest"
)

var soakTime = flag.Duration("soak", 16*time.Second, "how long the soak test keeps up its load")

const (
	soakReaders = 32
	soakStall   = 3 * time.Minute // for one read, copy or JVM
)

// A series is a jar that one writer replaces with ever new builds. Each file of a build gives the build's number.
type series struct {
	name string
	put  string // a script that makes the mount show NAME.jar, and ends only when it does

	begun, shown atomic.Int64
	sums         sync.Map // of each file of each build, by seriesFile
}

type seriesFile struct {
	build int64
	name  string
}

// soakSeries has one for each writer. Only those named for stagedSeries reach the state directory and the library.
func soakSeries() []*series {
	return []*series{
		{name: "staged0", put: "cp staged0.jar mnt/"},
		{name: "staged1", put: "rsync staged1.jar mnt/"},
		{name: "staged2", put: "dd if=staged2.jar of=mnt/staged2.jar bs=64k conv=fsync status=none"},
		{name: "staged3", put: "cp staged3.jar mnt/staged3.jar.part; mv mnt/staged3.jar{.part,}"},
		// The server logs a change once the kernel has forgotten the old jar.
		{name: "layer", put: `logged() { grep -c /parent/layer.jar log || :; }; before=$(logged)
			cp layer.jar next; mv next parent/layer.jar; while [ "$(logged)" = "$before" ]; do sleep 0.1; done`},
	}
}

const stagedSeries = "staged"

func (j *series) isStaged() bool { return strings.HasPrefix(j.name, stagedSeries) }

// ownNames are in that build alone, so the kernel must be made to forget them.
func (j *series) ownNames(build int64) []string {
	return []string{fmt.Sprintf("soak/%s/%d/file", j.name, build), fmt.Sprintf("%s-%d/file", j.name, build), fmt.Sprintf("%s-%d.txt", j.name, build)}
}

func (j *series) next() []byte {
	build := j.begun.Load() + 1
	label := fmt.Sprintf("%s_%09d", j.name, build)
	size := []int{100, 5000, 100_000, 300_000, 100, 5000, 100_000, 1_200_000}[build%8] // pushed, read, and streamed
	files := []string{
		"soak/" + j.name + "/data", label + jartest.Noise(byte(build), size),
		"soak/" + j.name + "/C.class", jartest.Class("soak/"+j.name+"/C", label),
		mergedName, label + "\n",
	}
	for _, name := range j.ownNames(build) {
		files = append(files, name, label)
	}
	jar := jartest.Deflated(files...)
	for i := 0; i < len(files); i += 2 {
		j.sums.Store(seriesFile{build, files[i]}, sumOf(files[i+1]))
	}
	j.sums.Store(seriesFile{build, j.name + ".jar"}, sumOf(string(jar)))
	j.begun.Store(build)
	return jar
}

// check wants a file to be that of a build from the one that was shown before the read to the last that was begun.
func (j *series) check(name, content string, shown int64) error {
	sum := sumOf(content)
	for build := shown; build <= j.begun.Load(); build++ {
		if want, _ := j.sums.Load(seriesFile{build, name}); want == sum {
			return nil
		}
	}
	return fmt.Errorf("%s has %d bytes, %.30q, that no build from %d to %d has", name, len(content), content, shown, j.begun.Load())
}

// checkLabel is check for a text that has a word from each series.
func (j *series) checkLabel(text string, shown int64) error {
	labels := regexp.MustCompile(j.name+`_\d{9}\b`).FindAllString(text, -1)
	if len(labels) != 1 {
		return fmt.Errorf("%s is not once in %q", j.name, text)
	}
	return j.check(mergedName, labels[0]+"\n", shown)
}

type soak struct {
	*site
	cluster *cluster.Cluster
	library witness
	series  []*series
	pid     int

	reads, jvms, copies, copied, retries atomic.Int64
	restarts                             int
}

// The load comes in rounds of about a minute. In each HDFS restarts, and after each the server is measured at rest.
func TestSoak(t *testing.T) {
	s := &soak{site: newSite(t), series: soakSeries()}
	s.cluster = s.ownHDFS()
	s.library = s.witness(s.cluster, "/lib")
	s.jar("parent/base.jar", "soak/base", soakBase)
	s.writeBallast("parent/ballast.jar")
	flags := `--parent "$PROBE:parent/*" --library ` + s.cluster.URL + "/lib"
	s.pid = s.startServer(flags)
	for _, j := range s.series {
		s.must(s.write(j))
	}

	first, rounds := s.measure(usage{}), max(2, int(*soakTime/time.Minute))
	for range rounds {
		if s.round(*soakTime / time.Duration(rounds)); t.Failed() {
			t.Fatal(s.sh("grep -v -E '^gc |level=INFO' log | tail -n 2000"))
		}
		s.wantEveryJar()
		s.measure(first)
	}

	// The dump ends the server as a crash would.
	s.must(syscall.Kill(s.pid, syscall.SIGQUIT))
	s.reap(s.pid)
	s.wantFewGoroutines()
	s.pid = s.startServer(flags)
	s.wantEveryJar()
	s.stopServer(s.pid)
}

var soakBase = jartest.Noise(0, 20_000)

// round lasts beyond its time if it must, until every kind of work has been done since the restart.
func (s *soak) round(length time.Duration) {
	var stop atomic.Bool
	var workers sync.WaitGroup
	defer workers.Wait()
	defer stop.Store(true)
	repeat := func(pause time.Duration, work func() error) {
		workers.Go(func() {
			for ; !stop.Load() && !s.Failed(); time.Sleep(pause) {
				watchdog := time.AfterFunc(soakStall, func() {
					s.Errorf("no answer for %s; the server's goroutines are in its log", soakStall)
					_ = syscall.Kill(s.pid, syscall.SIGQUIT) // which also frees all who wait for it
				})
				if err := work(); err != nil {
					s.Error(err)
				}
				watchdog.Stop()
			}
		})
	}
	for range soakReaders {
		repeat(20*time.Millisecond, s.read) // or on two cores little else would run
	}
	for _, j := range s.series {
		repeat(0, func() error { return s.write(j) })
	}
	repeat(0, func() error { return s.runJVM("-cp mnt") })
	repeat(0, func() error {
		return s.runJVM([]string{"@mnt/.jarfs/args", `-cp "$(cat mnt/.jarfs/classpath)"`, "-cp 'mnt/.jarfs/jars/*'"}[rand.IntN(3)])
	})

	end := time.Now().Add(length)
	time.Sleep(length / 3)
	s.must(s.cluster.Restart())
	s.restarts++
	goals := map[*atomic.Int64]int64{&s.reads: s.reads.Load() + 100, &s.jvms: s.jvms.Load() + 2}
	for _, j := range s.series {
		goals[&j.shown] = j.shown.Load() + 4
	}
	for count, goal := range goals {
		for (count.Load() < goal || time.Now().Before(end)) && !s.Failed() {
			if time.Sleep(10 * time.Millisecond); time.Since(end) > 2*soakStall {
				s.Error("the work has not gone on since the restart")
			}
		}
	}
}

// write tries again while HDFS is down, as a user would.
func (s *soak) write(j *series) error {
	jar := j.next()
	if err := os.WriteFile(s.path(j.name+".jar"), jar, 0o644); err != nil {
		return err
	}
	out, err := s.try(j.put)
	for ; err != nil && strings.Contains(out, "Host is down") && !s.Failed(); out, err = s.try(j.put) {
		s.retries.Add(1)
	}
	if err != nil {
		return fmt.Errorf("%s: %w: %s", j.put, err, out)
	}
	if j.shown.Store(j.begun.Load()); !j.isStaged() {
		return nil
	}
	s.copies.Add(1)
	s.copied.Add(int64(len(jar)))
	if sidecar, err := s.library.read(j.name + ".jar.md5"); err == nil && sidecar != sumOf(string(jar)) { // HDFS may be down
		return fmt.Errorf("build %d of %s is acknowledged, and the library has %q", j.shown.Load(), j.name, sidecar)
	}
	return nil
}

func (s *soak) read() error {
	defer s.reads.Add(1)
	j := s.series[rand.IntN(len(s.series))]
	shown := j.shown.Load()
	own := j.ownNames(shown)
	names := append([]string{"soak/" + j.name + "/data", "soak/" + j.name + "/C.class", mergedName, "soak/base", ".jarfs/index", "soak/" + j.name}, own...)
	if j.isStaged() {
		names = append(names, j.name+".jar")
	}
	name := names[rand.IntN(len(names))]
	if name == "soak/"+j.name {
		return s.list(j, shown)
	}
	bytes, err := os.ReadFile(s.path("mnt/" + name))
	switch content := string(bytes); {
	case err != nil:
		gone := errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ESTALE)
		if gone && strings.Contains(strings.Join(own, " "), name) && j.begun.Load() > shown {
			return nil
		}
		return err
	case name == "soak/base":
		return differences(map[string]string{name: content}, map[string]string{name: soakBase})
	case name == mergedName:
		return j.checkLabel(content, shown)
	case name == ".jarfs/index":
		builds := regexp.MustCompile(`(?m)^`+j.name+`-(\d+)\.txt\t`).FindAllStringSubmatch(content, -1)
		if len(builds) != 1 {
			return fmt.Errorf("%s is not once in the index:\n%s", j.name, content)
		}
		return j.checkBuild(builds[0][1], shown)
	default:
		return j.check(name, content, shown)
	}
}

func (j *series) checkBuild(number string, shown int64) error {
	build, _ := strconv.Atoi(number)
	return j.checkLabel(fmt.Sprintf("%s_%09d", j.name, build), shown)
}

func (s *soak) list(j *series, shown int64) error {
	files, err := os.ReadDir(s.path("mnt/soak/" + j.name))
	if err != nil || len(files) != 3 {
		return errors.Join(fmt.Errorf("the directory of %s lists %v", j.name, files), err)
	}
	return j.checkBuild(files[0].Name(), shown)
}

func (s *soak) runJVM(view string) error {
	defer s.jvms.Add(1)
	script, shown := "java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC "+view+" Probe", map[*series]int64{}
	for _, j := range s.series {
		script, shown[j] = script+" 'fields soak."+j.name+".C'", j.shown.Load()
	}
	out, err := s.try(script)
	for _, j := range s.series {
		err = errors.Join(err, j.checkLabel(out, shown[j]))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", script, err)
	}
	return nil
}

func (s *soak) wantEveryJar() {
	s.Helper()
	library := s.witness(s.cluster, "/lib") // with no connection from before the restart
	for _, j := range s.series {
		if name := j.name + ".jar"; j.isStaged() {
			s.sh("cmp " + name + " mnt/" + name)
			jar, err := library.read(name)
			sidecar, sidecarErr := library.read(name + ".md5")
			s.must(errors.Join(err, sidecarErr, j.check(name, jar, j.shown.Load())))
			if sidecar != sumOf(jar) {
				s.Fatalf("the sidecar of %s says %q", name, sidecar)
			}
		}
	}
}
