package launch

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"jarfs/resolve/jar"
)

// merge writes into dir the jars that stand in for those of s.
func merge(ctx context.Context, s *search, dir string, progress Progress) (layout, error) {
	d, err := divide(s)
	if err != nil {
		return layout{}, err
	} else if d.merged == nil {
		return layout{}, errors.New("the parents have no class that an archive could hold; those of directories and of signed jars stay where they are")
	}
	l := layout{Merged: make([]cached, 1+len(d.merged)), Sides: map[string]cached{}, Tops: d.tops(), Dirs: s.dirs}
	advance := progress("merging the jars", len(l.Merged)+len(d.moved))

	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	write := func(name string, content func(io.Writer) error, done func(cached)) {
		group.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			size, err := writeFile(filepath.Join(dir, name), content)
			mu.Lock()
			defer mu.Unlock()
			done(cached{name, size})
			advance()
			return err
		})
	}
	for i := range l.Merged {
		content := func(w io.Writer) error { return writeFront(w, s.jars[0]) }
		if i > 0 {
			m := d.merged[i-1]
			content = func(w io.Writer) error { return jar.WritePackages(w, jar.Manifest{Packages: m.packages}, m.classes) }
		}
		write(fmt.Sprintf("merged-%d.jar", i), content, func(file cached) { l.Merged[i] = file })
	}
	for i, a := range s.jars {
		if moved := d.moved[a]; moved != nil {
			// A side jar keeps its name, which some libraries go by.
			write(filepath.Join(fmt.Sprint(i+1), filepath.Base(a.Path())),
				func(w io.Writer) error { return a.WriteRest(w, moved) },
				func(file cached) { l.Sides[a.Path()] = file })
		}
	}
	return l, group.Wait()
}

// writeFront writes a jar of just the first jar's manifest, which is the one that getResource gives.
func writeFront(w io.Writer, first *jar.Archive) error {
	manifest, err := first.Manifest()
	if err != nil {
		return err
	}
	// The second would end the dump.
	manifest.Main = manifest.Main.With("Class-Path", "").With("Extension-List", "").With("Manifest-Version", "")
	return jar.Write(w, manifest, nil)
}

func writeFile(path string, content func(io.Writer) error) (size int64, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return 0, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o400)
	if err != nil {
		return 0, err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	if err = content(out); err == nil {
		err = errors.Join(out.Flush(), file.Sync())
	}
	size, seekErr := file.Seek(0, io.SeekCurrent)
	return size, errors.Join(err, seekErr, file.Close())
}
