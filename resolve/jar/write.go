package jar

import (
	"archive/zip"
	"fmt"
	"hash/crc32"
	"io"
	"path"
	"strings"
	"unicode/utf8"
)

// Write writes a jar of a manifest and copies of entries, whose bytes it checks. It does not
// compress, and the same input always gives the same bytes.
func Write(w io.Writer, manifest Manifest, entries []Entry) error {
	return write(w, manifest, entries, func(*zip.Writer, string) error { return nil })
}

// WritePackages is Write, with entries for the directories too, which class-path scanners look for.
func WritePackages(w io.Writer, manifest Manifest, entries []Entry) error {
	written := map[string]bool{".": true}
	var addDir func(out *zip.Writer, dir string) error
	addDir = func(out *zip.Writer, dir string) error {
		if written[dir] {
			return nil
		}
		written[dir] = true
		if err := addDir(out, path.Dir(dir)); err != nil {
			return err
		}
		return store(out, dir+"/", nil)
	}
	return write(w, manifest, entries, addDir)
}

func write(w io.Writer, manifest Manifest, entries []Entry, enter func(out *zip.Writer, dir string) error) error {
	manifest.Main = append(Section{{"Manifest-Version", "1.0"}}, manifest.Main...)
	out := zip.NewWriter(w)
	if err := store(out, ManifestName, manifest.Bytes()); err != nil {
		return err
	}
	for _, e := range entries {
		if err := enter(out, path.Dir(e.Name())); err != nil {
			return err
		}
		if err := storeEntry(out, e); err != nil {
			return err
		}
	}
	return out.Close()
}

// createStored gives the size and CRC ahead of the bytes. Java's ZipInputStream takes no other stored entry.
func createStored(out *zip.Writer, name string, size int64, crc uint32) (io.Writer, error) {
	const utf8Name, version, firstDay = 0x800, 20, 1<<5 | 1
	header := &zip.FileHeader{
		Name: name, CRC32: crc, CompressedSize64: uint64(size), UncompressedSize64: uint64(size),
		CreatorVersion: version, ReaderVersion: version,
		ModifiedDate: firstDay, //nolint:staticcheck // CreateRaw ignores Modified, and day 0 is no date.
	}
	if utf8.RuneCountInString(name) < len(name) {
		header.Flags = utf8Name
	}
	return out.CreateRaw(header)
}

func store(out *zip.Writer, name string, content []byte) error {
	file, err := createStored(out, name, int64(len(content)), crc32.ChecksumIEEE(content))
	if err == nil {
		_, err = file.Write(content)
	}
	return err
}

func storeEntry(out *zip.Writer, e Entry) error {
	crc := e.record.crc
	if e.archive.IsDir() { // which has none on record
		sum := crc32.NewIEEE()
		if err := e.copyTo(sum); err != nil {
			return err
		}
		crc = sum.Sum32()
	}
	file, err := createStored(out, e.Name(), e.Size(), crc)
	if err != nil {
		return err
	}
	return e.copyTo(file)
}

// WriteCopy writes the jar with another manifest, and only the entries that keep accepts. They stay
// as they are stored, those of directories too.
func (a *Archive) WriteCopy(w io.Writer, manifest Manifest, keep func(name string) bool) error {
	out := zip.NewWriter(w)
	if err := store(out, ManifestName, manifest.Bytes()); err != nil {
		return err
	}
	return a.finishCopy(out, func(name string) bool { return !strings.EqualFold(name, ManifestName) && keep(name) })
}

// WritePart writes the entries that keep accepts, as a jar for another directory. So it lacks the index,
// and the Class-Path. A manifest without one stays as it is, and so do signatures.
func (a *Archive) WritePart(w io.Writer, keep func(name string) bool) error {
	manifest, err := a.Manifest()
	if err != nil {
		return err
	}
	kept := func(name string) bool { return name != indexName && keep(name) }
	if manifest.Main.Get("Class-Path") == "" {
		return a.finishCopy(zip.NewWriter(w), kept)
	}
	manifest.Main = manifest.Main.With("Class-Path", "")
	return a.WriteCopy(w, manifest, kept)
}

func (a *Archive) finishCopy(out *zip.Writer, keep func(name string) bool) error {
	in, err := zip.NewReader(a.file, a.info.Size())
	if err != nil {
		return fmt.Errorf("%s: %w", a.path, corrupt("its directory can't be copied: "+err.Error()))
	}
	for _, file := range in.File {
		switch {
		case !keep(file.Name):
		case strings.HasSuffix(file.Name, "/"): // which archive/zip can't copy if it is deflated
			err = store(out, file.Name, nil)
		default:
			err = out.Copy(file)
		}
		if err != nil {
			return fmt.Errorf("%q in %s: %w", file.Name, a.path, err)
		}
	}
	return out.Close()
}

// WritePathing writes a jar that holds only a manifest, with that Class-Path.
func WritePathing(w io.Writer, classPath []URL) error {
	var refs []byte
	for _, u := range classPath {
		refs = append(refs, " file:"+u...)
	}
	return Write(w, Manifest{Main: Section{{"Class-Path", string(refs[min(1, len(refs)):])}}}, nil)
}
