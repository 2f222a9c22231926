// Package handout gives a job the jars of a loader chain. Plan says which, and under which names. A
// Delivery puts them in a library, and a Format tells the job where.
package handout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"jarfs/resolve"
	"jarfs/resolve/conflict"
	"jarfs/resolve/jar"
	jarsync "jarfs/sync"
)

// A Jar is one that a job is handed.
type Jar struct {
	jarsync.Jar // under its own name

	Source string // the jar or class directory that it comes from
	Packed bool   // jarfs made it
	Named  bool   // it is the one that the library is to have under its own name
	Link   string // its file name in the job, which no other jar has

	archive  *jar.Archive
	staged   bool
	stored   bool // it is from a library, where its name may have moved on since
	warnings []string
}

// Plan returns, in lookup order, the jars that win the named classes, or all if none is named.
// fetched has the URL for the path of each jar that is a copy of one on HDFS.
func Plan(ctx context.Context, view *resolve.View, names []string, fetched map[string]string) (jars []*Jar, warnings []string, err error) {
	if view, err = narrow(view, names); err != nil {
		return nil, nil, err
	}
	// That of 'mnt/*' names local files, which are in the order too.
	order := slices.DeleteFunc(slices.Clone(view.Order()), func(p resolve.Place) bool { return filepath.Base(p.Archive.Path()) == resolve.PathingJar })
	jars = make([]*Jar, len(order))
	reader := NewReader()
	defer reader.Close()
	err = jarsync.Parallel(ctx, len(jars), func(ctx context.Context, i int) (err error) {
		a := order[i].Archive
		if jars[i], err = reader.load(ctx, a); err != nil {
			return fmt.Errorf("%q: %w", a.Path(), err)
		}
		_, isPin := jarsync.ParsePin(a.Path())
		jars[i].Source, jars[i].staged, jars[i].stored = cmp.Or(fetched[a.Path()], a.Path()), order[i].Staged, isPin || fetched[a.Path()] != ""
		return nil
	})
	if err != nil {
		return nil, nil, err
	}

	protected, err := view.Protected()
	if protected != nil {
		var j *Jar
		j, err = generate(ctx, resolve.ProtectedJar, func(w io.Writer) error { return view.WriteProtected(w, protected) })
		jars = slices.Insert(jars, 0, j)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("making a jar of the protected classes: %w", err)
	}
	for _, j := range jars {
		warnings = append(warnings, j.warnings...)
	}
	return assignNames(jars), warnings, nil
}

// narrow returns the view of only the winners.
func narrow(view *resolve.View, names []string) (*resolve.View, error) {
	if len(names) == 0 {
		return view, nil
	}
	var errs []error
	wins := map[*jar.Archive]bool{}
	for _, name := range names {
		paths, err := conflict.Locate(view, name)
		errs = append(errs, err)
		for _, path := range paths {
			winner := view.Copies(path)[0].Archive()
			if wins[winner] = true; winner.IsDir() && jar.HiddenPart(path) != "" {
				errs = append(errs, fmt.Errorf("%q is hidden, and so is not packed; make a jar of %q yourself", name, winner.Path()))
			}
		}
	}
	chain := view.Chain().Keep(func(m resolve.Member) bool { return wins[m.Archive] })
	return resolve.NewView(chain, 0), errors.Join(errs...)
}

func losers(jars []*Jar) map[*jar.Archive]bool {
	var flat resolve.Layer
	for _, j := range jars {
		flat = append(flat, resolve.Member{Archive: j.archive})
	}
	return Losers(flat)
}

// Losers returns the jars with a file that an earlier one has in another version.
func Losers(flat resolve.Layer) map[*jar.Archive]bool {
	found := map[*jar.Archive]bool{}
	for overlap := range resolve.NewView(resolve.Chain{Child: flat}, 0).Overlaps() {
		if strings.HasPrefix(overlap.Dir+"/", "META-INF/") && overlap.Dir != "META-INF/services" {
			continue // manifests, licences and the like
		}
		for _, copies := range overlap.Files {
			for _, e := range copies[1:] {
				if differs, _ := e.Differs(copies[0]); differs && e.Base() != "module-info.class" {
					found[e.Archive()] = true
				}
			}
		}
	}
	return found
}
