package source

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"jarfs/resolve"
	"jarfs/resolve/jar"
)

// A Release is the version of Java for multi-release jars.
type Release struct {
	Version int
	// UpTo is above Version if the user may as well run a newer Java, and Doubt then says why.
	UpTo  int
	Doubt string
}

// ParseRelease takes a version as Java prints it: 17, 17.0.2 or 1.8.
func ParseRelease(text string) (Release, error) {
	version := featureVersion(text)
	if version < jar.BaseRelease || version > jar.MaxRelease {
		return Release{}, fmt.Errorf("%q is not a version of Java from %d on, such as 17", text, jar.BaseRelease)
	}
	return Release{Version: version}, nil
}

var versionText = regexp.MustCompile(`^\s*(?:1\.)?(\d+)(?:[.+_-].*)?\s*$`)

func featureVersion(text string) (version int) {
	if match := versionText.FindStringSubmatch(text); match != nil {
		version, _ = strconv.Atoi(match[1])
	}
	return version
}

// FindRelease returns that of the java that the user would run, without starting it. A shell runs the
// one on PATH, and Spark and Hadoop the one in JAVA_HOME. If they differ it takes the older, since a
// newer Java loads those classes too.
func FindRelease() Release {
	onPath, _ := exec.LookPath("java")
	shell, home := ReleaseOf(onPath), 0
	if dir := os.Getenv("JAVA_HOME"); dir != "" {
		home = ReleaseOf(filepath.Join(dir, "bin/java"))
	}
	switch {
	case shell == 0 && home == 0:
		return Release{jar.BaseRelease, jar.MaxRelease, "neither PATH nor JAVA_HOME leads to a Java installation"}
	case shell == 0 || home == 0 || shell == home:
		return Release{Version: max(shell, home)}
	}
	return Release{min(shell, home), max(shell, home), fmt.Sprintf("PATH has Java %d and JAVA_HOME has %d", shell, home)}
}

var releaseLine = regexp.MustCompile(`(?m)^JAVA_VERSION="(.*)"`)

// ReleaseOf returns the version of that java, or 0 if it is not part of an installation, as a
// version manager's shim is not.
func ReleaseOf(java string) int {
	java, err := filepath.EvalSymlinks(java)
	if err != nil || filepath.Base(java) != "java" {
		return 0
	}
	for _, file := range []string{"../../release", "../../../release"} { // the second for Java 8's jre/bin/java
		text, _ := os.ReadFile(filepath.Join(java, file))
		if match := releaseLine.FindSubmatch(text); match != nil {
			return featureVersion(string(match[1]))
		}
	}
	return 0
}

// Warnings speaks of a doubt only if it makes a difference to one of the jars.
func (r Release) Warnings(order []resolve.Place) []string {
	for _, p := range order {
		if slices.ContainsFunc(p.Archive.Versions(), func(v int) bool { return v > r.Version && v <= r.UpTo }) {
			return []string{fmt.Sprintf("%s, so multi-release jars such as %q are read as for Java %d; --release chooses",
				r.Doubt, filepath.Base(p.Archive.Path()), r.Version)}
		}
	}
	return nil
}
