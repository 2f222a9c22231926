package main

import (
	"os"

	"github.com/spf13/cobra"

	"jarfs/internal/launch"
	"jarfs/internal/workspace"
)

func statusCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "status MOUNT",
		Short:   "Show a mount's layers, library, class archives, staged jars and failures",
		Example: "  jarfs status mnt",
		Args:    oneMount,
		RunE: doing(func(_ *cobra.Command, args []string) error {
			mount, err := realPath(args[0])
			if err != nil {
				return err
			}
			status, err := readStatus(mount)
			if err != nil {
				return err
			}
			// The mount's own files lack these, since they change without its knowing.
			warmed := status.Plan().Warmings()
			if asJSON {
				return jsonOut().Encode(struct {
					workspace.Status
					Warmed []launch.Warming `json:"warmed,omitempty"`
				}{status, warmed})
			}
			return status.WriteText(os.Stdout, warmed)
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print .jarfs/mount.json, and what is warmed")
	return cmd
}
