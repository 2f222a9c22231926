package source

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"jarfs/internal/xdg"
	jarsync "jarfs/sync"
	"jarfs/sync/hdfs"
	"jarfs/sync/local"
)

// remote matches what can only be meant as a URL or as HOST:PORT/PATH. To make a local directory of
// that name would have every copy succeed and none arrive.
var remote = regexp.MustCompile(`^[^/]*:|^(?i:hdfs)//`)

// OpenStore returns the store for a library URL, or for the default library if url is "".
// It does not connect.
func OpenStore(url string, options hdfs.Options) (jarsync.Store, error) {
	if url == "" {
		url = os.Getenv("JARFS_LIBRARY")
	}
	url = strings.TrimSpace(url)
	kind, _, hasScheme := strings.Cut(strings.ToLower(url), ":")
	switch {
	case url == "":
		data, err := xdg.Data()
		return local.Store(filepath.Join(data, "library")), err
	case hasScheme && kind == "hdfs":
		return hdfs.New(url, options)
	case remote.MatchString(url) && (kind != "file" || !scheme.MatchString(url)):
		return nil, fmt.Errorf("%q is not a library; write hdfs://HOST:PORT/PATH, hdfs:///PATH or a local directory", url)
	}
	dir, err := localPath(url)
	return local.Store(dir), err
}
