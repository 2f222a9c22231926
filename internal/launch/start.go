package launch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// newRecord describes a JVM, if it is one that could be warmed.
func newRecord(jvm JVM, shared []string) (*record, error) {
	installation, err := findJDK(jvm.Java)
	return &record{jdk: installation, Objects: jvm.objectLayout(), Shared: shared}, err
}

func checkStart(jvm JVM, shared []string) error {
	for i, path := range shared {
		if i < len(jvm.ClassPath) && jvm.ClassPath[i] != path {
			return fmt.Errorf("%q comes before the parents' jars, as it does under --order child-first", jvm.ClassPath[i])
		}
	}
	return jvm.checkOptions()
}

// warmed returns the JVM on the merged jars and the archive, or why that would not be right.
func (p Plan) warmed(jvm JVM, shared []string) (JVM, error) {
	if p.records() == nil {
		return jvm, errCold
	}
	r, err := newRecord(jvm, shared)
	if err != nil {
		return jvm, err
	}
	if r, err = readRecord(p.recordPath(r)); errors.Is(err, errCold) {
		return jvm, errors.New("these jars were warmed for another Java, other memory options or another launcher; warm this command too")
	} else if err != nil {
		return jvm, err
	}
	if err := checkStart(jvm, shared); err != nil {
		return jvm, err
	}
	dir := filepath.Join(p.warmDir(), r.Dir)
	if err := markUsed(dir); err != nil {
		return jvm, err
	}
	if err := p.check(r, jvm.ClassPath, len(shared)); err != nil {
		return jvm, err
	}
	jvm.ClassPath = r.Layout.classPath(dir, jvm.ClassPath)
	jvm.Options = append(jvm.archiveOptions(filepath.Join(dir, r.Archive.Name), r.Release), jvm.Options...)
	return jvm, nil
}

// check says whether r still gives what a class path does. The first entries of that are the shared ones.
func (p Plan) check(r *record, classPath []string, shared int) error {
	if err := checkCached(filepath.Join(p.warmDir(), r.Dir), append(r.Layout.files(), r.Archive)...); err != nil {
		return err
	}
	if err := r.checkBuild(); err != nil {
		return err
	}
	if err := p.checkSources(r); err != nil {
		return err
	}
	if err := checkTargets(r.Targets, p.jarOptions(r.jdk)); err != nil {
		return err
	}
	if err := r.Layout.checkDirectories(classPath); err != nil {
		return err
	}
	return r.Layout.checkLinks(classPath[shared:], p.jarOptions(r.jdk))
}

// records returns the paths of all for the plan's parents.
func (p Plan) records() (paths []string) {
	if p.Cache == "" {
		return nil
	}
	files, _ := os.ReadDir(p.recordDir()) // nothing was ever warmed
	prefix := p.recordPrefix()
	for _, file := range files {
		if path := filepath.Join(p.recordDir(), file.Name()); strings.HasPrefix(path, prefix) {
			paths = append(paths, path)
		}
	}
	return paths
}

// A Warming is one JVM for which a chain has been warmed.
type Warming struct {
	Java    string    `json:"java"`
	Options []string  `json:"options"` // a JVM must agree on these
	Time    time.Time `json:"time"`
	Archive string    `json:"archive"`
	Unused  string    `json:"unused,omitempty"` // why a start would not use it now
}

// Warmings returns those of the chain.
func (p Plan) Warmings() (all []Warming) {
	for _, path := range p.records() {
		r, err := readRecord(path)
		if err != nil {
			all = append(all, Warming{Options: []string{}, Unused: err.Error()})
			continue
		}
		all = append(all, p.describe(r))
	}
	return all
}

func (p Plan) describe(r *record) Warming {
	w := Warming{Java: r.Java, Options: append([]string{}, r.Objects...), Time: r.Time, Archive: filepath.Join(p.warmDir(), r.Dir, r.Archive.Name)}
	jvm := JVM{ClassPath: r.Shared} // Spark's driver has the child's jars in another loader
	if slices.Equal(r.Shared, p.Parents) {
		jvm.ClassPath = p.ClassPath
	}
	err := checkStart(jvm, r.Shared)
	if err == nil {
		err = p.check(r, jvm.ClassPath, len(r.Shared))
	}
	if err != nil {
		w.Unused = err.Error()
	}
	return w
}
