package sync_test

import (
	"context"
	"crypto/md5"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	jarsync "jarfs/sync"
	"jarfs/sync/local"
)

// A jar is sent only if the library's differs. For a cluster, take the store from hdfs.New.
func ExampleLibrary_Publish() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	library := jarsync.NewLibrary(local.Store(dir), 30*time.Second)
	defer func() { _ = library.Close() }()

	for _, content := range []string{"first build", "first build", "second build"} {
		result, err := library.Publish(context.Background(), jarsync.Jar{
			Name:    "app.jar",
			Content: strings.NewReader(content),
			Size:    int64(len(content)),
			MD5:     md5.Sum([]byte(content)),
		})
		if err != nil {
			log.Panic(err)
		}
		fmt.Printf("%s: %s\n", content, result)
	}
	// Output:
	// first build: uploaded
	// first build: unchanged
	// second build: replaced
}
