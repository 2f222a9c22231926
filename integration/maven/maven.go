// Package maven fetches the real jars that tests and benchmarks run on, and caches them.
package maven

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"jarfs/integration/devcache"
)

//go:embed poms
var poms embed.FS

// Jars returns a directory that holds the run-time dependencies of poms/NAME.xml.
func Jars(name string) (string, error) {
	pom, err := poms.ReadFile("poms/" + name + ".xml")
	if err != nil {
		return "", err
	}
	return devcache.Dir(fmt.Sprintf("%s-%.6x/jars", name, sha256.Sum256(pom)), func(partial string) error {
		home := filepath.Dir(partial)
		fmt.Fprintf(os.Stderr, "Fetching the %s jars with Maven, into %s\n", name, home)
		if err := os.WriteFile(filepath.Join(home, "pom.xml"), pom, 0o644); err != nil {
			return err
		}
		mvn := exec.Command("mvn", "--batch-mode", "--quiet", "-DincludeScope=runtime", "-DoutputDirectory="+partial,
			"org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies")
		mvn.Dir = home
		if out, err := mvn.CombinedOutput(); err != nil {
			return fmt.Errorf("fetching the %s jars (`make tools` installs Maven): %w\n%s", name, err, out)
		}
		return nil
	})
}
