package conflict

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"jarfs/resolve/jar"
)

// An Artifact is a library of which the chain has several versions.
type Artifact struct {
	Name   string    `json:"name"`
	Copies []Release `json:"copies"` // in lookup order
}

// A Release is one jar of an Artifact.
type Release struct {
	Version string `json:"version"` // with Scala's in front, such as 2.13-4.1.4
	Jar     *Jar   `json:"jar"`

	archive *jar.Archive
}

var (
	// A version's qualifiers are part of it, and classifiers such as -tests and -linux-x86_64 are not.
	versionedName = regexp.MustCompile(`(?i)^(.*?)-(\d[\w.+]*(?:-(?:\d[\d.]*|snapshot|(?:rc|m|b|alpha|beta|preview|incubating|amzn|cdh)[-\d.]*))*)(?:-.*)?\.jar$`)
	scalaName     = regexp.MustCompile(`^(.+)_(2\.\d+|3)$`)
	pomVersion    = regexp.MustCompile(`(?m)^version=(\S+)`)
)

// identify goes by the file name, or else by the pom if there is just one. A shaded jar has the poms
// of all that it was made of, so those say less than its name.
func identify(a *jar.Archive) (name, version string) {
	file, poms := filepath.Base(a.Path()), findPoms(a)
	for artifact := range poms { // only a pom tells that hive-shims-0.23 is a name
		if strings.HasPrefix(file, artifact+"-") && len(artifact) > len(name) {
			name = artifact
		}
	}
	if match := versionedName.FindStringSubmatch(file[len(name):]); match != nil {
		name, version = name+match[1], match[2]
	} else if name, version = readOnlyPom(poms); name == "" {
		return "", ""
	}
	if match := scalaName.FindStringSubmatch(name); match != nil {
		return match[1], match[2] + "-" + version
	}
	return name, version
}

// findPoms returns the pom.properties of each artifact.
func findPoms(a *jar.Archive) map[string]jar.Entry {
	const maxPom = 64 << 10
	poms := map[string]jar.Entry{}
	for dir := range a.Dirs() {
		if strings.HasPrefix(dir.Path(), "META-INF/maven/") {
			if e, ok := dir.Find("pom.properties"); ok && e.Size() <= maxPom {
				poms[filepath.Base(dir.Path())] = e
			}
		}
	}
	return poms
}

func readOnlyPom(poms map[string]jar.Entry) (name, version string) {
	if len(poms) > 1 {
		return "", ""
	}
	for name, pom := range poms {
		text, _ := pom.ReadAll() // one that is damaged names no version
		if match := pomVersion.FindSubmatch(text); match != nil {
			return name, string(match[1])
		}
	}
	return "", ""
}

// roots returns the starts of a jar's packages, such as org/apache.
func roots(a *jar.Archive) (found []string) {
	for dir := range a.Dirs() {
		if elements := strings.SplitN(dir.Path(), "/", 3); dir.Len() > 0 && len(elements) > 1 && elements[0] != "META-INF" {
			found = append(found, elements[0]+"/"+elements[1])
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (f *finder) findArtifacts() {
	byName := map[string][]Release{}
	for _, p := range f.view.Order() {
		if name, version := identify(p.Archive); name != "" {
			byName[name] = append(byName[name], Release{version, f.jars[p.Archive], p.Archive})
		}
	}
	for name, releases := range byName {
		for len(releases) > 1 {
			var kin []Release
			kin, releases = splitKin(releases)
			jars, versions := make([]*Jar, len(kin)), map[string]bool{}
			for i, r := range kin {
				jars[i], versions[r.Version] = r.Jar, true
			}
			if len(versions) > 1 && !f.ignores(name, jars...) {
				f.report.Artifacts = append(f.report.Artifacts, Artifact{name, kin})
			}
		}
	}
	slices.SortFunc(f.report.Artifacts, func(a, b Artifact) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), a.Copies[0].Jar.rank-b.Copies[0].Jar.rank)
	})
}

// splitKin sets apart the jars that only have the first one's name, as many have "annotations".
func splitKin(releases []Release) (kin, strangers []Release) {
	first := roots(releases[0].archive)
	for _, r := range releases {
		own := roots(r.archive)
		if first == nil || own == nil || slices.ContainsFunc(own, func(root string) bool {
			_, found := slices.BinarySearch(first, root)
			return found
		}) {
			kin = append(kin, r)
		} else {
			strangers = append(strangers, r)
		}
	}
	return kin, strangers
}
