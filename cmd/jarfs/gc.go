package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/xhit/go-str2duration/v2"

	jarsync "jarfs/sync"
)

func gcCommand() *cobra.Command {
	var given string
	var age time.Duration
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "gc --unused-for AGE",
		Short: "Remove the pins that are no longer handed out, and abandoned temporary files",
		Long: `Remove the pins that have not been handed out for AGE, and the temporary files that nobody has
touched for an hour. It never removes a NAME.jar, or a pin of a prepare that is running.

AGE must be longer than any job waits and runs, since a node fetches a jar when it first needs it.`,
		Example: "  jarfs library gc --unused-for 30d --library hdfs:///lib",
		Args: func(cmd *cobra.Command, args []string) (err error) {
			if given == "" {
				return errors.New("say how long a pin must have been unused, such as --unused-for 30d")
			}
			if age, err = str2duration.ParseDuration(given); err != nil || age < 0 {
				return fmt.Errorf("--unused-for is a time such as 30d, 2w, 12h or 90m (minutes), and not %q", given)
			}
			return cobra.NoArgs(cmd, args)
		},
	}
	cmd.Flags().StringVar(&given, "unused-for", "", "the `AGE`, such as 30d, 2w or 12h")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only say what would be removed")
	return onLibrary(cmd, func(ctx context.Context, library *jarsync.Library, _ []string, r *report[jarsync.Garbage]) error {
		verb := "removed"
		if dryRun {
			verb = "would remove"
		}
		garbage, err := library.Collect(ctx, age, dryRun)
		for _, g := range garbage {
			r.add(g, verb+"  "+sizeAndTime(g.Size, g.Time), g.Path)
		}
		return err
	})
}
