package conflict

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"jarfs/resolve"
	"jarfs/resolve/jar"
)

// An Artifact is a library of which the chain has several versions.
type Artifact struct {
	Name   string    `json:"name"`
	Copies []Release `json:"copies"` // in lookup order
}

func (a Artifact) jars() []*Jar {
	jars := make([]*Jar, len(a.Copies))
	for i, c := range a.Copies {
		jars[i] = c.Jar
	}
	return jars
}

// A Release is one jar of an Artifact.
type Release struct {
	Version string `json:"version"` // with Scala's in front, such as 2.13-4.1.4
	Jar     *Jar   `json:"jar"`

	archive *jar.Archive
}

var (
	// A version's qualifiers are part of it, and classifiers such as -tests and -linux-x86_64 are not.
	versionedName = regexp.MustCompile(`(?i)^(.*?)-(\d[\w.+]*(?:-(?:\d[\d._]*|snapshot|(?:rc|m|b|alpha|beta|preview|incubating|amzn|cdh|mapr)[-\d.]*))*)(?:-.*)?\.jar$`)
	// Ivy, and so Spark's --packages, puts the group in front.
	ivyGroup = regexp.MustCompile(`^([a-z][a-z\d-]*(?:\.[a-z][a-z\d-]*)*)_([a-z].*)`)
	// In spark-3.5-bigquery-0.36.1 the first number is part of the name.
	platformName = regexp.MustCompile(`^(\D+-\d+\.\d+-[a-z]+)-\d+\.\d+\.\d`)
	scalaName    = regexp.MustCompile(`^(.+)_(2\.\d+|3)$`)
	pomVersion   = regexp.MustCompile(`(?m)^version=(\S+)`)
)

// identify goes by the file name, or else by the pom if there is just one. A shaded jar has the poms
// of all that it was made of, so those say less than its name.
func identify(a *jar.Archive) (name, version string) {
	file, poms := filepath.Base(a.Path()), findPoms(a)
	if match := ivyGroup.FindStringSubmatch(file); match != nil && (strings.Contains(match[1], ".") || strings.HasPrefix(match[2], match[1])) {
		file = match[2]
	}
	if match := platformName.FindStringSubmatch(file); match != nil {
		name = match[1]
	}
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
	for _, a := range artifacts(f.view, f.jars) {
		if !f.ignores(a.Name, a.jars()...) {
			f.report.Artifacts = append(f.report.Artifacts, a)
		}
	}
}

// artifacts returns those that are there in several versions, by name.
func artifacts(view *resolve.View, jars jars) (found []Artifact) {
	byName := map[string][]Release{}
	for _, p := range view.Order() {
		if name, version := identify(p.Archive); name != "" {
			byName[name] = append(byName[name], Release{version, jars[p.Archive], p.Archive})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		for releases := byName[name]; len(releases) > 1; {
			var kin []Release
			kin, releases = splitKin(releases)
			if slices.ContainsFunc(kin, func(r Release) bool { return r.Version != kin[0].Version }) {
				found = append(found, Artifact{name, kin})
			}
		}
	}
	return found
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
