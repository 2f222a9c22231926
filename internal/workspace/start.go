package workspace

import (
	"path/filepath"
	"slices"

	"jarfs/internal/launch"
	"jarfs/resolve"
)

// ArgFile is the report that depends on who reads it.
const ArgFile = resolve.ReportDir + "/args"

// Plan returns how to start JVMs on the mount.
func (s *Status) Plan() launch.Plan {
	plan := launch.Plan{Cache: s.Cache, Mount: s.Mount}
	plan.ClassPath, plan.ChildFirst = s.ClassPath, s.Order == ChildFirst
	plan.Origins = s.Origins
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
	plan.Protected = plan.ChildFirst && len(s.ClassPath) > 0 && (filepath.Base(s.ClassPath[0]) == resolve.ProtectedJar || s.ClassPath[0] == s.Mount)
	return plan
}
