package launch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"jarfs/resolve/jar"
)

// WarmedArgFile returns .jarfs/args with the archive, if the process that reads it is a java that was warmed.
// Another would refuse those options, as javac does, and a copy of them could outlive the jars.
// The process must be our own user's, since this opens the files that it names.
func (p Plan) WarmedArgFile(reader uint32) ([]byte, bool) {
	if jvm, ok := p.runningJVM(reader); ok {
		jvm.Implied, jvm.Options, jvm.ClassPath = jvm.allOptions(), nil, p.ClassPath
		if warmed, err := p.warmed(jvm, p.Parents); err == nil {
			return ArgFile(warmed.Options, warmed.ClassPath), true
		}
	}
	return nil, false
}

func (p Plan) runningJVM(pid uint32) (jvm JVM, ok bool) {
	proc := fmt.Sprint("/proc/", pid)
	java, _ := os.Readlink(proc + "/exe") // it ends in " (deleted)" after an upgrade
	if filepath.Base(java) != "java" {
		return jvm, false
	}
	var lists [2][]string
	for i, name := range []string{"/cmdline", "/environ"} {
		text, err := os.ReadFile(proc + name)
		if err != nil {
			return jvm, false
		}
		lists[i] = strings.Split(string(text), "\x00")
	}
	getenv := func(name string) string {
		for _, variable := range lists[1] {
			if value, ok := strings.CutPrefix(variable, name+"="); ok {
				return value
			}
		}
		return ""
	}
	jvm = parseJVM(lists[0], getenv, func(name string) (string, bool) {
		if !filepath.IsAbs(name) {
			name = proc + "/cwd/" + name
		}
		path, err := jar.Options{Fence: p.Mount}.RealPath(name)
		if err != nil {
			return "", errors.Is(err, jar.ErrFenced) // the one that is being made
		}
		return readArgFile(path)
	})
	jvm.Java = java
	return jvm, true
}
