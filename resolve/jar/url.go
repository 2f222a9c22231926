package jar

import (
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"
)

// A URL is the path of a file: URL, still escaped. It ends in a slash if it names a class directory.
// A loader takes two entries for the same only if their URLs are spelled alike.
type URL string

// FileURL spells an absolute path as the java launcher does.
func FileURL(path string, isDir bool) URL {
	if isDir {
		path = strings.TrimSuffix(path, "/") + "/"
	}
	var escaped []byte
	for _, c := range []byte(path) {
		if c <= ' ' || c >= 0x7f || strings.IndexByte("\"#%;<=>?[\\]^`{|}", c) >= 0 {
			escaped = fmt.Appendf(escaped, "%%%02x", c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return URL(escaped)
}

// URL returns the URL of a's path, which must be absolute.
func (a *Archive) URL() URL {
	if a.url.Load() == nil { // each change of a chain asks again for all its members
		a.url.Store(new(FileURL(a.path, a.IsDir())))
	}
	return *a.url.Load()
}

// Path returns the file that u names, with its closing slash, or "" if u has a bad escape.
func (u URL) Path() string {
	path, _ := url.PathUnescape(string(u))
	return path
}

var (
	schemePrefix = regexp.MustCompile(`^(?i:url:)?(?:([A-Za-z][A-Za-z0-9+.-]*):)?`)
	// knownSchemes are those that the JDK has a handler for. Of them, a Class-Path follows only files.
	knownSchemes = []string{"", "file", "ftp", "http", "https", "jar", "jmod", "jrt", "mailto"}
)

func schemeOf(ref string) string { return strings.ToLower(schemePrefix.FindStringSubmatch(ref)[1]) }

// Resolve returns the URL for an entry of the Class-Path of the jar at u, if it is a local file.
// java.net.URL differs too much from net/url to use that: it takes "a b?c" as it stands.
func (u URL) Resolve(ref string) (URL, bool) {
	if scheme := schemeOf(ref); scheme != "" && scheme != "file" {
		return "", false
	}
	ref, _, _ = strings.Cut(ref[len(schemePrefix.FindString(ref)):], "#")
	if rest, ok := strings.CutPrefix(ref, "//"); ok {
		host, path, _ := strings.Cut(rest, "/")
		return URL("/" + path), host == "" || strings.EqualFold(host, "localhost")
	}
	if ref == "" || ref[0] == '/' {
		return URL(ref), ref != ""
	}
	resolved := path.Join(path.Dir(string(u)), ref)
	if _, last := path.Split(ref); last == "" || last == "." || last == ".." {
		resolved = strings.TrimSuffix(resolved, "/") + "/"
	}
	return URL(resolved), true
}
