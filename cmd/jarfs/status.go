package main

import (
	"os"

	"github.com/spf13/cobra"

	"jarfs/internal/workspace"
)

func statusCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "status MOUNT",
		Short:   "Show a mount's layers, library, staged jars and failures",
		Example: "  jarfs status mnt",
		Args:    oneMount,
		RunE: doing(func(_ *cobra.Command, args []string) error {
			mount, err := realPath(args[0])
			if err != nil {
				return err
			}
			report := workspace.StatusText
			if asJSON {
				report = workspace.StatusJSON
			}
			text, err := readReport(mount, report)
			if err != nil {
				return err
			}
			_, err = os.Stdout.Write(text)
			return err
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print .jarfs/mount.json")
	return cmd
}
