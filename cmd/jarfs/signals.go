package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// heeded leaves out the signals that our caller had us ignore, as nohup does. A child must inherit that.
func heeded(signals ...os.Signal) []os.Signal { return slices.DeleteFunc(signals, signal.Ignored) }

// untilSignal returns a context that ends when we are asked to, so that there is time to tidy up.
func untilSignal() (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, heeded(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)...)
	go func() {
		select {
		case sig := <-signals:
			cancel(signalled(sig.(syscall.Signal)))
		case <-ctx.Done():
		}
	}()
	return ctx, func() { signal.Stop(signals); cancel(nil) }
}

// signalled is the cause of work that a signal has ended.
type signalled syscall.Signal

func (s signalled) Error() string      { return "stopped by " + unix.SignalName(syscall.Signal(s)) }
func (s signalled) status() exitStatus { return exitStatus(128 + s) } // as a shell has it

// exit dies of a Ctrl-C, since a shell goes on with its script after a command that only exits.
func (s exitStatus) exit() {
	if s == signalled(syscall.SIGINT).status() && inForeground() {
		signal.Reset(syscall.SIGINT)
		runtime.LockOSThread()
		_ = unix.Tgkill(os.Getpid(), unix.Gettid(), syscall.SIGINT) // which arrives before it returns
	}
	os.Exit(int(s))
}

// runChild runs cmd on our own standard files, passes signals on to it, and returns its exitStatus.
// It does not start cmd once ctx, from untilSignal, has ended.
func runChild(ctx context.Context, cmd *exec.Cmd) error {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, heeded(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2)...)
	defer signal.Stop(signals)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case sig := <-signals:
			// The terminal has sent these to the child too, and a second Ctrl-C ends a Hive or Spark shell.
			if sig != syscall.SIGINT && sig != syscall.SIGQUIT || !inForeground() {
				_ = cmd.Process.Signal(sig) // it may just have ended
			}
		case err := <-done:
			exit, ok := errors.AsType[*exec.ExitError](err)
			if !ok {
				return err
			}
			if status := exit.Sys().(syscall.WaitStatus); status.Signaled() {
				return signalled(status.Signal()).status()
			}
			return exitStatus(exit.ExitCode())
		}
	}
}

func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	group, err := unix.IoctlGetUint32(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && int(group) == syscall.Getpgrp()
}
