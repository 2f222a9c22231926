package hdfs

import (
	"fmt"
	"io"
	"os"
	"slices"
)

// The limits of one configuration, with all that it includes.
const (
	maxConfigBytes = 16 << 20
	maxConfigFiles = 1000
)

// configFiles reads files that include each other. A few that each name the next twice would never end.
type configFiles struct{ files, bytes int }

// read takes a file that the files in via have included.
func (c *configFiles) read(file string, via []string) ([]byte, error) {
	if slices.Contains(via, file) {
		return nil, fmt.Errorf("%s includes itself", file)
	}
	if c.files++; c.files > maxConfigFiles {
		return nil, fmt.Errorf("%s is over the limit of %d included files; include each once", file, maxConfigFiles)
	}
	in, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	text, err := io.ReadAll(io.LimitReader(in, int64(maxConfigBytes-c.bytes+1)))
	if c.bytes += len(text); c.bytes > maxConfigBytes {
		return nil, fmt.Errorf("%s is over the limit of %d MiB for a configuration; see that it is the right file", file, maxConfigBytes>>20)
	}
	return text, err
}
