package source

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"jarfs/internal/xdg"
	jarsync "jarfs/sync"
	"jarfs/sync/hdfs"
	"jarfs/sync/local"
)

// remote matches what can only be meant as a URL or as HOST:PORT/PATH. To make a local directory of
// that name would have every copy succeed and none arrive.
var remote = regexp.MustCompile(`^[^/]*:|^(?i:hdfs)//`)

// DefaultTimeout is how long a transfer may make no progress, unless the user says.
const DefaultTimeout = 30 * time.Second

// Transfer says how to move jars to and from a library.
type Transfer struct {
	Timeout     time.Duration
	Replication int // 0 for the cluster's default
}

// OpenLibrary returns the library at url, or the default one if url is "". It does not connect.
func OpenLibrary(url string, transfer Transfer) (*jarsync.Library, error) {
	store, err := openStore(url, hdfs.Options{Replication: transfer.Replication, Timeout: transfer.Timeout})
	if err != nil {
		return nil, err
	}
	library := jarsync.NewLibrary(store, transfer.Timeout)
	if cache, err := xdg.Cache(); err == nil {
		library = library.WithMemory(filepath.Join(cache, "digests"))
	}
	return library, nil
}

func openStore(url string, options hdfs.Options) (jarsync.Store, error) {
	if url == "" {
		url = os.Getenv("JARFS_LIBRARY")
	}
	url = strings.TrimSpace(url)
	kind, _, hasScheme := strings.Cut(strings.ToLower(url), ":")
	switch {
	case url == "":
		data, err := xdg.Data()
		return local.Store(filepath.Join(data, "library")), err
	case hasScheme && (kind == "hdfs" || kind == "viewfs"): // which it refuses with advice
		return hdfs.New(url, options)
	case remote.MatchString(url) && (kind != "file" || !scheme.MatchString(url)):
		return nil, fmt.Errorf("%q is not a library; write hdfs://HOST:PORT/PATH, hdfs:///PATH or a local directory", url)
	}
	dir, err := localPath(url)
	return local.Store(dir), err
}
