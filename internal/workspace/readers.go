package workspace

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"sync"

	"jarfs/internal/launch"
	"jarfs/resolve"
)

// A Reader is the thread that looks a report up.
type Reader struct {
	Thread uint32
	Guest  bool // it is not the owner's
}

// FindReport returns the generated file at path, or nil. One that depends on its reader or on the disk
// is a new edition each time, and is made when it is first asked for its size.
func (w *Workspace) FindReport(s *Snapshot, path string, reader Reader) *Report {
	usual := reportAt(s.Reports(), path)
	if usual == nil {
		return nil
	}
	write := w.editionFor(s, usual, reader)
	if write == nil {
		return usual
	}
	edition := w.newReport(path, write)
	edition.Time, edition.Costly, edition.ForGuests = usual.Time, usual.Costly, reader.Guest
	return edition
}

func reportAt(reports []*Report, path string) *Report {
	if i := slices.IndexFunc(reports, func(r *Report) bool { return r.Path == path }); i >= 0 {
		return reports[i]
	}
	return nil
}

// editionFor returns nil if the usual edition will do.
func (w *Workspace) editionFor(s *Snapshot, usual *Report, reader Reader) func(io.Writer) error {
	switch path := usual.Path; {
	case path == ArgFile:
		return once(func(out io.Writer) error {
			_, err := out.Write(w.argsFor(s, reader))
			return err
		})
	case !w.config.AllowOther:
		return nil
	case path == StatusText || path == StatusJSON:
		return once(func(out io.Writer) error { return w.sharedStatus(s, reader.Guest).write(out, path) })
	case path == indexFile || path == conflictsFile:
		if !reader.Guest {
			return nil
		}
		report := sync.OnceValue(func() *Report { return w.withoutPrivate(w.sharing(s), usual) })
		return func(out io.Writer) error { return report().Generate(out) }
	}
	return once(func(out io.Writer) error {
		return reportAt(w.viewReports(s.View, w.sharing(s).flat), usual.Path).Generate(out)
	})
}

// once gives the same bytes each time, as a report must.
func once(write func(io.Writer) error) func(io.Writer) error {
	text := sync.OnceValues(func() ([]byte, error) {
		var out bytes.Buffer
		err := write(&out)
		return out.Bytes(), err
	})
	return func(out io.Writer) error {
		text, err := text()
		if err == nil {
			_, err = out.Write(text)
		}
		return err
	}
}

// argsFor looks at the reader, since only then can the archive be known to be right for its Java. It
// leaves another user's process alone: the cache is closed to it, and its @files are not ours to open.
func (w *Workspace) argsFor(s *Snapshot, reader Reader) []byte {
	if !reader.Guest {
		if text, ok := w.chainStatus(s).Plan().WarmedArgFile(reader.Thread); ok {
			return text
		}
	}
	return launch.ArgFile(nil, w.shown(s).paths)
}

// shown returns the class path that the flat views have.
func (w *Workspace) shown(s *Snapshot) flat {
	if w.config.AllowOther {
		return w.sharing(s).flat
	}
	return s.flat
}

// withoutPrivate takes the index or the conflicts.
func (w *Workspace) withoutPrivate(s *Sharing, usual *Report) *Report {
	switch {
	case len(s.partial) == 0:
		return usual
	case usual.Path == indexFile:
		return w.newReport(indexFile, func(out io.Writer) error { return writeIndex(out, s.view, s.Shows) })
	}
	chain := s.view.Chain().Keep(func(m resolve.Member) bool { return !s.partial[m.Archive] })
	rest := w.conflictsReport(s.view.With(chain))
	return w.newReport(conflictsFile, func(out io.Writer) error {
		_, err := io.WriteString(out, "This leaves out the class directories that have private files; 'jarfs conflicts --mount' reads the rest of them.\n\n")
		return cmp.Or(err, rest.Generate(out))
	})
}

// sharedStatus gives a guest the paths that it can read, and nothing of the owner's copies that are not
// staged, or of the library's complaints, which can name credentials.
func (w *Workspace) sharedStatus(s *Snapshot, guest bool) *Status {
	status, sharing := w.status(s), w.sharing(s)
	if !guest {
		status.Warnings = append(status.Warnings, sharing.warnings...)
		return status
	}
	status.Log, status.Cache, status.Uploading, status.Failed = "", "", []string{}, []FailedStatus{}
	status.ChainWarnings = append(status.ChainWarnings, sharing.warnings...)
	status.Warnings = append(slices.Clone(status.ChainWarnings), s.hidden()...)

	served := func(path string) string { return cmp.Or(sharing.served[path], path) }
	status.ClassPath = append([]string{}, sharing.flat.paths...)
	for i, layer := range status.Layers {
		for j, path := range layer.Entries {
			layer.Entries[j] = served(path)
		}
		status.Layers[i].Via = map[string]string{}
		for path, via := range layer.Via {
			status.Layers[i].Via[served(path)] = served(via)
		}
	}
	for i, j := range status.Staged {
		status.Staged[i].Path = served(j.Path)
	}
	status.Origins = map[string]string{}
	for origin, path := range sharing.served {
		status.Origins[path] = origin
	}
	fetched := status.Fetched
	status.Fetched = map[string]string{}
	for path, url := range fetched {
		status.Fetched[served(path)] = url
	}
	return status
}
