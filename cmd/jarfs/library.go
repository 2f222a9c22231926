package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"jarfs/resolve/jar"
	jarsync "jarfs/sync"
)

func libraryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "library",
		Short:   "List, verify and remove the library's jars",
		Example: "  jarfs library ls --library hdfs:///lib",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return errors.New("give one of ls, verify, rm and gc") },
	}
	cmd.AddCommand(lsCommand(), verifyCommand(), rmCommand(), gcCommand())
	return cmd
}

type reported interface {
	jarsync.Stored | jarsync.Garbage | verified | string
}

// A report is what a command on the library prints: the text, or with --json the rest.
type report[T reported] struct {
	Version int    `json:"version"`
	Library string `json:"library"`
	Files   []T    `json:"files"`

	text strings.Builder
}

// add takes a line that ends in the file's path.
func (r *report[T]) add(file T, line, path string) {
	r.Files = append(r.Files, file)
	r.text.WriteString(line + "  " + jar.Quote(path) + "\n")
}

// onLibrary completes a command. What work has reported is printed even if it then fails.
func onLibrary[T reported](
	cmd *cobra.Command, work func(ctx context.Context, library *jarsync.Library, args []string, r *report[T]) error,
) *cobra.Command {
	var flags libraryFlags
	var asJSON bool
	flags.add(cmd, "")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error { return flags.check(cmd) }
	cmd.RunE = doing(func(_ *cobra.Command, args []string) error {
		return flags.with("", func(library *jarsync.Library) error {
			ctx, stop := untilSignal()
			defer stop()
			r := &report[T]{Version: libraryJSON, Library: library.String(), Files: []T{}}
			err := work(ctx, library, args, r)
			if asJSON && (err == nil || len(r.Files) > 0) {
				return errors.Join(err, jsonOut().Encode(r))
			}
			_, printErr := fmt.Print(r.text.String())
			return errors.Join(err, printErr)
		})
	})
	return cmd
}

func sizeAndTime(size int64, t time.Time) string {
	return fmt.Sprintf("%10d  %s", size, t.Local().Format(time.DateTime))
}

func lsCommand() *cobra.Command {
	return onLibrary(&cobra.Command{
		Use:     "ls",
		Short:   "List the jars and the pins",
		Long:    "List the jars and the pins: the MD5 on record, the size, and when a jar was written or a pin last handed out.",
		Example: "  jarfs library ls --library hdfs:///lib",
		Args:    cobra.NoArgs,
	}, func(ctx context.Context, library *jarsync.Library, _ []string, r *report[jarsync.Stored]) error {
		jars, err := library.List(ctx)
		if err != nil {
			return err
		}
		for _, j := range jars {
			sum := "-"
			if j.MD5 != nil {
				sum = j.MD5.String()
			}
			r.add(j, fmt.Sprintf("%-32s  %s", sum, sizeAndTime(j.Size, j.Time)), j.Path)
		}
		return nil
	})
}

func rmCommand() *cobra.Command {
	return onLibrary(&cobra.Command{
		Use:     "rm NAME...",
		Short:   "Remove jars and their sidecars",
		Long:    "Remove jars and their sidecars. Their pins stay, for the jobs that have them, unless NAME is a pin's path.",
		Example: "  jarfs library rm --library hdfs:///lib app.jar",
		Args: func(_ *cobra.Command, names []string) error {
			if len(names) == 0 {
				return errors.New("name the jars to remove")
			}
			return nil
		},
	}, func(ctx context.Context, library *jarsync.Library, names []string, r *report[string]) error {
		var errs []error
		for _, name := range names {
			err := library.Remove(ctx, name)
			if errs = append(errs, err); err == nil {
				r.add(name, "removed", name)
			} else if errors.Is(err, jarsync.ErrUnavailable) || ctx.Err() != nil {
				break
			}
		}
		return errors.Join(errs...)
	})
}
