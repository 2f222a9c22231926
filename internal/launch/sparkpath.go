package launch

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"jarfs/internal/source"
)

// A driverPath is the class path of Spark's JVM, with the mount's parents in it. Its paths are real.
type driverPath struct {
	entries []string
	parents []string
	added   []string // the parents that Spark did not have
}

func setOf(paths ...[]string) map[string]bool {
	set := map[string]bool{}
	for _, path := range slices.Concat(paths...) {
		set[path] = true
	}
	return set
}

func isSparkCore(path string) bool { return strings.HasPrefix(filepath.Base(path), "spark-core_") }

// parentsAmong returns the parents, under Spark's own paths for those that a mount serves and we can read
// without it, as in a Spark that only a group may use. They would otherwise pass for another Spark's.
func (c Chain) parentsAmong(classPath []string) []string {
	if len(c.Origins) == 0 {
		return c.Parents
	}
	parents, known := slices.Clone(c.Parents), setOf(RealEntries(classPath))
	for i, parent := range parents {
		if origin := c.Origins[parent]; known[origin] && unix.Access(origin, unix.R_OK) == nil {
			parents[i] = origin
		}
	}
	return parents
}

// placeParents takes the class path that Spark built. The parents take the place of Spark's own jars,
// and what the user's settings put before and after those stays where it is. Parents that follow all
// those that Spark has go last, so that a mount without Spark's jars does not get ahead of them.
func placeParents(classPath, parents []string) (driverPath, error) {
	before, own, after, err := splitAtSpark(classPath)
	if err != nil {
		return driverPath{}, err
	}
	path := driverPath{parents: parents}
	known, isOwn, end := setOf(before, own, after), setOf(own), 0
	for i, parent := range parents {
		if known[parent] {
			end = i + 1
		} else if path.added = append(path.added, parent); isSparkCore(parent) {
			return path, fmt.Errorf("the mount has the Spark in %q, but the launcher is that of %q; mount the launcher's jars, or set SPARK_HOME", filepath.Dir(parent), filepath.Dir(own[0]))
		}
	}
	inPlace := slices.DeleteFunc(slices.Clone(parents[:end]), func(parent string) bool { return known[parent] && !isOwn[parent] })
	seen := map[string]bool{}
	for _, entry := range slices.Concat(before, inPlace, own, after, parents[end:]) {
		if !source.FitsClassPath(entry) {
			return path, fmt.Errorf("Spark's class path leads to %q, which a class path can't name; move that", entry) //nolint:staticcheck // a name
		} else if !seen[entry] {
			seen[entry], path.entries = true, append(path.entries, entry)
		}
	}
	return path, nil
}

// splitAtSpark finds the wildcard of Spark's jars, with those that Spark names singly just before it.
func splitAtSpark(classPath []string) (before, own, after []string, err error) {
	for i, entry := range slices.Backward(classPath) {
		if filepath.Base(entry) != "*" {
			continue
		} else if own = RealEntries(classPath[i : i+1]); !slices.ContainsFunc(own, isSparkCore) {
			continue
		}
		first := i
		for first > 0 && filepath.Dir(classPath[first-1]) == filepath.Dir(entry) {
			first--
		}
		return RealEntries(classPath[:first]), append(RealEntries(classPath[first:i]), own...), RealEntries(classPath[i+1:]), nil
	}
	return nil, nil, nil, errors.New("the class path that the launcher built has no directory of Spark's jars")
}

// warnings say where the job will not see what the mount shows.
func (p driverPath) warnings(settings sparkSettings) (warnings []string) {
	isParent := setOf(p.parents)
	placed := slices.DeleteFunc(slices.Clone(p.entries), func(entry string) bool { return !isParent[entry] })
	if !slices.Equal(placed, p.parents) { // which spares a look at each file
		got, want := jarsIn(placed), jarsIn(p.parents)
		for i := range min(len(got), len(want)) {
			if got[i] != want[i] {
				warnings = append(warnings, fmt.Sprintf("Spark's settings put %q before %q, and the mount has them the other way round", got[i], want[i]))
				break
			}
		}
	}
	if settings.inOneJVM() {
		return warnings
	}
	for _, role := range []string{"executor", "driver"} {
		key := "spark." + role + ".extraClassPath"
		if len(p.added) == 0 || role == "driver" && !settings.cluster {
			break
		}
		has := setOf(RealEntries(strings.FieldsFunc(settings.values[key], func(r rune) bool { return r == ':' })))
		if i := slices.IndexFunc(p.added, func(parent string) bool { return !has[parent] }); i >= 0 {
			warnings = append(warnings, fmt.Sprintf("the parent's %q is no part of Spark, so a remote %s will lack it; mount it as --child, or install it there and name it in %s", p.added[i], role, key))
		}
	}
	return warnings
}
