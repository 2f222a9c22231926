package workspace

import (
	"bufio"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"jarfs/internal/launch"
	"jarfs/resolve"
	"jarfs/resolve/conflict"
	"jarfs/resolve/jar"
)

// The reports that commands read.
const (
	StatusText = resolve.ReportDir + "/status"
	StatusJSON = resolve.ReportDir + "/mount.json"
)

const (
	indexFile     = resolve.ReportDir + "/index"
	conflictsFile = resolve.ReportDir + "/conflicts"
)

// A Report is a generated file. It never changes, and costs nothing until it is asked for.
type Report struct {
	Path   string // in the mount
	Serial uint64
	Time   time.Time
	Costly bool // too much so to generate just for its size

	ForGuests bool // it has nothing that is private

	size  func() (int64, error)
	sized atomic.Bool
	write func(io.Writer) error
}

// Size generates the content, the first time.
func (r *Report) Size() (int64, error) {
	defer r.sized.Store(true)
	return r.size()
}

// Sized reports whether Size has nothing left to do.
func (r *Report) Sized() bool { return r.sized.Load() }

// Generate writes the content. The report does not hold on to it, since an index is megabytes.
func (r *Report) Generate(out io.Writer) error { return r.write(out) }

type counter int64

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

func (w *Workspace) newReport(path string, write func(io.Writer) error) *Report {
	size := sync.OnceValues(func() (int64, error) {
		var n counter
		err := write(&n)
		return int64(n), err
	})
	return &Report{Path: path, Serial: w.serial.Add(1), Time: time.Now(), size: size, write: write}
}

// Reports returns every generated file.
func (s *Snapshot) Reports() []*Report { return slices.Concat(s.viewReports, s.statusReports) }

func (w *Workspace) viewReports(view *resolve.View, flat flat) []*Report {
	return []*Report{
		w.newReport(resolve.PathingJar, func(out io.Writer) error { return jar.WritePathing(out, flat.urls) }),
		w.newReport(ArgFile, func(out io.Writer) error {
			_, err := out.Write(launch.ArgFile(nil, flat.paths))
			return err
		}),
		w.newReport(resolve.ReportDir+"/classpath", func(out io.Writer) error {
			_, err := fmt.Fprintln(out, strings.Join(flat.paths, ":"))
			return err
		}),
		w.conflictsReport(view),
		w.newReport(indexFile, func(out io.Writer) error { return writeIndex(out, view, nil) }),
	}
}

func (w *Workspace) conflictsReport(view *resolve.View) *Report {
	text := sync.OnceValues(func() (string, error) {
		defer debug.FreeOSMemory() // or an idle server would hold it for minutes
		found, err := conflict.Find(view, conflict.Options{})
		return found.String(), err
	})
	report := w.newReport(conflictsFile, func(out io.Writer) error {
		text, err := text()
		if err == nil {
			_, err = io.WriteString(out, text)
		}
		return err
	})
	report.Costly = true
	return report
}

// writeIndex lists the files that shows accepts, or all if it is nil.
func writeIndex(w io.Writer, view *resolve.View, shows func(name string) bool) error {
	origins := map[*jar.Archive]string{}
	for _, p := range view.Order() {
		origins[p.Archive] = "\t" + jar.Quote(p.Archive.Path())
	}
	out := bufio.NewWriter(w) // which holds any error for Flush
	for file := range view.Files() {
		if shows != nil && !shows(file.Path()) {
			continue
		}
		_, _ = out.WriteString(jar.Quote(file.Path()))
		for _, e := range file.Sources() {
			_, _ = out.WriteString(origins[e.Archive()])
		}
		if err := out.WriteByte('\n'); err != nil { // as when head has had enough
			return err
		}
	}
	return out.Flush()
}
