package jar

import (
	"archive/zip"
	"io"
)

// Write writes a jar of a manifest and copies of entries, whose bytes it checks. It does not
// compress, and the same input always gives the same bytes.
func Write(w io.Writer, manifest Manifest, entries []Entry) error {
	out := zip.NewWriter(w)
	create := func(name string) (io.Writer, error) { return out.CreateHeader(&zip.FileHeader{Name: name}) }

	manifest.Main = append(Section{{"Manifest-Version", "1.0"}}, manifest.Main...)
	file, err := create(ManifestName)
	if err != nil {
		return err
	}
	if _, err := file.Write(manifest.Bytes()); err != nil {
		return err
	}
	for _, e := range entries {
		if file, err = create(e.Name()); err != nil {
			return err
		}
		if err := e.copyTo(file); err != nil {
			return err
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
