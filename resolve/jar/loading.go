package jar

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

const (
	// BaseRelease is the last Java that has no multi-release jars.
	BaseRelease = 8
	// lastIndexedRelease is the last Java that obeys META-INF/INDEX.LIST.
	lastIndexedRelease = 17
	// maxManifest is the JVM's own limit.
	maxManifest = 16_000_000

	versionsDir = "META-INF/versions/"
	indexName   = "META-INF/INDEX.LIST"
)

// ErrSkipped is wrapped by the error for a whole jar that the JVM's class loaders pass over.
var ErrSkipped = errors.New("the JVM skips this jar")

// loading is what a jar's manifest means to a class loader. The rest is read again on demand.
type loading struct {
	manifest, index *record // found while the zip directory is read

	classPath []string
	versions  []int
	bundle    string
	fault     error
}

// ClassPath returns the URLs that the jar adds to its loader, as they are written.
// Resolve them with URL.Resolve. The caller must not change the slice.
func (a *Archive) ClassPath() []string { return a.classPath }

// Versions returns the releases for which a multi-release jar has entries, in order.
// The caller must not change the slice.
func (a *Archive) Versions() []int { return a.versions }

// Bundle returns the OSGi name that the manifest gives, or "".
func (a *Archive) Bundle() string { return a.bundle }

// ManifestFault returns why the JVM can't parse the manifest, or nil. It finds the resources of such
// a jar, and refuses its classes.
func (a *Archive) ManifestFault() error { return a.fault }

// Manifest reads the manifest, as far as it is well formed. It is empty if there is none.
func (a *Archive) Manifest() (Manifest, error) {
	text, err := a.metadata(a.manifest)
	m, _ := ParseManifest(text) // ManifestFault has the error
	return m, err
}

// metadata reads a file that the JVM reads for itself, and like the JVM does not check its CRC.
func (a *Archive) metadata(r *record) ([]byte, error) {
	if r == nil {
		return nil, nil
	}
	if r.size > maxManifest {
		return nil, fmt.Errorf("%w: its manifest or index is over the limit of %d bytes; build it with a shorter one", ErrSkipped, maxManifest)
	}
	in, err := Entry{a, r}.openUnchecked()
	if err != nil {
		return nil, err
	}
	text := make([]byte, r.size)
	if _, err = io.ReadFull(in, text); isDamage(err) {
		err = corrupt("its manifest or index is damaged")
	}
	return text, errors.Join(err, in.Close())
}

// notice remembers the last record of each file that steers loading.
func (l *loading) notice(name []byte, r record) {
	if len(name) == len(ManifestName) && bytes.EqualFold(name, []byte(ManifestName)) {
		l.manifest = new(r)
	} else if string(name) == indexName {
		l.index = new(r)
	}
}

// load does what a URLClassLoader does when it opens a jar. x has the jar's entries.
func (a *Archive) load(x *indexer, release int) error {
	text, err := a.metadata(a.manifest)
	if err != nil {
		return err
	}
	m, fault := ParseManifest(text)
	if errors.Is(fault, ErrTooLarge) {
		return fault
	}
	a.fault, a.bundle = fault, bundleName(m)
	// The JVM searches the text for these two, and parses it at once only if one is there.
	mentions := func(header string) bool { return bytes.Contains(bytes.ToLower(text), []byte(header)) }
	const multiRelease = "multi-release: true"
	indexed := a.index != nil && release <= lastIndexedRelease
	if fault != nil && (!indexed && mentions("class-path: ") || m.Main == nil && mentions(multiRelease)) {
		return fmt.Errorf("%w: %w", ErrSkipped, fault)
	}
	if strings.EqualFold(m.Main.Get("Multi-Release"), "true") && mentions(multiRelease) {
		if a.versions = x.addVersions(release); x.err != nil {
			return x.err
		}
	}

	if indexed {
		return a.useIndex()
	}
	isSpace := func(c rune) bool { return c == ' ' || c == '\t' || c == '\f' }
	for ref := range strings.FieldsFuncSeq(strings.Clone(m.Main.Get("Class-Path")), isSpace) {
		if a.classPath = append(a.classPath, ref); len(a.classPath) > maxClassPath {
			return errClassPath
		}
		if scheme := schemeOf(ref); !slices.Contains(knownSchemes, scheme) {
			return fmt.Errorf("%w: its Class-Path has %q, and Java has no URLs of that kind", ErrSkipped, ref)
		}
	}
	return nil
}

func bundleName(m Manifest) string {
	name, _, _ := strings.Cut(m.Main.Get("Bundle-SymbolicName"), ";")
	return strings.Clone(strings.TrimSpace(name))
}

// useIndex puts the jars that the index lists in the place of the Class-Path, which it switches off.
func (a *Archive) useIndex() error {
	text, err := a.metadata(a.index)
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimRight(line, "\r\n"); strings.HasSuffix(line, ".jar") {
			if len(a.classPath) > maxClassPath {
				return errClassPath
			}
			a.classPath = append(a.classPath, strings.Clone(line))
		}
	}
	a.classPath = a.classPath[min(1, len(a.classPath)):] // the first is the jar itself
	return err
}

// CutVersion returns NAME and N for META-INF/versions/N/NAME, if the JVM takes that for a versioned
// entry. Otherwise it returns stored and 0.
func CutVersion(stored string) (name string, version int) {
	rest, ok := strings.CutPrefix(stored, versionsDir)
	number, name, _ := strings.Cut(rest, "/")
	version, _ = strconv.Atoi(number)
	if !ok || version < BaseRelease || strconv.Itoa(version) != number || strings.HasPrefix(name, "META-INF/") {
		return stored, 0
	}
	return name, version
}

// Plain indexes the jar again, with each entry under the name that it is stored under. The two share
// one open file.
func (a *Archive) Plain() (*Archive, error) {
	plain := &Archive{path: a.path, info: a.info, file: a.file}
	x, _, err := plain.readIndex()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", a.path, err)
	}
	x.finish(plain)
	return plain, nil
}

// addVersions gives the entries under META-INF/versions/N their plain names too, for each N up to
// release. Of entries with one name the last one added wins, so the newest are added last.
func (x *indexer) addVersions(release int) (versions []int) {
	type versioned struct {
		name    string
		version int
		record  record
	}
	var found []versioned
	for _, r := range x.records {
		dir := x.dirs[r.dir].path
		if !strings.HasPrefix(dir, versionsDir) {
			continue
		}
		name, version := CutVersion(dir + "/" + string(x.names[r.name:][:r.nameLen]))
		if version == 0 {
			continue
		}
		if name != "module-info.class" { // which a class path ignores
			versions = append(versions, version)
		}
		if version <= release && release > BaseRelease {
			found = append(found, versioned{name, version, r})
		}
	}
	slices.SortStableFunc(found, func(a, b versioned) int { return cmp.Compare(a.version, b.version) })
	for _, v := range found {
		v.record.dir, v.record.version = 0, uint8(v.version)
		x.add([]byte(v.name), v.record)
	}
	slices.Sort(versions)
	return slices.Clone(slices.Compact(versions))
}
