package jar

import (
	"archive/zip"
	"io"
	"net/url"
	"strings"
)

// WritePathing writes a jar that holds only a manifest, whose Class-Path is the archives in order.
// Their paths must be absolute. The same archives always give the same bytes.
func WritePathing(w io.Writer, archives []*Archive) error {
	header := []byte("Class-Path:")
	for _, a := range archives {
		path := a.Path()
		if a.IsDir() {
			path = strings.TrimSuffix(path, "/") + "/" // without it the JVM expects a jar
		}
		header = append(header, " file:"+(&url.URL{Path: path}).EscapedPath()...)
	}

	manifest := []byte("Manifest-Version: 1.0\r\n")
	const fold = 69 // with the space and the line end, a manifest's limit of 72 bytes
	for ; len(header) > fold; header = header[fold:] {
		manifest = append(append(manifest, header[:fold]...), "\r\n "...)
	}
	manifest = append(append(manifest, header...), "\r\n\r\n"...)

	out := zip.NewWriter(w)
	entry, err := out.Create("META-INF/MANIFEST.MF")
	if err != nil {
		return err
	}
	if _, err := entry.Write(manifest); err != nil {
		return err
	}
	return out.Close()
}
