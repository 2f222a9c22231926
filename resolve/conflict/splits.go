package conflict

import (
	"slices"

	"jarfs/resolve"
	"jarfs/resolve/jar"
)

// A Split is a signed or sealed package whose classes come from several jars. On one class path of
// jars, the second jar's classes throw SecurityException. The tree has neither seals nor signers.
type Split struct {
	Package string `json:"package"`
	Cause   string `json:"cause"` // "signed" or "sealed"
	Jars    []*Jar `json:"jars"`  // those that guard it first
}

func (f *finder) findSplits() error {
	protected, err := f.view.Protected()
	if err != nil {
		return err
	}
	copied := map[jar.Entry]bool{} // the flat views take these from a jar that guards nothing
	for _, e := range protected {
		copied[e] = true
	}
	guards := resolve.Guards{}
	for _, overlap := range f.shared {
		var sources []*jar.Archive
		for _, copies := range overlap.Files {
			e := copies[0]
			if resolve.IsClass(e.Base()) && !copied[e] && !slices.Contains(sources, e.Archive()) && !isMinor(e.Name()) {
				sources = append(sources, e.Archive())
			}
		}
		if err := f.checkPackage(overlap.Dir, sources, guards); err != nil {
			return err
		}
	}
	return nil
}

func (f *finder) checkPackage(dir string, sources []*jar.Archive, guards resolve.Guards) error {
	if len(sources) < 2 {
		return nil
	}
	var guarded, others []*Jar
	cause, signers := "", map[string]bool{}
	for _, a := range sources {
		guard, err := guards.Of(a, dir)
		if err != nil {
			return err
		}
		if signers[guard.Signers] = true; guard.Sealed {
			cause = "sealed"
		}
		if guard == (resolve.Guard{}) {
			others = append(others, f.jars[a])
		} else {
			guarded = append(guarded, f.jars[a])
		}
	}
	if len(signers) > 1 {
		cause = "signed"
	}
	if jars := slices.Concat(guarded, others); cause != "" && !f.ignores(dir+"/", jars...) {
		f.report.Splits = append(f.report.Splits, Split{dotted(dir), cause, jars})
	}
	return nil
}
