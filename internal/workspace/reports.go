package workspace

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"jarfs/resolve"
	"jarfs/resolve/jar"
)

// The directory of reports in the mount's root, and those that commands read.
const (
	ReportDir  = ".jarfs"
	StatusText = ReportDir + "/status"
	StatusJSON = ReportDir + "/mount.json"
)

// A Report is a generated file. It never changes, and costs nothing until it is asked for.
type Report struct {
	Path   string // in the mount
	Serial uint64
	Time   time.Time
	Size   func() (int64, error)

	write func(io.Writer) error
}

// Bytes generates the content. The report does not hold on to it, since an index is megabytes.
func (r *Report) Bytes() ([]byte, error) {
	size, err := r.Size()
	if err != nil {
		return nil, err
	}
	out := bytes.NewBuffer(make([]byte, 0, size))
	err = r.write(out)
	return out.Bytes(), err
}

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
	return &Report{Path: path, Serial: w.serial.Add(1), Time: time.Now(), Size: size, write: write}
}

// Reports returns every generated file.
func (s *Snapshot) Reports() []*Report { return slices.Concat(s.viewReports, s.statusReports) }

func (w *Workspace) viewReports(view *resolve.View) []*Report {
	return []*Report{
		w.newReport(PathingJar, func(out io.Writer) error { return jar.WritePathing(out, view.Order()) }),
		w.newReport(ReportDir+"/args", func(out io.Writer) error {
			_, err := fmt.Fprintf(out, "-cp\n\"%s\"\n", argFileEscapes.Replace(classPath(view)))
			return err
		}),
		w.newReport(ReportDir+"/classpath", func(out io.Writer) error {
			_, err := fmt.Fprintln(out, classPath(view))
			return err
		}),
		w.newReport(ReportDir+"/index", func(out io.Writer) error { return writeIndex(out, view) }),
	}
}

// argFileEscapes are those of the java launcher, inside quotes.
var argFileEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)

func classPath(view *resolve.View) string {
	paths := make([]string, len(view.Order()))
	for i, a := range view.Order() {
		paths[i] = a.Path()
	}
	return strings.Join(paths, ":")
}

func writeIndex(w io.Writer, view *resolve.View) error {
	origins := map[*jar.Archive]string{}
	for _, a := range view.Order() {
		origins[a] = "\t" + quote(a.Path())
	}
	out := bufio.NewWriter(w) // which holds any error for Flush
	for file := range view.Files() {
		name := file.Path()
		if top, _, _ := strings.Cut(name, "/"); top == ReportDir || top == PathingJar {
			continue
		}
		_, _ = out.WriteString(quote(name))
		for _, e := range file.Sources() {
			_, _ = out.WriteString(origins[e.Archive()])
		}
		_ = out.WriteByte('\n')
	}
	return out.Flush()
}

// quote leaves ordinary text alone, and makes a Go string literal of any that could forge a line,
// a column or a terminal's escape.
func quote(text string) string {
	if strings.HasPrefix(text, `"`) || !utf8.ValidString(text) ||
		strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// A Link is an entry of .jarfs/jars.
type Link struct{ Name, Target string }

// Link returns the link to the i'th archive in lookup order, counting from 0.
func (s *Snapshot) Link(i int) Link {
	order := s.View.Order()
	name := filepath.Base(order[i].Path())
	if !strings.HasSuffix(name, ".jar") {
		name += ".jar" // the JVM's wildcard takes a zip or a class directory only under such a name
	}
	digits := max(4, len(strconv.Itoa(len(order))))
	return Link{fmt.Sprintf("%0*d-%s", digits, i+1, name), order[i].Path()}
}

// FindLink returns the link of that name.
func (s *Snapshot) FindLink(name string) (Link, bool) {
	number, _, _ := strings.Cut(name, "-")
	n, err := strconv.Atoi(number)
	if err != nil || n < 1 || n > len(s.View.Order()) {
		return Link{}, false
	}
	link := s.Link(n - 1)
	return link, link.Name == name
}
