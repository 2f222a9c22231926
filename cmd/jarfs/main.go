// Command jarfs mounts a chain of JVM class loaders as one directory.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

const (
	exitFailed = 1
	exitUsage  = 2
	exitFound  = 3
)

// A failure is an error in doing the work. Any other error is in the command line.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// A finding is what a check was asked to look for.
type finding struct{ error }

// An exitStatus is that of a command which jarfs ran, and which has spoken for itself.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// doing marks the errors of a command's body as failures.
func doing(body func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := body(cmd, args); err != nil {
			return failure{err}
		}
		return nil
	}
}

// buildCommands are those that only a build for make has.
var buildCommands []*cobra.Command

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "jarfs",
		Short: "Mount a chain of JVM class loaders as one directory",
		Long: `jarfs shows the jars of a parent and a child class loader as one directory, in the order
that the JVM uses. A jar that is copied into it is uploaded to a shared library if it differs.`,
		Example: `  jarfs mount mnt --parent "$SPARK_HOME/jars/*" --library hdfs:///lib
  cp target/app.jar mnt/
  java -cp mnt com.example.Job
  jarfs unmount mnt`,
		Version:       versionText(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(mountCommand(), unmountCommand(), statusCommand(), whichCommand(), conflictsCommand(),
		runCommand(), warmCommand(), pushCommand(), prepareCommand(), libraryCommand(), serveCommand())
	root.AddCommand(sparkDriverCommand(), versionCommand())
	root.AddCommand(buildCommands...)
	addCompletion(root)
	return root
}

func main() {
	findHome()
	if isFstabHelper(os.Args) {
		execute(fstabCommand(), exitMountFailed, exitMountUsage)
	} else {
		execute(rootCommand(), exitFailed, exitUsage)
	}
}

func execute(root *cobra.Command, onFailure, onWrongUsage int) {
	cmd, err := root.ExecuteC()
	if err == nil {
		return
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		status.exit()
	}
	say(describe(err))
	if sig, ok := errors.AsType[signalled](err); ok {
		sig.status().exit()
	}
	if errors.As(err, new(finding)) {
		os.Exit(exitFound)
	}
	if errors.As(err, new(failure)) {
		os.Exit(onFailure)
	}
	fmt.Fprintf(os.Stderr, "See '%s --help'.\n", cmd.CommandPath())
	os.Exit(onWrongUsage)
}
