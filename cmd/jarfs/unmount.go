package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	jarfuse "jarfs/fs"
	"jarfs/internal/workspace"
)

func unmountCommand() *cobra.Command {
	var lazy bool
	cmd := &cobra.Command{
		Use:     "unmount MOUNT",
		Aliases: []string{"umount"},
		Short:   "Wait for running uploads, then unmount",
		Example: "  jarfs unmount mnt",
		Args:    oneMount,
		RunE:    doing(func(cmd *cobra.Command, args []string) error { return unmount(cmd.Context(), args[0], lazy) }),
	}
	cmd.Flags().BoolVar(&lazy, "lazy", false, "detach at once, even if busy; jarfs serves the open files until they are closed")
	return cmd
}

func unmount(ctx context.Context, given string, lazy bool) error {
	mount, err := realPath(given)
	if err != nil {
		return err
	}
	if lazy || !isOurs(mount) { // a running copy keeps another user's busy
		err = jarfuse.Unmount(mount, lazy)
	} else {
		err = unmountWhenIdle(ctx, mount)
	}
	if errors.Is(err, jarfuse.ErrBusy) {
		return explainBusy(err, mount)
	}
	return err
}

func unmountWhenIdle(ctx context.Context, mount string) error {
	// A copy that has just had its answer needs a moment to let go of the mount.
	const grace = time.Second
	named := map[string]bool{}
	for lastUpload := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		status, err := readStatus(mount)
		if errors.Is(err, errDead) {
			return jarfuse.Unmount(mount, true)
		} else if err != nil {
			return err
		}
		for _, name := range status.Uploading {
			if lastUpload = time.Now(); !named[name] {
				named[name] = true
				fmt.Fprintf(os.Stderr, "jarfs: waiting for the upload of %q\n", name)
			}
		}
		if len(status.Uploading) > 0 {
			continue
		}
		switch err := jarfuse.Unmount(mount, false); {
		case err == nil:
			return awaitServer(ctx, status)
		case !errors.Is(err, jarfuse.ErrBusy) || time.Since(lastUpload) > grace:
			return err
		}
	}
}

// awaitServer lets a mount follow an unmount at once.
func awaitServer(ctx context.Context, status workspace.Status) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if errors.Is(workspace.AwaitRelease(ctx, status.State), context.DeadlineExceeded) {
		warn([]string{fmt.Sprintf("process %d still serves this mount elsewhere, such as in a container", status.Pid)})
	}
	return nil
}
