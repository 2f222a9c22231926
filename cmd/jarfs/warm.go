package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"jarfs/internal/launch"
)

func warmCommand() *cobra.Command {
	var limitText string
	var settings launch.Settings
	cmd := &cobra.Command{
		Use:   "warm MOUNT -- COMMAND...",
		Short: "Run a command as run does, and make later starts fast",
		Long: `Run the command once. Then merge the classes of the parents' jars into the cache, and archive those
that it loaded. From then on 'jarfs run' and java @MOUNT/.jarfs/args use the archive, for any job
and on any mount of those parents, until one of their jars or the JDK changes.`,
		Example: `  jarfs warm mnt -- spark-sql -e 'select 1'
  jarfs warm mnt -- java com.example.Job`,
		Args: func(cmd *cobra.Command, args []string) (err error) {
			text := cmp.Or(limitText, os.Getenv("JARFS_CACHE_LIMIT"), "5GB")
			if settings.Limit, err = humanize.ParseBytes(text); err != nil {
				return fmt.Errorf("the cache limit is a size such as 5GB or 800MiB, and not %q", text)
			}
			for _, pattern := range settings.Keep {
				if _, err := filepath.Match(pattern, ""); err != nil || strings.Contains(pattern, "/") {
					return fmt.Errorf("--keep takes a pattern for a jar's file name, such as 'jruby-*', and not %q", pattern)
				}
			}
			return mountAndCommand(cmd, args)
		},
		RunE: doing(func(_ *cobra.Command, args []string) error { return warm(args[0], args[1:], settings) }),
	}
	cmd.Flags().StringVar(&limitText, "cache-limit", "", "prune the warmed files of all mounts to `SIZE` (default: $JARFS_CACHE_LIMIT, or 5GB)")
	cmd.Flags().StringArrayVar(&settings.Keep, "keep", nil, "don't merge the jars whose file name matches `GLOB`; repeat it for more")
	cmd.SetFlagErrorFunc(suggestDash)
	return cmd
}

func warm(mount string, args []string, settings launch.Settings) (err error) {
	plan, err := readPlan(mount)
	if err != nil {
		return err
	}
	ctx, stop := untilSignal()
	defer stop()
	if plan.Training, err = os.MkdirTemp("", "jarfs-warm-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(plan.Training)) }()
	command, err := plan.Command(args)
	if err != nil {
		return err
	}
	if err := runToEnd(ctx, command); err != nil {
		say("nothing is warmed, since the command failed")
		return err
	}
	// A signal so far has been the command's to act on, as a Ctrl-C in spark-shell is.
	ctx, stop = untilSignal()
	defer stop()
	var screen stages
	warming, size, err := plan.Warm(ctx, settings, screen.begin)
	if screen.end(); err == nil {
		say(fmt.Sprintf("warmed; it takes %s in %s", humanize.Bytes(size), plan.Cache))
	}
	if warming.Unused != "" {
		warn([]string{"starts can't use the archive yet: " + warming.Unused})
	}
	return err
}
