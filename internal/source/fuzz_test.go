package source_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"jarfs/internal/jartest"
	"jarfs/internal/source"
)

// Text gives the same patterns on the command line, and in an @FILE however that is saved.
func FuzzClassPath(f *testing.F) {
	for _, seed := range []string{
		"a.jar:lib/*,b.jar\n\n c/ :", "file:///a%20b.jar,hdfs://nn:8020/lib/*:local:/c", "~/é/../x//./*", "a.jar\x1b[0m", "[INFO] x", "s3a://b/c", "a.jar;b.jar", "",
	} {
		f.Add(seed)
	}
	dir := f.TempDir()
	utf16 := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder()
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ReplaceAll(text, "@", "") // which could name any file of this machine
		want, wantErr := source.Parse(text)
		for _, pattern := range want {
			if !strings.HasPrefix(strings.ToLower(pattern), "hdfs:") && (!filepath.IsAbs(pattern) || pattern != filepath.Clean(pattern)) {
				t.Fatalf("%q depends on the working directory, or is not clean", pattern)
			}
		}
		if strings.ContainsAny(text, "#-\x00") || !utf8.ValidString(text) { // which mean more in a file
			return
		}
		wide, _ := utf16.String(text)
		for _, saved := range []string{"\n" + text, "\uFEFF# jars\r\n" + strings.ReplaceAll(text, "\n", " \r\n\r\n") + "\r\n", wide} {
			got, err := source.Parse("@" + jartest.Write(t, dir+"/cp.txt", []byte(saved)))
			if (err == nil) != (wantErr == nil) || !slices.Equal(got, want) {
				t.Fatalf("%q: got %q, %v; want %q, %v", saved, got, err, want, wantErr)
			}
		}
	})
}
