package handout

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"jarfs/resolve/jar"
)

func (r Reader) load(ctx context.Context, a *jar.Archive) (*Jar, error) {
	name := filepath.Base(a.Path())
	if !a.IsDir() {
		content, err := r.Read(a, name)
		return &Jar{Jar: content, archive: a}, err
	}
	var warnings []string
	j, err := generate(ctx, name+".jar", func(w io.Writer) (err error) { warnings, err = Pack(a, w); return err })
	if err != nil {
		return nil, fmt.Errorf("packing it: %w", err)
	}
	j.warnings = warnings
	if secrets := a.Secrets(); secrets != nil {
		j.Private = true
		j.warnings = append(j.warnings, fmt.Sprintf("the jar of %q is uploaded for you alone to read, since fewer may read some of its files than the rest (%s)", a.Path(), abridge(secrets)))
	}
	return j, nil
}

// Pack writes a class directory as a jar, and warns of what that leaves out.
func Pack(a *jar.Archive, w io.Writer) (warnings []string, err error) {
	hidden, err := a.Pack(w)
	if hidden != nil {
		warnings = []string{fmt.Sprintf("the jar of %q lacks what is hidden there (%s); if the job needs it, make the jar yourself", a.Path(), abridge(hidden))}
	}
	return warnings, err
}

func abridge(names []string) string {
	const shown = 3
	text := jar.Quote(strings.Join(names[:min(len(names), shown)], ", "))
	if len(names) > shown {
		text += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	return text
}

// generate keeps the jar in a file that is open and has no name.
func generate(ctx context.Context, name string, write func(io.Writer) error) (*Jar, error) {
	file, err := os.CreateTemp("", "jarfs-")
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = file.Close() })() // which ends the writing
	out := bufio.NewWriterSize(file, 64<<10)
	j := &Jar{Packed: true}
	if err = errors.Join(write(out), out.Flush(), file.Close()); err == nil {
		j.archive, err = jar.Open(file.Name(), jar.Options{})
	}
	if err = errors.Join(err, os.Remove(file.Name())); err == nil {
		j.Jar, err = Read(j.archive, name)
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return j, err
}
