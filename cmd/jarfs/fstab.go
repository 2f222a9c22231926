package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	jarfuse "jarfs/fs"
	"jarfs/internal/workspace"
)

// fstabHelper is the name under which mount(8) runs us for the type jarfs.
const fstabHelper = "mount.jarfs"

// The exit statuses of mount(8).
const (
	exitMountUsage  = 1
	exitMountFailed = 32
)

// isFstabHelper lets serve through, since a helper that is a copy and no link starts it under this name.
func isFstabHelper(args []string) bool {
	return filepath.Base(args[0]) == fstabHelper && (len(args) < 2 || args[1] != "serve")
}

type fstabFlags struct {
	options      []string
	sloppy, fake bool
	namespace    string
}

func fstabCommand() *cobra.Command {
	var f fstabFlags
	cmd := &cobra.Command{
		Use:   fstabHelper + " jarfs MOUNT [-sfnv] [-o OPTIONS]",
		Short: "Mount jarfs for mount(8) and fstab",
		Long: `mount(8) runs this for the type jarfs. The OPTIONS are the flags of 'jarfs mount' without their
dashes, such as parent=CP or allow_other, and these:

  ro               the same as read_only
  env.NAME=VALUE   set a variable, such as HADOOP_CONF_DIR or JAVA_HOME

Paths are absolute, and a value with a comma goes in double quotes. The caller's variables are not
used, so a line of fstab means the same at boot and in a shell.

The exit status is 0 when MOUNT is mounted, 1 for wrong usage and 32 on a failure.`,
		Example: `  mount -t jarfs -o 'parent=/opt/spark/jars/*,library=hdfs:///lib' jarfs /mnt/spark`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 || args[1] == "" {
				return errors.New("give the word jarfs, and the directory of the mount")
			}
			// mount(8) makes the word a path if its working directory has such a file.
			if source := filepath.Base(args[0]); source != "jarfs" && source != "none" {
				return fmt.Errorf("the source is the word jarfs, and not %q; name the jars in the options, as parent=CP", args[0])
			}
			if f.namespace != "" {
				return errors.New("-N is not supported; run mount under nsenter")
			}
			return nil
		},
		RunE:                  func(cmd *cobra.Command, args []string) error { return f.mount(cmd.Context(), args[1]) },
		DisableFlagsInUseLine: true,
		SilenceErrors:         true,
		SilenceUsage:          true,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVarP(&f.options, "options", "o", nil, "the `OPTIONS`, joined by commas")
	flags.BoolVarP(&f.sloppy, "sloppy", "s", false, "skip unknown options, with a warning")
	flags.BoolVarP(&f.fake, "fake", "f", false, "check the options, and mount nothing")
	flags.BoolP("no-mtab", "n", false, "ignored")
	flags.BoolP("verbose", "v", false, "ignored")
	flags.StringP("type", "t", "", "a `TYPE`, which is ignored")
	flags.StringVarP(&f.namespace, "namespace", "N", "", "")
	flags.Lookup("namespace").Hidden = true
	return cmd
}

func (f *fstabFlags) mount(ctx context.Context, given string) error {
	mount := mountCommand()
	options := fstabOptions{flags: mount.Flags(), sloppy: f.sloppy, variables: map[string]string{}}
	if err := options.parse(f.options); err != nil {
		return err
	}
	dir, err := realPath(given)
	if err != nil {
		return failure{err}
	}
	if err := resetEnvironment(options.variables); err != nil {
		return failure{err}
	}
	if err := mount.PreRunE(mount, []string{dir}); err != nil || f.fake {
		return err
	}
	if state, _ := jarfuse.Inspect(dir); state == jarfuse.Mounted { // mount reports any other error
		say(dir + " is already mounted; unmount it to change its options")
		return nil
	}
	awaitLastServer(ctx, mount.Flag("state").Value.String(), dir)
	return mount.RunE(mount, []string{dir})
}

// awaitLastServer lets a mount follow umount(8), which returns before the server has let go of its state.
func awaitLastServer(ctx context.Context, givenState, mount string) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if state, err := stateDir(givenState, mount); err == nil {
		_ = workspace.AwaitRelease(ctx, state) // mount says what is wrong
	}
}
