package storetest

import (
	"errors"
	"os"
	"strings"

	jarsync "jarfs/sync"
)

func verifyAndDownload(f fixture) {
	file, err := os.Create(f.TempDir() + "/jar")
	f.must(err)
	defer file.Close()
	sum := digest("jar")
	for _, c := range []struct {
		name, sidecar      string
		recorded, mismatch bool
	}{
		{jarName, sum, true, false},
		{jarName, "\ufeff" + strings.ToUpper(sum) + "\r\n", true, false},
		{jarName, "MD5 (a.jar) = " + sum + "\n", true, false},
		{jarName, absent, false, false},
		{jarName, digest("other"), true, true},
		{jarName, sum[:31], true, true},
		{pinOf("jar"), absent, true, false},
		{pinOf("other"), absent, true, true},
	} {
		f.put(c.name, "jar")
		if f.put(sidecar, c.sidecar); c.sidecar == absent {
			f.must(f.store.RemoveAll(f.Context(), sidecar))
		}
		l := f.library(timeout, nil)
		got, recorded, err := l.Verify(f.Context(), c.name)
		_, downloadErr := l.Download(f.Context(), c.name, file)
		content, _ := os.ReadFile(file.Name())
		for _, err := range []error{err, downloadErr} {
			if got.String() != sum || string(content) != "jar" || recorded != c.recorded || (err != nil) != c.mismatch || errors.Is(err, jarsync.ErrMismatch) != c.mismatch {
				f.Errorf("%+v: got %s, %q, %t, %v", c, got, content, recorded, err)
			}
		}
	}
}
