package launch

import (
	"fmt"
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
}

func findJDK(java string) (jdk, error) {
	path, err := realPath(java)
	if err != nil {
		return jdk{}, err
	}
	switch j := (jdk{path, source.ReleaseOf(path)}); {
	case j.Release == 0:
		return j, fmt.Errorf("%q is not part of a Java installation, as a version manager's shim is not; name the JDK's own bin/java", java)
	case j.Release < oldestRelease:
		return j, fmt.Errorf("%q is Java %d, and a class archive needs %d or later", java, j.Release, oldestRelease)
	case !isFile(j.files()[0]):
		return j, fmt.Errorf("%q is not HotSpot's server JVM, which a class archive needs", java)
	default:
		return j, nil
	}
}

// files are those that tell one build from another.
func (j jdk) files() []string {
	home := filepath.Dir(filepath.Dir(j.Java))
	return []string{home + "/lib/server/libjvm.so", home + "/release", home + "/lib/modules"}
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
