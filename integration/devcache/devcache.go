// Package devcache keeps what tests and benchmarks download, in the user's cache directory.
package devcache

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Dir returns jarfs-dev/PATH in the cache. If that is not there yet, fetch makes a directory to become
// it. The directory above is fetch's to use meanwhile.
func Dir(path string, fetch func(partial string) error) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "jarfs-dev", path)
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(filepath.Dir(dir), "lock")) // go test runs packages side by side
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()

	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	partial := dir + ".partial"
	if err := os.RemoveAll(partial); err != nil {
		return "", err
	}
	if err := fetch(partial); err != nil {
		return "", err
	}
	return dir, os.Rename(partial, dir)
}
