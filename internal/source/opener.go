package source

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"strings"
	"syscall"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"jarfs/resolve/jar"
)

// An opener indexes each real path once. It is not safe for concurrent use.
type opener struct {
	options  jar.Options
	byPath   map[string]*jar.Archive
	linked   map[string]*jar.Archive // what Class-Path headers name, by their path for it; nil if skipped
	fetched  Fetched
	shared   bool // Layers.AllowOther
	warnings []string
	limits   limits

	trail   trail
	earlier *opener // nil, but during a rescan
	reindex bool    // nothing of earlier's is kept
}

func newOpener(options jar.Options) *opener {
	return &opener{options: options, byPath: map[string]*jar.Archive{}, linked: map[string]*jar.Archive{}, trail: newTrail(options)}
}

func inParallel(n int, work func(i int)) {
	var group errgroup.Group
	group.SetLimit(2 * runtime.GOMAXPROCS(0)) // more than the cores, for a cold disk
	for i := range n {
		group.Go(func() error { work(i); return nil })
	}
	_ = group.Wait() // nothing fails
}

// open returns for each path the archive or the error. It resolves links, since the JVM does too.
// The paths are from the manifest of by, unless that is nil.
func (o *opener) open(paths []string, by *jar.Archive) ([]*jar.Archive, []error) {
	archives, errs := make([]*jar.Archive, len(paths)), make([]error, len(paths))
	inParallel(len(paths), func(i int) {
		var path string
		if path, errs[i] = o.trail.visit(paths[i]); errs[i] != nil {
			return
		}
		if archives[i] = o.byPath[path]; archives[i] == nil && o.shared {
			errs[i] = o.checkLure(paths[i], path, by)
		}
		if archives[i] == nil && errs[i] == nil {
			archives[i], errs[i] = o.limits.weigh(func() (*jar.Archive, error) { return o.index(path) })
		}
	})
	for i, a := range archives {
		if errs[i] != nil {
			continue
		}
		if first := o.byPath[a.Path()]; first == nil {
			o.byPath[a.Path()] = a
			o.admit(a)
		} else if first != a { // as in lib/app.jar:lib/*, the usual way to put one jar first
			if archives[i] = first; o.earlier == nil { // or a view may still have it
				_ = a.Close()
			}
		}
		if !FitsClassPath(a.Path()) {
			errs[i] = fmt.Errorf("%w %q, because of the ':' or line break in it; move or rename it", errUnfit, a.Path())
		} else if !utf8.ValidString(a.Path()) {
			errs[i] = fmt.Errorf("%w %q, which is not UTF-8; move or rename it", errUnfit, a.Path())
		}
	}
	return archives, errs
}

// index takes a real path. In a rescan it keeps what has not changed, and is wary of a jar that has.
func (o *opener) index(path string) (*jar.Archive, error) {
	options := o.options
	if options.Direct = o.shared; o.earlier == nil {
		return jar.Open(path, options)
	}
	old := o.earlier.byPath[path]
	if old != nil && !o.reindex && o.earlier.trail.states[path] == jar.StateOf(path) && old.Current() {
		return old, nil
	}
	a, err := jar.Open(path, options)
	if err != nil || a.IsDir() {
		return a, err
	}
	// An odd jar that was taken as the JVM takes it stays, if only its mode or the like has changed.
	if err := a.CheckWritten(); err != nil && (old == nil || !old.State().Alike(a.State())) {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

// fresh returns an opener that has opened nothing, with the settings of o.
func (o *opener) fresh() *opener {
	next := newOpener(o.options)
	next.fetched, next.shared = o.fetched, o.shared
	return next
}

func (o *opener) successor() *opener {
	next := o.fresh()
	next.earlier = o
	return next
}

func (o *opener) admit(a *jar.Archive) {
	if fault := a.ManifestFault(); fault != nil {
		o.warnings = append(o.warnings, fmt.Sprintf("the JVM loads the packages of %q only through the tree: %v", a.Path(), fault))
	}
}

// follow is an Expander's Open. A missing target is no cause for a warning: many jars name optional ones.
func (o *opener) follow(by *jar.Archive, paths []string) ([]*jar.Archive, error) {
	var fresh []string
	for _, path := range paths {
		if _, known := o.linked[path]; !known {
			o.linked[path] = nil
			if _, err := o.trail.visit(path); err == nil && o.options.Target(path) != "" {
				fresh = append(fresh, path)
			}
		}
	}
	archives, errs := o.open(fresh, by)
	for i, path := range fresh {
		switch err := errs[i]; {
		case err == nil:
			o.linked[path] = archives[i]
		case errors.Is(err, jar.ErrTooLarge) && strings.HasSuffix(path, "/") || errors.Is(err, errUnfit): // the user can't take it off the class path
			o.warnings = append(o.warnings, fmt.Sprintf(
				"the tree lacks an entry of the Class-Path of %q, so use .jarfs/args if the program needs it: %v", by.Path(), err))
		case o.skip(path, err) != nil:
			return nil, fmt.Errorf("following the Class-Path of %q: %w", by.Path(), err)
		}
	}
	found := make([]*jar.Archive, len(paths))
	for i, path := range paths {
		found[i] = o.linked[path]
	}
	return found, o.limits.descend(by, found)
}

var errUnfit = errors.New("a class path can't name")

// FitsClassPath reports whether path can be an entry of a class path that is written as one line.
func FitsClassPath(path string) bool { return !strings.ContainsAny(path, ":\n") }

// skip warns of an entry that the JVM would skip too. It returns trouble of our own, such as too many
// open files, since to skip a jar then would change the winner.
func (o *opener) skip(path string, err error) error {
	for _, ours := range []error{syscall.EMFILE, syscall.ENFILE, syscall.EIO, jar.ErrTooLarge, errUnfit, errLure} {
		if errors.Is(err, ours) {
			return err
		}
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	o.warnings = append(o.warnings, fmt.Sprintf("skipped %q: %v", path, err))
	return nil
}
