package main

import (
	"github.com/spf13/cobra"

	"jarfs/internal/launch"
)

// sparkDriverCommand is what spark-class runs, under run and warm, in place of the command that it built.
func sparkDriverCommand() *cobra.Command {
	return &cobra.Command{
		Use:                launch.SparkDriverCommand + " DIR COMMAND...",
		Hidden:             true,
		DisableFlagParsing: true,
		Args:               cobra.MinimumNArgs(2),
		RunE: doing(func(_ *cobra.Command, args []string) error {
			command, err := launch.SparkDriver(args[0], args[1:])
			if err != nil {
				return err
			}
			return become(command)
		}),
	}
}
