package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"jarfs/internal/launch"
)

// The signal that a process asked to get at its parent's death belongs to its first thread. So that
// is the one to become another program, and only init can hold on to it.
func init() {
	if len(os.Args) > 1 && (os.Args[1] == "run" || os.Args[1] == launch.SparkDriverCommand) {
		runtime.LockOSThread()
	}
}

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run MOUNT -- COMMAND...",
		Short: "Run java or a Spark launcher on a mount's chain",
		Long: `Run java, spark-submit, spark-sql, spark-shell or pyspark on the real jars of a mount, in its order,
and with the class archive if 'jarfs warm' has made one. The staged jars are fixed at the start.

java gets the chain as its class path, and a -cp of your own after it. Spark gets the child's and the
staged jars in --jars, so that the executors have them too.`,
		Example: `  jarfs run mnt -- java -Xmx2g com.example.Job
  jarfs run mnt -- spark-submit --class com.example.Job mnt/app.jar`,
		Args: mountAndCommand,
		RunE: doing(func(_ *cobra.Command, args []string) error {
			plan, err := readPlan(args[0])
			if err != nil {
				return err
			}
			ctx, stop := untilSignal()
			defer stop()
			command, err := plan.Command(args[1:])
			if err != nil {
				return err
			} else if command.Done == nil && ctx.Err() == nil {
				return become(command)
			}
			return runToEnd(ctx, command)
		}),
	}
	cmd.SetFlagErrorFunc(suggestDash)
	return cmd
}

func suggestDash(_ *cobra.Command, err error) error {
	return fmt.Errorf("%w; if that is the command's own, put -- before the command", err)
}

func mountAndCommand(cmd *cobra.Command, args []string) error {
	if cmd.ArgsLenAtDash() != 1 || len(args) < 2 || args[0] == "" {
		return fmt.Errorf("%s takes a MOUNT, then --, and then the command", cmd.Name())
	}
	return nil
}

func readPlan(given string) (plan launch.Plan, err error) {
	mount, err := realPath(given)
	if err != nil {
		return plan, err
	}
	status, err := readStatus(mount)
	if err == nil && status.ClassPath == nil {
		err = fmt.Errorf("%s is served by an older jarfs; unmount it, and mount it again", mount)
	}
	return status.Plan(), err
}

// become leaves no process of ours between the command and its caller.
func become(command launch.Command) error {
	warn(command.Warnings)
	cmd := exec.Cmd{Env: append(os.Environ(), command.Env...)}
	return fmt.Errorf("%s: %w", command.Args[0], syscall.Exec(command.Args[0], command.Args, cmd.Environ()))
}

// runToEnd returns the command's exitStatus if that is not 0.
func runToEnd(ctx context.Context, command launch.Command) error {
	warn(command.Warnings)
	cmd := exec.Command(command.Args[0], command.Args[1:]...)
	cmd.Env = append(os.Environ(), command.Env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} // whoever kills us means the job
	err := runChild(ctx, cmd)
	if command.Done == nil {
		return err
	}
	fault := command.Done()
	if err != nil && fault != nil { // which may be why it failed
		say(fault.Error())
	}
	return cmp.Or(err, fault)
}
