package conflict

import (
	"fmt"
	"slices"

	"jarfs/resolve"
	"jarfs/resolve/jar"
	"jarfs/resolve/merge"
)

// HiddenStaged returns a sentence for each staged jar that has files which another jar hides with
// other bytes, or that comes after another version of itself. It goes by sizes and CRCs where it can,
// so it is far cheaper than Find.
func HiddenStaged(view *resolve.View) (warnings []string) {
	if !slices.ContainsFunc(view.Order(), func(p resolve.Place) bool { return p.Staged }) {
		return nil
	}
	jars := describe(view)
	hiders := map[*Jar][]*Jar{} // one for each hidden file
	for overlap := range view.Overlaps() {
		for _, copies := range overlap.Files {
			for _, e := range copies[1:] {
				if j := jars[e.Archive()]; j.Role == "staged" && hides(copies, e) {
					hiders[j] = append(hiders[j], jars[copies[0].Archive()])
				}
			}
		}
	}
	for _, p := range view.Order() {
		if by := hiders[jars[p.Archive]]; by != nil {
			files := len(by)
			slices.SortFunc(by, func(a, b *Jar) int { return a.rank - b.rank })
			warnings = append(warnings, fmt.Sprintf("%s is hidden by %s, with other bytes for %s; 'jarfs conflicts' lists them",
				jar.Quote(jars[p.Archive].name), list(slices.Compact(by), false), count(files, "file", "files")))
		}
	}
	for _, a := range artifacts(view, jars) {
		for _, r := range a.Copies {
			if first := a.Copies[0]; r.Jar.Role == "staged" && r.Version != first.Version && hiders[r.Jar] == nil {
				warnings = append(warnings, fmt.Sprintf("%s comes after %s, another version of it, which wins where they differ", jar.Quote(r.Jar.name), first.Jar))
			}
		}
	}
	return warnings
}

func hides(copies []jar.Entry, e jar.Entry) bool {
	name := e.Name()
	if isMinor(name) || merge.Impossible(name) || isMerged(copies) {
		return false
	}
	differs, known := e.Differs(copies[0])
	return differs || !known && !allEqual([]jar.Entry{copies[0], e})
}
