package launch

import (
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"jarfs/internal/handout"
	"jarfs/resolve/jar"
)

// plainPath matches what lasts through Spark's splitting, decoding and globbing of a list.
var plainPath = regexp.MustCompile(`^[A-Za-z0-9._+/@=~-]+$`)

// A shipment is the files that Spark is to send to the job's other JVMs.
type shipment struct {
	run      sparkRun
	names    handout.Names
	dir      string // for copies; each driver of a run has its own
	warnings []string
}

// add returns the path to give Spark for a jar or class directory. It is that of a copy if need be,
// and never of a link, since Spark would take the name of its target.
func (s *shipment) add(path string) (string, error) {
	name := s.names.Take(filepath.Base(path), md5.Sum([]byte(path)))
	cached := s.run.Cache != "" && strings.HasPrefix(path, s.run.Cache+"/") // as a jar from HDFS is
	if name == filepath.Base(path) && plainPath.MatchString(path) && isFile(path) && !cached {
		return path, nil
	}
	if s.dir == "" {
		dir, err := os.MkdirTemp(s.run.dir, "jars-")
		if err == nil {
			s.dir, err = filepath.EvalSymlinks(dir)
		}
		if err != nil {
			return "", err
		} else if !plainPath.MatchString(s.dir) {
			return "", fmt.Errorf("it needs a copy, and Spark can't find jars under %q; set TMPDIR to a path of only letters, digits and ._+-", s.dir)
		}
	}
	file, err := os.OpenFile(filepath.Join(s.dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", err
	}
	return file.Name(), errors.Join(s.write(file, path), file.Close())
}

func (s *shipment) write(to io.Writer, path string) error {
	if isFile(path) {
		from, err := os.Open(path)
		if err != nil {
			return err
		}
		defer from.Close()
		_, err = io.Copy(to, from)
		return err
	}
	classes, err := jar.Open(path, jar.Options{Fence: s.run.Mount})
	if err != nil {
		return err
	}
	defer classes.Close()
	warnings, err := handout.Pack(classes, to)
	s.warnings = append(s.warnings, warnings...)
	return err
}
