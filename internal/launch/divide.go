package launch

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"jarfs/resolve"
	"jarfs/resolve/jar"
)

const (
	// maxClass is far above any real class. A larger file stays where it is.
	maxClass = 16 << 20
	// maxSections keeps a merged manifest well below the JVM's limit of 16 MB.
	maxSections = 4 << 20
	// maxMerged is for a package that countless jars share. The JVM looks into each merged jar for every miss.
	maxMerged = 16
)

// A division says which classes leave their jars. Each is the first of its name, so it wins wherever
// the merged jars are. Resources never leave: their order and their neighbours stay as they were.
type division struct {
	merged []*mergedJar
	moved  map[*jar.Archive]map[string]bool
	seen   map[string]bool
}

// A mergedJar describes each package in one way. So a package that jars describe differently, or
// that one of them seals, is in several.
type mergedJar struct {
	packages map[string]jar.Section
	owners   map[string]string // for each package, what the classes that share it have in common
	sections int               // their bytes
	classes  []jar.Entry
}

func divide(s *search, keep []string) (*division, error) {
	d := &division{moved: map[*jar.Archive]map[string]bool{}, seen: map[string]bool{}}
	for _, a := range s.jars {
		if err := d.add(a, s.linked[a.Path()] || isKept(a, keep)); err != nil {
			return nil, err
		}
	}
	return d, nil
}

func (d *division) add(a *jar.Archive, whole bool) error {
	manifest, err := a.Manifest()
	if err != nil {
		return err
	}
	own, err := needsIdentity(a, manifest)
	if err != nil {
		return err
	}
	stored, err := a.Plain()
	if err != nil {
		return err
	}

	// A class that has versions stays, for the JVM to choose among them.
	staying := map[string]bool{} // the packages that leave a class behind
	for e := range stored.Entries() {
		if name, version := jar.CutVersion(e.Name()); version > 0 && resolve.IsClass(name) {
			d.seen[name], staying[path.Dir(name)] = true, true
		}
	}
	var packages [][]jar.Entry
	for dir := range stored.Dirs() {
		var winners []jar.Entry
		for e := range dir.Entries() {
			name := e.Name()
			if !resolve.IsClass(name) || e.Base() == "module-info.class" || strings.HasPrefix(name, "META-INF/") {
				continue
			}
			if d.seen[name] || e.Size() > maxClass || name == onPythonPath {
				staying[dir.Path()] = true
			} else {
				winners = append(winners, e)
			}
			d.seen[name] = true
		}
		// A sealed package must come from one jar.
		if winners != nil && (!staying[dir.Path()] || !manifest.Seals(dir.Path())) {
			packages = append(packages, winners)
		}
	}
	if !whole && !own {
		for _, classes := range packages {
			d.move(a, manifest, classes)
		}
	}
	return nil
}

// move takes classes of one package.
func (d *division) move(from *jar.Archive, manifest jar.Manifest, classes []jar.Entry) {
	dir := path.Dir(classes[0].Name())
	if strings.ContainsAny(dir, "\r\n") { // a manifest has no way to describe it
		return
	}
	var section jar.Section
	if dir != "." {
		section = manifest.Describe(dir)
	}
	owner := fmt.Sprintf("%q", section)
	if dir != "." && manifest.Seals(dir) {
		section, owner = section.With("Sealed", "true"), from.Path()
	}
	to := d.jarFor(dir, owner)
	if to == nil {
		return
	}
	if _, known := to.owners[dir]; !known {
		to.owners[dir] = owner
		if len(section) > 0 {
			to.packages[dir] = section
			to.sections += len(dir) + len(fmt.Sprint(section))
		}
	}
	to.classes = append(to.classes, classes...)
	if d.moved[from] == nil {
		d.moved[from] = map[string]bool{}
	}
	for _, e := range classes {
		d.moved[from][e.Name()] = true
	}
}

// jarFor returns nil if no merged jar can take the classes.
func (d *division) jarFor(dir, owner string) *mergedJar {
	for _, m := range d.merged {
		if has, taken := m.owners[dir]; has == owner || !taken && m.sections < maxSections {
			return m
		}
	}
	if len(d.merged) == maxMerged {
		return nil
	}
	m := &mergedJar{packages: map[string]jar.Section{}, owners: map[string]string{}}
	d.merged = append(d.merged, m)
	return m
}

// tops returns the names at the top of the merged jars.
func (d *division) tops() []string {
	names := []string{"META-INF"}
	for _, m := range d.merged {
		for _, e := range m.classes {
			if top, _, _ := strings.Cut(e.Name(), "/"); top != names[len(names)-1] {
				names = append(names, top)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
