package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"jarfs/internal/source"
	jarsync "jarfs/sync"
)

// libraryFlags name a library, and say how to reach it.
type libraryFlags struct {
	url string
	source.Transfer
}

// add takes the text for a default that comes before the usual ones.
func (f *libraryFlags) add(cmd *cobra.Command, firstDefault string) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.url, "library", "", "the library's hdfs:// `URL` or directory (default: "+firstDefault+"$JARFS_LIBRARY, ~/.local/share/jarfs/library)")
	flags.DurationVar(&f.Timeout, "timeout", source.DefaultTimeout, "how long a transfer may make no progress")
}

func (f *libraryFlags) addForUploads(cmd *cobra.Command, firstDefault string) {
	f.add(cmd, firstDefault)
	cmd.Flags().IntVar(&f.Replication, "replication", 0, "keep `N` replicas of each file that is uploaded to HDFS (default: dfs.replication)")
}

func (f *libraryFlags) check(cmd *cobra.Command) error {
	const mostReplicas = 512 // dfs.replication.max
	if f.Timeout <= 0 {
		return errors.New("--timeout must be above zero, such as 30s")
	}
	if cmd.Flags().Changed("replication") && (f.Replication < 1 || f.Replication > mostReplicas) {
		return fmt.Errorf("--replication must be from 1 to %d", mostReplicas)
	}
	return notEmpty(cmd, "library")
}

// notEmpty keeps an unset shell variable from quietly selecting the default.
func notEmpty(cmd *cobra.Command, name string) error {
	if flag := cmd.Flag(name); flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
		return fmt.Errorf("--%s is empty; give it a value, or leave it out", name)
	}
	return nil
}

// with runs work on the library, which is fallback or else the default if the flag is not given.
func (f *libraryFlags) with(fallback string, work func(*jarsync.Library) error) error {
	library, err := source.OpenLibrary(cmp.Or(f.url, fallback), f.Transfer)
	if err != nil {
		return fmt.Errorf("--library: %w", err)
	}
	defer func() { _ = library.Close() }() // every write has had its answer
	return work(library)
}
