package workspace

import (
	"io"
	"path/filepath"
	"slices"
	"sync"

	"jarfs/internal/launch"
	"jarfs/resolve"
)

// ArgFile is the report that depends on who reads it.
const ArgFile = resolve.ReportDir + "/args"

// Plan returns how to start JVMs on the mount.
func (s *Status) Plan() launch.Plan {
	plan := launch.Plan{Cache: s.Cache, Mount: s.Mount}
	plan.ClassPath, plan.ChildFirst = s.ClassPath, s.Order == ChildFirst
	for _, j := range s.Staged {
		plan.Staged = append(plan.Staged, j.Path)
	}
	inParent := map[string]bool{}
	for _, layer := range s.Layers {
		if layer.Role == "child" {
			plan.Child = layer.Entries
			continue
		}
		for _, path := range layer.Entries {
			inParent[path] = true
		}
	}
	plan.Parents = slices.DeleteFunc(slices.Clone(s.ClassPath), func(path string) bool { return !inParent[path] })
	plan.Protected = plan.ChildFirst && len(s.ClassPath) > 0 && filepath.Base(s.ClassPath[0]) == resolve.ProtectedJar
	return plan
}

// ArgsFor returns a new edition of ArgFile for a process that looks it up. Only then can the archive
// be known to be right for its Java, and for the jars as they are.
func (w *Workspace) ArgsFor(s *Snapshot, reader uint32) *Report {
	report := w.argsReport(func() []byte { return w.chainStatus(s).Plan().ArgFileFor(reader) })
	report.Time = s.viewReports[0].Time
	return report
}

func (w *Workspace) argsReport(generate func() []byte) *Report {
	text := sync.OnceValue(generate)
	return w.newReport(ArgFile, func(out io.Writer) error {
		_, err := out.Write(text())
		return err
	})
}
