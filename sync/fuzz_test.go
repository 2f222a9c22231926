package sync

import (
	"crypto/md5"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func FuzzStamp(f *testing.F) {
	good := stamp{md5.Sum(nil), "1-2-3", noSidecar}.String()
	for _, text := range []string{good, good + " ", strings.ToUpper(good), "2" + good[1:], good[:20], ""} {
		f.Add(text, "1-2-3")
	}
	f.Add(good, "1-2-4")
	f.Fuzz(func(t *testing.T, text, version string) {
		s, ok := parseStamp(text, version)
		if ok && (s.jar != version || !strings.EqualFold(s.String(), text)) || !ok && s != (stamp{}) {
			t.Fatalf("got %v, %v", s, ok)
		}
		want := stamp{md5.Sum([]byte(text)), version, noSidecar}
		if got, ok := parseStamp(want.String(), version); ok == strings.Contains(version, " ") || ok && got != want {
			t.Fatalf("wrote %v, and read %v", want, got)
		}
	})
}

// Whatever a jar is named, the sidecar that each tool writes for it gives its digest.
func FuzzSidecar(f *testing.F) {
	for _, name := range []string{"app.jar", "é (1) = .jar", "app-0123456789abcdef0123456789abcdef.jar"} {
		f.Add(name)
	}
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	f.Fuzz(func(t *testing.T, name string) {
		if sum := parseSidecar(name); sum != (Digest{}) && !strings.Contains(strings.ToLower(strings.ReplaceAll(name, "\x00", "")), sum.String()) {
			t.Fatalf("found %s, which is not in the text", sum)
		}
		if CheckName(name) != nil {
			return
		}
		want := Digest(md5.Sum([]byte(name)))
		sum := want.String()
		wide, _ := utf16.String(strings.ToUpper(sum) + "\r\n")
		for _, text := range []string{
			sum, sum + "\r\n", "\uFEFF" + sum, wide, sum + "  " + name + "\n", `\` + sum + " *" + name,
			"MD5 (" + name + ") = " + sum + "\n", "MD5(" + name + ")= " + sum + "\n",
		} {
			if got := parseSidecar(text); got != want {
				t.Fatalf("%q: got %s", text, got)
			}
		}
	})
}
