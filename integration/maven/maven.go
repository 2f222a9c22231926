// Package maven fetches the real jars that tests and benchmarks run on, and caches them.
package maven

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/gofrs/flock"
)

//go:embed poms
var poms embed.FS

// Jars returns a directory that holds the run-time dependencies of poms/NAME.xml.
func Jars(name string) (string, error) {
	pom, err := poms.ReadFile("poms/" + name + ".xml")
	if err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	home := filepath.Join(cache, "jarfs-dev", fmt.Sprintf("%s-%.6x", name, sha256.Sum256(pom)))
	if err := os.MkdirAll(home, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(home, "lock")) // go test runs packages side by side
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()

	jars := filepath.Join(home, "jars")
	if _, err := os.Stat(jars); err == nil {
		return jars, nil
	}
	fmt.Fprintf(os.Stderr, "Fetching the %s jars with Maven, into %s\n", name, jars)
	partial := jars + ".partial"
	if err := os.RemoveAll(partial); err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(home, "pom.xml"), pom, 0o644); err != nil {
		return "", err
	}
	mvn := exec.Command("mvn", "--batch-mode", "--quiet", "-DincludeScope=runtime", "-DoutputDirectory="+partial,
		"org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies")
	mvn.Dir = home
	if out, err := mvn.CombinedOutput(); err != nil {
		return "", fmt.Errorf("fetching the %s jars (`make tools` installs Maven): %w\n%s", name, err, out)
	}
	return jars, os.Rename(partial, jars)
}
