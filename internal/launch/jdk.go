package launch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"jarfs/internal/source"
)

// oldestRelease is the first long-lived Java that archives a program's classes.
const oldestRelease = 11

// A jdk is an installation of Java.
type jdk struct {
	Java    string // a real path
	Release int
	Build   string // changes with an upgrade in place
}

func findJDK(java string) (jdk, error) {
	path, err := realPath(java)
	if err != nil {
		return jdk{}, err
	}
	j := jdk{Java: path, Release: source.ReleaseOf(path)}
	if j.Release == 0 {
		return j, fmt.Errorf("%q has no release file above it to tell its version; if it is a version manager's shim, name the JDK's own bin/java", java)
	} else if j.Release < oldestRelease {
		return j, fmt.Errorf("%q is Java %d, and a class archive needs %d or later", java, j.Release, oldestRelease)
	}
	// Sizes and times will do: unlike a jar, the JVM itself compares its build with the archive's.
	for _, name := range []string{"release", "lib/server/libjvm.so", "lib/modules"} {
		info, err := os.Stat(filepath.Join(path, "../..", name))
		if err != nil {
			return j, fmt.Errorf("a class archive needs HotSpot's server JVM: %w", err)
		}
		j.Build += fmt.Sprint(info.Size(), "@", info.ModTime().UnixNano(), " ")
	}
	return j, nil
}

func (j jdk) checkBuild() error {
	now, err := findJDK(j.Java)
	if err == nil && now != j {
		err = errors.New("the JDK has changed; warm again")
	}
	return err
}

// escapedInURLs is what the JVM escapes when it names a jar.
var escapedInURLs = regexp.MustCompile("[^!-~]|[]=;?#<>%\"{}|\\\\^[`]")

// checkCache says whether this Java can archive classes from jars in that directory.
func (j jdk) checkCache(dir string) error {
	const firstToUnescape = 25
	if dir == "" || !source.FitsClassPath(dir) || j.Release < firstToUnescape && escapedInURLs.MatchString(dir) {
		return fmt.Errorf("the mount's cache directory is %q, where Java %d can't archive classes; set XDG_CACHE_HOME to a plainer path, and mount again", dir, j.Release)
	}
	return nil
}
