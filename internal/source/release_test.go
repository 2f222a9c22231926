package source_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"jarfs/internal/jartest"
	"jarfs/internal/source"
)

func TestTheReleaseIsThatOfTheUsersJava(t *testing.T) {
	dir := t.TempDir()
	for java, release := range map[string]string{"8/jre/bin/java": "1.8.0_402", "17/bin/java": "17.0.15", "25/bin/java": "25", "shims/java": ""} {
		if err := os.Chmod(jartest.Write(t, dir+"/"+java, nil), 0o755); err != nil {
			t.Fatal(err)
		}
		if home, _, _ := strings.Cut(java, "/"); release != "" {
			jartest.Write(t, dir+"/"+home+"/release", []byte("JAVA_RUNTIME_VERSION=\"x\"\nJAVA_VERSION=\""+release+"\"\n"))
		}
	}
	if err := os.Symlink("17/bin/java", dir+"/java"); err != nil {
		t.Fatal(err)
	}
	versioned := jartest.Write(t, dir+"/a.jar", jartest.Deflated("META-INF/MANIFEST.MF", "Multi-Release: true\n", "META-INF/versions/21/r", ""))

	for _, c := range []struct {
		path, home string
		want       int
		warning    string
	}{
		{".", "", 17, ""},
		{"8/jre/bin", "", 8, ""},
		{"none", "25", 25, ""},
		{"shims", "25", 25, ""},
		{"25/bin", "gone", 25, ""},
		{"17/bin", "8/jre", 8, ""}, // which makes no difference to the jar
		{"25/bin", "17", 17, "PATH has Java 25 and JAVA_HOME has 17"},
		{"shims", "", 8, "neither PATH nor JAVA_HOME"},
	} {
		t.Setenv("PATH", dir+"/"+c.path)
		t.Setenv("JAVA_HOME", strings.TrimSuffix(dir+"/"+c.home, dir+"/"))
		release := source.FindRelease()
		loaders, err := source.Layers{Child: []string{versioned}, Release: release}.Open("", time.Second)
		if err != nil {
			t.Fatal(err)
		}
		said := strings.Join(release.Warnings(loaders.Chain().Order()), "")
		if release.Version != c.want || !strings.Contains(said, c.warning) || c.warning == "" && said != "" {
			t.Errorf("%+v: got %d and %q", c, release.Version, said)
		}
	}
}
