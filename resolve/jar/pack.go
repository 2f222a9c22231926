package jar

import (
	"archive/zip"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/flate"
)

// packedAt is a month after the zip format's first day, which some time zones would put before it.
var packedAt = time.Date(1980, time.February, 1, 0, 0, 0, 0, time.UTC)

// HiddenPart returns name as far as its first element that starts with a dot, or "" if none does.
func HiddenPart(name string) string {
	at := strings.Index("/"+name, "/.")
	if at < 0 {
		return ""
	}
	element, _, _ := strings.Cut(name[at:], "/")
	return name[:at] + element
}

// Pack writes a class directory as a jar whose bytes depend only on the names and contents of its
// files. It leaves out what is hidden, such as .git and .env, and returns the paths of that.
func (a *Archive) Pack(w io.Writer) (hidden []string, err error) {
	files := map[string]Entry{}
	var names []string
	for e := range a.Entries() {
		if part := HiddenPart(e.Name()); part != "" {
			hidden = append(hidden, part)
			continue
		}
		files[e.Name()], names = e, append(names, e.Name())
		for dir := path.Dir(e.Name()); dir != "."; dir = path.Dir(dir) { // class-path scanners look for these
			names = append(names, dir+"/")
		}
	}
	slices.Sort(hidden)
	slices.Sort(names)
	names = slices.Compact(names)
	if i := slices.Index(names, ManifestName); i >= 0 { // JarInputStream finds it only at the start
		names = slices.Insert(slices.Delete(names, i, i+1), 0, ManifestName)
	}

	out := zip.NewWriter(w)
	deflater, _ := flate.NewWriter(nil, flate.DefaultCompression) // the level is valid
	out.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { deflater.Reset(w); return deflater, nil })
	for _, name := range names {
		file, err := out.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: packedAt})
		if e, ok := files[name]; ok && err == nil {
			err = e.copyTo(file)
		}
		if err != nil {
			return nil, err
		}
	}
	return slices.Compact(hidden), out.Close()
}

// Secrets returns the files that Pack takes although fewer may read them than may read others in the
// directory, such as a keytab among Hadoop's configuration. Classes don't count.
func (a *Archive) Secrets() (names []string) {
	readers := map[string]fs.FileMode{".": 0o044}
	var readersOf func(name string) fs.FileMode
	readersOf = func(name string) fs.FileMode {
		if _, known := readers[name]; !known {
			readers[name] = 0
			if info, err := os.Stat(filepath.Join(a.path, name)); err == nil {
				readers[name] = info.Mode() & readersOf(path.Dir(name))
			}
		}
		return readers[name]
	}
	var most fs.FileMode
	for e := range a.Entries() {
		if name := e.Name(); HiddenPart(name) == "" {
			most, names = most|readersOf(name), append(names, name)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return readers[name] == most || path.Ext(name) == ".class" })
	return slices.Sorted(slices.Values(names))
}
