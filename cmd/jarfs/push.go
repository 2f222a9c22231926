package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"jarfs/internal/handout"
	"jarfs/internal/source"
	"jarfs/resolve"
	"jarfs/resolve/jar"
	jarsync "jarfs/sync"
)

func pushCommand() *cobra.Command {
	var flags libraryFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "push [--library URL] JAR...",
		Short:   "Upload the jars that differ from the library's",
		Long:    "Upload the jars that differ from the library's, as cp into a mount does, several at a time.",
		Example: `  jarfs push --library hdfs:///lib target/app.jar "$SPARK_HOME"/jars/*.jar`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name the jars to push")
			}
			return flags.check(cmd)
		},
		RunE: doing(func(_ *cobra.Command, args []string) error {
			return flags.with("", func(library *jarsync.Library) error { return push(library, args, asJSON) })
		}),
	}
	flags.addForUploads(cmd, "")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

type pushResult struct {
	Version int       `json:"version"`
	Library string    `json:"library"`
	Jars    []*pushed `json:"jars"`
}

type pushed struct {
	Name   string         `json:"name"`
	Path   string         `json:"path"`
	Result jarsync.Result `json:"result"`
	MD5    jarsync.Digest `json:"md5,omitzero"`
	Error  string         `json:"error,omitempty"`

	size int64
}

const failed = "failed"

func push(library *jarsync.Library, args []string, asJSON bool) error {
	reader := handout.NewReader()
	defer reader.Close()
	jars, err := toPush(reader, args)
	if err != nil {
		return err
	}
	var total int64
	for _, j := range jars {
		total += j.size
	}
	ctx, stop := untilSignal()
	defer stop()
	bar := newProgress("pushing", total)
	// One bad jar does not stop the others, but one timeout is enough for all.
	stopped := jarsync.Parallel(ctx, len(jars), func(ctx context.Context, i int) error {
		result, err := jars[i].publish(ctx, reader, library, bar)
		switch {
		case err == nil:
			jars[i].Result = result
		case errors.Is(err, jarsync.ErrUnavailable):
			return err
		case ctx.Err() != nil:
			return context.Cause(ctx)
		default:
			jars[i].Error = err.Error()
		}
		return nil
	})
	bar.end()

	var text strings.Builder
	var errs []error
	for _, j := range jars {
		fmt.Fprintf(&text, "%-9s  %s\n", j.Result, jar.Quote(j.Name))
		if j.Error != "" {
			errs = append(errs, fmt.Errorf("%q: %s", j.Path, jar.Quote(j.Error)))
		} else if j.Result == failed {
			j.Error = stopped.Error()
		}
	}
	if asJSON {
		err = jsonOut().Encode(pushResult{libraryJSON, library.String(), jars})
	} else {
		_, err = fmt.Print(text.String())
	}
	return errors.Join(append(errs, stopped, err)...)
}

// toPush refuses, before anything is sent, what must be a slip in the command line.
func toPush(reader handout.Reader, args []string) (jars []*pushed, err error) {
	byName := map[string]string{}
	for _, arg := range args {
		paths, err := source.Expand(arg)
		if err != nil {
			return nil, fmt.Errorf("%q: %w", arg, err)
		}
		for _, path := range paths {
			name := filepath.Base(path)
			switch info, err := os.Stat(path); {
			case err != nil:
				return nil, err
			case info.IsDir():
				return nil, fmt.Errorf("%q is a directory; for the jars in it, write %q, and for its classes use 'jarfs prepare'", path, filepath.Join(path, "*"))
			case name == resolve.PathingJar && len(paths) > 1: // of 'mnt/*'
			case !jarsync.IsJar(name):
				return nil, fmt.Errorf("%q does not end in .jar; leave it out, or rename it", path)
			case byName[name] == "":
				byName[name], jars = path, append(jars, &pushed{Name: name, Path: path, Result: failed, size: info.Size()})
			case !sameJar(reader, byName[name], path):
				return nil, fmt.Errorf("%q and %q differ, and the library has one jar of a name; rename one, or hand both to the job with 'jarfs prepare'", byName[name], path)
			}
		}
	}
	return jars, nil
}

func sameJar(reader handout.Reader, path, other string) bool {
	var sums [2]jarsync.Digest
	for i, path := range []string{path, other} {
		_ = withJar(reader, path, func(j jarsync.Jar) error { sums[i] = j.MD5; return nil }) // push says what is wrong with it
	}
	return sums[0] == sums[1]
}

func withJar(reader handout.Reader, path string, work func(jarsync.Jar) error) error {
	a, err := jar.Open(path, jar.Options{})
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		return pathErr.Err
	} else if err != nil {
		return err
	}
	defer a.Close()
	j, err := reader.Read(a, filepath.Base(path))
	if err != nil {
		return err
	}
	return work(j)
}

func (p *pushed) publish(ctx context.Context, reader handout.Reader, library *jarsync.Library, bar progress) (result jarsync.Result, err error) {
	err = withJar(reader, p.Path, func(j jarsync.Jar) error {
		p.MD5 = j.MD5
		result, err = bar.track(j, func(j jarsync.Jar) (jarsync.Result, error) { return library.Publish(ctx, j) })
		return err
	})
	return result, err
}
