package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"jarfs/internal/jartest"
)

// rescans times a change beside Spark's jars until the tree shows it, and prints a table of its own.
func (b *bench) rescans() {
	fmt.Println("\n| Beside Spark's jars | Until a change shows: median | Longest | Idle, of one core |\n|---|---|---|---|")
	b.do(func() error { return os.Mkdir(b.path("live"), 0o755) })
	b.rescan("A jar under a wildcard", "live/*", func(version string) error {
		return os.WriteFile(b.path("live/app.jar"), jartest.Deflated("org/app/version", version), 0o644)
	})
	b.rescan("A link to a directory of jars", "current/*", func(version string) error {
		dir := b.path("release-" + version)
		return errors.Join(os.Mkdir(dir, 0o755), os.WriteFile(dir+"/app.jar", jartest.Deflated("org/app/version", version), 0o644),
			os.Symlink(dir, b.path("next")), os.Rename(b.path("next"), b.path("current")))
	})
	for _, files := range []int{5_000, 50_000} {
		dir := fmt.Sprint("classes-", files)
		write := func(name, content string) error {
			path := filepath.Join(b.path(dir), name)
			return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
		}
		for i := range files {
			b.do(func() error { return write(fmt.Sprintf("org/app/p%d/C%d.class", i/25, i), "") })
		}
		b.rescan(fmt.Sprintf("A class directory of %d files", files), dir, func(version string) error { return write("org/app/version", version) })
	}
}

func (b *bench) rescan(work, entry string, change func(version string) error) {
	b.do(func() error { return change("0") })
	b.mount(b.jars + "/*:" + entry)
	var longest time.Duration
	for round := 1; round <= b.rounds; round++ {
		time.Sleep(time.Second + time.Duration(round)*130*time.Millisecond) // at any point between two polls
		version := strconv.Itoa(round)
		b.do(func() error { return change(version) })
		b.time(work, func() {
			for b.err == nil && b.ctx.Err() == nil {
				if got, _ := os.ReadFile(b.path("mnt/org/app/version")); string(got) == version {
					return
				}
				time.Sleep(2 * time.Millisecond)
			}
		})
		longest = max(longest, b.samples[work][round-1])
	}
	const idle = time.Minute // a large class directory is searched that seldom
	time.Sleep(2 * time.Second)
	before := b.serverTime()
	time.Sleep(idle)
	if used := b.serverTime() - before; b.err == nil {
		fmt.Printf("| %s | %s | %s | %.1f%% |\n", work, show(b.median(work)), show(longest), 100*used.Seconds()/idle.Seconds())
	}
	b.unmount()
}

// serverTime is the processor time that the mount's server has used.
func (b *bench) serverTime() (used time.Duration) {
	b.do(func() error {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", b.serverPid())) // the pattern is well formed
		for _, path := range threads {
			text, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			nanoseconds, err := strconv.Atoi(strings.Fields(string(text))[0])
			if err != nil {
				return err
			}
			used += time.Duration(nanoseconds)
		}
		return nil
	})
	return used
}
