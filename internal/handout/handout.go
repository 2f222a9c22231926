// Package handout gives a job the jars of a loader chain. Plan says which, and under which names. A
// Delivery puts them in a library, and a Format tells the job where.
package handout

import (
	"bufio"
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"os"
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
	Hidden bool   // an earlier jar has another version of one of its files

	archive *jar.Archive
	staged  bool
}

// Plan returns, in lookup order, the jars that win the named classes, or all if none is named.
func Plan(ctx context.Context, view *resolve.View, names []string) (jars []*Jar, warnings []string, err error) {
	if view, err = narrow(view, names); err != nil {
		return nil, nil, err
	}
	jars = make([]*Jar, len(view.Order()))
	warnings = make([]string, len(jars))
	err = jarsync.Parallel(ctx, len(jars), func(_ context.Context, i int) (err error) {
		p := view.Order()[i]
		if jars[i], warnings[i], err = load(p.Archive); err != nil {
			return fmt.Errorf("%q: %w", p.Archive.Path(), err)
		}
		jars[i].staged = p.Staged
		return nil
	})
	if err != nil {
		return nil, nil, err
	}

	protected, err := view.Protected()
	if protected != nil {
		var j *Jar
		j, err = generate(resolve.ProtectedJar, func(w io.Writer) error { return view.WriteProtected(w, protected) })
		jars = slices.Insert(jars, 0, j)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("making a jar of the protected classes: %w", err)
	}
	jars = assignNames(jars)
	markHidden(jars)
	return jars, slices.DeleteFunc(warnings, func(w string) bool { return w == "" }), nil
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
			wins[view.Copies(path)[0].Archive()] = true
		}
	}
	winners := func(layer resolve.Layer) resolve.Layer {
		return slices.DeleteFunc(slices.Clone(layer), func(m resolve.Member) bool { return !wins[m.Archive] })
	}
	chain := view.Chain()
	chain.Child, chain.Parents = winners(chain.Child), slices.Clone(chain.Parents)
	for i, layer := range chain.Parents {
		chain.Parents[i] = winners(layer)
	}
	return resolve.NewView(chain, 0), errors.Join(errs...)
}

func load(a *jar.Archive) (j *Jar, warning string, err error) {
	name := filepath.Base(a.Path())
	if !a.IsDir() {
		content, err := Read(a, name)
		return &Jar{Jar: content, Source: a.Path(), archive: a}, "", err
	}
	var hidden []string
	if j, err = generate(name+".jar", func(w io.Writer) (err error) { hidden, err = a.Pack(w); return err }); err != nil {
		return nil, "", fmt.Errorf("packing it: %w", err)
	}
	if j.Source = a.Path(); hidden != nil {
		const shown = 3
		warning = fmt.Sprintf("the jar of %q lacks what is hidden there (%s); if the job needs it, make the jar yourself",
			a.Path(), jar.Quote(strings.Join(hidden[:min(len(hidden), shown)], ", ")))
	}
	return j, warning, nil
}

// Read hashes a jar, and returns it for a library to have under name.
func Read(a *jar.Archive, name string) (jarsync.Jar, error) {
	sum := md5.New()
	content, err := a.CopyWhole(sum)
	if err != nil {
		return jarsync.Jar{}, err
	}
	return jarsync.Jar{Name: name, Content: content, Size: content.Size(), MD5: jarsync.Digest(sum.Sum(nil))}, nil
}

// generate keeps the jar in a file that is open and has no name.
func generate(name string, write func(io.Writer) error) (*Jar, error) {
	file, err := os.CreateTemp("", "jarfs-")
	if err != nil {
		return nil, err
	}
	out := bufio.NewWriterSize(file, 64<<10)
	j := &Jar{Packed: true}
	if err = errors.Join(write(out), out.Flush(), file.Close()); err == nil {
		j.archive, err = jar.Open(file.Name(), jar.Options{})
	}
	if err = errors.Join(err, os.Remove(file.Name())); err == nil {
		j.Jar, err = Read(j.archive, name)
	}
	return j, err
}

func markHidden(jars []*Jar) {
	var flat resolve.Layer
	byArchive := map[*jar.Archive]*Jar{}
	for _, j := range jars {
		flat, byArchive[j.archive] = append(flat, resolve.Member{Archive: j.archive}), j
	}
	for overlap := range resolve.NewView(resolve.Chain{Child: flat}, 0).Overlaps() {
		if strings.HasPrefix(overlap.Dir+"/", "META-INF/") && overlap.Dir != "META-INF/services" {
			continue // manifests, licences and the like
		}
		for _, copies := range overlap.Files {
			for _, e := range copies[1:] {
				if differs, _ := e.Differs(copies[0]); differs && e.Base() != "module-info.class" {
					byArchive[e.Archive()].Hidden = true
				}
			}
		}
	}
}
