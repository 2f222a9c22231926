package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"jarfs/resolve"
)

// chainFlags are for the commands that take either a mount or layers.
type chainFlags struct {
	mount  string
	layers layerFlags
}

func (f *chainFlags) add(cmd *cobra.Command) {
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVar(&f.mount, "mount", "", "take the chain of the mount at `MOUNT`, with its staged jars")
	f.layers.add(cmd)
}

func (f *chainFlags) check(cmd *cobra.Command) error {
	if f.mount != "" {
		if i := slices.IndexFunc(layerFlagNames, cmd.Flags().Changed); i >= 0 {
			return fmt.Errorf("a mount has its own layers; give either --mount or --%s", layerFlagNames[i])
		}
		return nil
	}
	if !f.layers.given() {
		return errors.New("give --mount MOUNT, or a chain with --parent, --child or both")
	}
	return f.layers.check(cmd)
}

// An openChain is what the flags name.
type openChain struct {
	view     *resolve.View
	warnings []string          // never nil
	fetched  map[string]string // as source.Loaders has it
	outdated bool              // as workspace.Status has it

	library     string // the mount's, or ""
	replication int
	notOurs     bool // the mount is another user's
}

// open opens the jars, and prints the warnings. The timeout is for those on HDFS.
func (f *chainFlags) open(timeout time.Duration) (c openChain, err error) {
	if f.mount != "" {
		c, err = openMounted(f.mount)
	} else {
		c, err = f.openLayers(timeout)
	}
	c.warnings = append([]string{}, c.warnings...)
	warn(c.warnings)
	return c, err
}

func (f *chainFlags) openLayers(timeout time.Duration) (c openChain, err error) {
	layers, err := f.layers.parse()
	if err != nil {
		return c, err
	}
	loaders, err := layers.Open("", timeout)
	if err != nil {
		return c, err
	}
	view := resolve.NewView(loaders.Chain(), 0)
	return openChain{view: view, fetched: loaders.Fetched, warnings: slices.Concat(loaders.Warnings, layers.Release.Warnings(view.Order()))}, nil
}

func openMounted(given string) (c openChain, err error) {
	mount, err := realPath(given)
	if err != nil {
		return c, err
	}
	// A jar may go between the reading of the list and its opening.
	for tries := 5; ; tries-- {
		status, err := readStatus(mount)
		if err != nil {
			return c, err
		}
		chain, err := status.Chain()
		if err == nil {
			return openChain{resolve.NewView(chain, 0), status.ChainWarnings, status.Fetched, status.Outdated, status.Library, status.Replication, !isOurs(mount)}, nil
		} else if tries == 1 || status.Outdated {
			return c, fmt.Errorf("opening the mount's jars: %w", err)
		}
	}
}
