package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// linkedVersion is what scripts/version printed, if make built this.
var linkedVersion string

func version() string {
	if linkedVersion != "" {
		return linkedVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "unknown"
}

func versionText() string {
	return fmt.Sprintf("%s (%s, %s/%s)", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version of jarfs, and of the Go that built it",
		Example: "  jarfs version",
		Args:    cobra.NoArgs,
		RunE: doing(func(*cobra.Command, []string) error {
			_, err := fmt.Println("jarfs version", versionText()) // as cobra answers --version
			return err
		}),
	}
}
