package launch

import (
	"slices"
	"strings"
	"testing"
)

// No path adds a word to an argument file, and the reader finds each word that the writer wrote.
func FuzzArgFile(f *testing.F) {
	for _, seed := range []string{"/a.jar", "a\" -Dx=\"y", "a\\", "\r\n-Xshare:off\n#", "'a b' \"c\\\n d\" # e\r-cp", "\xff\t\f", "@a -cp", ""} {
		f.Add(seed, seed)
	}
	f.Fuzz(func(t *testing.T, option, path string) {
		if got, want := wordsIn(string(ArgFile([]string{option}, []string{path}))), []string{option, "-cp", path}; !slices.Equal(got, want) {
			t.Fatalf("wrote %q, and read %q", want, got)
		}
		if got, want := wordsIn("#"+strings.NewReplacer("\r", "", "\n", "").Replace(path)+"\r"+option), wordsIn(option); !slices.Equal(got, want) {
			t.Fatalf("after a comment %q, and without it %q", got, want)
		}
		jvm := parseJVM([]string{"java", "@file", "Main"}, func(string) string { return path }, func(string) (string, bool) { return option, true })
		_, _ = jvm.checkOptions(), jvm.objectLayout()
	})
}
