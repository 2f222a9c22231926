package integration

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"jarfs/resolve"
)

// usage is what the server holds at rest.
type usage struct {
	files, sockets     int   // descriptors
	heap, resident     int   // MiB
	copies, copyBytes  int64 // in the state directory's jars/
	otherBytes, spools int64 // the rest of that directory, and the files in spool/
	abandoned          int   // uploads in the library
}

const (
	idleClients = 16 // the most connections to the NameNode that a server keeps
	heapSlack   = 4  // MiB
	ballast     = 36 // files of a chunk each, which is more than the cache holds
)

// measure waits for the server to be back at what it had at first, and prints what it has.
func (s *soak) measure(first usage) usage {
	s.Helper()
	var u usage
	var excess error
	s.fillCache()
	time.Sleep(time.Second) // after which replaced jars are let go; only the printed figure rests on it
	for start := time.Now(); ; {
		s.awaitCollection()
		if u = s.usage(); first == (usage{}) {
			break
		} else if excess = s.excess(u, first); excess == nil || time.Since(start) > time.Minute {
			break
		}
	}
	s.Logf("%d restarts, %d reads, %d JVMs, %d copies of %d MB, %d refused | %d files, %d sockets, heap %d MiB, resident %d MiB | state: %d copies and %d bytes | %d abandoned uploads",
		s.restarts, s.reads.Load(), s.jvms.Load(), s.copies.Load(), s.copied.Load()/1e6, s.retries.Load(),
		u.files, u.sockets, u.heap, u.resident, u.copies, u.otherBytes, u.abandoned)
	if excess != nil {
		s.Fatalf("%v\n%s", excess, s.sh(fmt.Sprintf("ls -l /proc/%d/fd state/spool", s.pid)))
	}
	return u
}

func (s *soak) excess(u, first usage) (err error) {
	uploaders := len(slices.DeleteFunc(slices.Clone(s.series), func(j *series) bool { return !j.isStaged() }))
	for what, over := range map[string]bool{
		"descriptors": u.files > first.files+len(s.series), // a look-up that was held up can keep a replaced jar
		"connections": u.sockets > idleClients,
		// Each build has two names of its own at the top, and the kernel forgets those only when it is short of memory.
		"heap": u.heap > first.heap+heapSlack+int(u.copies*512>>20),
		// Each jar is kept for a week, once, and nothing else is.
		"copies":      u.copies != s.copies.Load() || u.copyBytes != s.copied.Load(),
		"other state": u.spools > 0 || u.otherBytes > first.otherBytes+4096,
		// A restart can cut off each writer's upload, and the next attempt. They are swept an hour later.
		"abandoned uploads": u.abandoned > 2*uploaders*s.restarts,
	} {
		if over {
			err = errors.Join(err, errors.New("not flat: "+what))
		}
	}
	return err
}

func (s *soak) writeBallast(jar string) {
	var files []string
	for i := range ballast {
		files = append(files, fmt.Sprint("ballast/", i), strings.Repeat("b", resolve.ChunkSize))
	}
	s.jar(jar, files...)
}

// fillCache leaves the same in the cache of inflated entries each time, so that its budget can't hide a leak.
// A chunk stays there if only its start is read.
func (s *soak) fillCache() {
	s.Helper()
	for i := range ballast {
		file, err := os.Open(s.path(fmt.Sprint("mnt/ballast/", i)))
		s.must(err)
		dropErr := unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED)
		_, err = file.Read(make([]byte, 1))
		s.must(errors.Join(dropErr, err, file.Close()))
	}
}

// awaitCollection makes garbage until the server has collected twice, since that is what closes a replaced jar.
// The listing also has the kernel drop the earlier editions of the reports.
func (s *soak) awaitCollection() {
	s.Helper()
	s.sh("ls -l mnt/.jarfs mnt/.jarfs.jar")
	before := len(s.collections())
	s.await("the server's collector", func() bool {
		for range 50 {
			s.status()
		}
		return len(s.collections()) >= before+2
	})
}

// collections returns the live heap after each, from the runtime's trace: "4->5->2 MB".
func (s *soak) collections() (live []int) {
	log, err := os.ReadFile(s.path("log"))
	s.must(err)
	for line := range strings.Lines(string(log)) {
		if sizes, _, ok := strings.Cut(line, " MB, "); ok && strings.Contains(sizes, "->") {
			size, _ := strconv.Atoi(sizes[strings.LastIndex(sizes, ">")+1:])
			live = append(live, size)
		}
	}
	return live
}

func (s *soak) usage() (u usage) {
	s.Helper()
	process := fmt.Sprint("/proc/", s.pid)
	descriptors, err := os.ReadDir(process + "/fd")
	s.must(err)
	for _, fd := range descriptors {
		if target, _ := os.Readlink(process + "/fd/" + fd.Name()); strings.HasPrefix(target, "socket:") {
			u.sockets++
		} else {
			u.files++
		}
	}
	live := s.collections()
	u.heap = live[len(live)-1]
	u.resident, err = strconv.Atoi(s.sh("awk '/^VmRSS/ {print int($2 / 1024)}' " + process + "/status"))
	s.must(err)

	s.must(filepath.WalkDir(s.path("state"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if strings.HasPrefix(path, s.path("state/spool")) {
			u.spools++
		} else if info, err := entry.Info(); err == nil && strings.HasPrefix(path, s.path("state/jars")) {
			u.copies, u.copyBytes = u.copies+1, u.copyBytes+info.Size()
		} else if err == nil {
			u.otherBytes += info.Size()
		}
		return nil
	}))
	uploads, err := s.witness(s.cluster, "/lib").store.List(s.Context(), ".jarfs/tmp")
	s.must(err)
	u.abandoned = len(uploads)
	return u
}

// wantFewGoroutines reads the dump. It leaves out the runtime's own, whose number follows that of the cores.
func (s *soak) wantFewGoroutines() {
	s.Helper()
	_, dump, _ := strings.Cut(s.sh("grep -v '^gc ' log"), "SIGQUIT")
	count := strings.Count(dump, "\ncreated by ") - strings.Count(dump, "\ncreated by runtime.")
	const own = 10 // and one for the lease of each client
	if s.Log(count, "goroutines"); count < 1 || count > own+idleClients {
		s.Errorf("the server had these goroutines:\n%s", dump)
	}
}
