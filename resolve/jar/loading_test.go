package jar_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"jarfs/internal/jartest"
	"jarfs/resolve/jar"
)

func TestWhatAManifestMeansToALoader(t *testing.T) {
	for manifest, want := range map[string]string{
		"Class-Path: a b\t c\n":                  "[a b c]",
		"class-path: a\r\n b\r\n":                "[ab]",
		"Class-Path: a\nClass-Path: b\n":         "[b]",
		"Class-Path: a":                          "[]",
		"\nName: x\nClass-Path: a\n":             "[]",
		"Class-Path: http://localhost/a\n":       "[http://localhost/a]",
		"Multi-Release: TRUE\n":                  "[] versioned",
		"Multi-Release: true \n":                 "[]",
		"Multi-Release: tr\n ue\n":               "[]",
		"bad\n":                                  "[] faulty",
		"Multi-Release: true\n\nbad\n":           "[] versioned faulty",
		"Multi-Release: true\nbad\n":             "skipped",
		"Class-Path: a\n\nbad\n":                 "skipped",
		"Class-Path: a hdfs:///b\n":              "skipped",
		strings.Repeat("A: b\n", 16_000_000/5+1): "skipped",
	} {
		a, err := jar.Open(save(t, jartest.Deflated(jar.ManifestName, manifest, "META-INF/versions/9/r", "")), jar.Options{Release: 17})
		got := "skipped"
		if err == nil {
			got = fmt.Sprint(a.ClassPath())
			if _, ok := a.Find("r"); ok {
				got += " versioned"
			}
			if a.ManifestFault() != nil {
				got += " faulty"
			}
		}
		if got != want || err != nil && !errors.Is(err, jar.ErrSkipped) {
			t.Errorf("%.50q: got %s, %v; want %s", manifest, got, err, want)
		}
	}
}

func TestClassPathURLs(t *testing.T) {
	for ref, want := range map[string]string{
		"b.jar": "/my lib/b.jar", "b%20c+d.jar": "/my lib/b c+d.jar", "../../b.jar": "/b.jar", "b.jar#part": "/my lib/b.jar",
		"b?.jar": "/my lib/b?.jar", "x/a:b": "/my lib/x/a:b", "FILE:b.jar": "/my lib/b.jar", "url:b.jar": "/my lib/b.jar",
		".": "/my lib/", "..": "/", "conf/": "/my lib/conf/", "/b.jar": "/b.jar", "file:///b.jar": "/b.jar", "//localhost/b.jar": "/b.jar",
		"file://other/b.jar": "", "jar:file:/b.jar!/": "", "%zz": "",
	} {
		u, ok := jar.FileURL("/my lib/a.jar", false).Resolve(ref)
		if ok && u.Path() != want || !ok && want != "" {
			t.Errorf("%s: got %q, %v; want %q", ref, u.Path(), ok, want)
		}
	}
}
