package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"jarfs/internal/source"
	"jarfs/resolve/jar"
)

// explainBusy adds to err the processes that use mount, as far as we may see them.
func explainBusy(err error, mount string) error {
	const shown = 10
	var lines []string
	processes, _ := filepath.Glob("/proc/[0-9]*") // the pattern is valid
	for _, proc := range processes {
		if use := useOf(proc, mount); use != "" {
			command, _ := os.ReadFile(proc + "/comm") // it may just have ended
			lines = append(lines, fmt.Sprintf("process %s (%s) %s", filepath.Base(proc), jar.Quote(strings.TrimSuffix(string(command), "\n")), use))
		}
	}
	if len(lines) == 0 {
		return fmt.Errorf("%w, though none that you may see; it may be another user's, or something may be mounted inside; --lazy unmounts anyway", err)
	} else if len(lines) > shown {
		lines = append(lines[:shown], fmt.Sprintf("and %d more", len(lines)-shown))
	}
	return fmt.Errorf("%w:\n  %s\nend that, or give --lazy to unmount anyway", err, strings.Join(lines, "\n  "))
}

// useOf returns the first use that a process makes of mount, or "". It never touches the mount.
func useOf(proc, mount string) string {
	inside := func(path string) bool { return source.IsWithin(path, mount) }
	descriptors, _ := os.ReadDir(proc + "/fd")
	for _, fd := range descriptors {
		if path, _ := os.Readlink(proc + "/fd/" + fd.Name()); inside(path) {
			return "has " + jar.Quote(path) + " open"
		}
	}
	if path, _ := os.Readlink(proc + "/cwd"); inside(path) {
		return "has its working directory in " + jar.Quote(path)
	}
	maps, _ := os.ReadFile(proc + "/maps")
	for line := range strings.Lines(string(maps)) {
		if _, path, ok := strings.Cut(strings.TrimSuffix(line, "\n"), " /"); ok && inside("/"+path) {
			return "has " + jar.Quote("/"+path) + " mapped"
		}
	}
	return ""
}
