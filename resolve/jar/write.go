package jar

import (
	"archive/zip"
	"fmt"
	"io"
	"strings"
)

// Write writes a jar of a manifest and copies of entries, whose bytes it checks. It does not
// compress, and the same input always gives the same bytes.
func Write(w io.Writer, manifest Manifest, entries []Entry) error {
	manifest.Main = append(Section{{"Manifest-Version", "1.0"}}, manifest.Main...)
	out, err := startJar(w, manifest)
	if err != nil {
		return err
	}
	for _, e := range entries {
		file, err := out.CreateHeader(&zip.FileHeader{Name: e.Name()})
		if err != nil {
			return err
		}
		if err := e.copyTo(file); err != nil {
			return err
		}
	}
	return out.Close()
}

// WriteCopy writes the jar with another manifest, and only the entries that keep accepts. They stay
// as they are stored, those of directories too.
func (a *Archive) WriteCopy(w io.Writer, manifest Manifest, keep func(name string) bool) error {
	in, err := zip.NewReader(a.file, a.info.Size())
	if err != nil {
		return fmt.Errorf("%s: %w", a.path, err)
	}
	out, err := startJar(w, manifest)
	if err != nil {
		return err
	}
	for _, file := range in.File {
		switch {
		case strings.EqualFold(file.Name, ManifestName) || !keep(file.Name):
		case strings.HasSuffix(file.Name, "/"): // which archive/zip can't copy if it is deflated
			_, err = out.CreateHeader(&zip.FileHeader{Name: file.Name})
		default:
			err = out.Copy(file)
		}
		if err != nil {
			return fmt.Errorf("%q in %s: %w", file.Name, a.path, err)
		}
	}
	return out.Close()
}

func startJar(w io.Writer, manifest Manifest) (*zip.Writer, error) {
	out := zip.NewWriter(w)
	file, err := out.CreateHeader(&zip.FileHeader{Name: ManifestName})
	if err == nil {
		_, err = file.Write(manifest.Bytes())
	}
	return out, err
}

// WritePathing writes a jar that holds only a manifest, with that Class-Path.
func WritePathing(w io.Writer, classPath []URL) error {
	var refs []byte
	for _, u := range classPath {
		refs = append(refs, " file:"+u...)
	}
	return Write(w, Manifest{Main: Section{{"Class-Path", string(refs[min(1, len(refs)):])}}}, nil)
}
