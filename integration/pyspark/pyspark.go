// Package pyspark fetches a real Spark installation, with its launchers, and caches it.
package pyspark

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"jarfs/integration/devcache"
)

const version = "4.1.4"

// Home returns a directory to use as SPARK_HOME. All tests share it, so none may write there.
func Home() (string, error) {
	packages, err := devcache.Dir("pyspark-"+version+"/packages", func(partial string) error {
		fmt.Fprintf(os.Stderr, "Fetching Spark %s with pip, into %s\n", version, filepath.Dir(partial))
		pip := exec.Command("python3", "-m", "pip", "install", "--quiet", "--no-input", "--no-deps", "--no-cache-dir", "--target", partial, "pyspark=="+version)
		if out, err := pip.CombinedOutput(); err != nil {
			return fmt.Errorf("fetching Spark (`make tools` installs pip): %w\n%s", err, out)
		}
		return nil
	})
	return filepath.Join(packages, "pyspark"), err
}
