package launch

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/google/renameio/v2"
	"golang.org/x/sync/errgroup"

	"jarfs/internal/digest"
	jarsync "jarfs/sync"
)

// cacheFormat is part of every name in the cache, so a change to what is kept there needs no migration.
const cacheFormat = "1"

// A record is what one warming made, and from what.
type record struct {
	jdk
	Objects []string // the JVM's objectLayout
	Shared  []string
	Time    time.Time

	Sources []string // the shared jars, and those that their manifests name
	Sums    []jarsync.Digest
	Targets map[string]string // as a search has them

	Dir     string // in the warm directory
	Archive cached
	Layout  layout
}

// A cached file is in a record's Dir.
type cached struct {
	Name string
	Size int64
	Time int64 // the JVM refuses an archive once the times of its jars differ
}

// seal makes a file that has been written durable, and describes it under the name that it will have.
func seal(file *os.File, name string) (cached, error) {
	info, err := file.Stat()
	if err != nil {
		return cached{}, err
	}
	return cached{name, info.Size(), info.ModTime().Unix()}, file.Sync()
}

func key(parts ...[]string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%s%q", cacheFormat, parts)))
}

// recordPath goes by paths alone, so that a start which nobody warmed hashes nothing. It starts with
// the parents, so that a mount finds all of its records.
func (p Plan) recordPath(r *record) string {
	return p.recordPrefix() + key([]string{r.Java}, r.Objects, jarsIn(r.Shared)) + ".json"
}

func (p Plan) recordPrefix() string { return filepath.Join(p.recordDir(), key(p.Parents)+"-") }
func (p Plan) recordDir() string    { return filepath.Join(p.warmDir(), "records") }

// jarsIn leaves out the directories, which are never merged.
func jarsIn(entries []string) []string {
	return slices.DeleteFunc(slices.Clone(entries), func(path string) bool { return !isFile(path) })
}

func readRecord(path string) (*record, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errCold
	} else if err != nil {
		return nil, err
	}
	r := new(record)
	if err := json.Unmarshal(text, r); err != nil || len(r.Sums) != len(r.Sources) {
		return nil, fmt.Errorf("%q is damaged; warm again", path)
	}
	return r, nil
}

func (p Plan) writeRecord(r *record) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return renameio.WriteFile(p.recordPath(r), text, 0o600, renameio.WithTempDir(p.tempDir()))
}

func (p Plan) sums(paths []string) ([]jarsync.Digest, error) {
	memo, sums := digest.Open(p.Cache), make([]jarsync.Digest, len(paths))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range paths {
		group.Go(func() error {
			file, err := os.Open(path)
			if err != nil {
				return err
			}
			defer file.Close()
			sums[i], err = memo.Sum(file)
			return err
		})
	}
	err := group.Wait()
	_ = memo.Close() // a memo that can't be saved only costs time
	return sums, err
}

// checkSources is what keeps old code from running: the JVM looks only at sizes and times.
func (p Plan) checkSources(r *record) error {
	sums, err := p.sums(r.Sources)
	if err != nil {
		return fmt.Errorf("%w; warm again", err)
	}
	for i, sum := range sums {
		if sum != r.Sums[i] {
			return fmt.Errorf("%q has changed; warm again", r.Sources[i])
		}
	}
	return nil
}

// checkCached matters since the JVM skips a missing jar in silence, and crashes on a short archive.
func checkCached(dir string, files ...cached) error {
	for _, file := range files {
		path := filepath.Join(dir, file.Name)
		if info, err := os.Stat(path); err != nil || info.Size() != file.Size || info.ModTime().Unix() != file.Time {
			return fmt.Errorf("%q is missing, or not as it was made; warm again", path)
		}
	}
	return nil
}
