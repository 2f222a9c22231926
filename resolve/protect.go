package resolve

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"jarfs/resolve/jar"
	"jarfs/resolve/merge"
)

// Prefixes are the starts of dotted names. As in Flink and Spark they are plain text, so "org.xml"
// covers org.xmlunit too, and "org.xml." does not. They cover the resources in those packages as well.
type Prefixes []string

var validPrefix = regexp.MustCompile(`^[\pL_$][\pL\pM\pN_$-]*(\.[\pL\pM\pN_$-]+)*\.?$`)

// ParsePrefixes takes lists as other tools have them, joined by ',' or ';', and "a/b" and "a.b.*" too.
func ParsePrefixes(lists ...string) (prefixes Prefixes, err error) {
	for _, list := range lists {
		words := strings.Fields(strings.NewReplacer(",", " ", ";", " ").Replace(list))
		if len(words) == 0 {
			words = []string{list} // to be refused
		}
		for _, word := range words {
			prefix := dotted(strings.TrimRight(strings.TrimPrefix(word, "/"), "*"))
			if !validPrefix.MatchString(prefix) {
				return nil, fmt.Errorf("%q is not the start of a package name, such as org.slf4j.; it can't be negated or have a * inside", word)
			}
			prefixes = append(prefixes, prefix)
		}
	}
	return prefixes, nil
}

func dotted(name string) string {
	return strings.ReplaceAll(strings.TrimSuffix(name, ".class"), "/", ".")
}

func (p Prefixes) cover(name string) bool {
	if len(p) == 0 || strings.HasPrefix(name, "META-INF/") {
		return false
	}
	name = dotted(name)
	return slices.ContainsFunc(p, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// reach reports whether p may cover a file that is directly in dir.
func (p Prefixes) reach(dir string) bool {
	return slices.ContainsFunc(p, func(prefix string) bool {
		pkg := strings.ReplaceAll(dir, "/", ".") + "."
		return dir == "." || strings.HasPrefix(pkg, prefix) || strings.HasPrefix(prefix, pkg)
	})
}

// Protected returns the files that a flat class path would get wrong: the parents' that Protect
// has win over the child's. A jar of them, put first, mends that.
//
// If one comes from a signed or sealed package, all that its jar wins of that package comes along,
// since the JVM refuses to mix such a package from two jars.
func (v *View) Protected() (files []jar.Entry, err error) {
	visited, guards := map[string]bool{}, Guards{}
	for _, m := range v.chain.Child {
		for part := range m.Archive.Dirs() {
			if !v.protect.reach(part.Path()) || visited[part.Path()] {
				continue
			}
			visited[part.Path()] = true
			some, err := v.protectedIn(v.root.find(part.Path()), guards)
			if err != nil {
				return nil, err
			}
			files = append(files, some...)
		}
	}
	slices.SortFunc(files, func(a, b jar.Entry) int { return strings.Compare(a.Name(), b.Name()) })
	return files, nil
}

func (v *View) protectedIn(d *directory, guards Guards) (files []jar.Entry, err error) {
	var others []jar.Entry
	whole := map[*jar.Archive]bool{}
	for copies := range d.copies() {
		first := copies[0]
		winner := v.arrange(copies)[0]
		if winner == first {
			others = append(others, winner)
			continue
		}
		files = append(files, winner)
		guard, err := guards.Of(winner.Archive(), d.path)
		if err != nil {
			return nil, err
		}
		whole[winner.Archive()] = guard != Guard{}
	}
	for _, e := range others {
		if whole[e.Archive()] && IsClass(e.Base()) {
			files = append(files, e)
		}
	}
	return files, nil
}

// arrange takes the copies of a file in flat order, and puts them in the order that counts for its name.
// Merged files are never protected: no loader applies its prefixes to getResources.
func (v *View) arrange(copies []jar.Entry) []jar.Entry {
	if len(copies) > 1 && len(v.protect) > 0 && v.protect.cover(copies[0].Name()) && len(merge.Sources(copies)) == 1 {
		slices.SortFunc(copies, func(a, b jar.Entry) int {
			return v.parentFirst[a.Archive().Path()] - v.parentFirst[b.Archive().Path()]
		})
	}
	return copies
}
