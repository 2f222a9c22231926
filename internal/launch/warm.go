package launch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// A Progress hears of each stage and of how many steps it has, or 0, and returns what to call after each.
type Progress func(stage string, steps int) (advance func())

// tempDir belongs to whoever holds the lock.
func (p Plan) tempDir() string { return filepath.Join(p.warmDir(), "tmp") }

// Settings say how to warm.
type Settings struct {
	Keep  []string // patterns for the file names of jars that are not to be merged
	Limit uint64   // the bytes that the cache is pruned to
}

// Warm follows a command that ran with p.Training. It also returns the bytes that the chain now has in the cache.
func (p Plan) Warm(ctx context.Context, settings Settings, progress Progress) (w Warming, size uint64, err error) {
	r, classes, err := p.trained()
	if err != nil {
		return w, 0, err
	}
	unlock, err := p.lock(ctx, progress)
	if err != nil {
		return w, 0, err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	dir, err := p.mergeOnce(ctx, r, settings.Keep, progress)
	if err != nil {
		return w, 0, err
	}
	progress("archiving the classes", 0)
	if r.Archive, err = p.dump(ctx, r, dir, classes); err != nil {
		return w, 0, err
	}
	r.Time = time.Now()
	if err := p.writeRecord(r); err != nil {
		return w, 0, err
	}
	return p.describe(r), sizeOf(dir), p.prune(settings.Limit)
}

// lock lets one warming at a time write to the cache, and clears what a killed one left.
func (p Plan) lock(ctx context.Context, progress Progress) (unlock func() error, err error) {
	if err := os.MkdirAll(p.recordDir(), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(p.warmDir(), "lock"))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		progress("waiting for another jarfs warm", 0)
		if _, err = lock.TryLockContext(ctx, 100*time.Millisecond); ctx.Err() != nil {
			err = context.Cause(ctx)
		}
	}
	if err == nil {
		err = errors.Join(os.RemoveAll(p.tempDir()), os.Mkdir(p.tempDir(), 0o700))
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return func() error { return errors.Join(os.RemoveAll(p.tempDir()), lock.Close()) }, nil
}

const layoutFile = "layout.json"

// mergeOnce fills in r, and returns the directory of its jars. That is named for what they are made of.
func (p Plan) mergeOnce(ctx context.Context, r *record, keep []string, progress Progress) (dir string, err error) {
	progress("reading the jars", 0)
	s, err := follow(r.Shared, p.jarOptions(r.jdk))
	defer s.close()
	if err != nil {
		return "", err
	}
	r.Sources, r.Targets = s.paths(), s.targets
	if r.Sums, err = p.sums(r.Sources); err != nil {
		return "", err
	}
	if err := s.checkCurrent(); err != nil {
		return "", err
	}
	r.Dir = key(r.Sources, keep, []string{fmt.Sprint(r.Sums, r.Targets, r.jdk)})
	dir = filepath.Join(p.warmDir(), r.Dir)

	text, _ := os.ReadFile(filepath.Join(dir, layoutFile)) // if it is missing, so are the jars
	if markUsed(dir) == nil && json.Unmarshal(text, &r.Layout) == nil && checkCached(dir, r.Layout.files()...) == nil {
		return dir, nil
	}
	temp := filepath.Join(p.tempDir(), "jars")
	if r.Layout, err = merge(ctx, s, keep, temp, progress); err != nil {
		return "", err
	}
	if err := p.checkSources(r); err != nil { // a jar that was rewritten meanwhile may have given both versions
		return "", err
	}
	if text, err = json.Marshal(r.Layout); err != nil {
		return "", err
	}
	err = errors.Join(os.WriteFile(filepath.Join(temp, layoutFile), text, 0o600), os.WriteFile(filepath.Join(temp, usedFile), nil, 0o600), os.RemoveAll(dir))
	if err != nil {
		return "", err
	}
	return dir, os.Rename(temp, dir)
}

// dump makes the archive. It comes second, since the JVM wants the jars at the paths that it saw then.
func (p Plan) dump(ctx context.Context, r *record, dir, classes string) (archive cached, err error) {
	list, temp := filepath.Join(p.tempDir(), "classes"), filepath.Join(p.tempDir(), fmt.Sprint(os.Getpid(), ".jsa"))
	if err := os.WriteFile(list, []byte(classes), 0o600); err != nil {
		return archive, err
	}
	common := slices.Concat([]string{"-XX:+UnlockExperimentalVMOptions"}, r.Objects,
		[]string{"-XX:SharedArchiveFile=" + temp, "-cp", strings.Join(r.Layout.classPath(dir, nil), ":")})
	for _, step := range [][]string{
		{"-Xshare:dump", "-XX:SharedClassListFile=" + list},
		{"-Xshare:on", "-version"}, // fails if the JVM would not take it
	} {
		if err := runJava(ctx, r.Java, slices.Concat(common, step)); err != nil {
			return archive, fmt.Errorf("making the class archive: %w", err)
		}
	}
	file, err := os.Open(temp)
	if err != nil {
		return archive, err
	}
	defer file.Close()
	// Each record has an archive of its own. A JVM that has the last one mapped keeps it.
	if archive, err = seal(file, strings.TrimSuffix(filepath.Base(p.recordPath(r)), ".json")+".jsa"); err != nil {
		return archive, err
	}
	return archive, os.Rename(temp, filepath.Join(dir, archive.Name))
}

// runJava runs a JVM of our own, without the user's options and agents.
func runJava(ctx context.Context, java string, args []string) error {
	const shown = 1000
	cmd := exec.CommandContext(ctx, java, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return slices.Contains(optionVariables, nameOf(variable)) })
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true} // Ctrl-C is for us to report
	out, err := cmd.CombinedOutput()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		return fmt.Errorf("%s: %w\n%s", java, err, out[max(0, len(out)-shown):])
	}
	return nil
}
