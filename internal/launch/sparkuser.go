package launch

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jarfs/internal/handout"
	"jarfs/internal/source"
	"jarfs/resolve"
	jarsync "jarfs/sync"
)

// userJars are those that the user gave Spark, set against the child's.
type userJars struct {
	application int           // its place among the child's, or -1
	others      []string      // the items of --jars that the child does not have
	names       handout.Names // the file names that all of those take up
}

func (r sparkRun) readUserJars(submit *submission, settings sparkSettings, child []string) (own userJars, err error) {
	own = userJars{application: -1, names: handout.NewNames()}
	if submit.hasFile() {
		if paths := localFiles(submit.application); len(paths) == 1 {
			if own.application, err = r.findInChild(paths[0], child); err != nil {
				return own, err
			}
		}
		if own.application < 0 {
			own.reserve(submit.application)
		}
	}
	for _, item := range settings.list("spark.jars") {
		paths := localFiles(item)
		var others []string
		for _, path := range paths {
			if i, err := r.findInChild(path, child); err != nil {
				return own, err
			} else if i < 0 && filepath.Base(path) != resolve.PathingJar {
				others = append(others, path)
			}
		}
		if len(others) == len(paths) {
			others = []string{item} // as the user spelled it
		}
		own.others = append(own.others, others...)
	}
	others := slices.Clone(own.others)
	for _, key := range []string{"files", "archives", "submit.pyFiles", "yarn.dist.jars", "yarn.dist.files", "yarn.dist.archives"} {
		others = append(others, settings.list("spark."+key)...) // which all land in one directory of an executor
	}
	for _, item := range others {
		own.reserve(item)
	}
	return own, nil
}

func (u userJars) reserve(item string) {
	uri, link, _ := strings.Cut(item, "#")
	for _, path := range append(localFiles(uri), uri, link) {
		u.names[filepath.Base(path)] = true
	}
}

// localFiles returns what an item of Spark's lists names on this machine. A local: one is each node's own.
func localFiles(item string) []string {
	if strings.HasPrefix(item, "local:") {
		return nil
	}
	paths, _ := source.Expand(item) // Spark fetches it, or says what is wrong with it
	return paths
}

// findInChild returns the place of the jar that path is, by its name in the mount or on disk, or as
// the original of a copy. It is -1 for any other.
func (r sparkRun) findInChild(path string, child []string) (int, error) {
	found := RealEntries([]string{path})
	if found == nil {
		return -1, nil
	}
	path = found[0]
	name := filepath.Base(path)
	if filepath.Dir(path) == r.Mount && name != resolve.PathingJar && jarsync.IsJar(name) && isFile(path) {
		i := slices.IndexFunc(r.Staged, func(staged string) bool { return filepath.Base(staged) == name })
		if i < 0 {
			return -1, fmt.Errorf("%q was not a staged jar when the command began", path)
		}
		path = r.Staged[i]
	}
	if i := slices.Index(child, path); i >= 0 {
		return i, nil
	}
	detached := slices.Contains(r.Child, path) // so child has a copy with another manifest
	return slices.IndexFunc(child, func(entry string) bool {
		return filepath.Base(entry) == name && (detached || r.sameBytes(entry, path))
	}), nil
}

func (r sparkRun) sameBytes(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA != nil || errB != nil || infoA.Size() != infoB.Size() {
		return false
	}
	sums, err := r.sums([]string{a, b})
	return err == nil && sums[0] == sums[1]
}
