package launch

import (
	"bufio"
	"cmp"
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
func merge(ctx context.Context, s *search, keep []string, dir string, progress Progress) (layout, error) {
	d, err := divide(s, keep)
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
			file, err := writeFile(dir, name, content)
			mu.Lock()
			defer mu.Unlock()
			done(file)
			advance()
			return err
		})
	}
	for i := range l.Merged {
		content := func(w io.Writer) error { return writeFront(w, s.jars) }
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
				func(w io.Writer) error { return a.WritePart(w, func(name string) bool { return !moved[name] }) },
				func(file cached) { l.Sides[a.Path()] = file })
		}
	}
	if err = group.Wait(); errors.Is(err, jar.ErrCorrupt) {
		err = fmt.Errorf("%w; --keep leaves a jar as it is", err)
	}
	return l, err
}

// writeFront writes a jar of just the first manifest, which is the one that getResource gives.
func writeFront(w io.Writer, jars []*jar.Archive) error {
	for _, a := range jars {
		if _, ok := a.Find(jar.ManifestName); !ok {
			continue
		}
		manifest, err := a.Manifest()
		if err != nil {
			return err
		}
		only := func(name string) bool { return name == jar.ManifestName }
		if manifest.Main.Get("Extension-List") == "" {
			return a.WritePart(w, only)
		}
		manifest.Main = manifest.Main.With("Extension-List", "").With("Class-Path", "") // or the JVM would not dump
		return a.WriteCopy(w, manifest, only)
	}
	return jar.Write(w, jar.Manifest{}, nil)
}

func writeFile(dir, name string, content func(io.Writer) error) (written cached, err error) {
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return written, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o400)
	if err != nil {
		return written, err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	if err = cmp.Or(content(out), out.Flush()); err == nil {
		written, err = seal(file, name)
	}
	return written, errors.Join(err, file.Close())
}
