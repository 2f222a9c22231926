package main

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"jarfs/internal/workspace"
)

// Go can't fork, so `mount` starts `jarfs serve`. That reads its Config from stdin, and answers on
// stdout with an outcome. Both are gob, which keeps file names that are not UTF-8.
type outcome struct {
	Err      string
	Warnings []string
}

func serveInBackground(config workspace.Config) error {
	config.LogFile = filepath.Join(config.StateDir, "jarfs.log")
	var request bytes.Buffer
	if err := gob.NewEncoder(&request).Encode(config); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}

	// The server must not hold its caller's pipes and locks open. Kernels before 5.11 lack this call.
	_ = unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC)
	server := exec.Command(self, "serve", config.Mount)
	server.Stdin, server.Stderr = &request, os.Stderr
	answer, err := server.StdoutPipe()
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}

	var o outcome
	if err := gob.NewDecoder(answer).Decode(&o); err != nil {
		return fmt.Errorf("the server ended before it had mounted (%w); see %s", server.Wait(), config.LogFile)
	}
	if o.Err != "" {
		_ = server.Wait() // it has said why
		return errors.New(o.Err)
	}
	warn(o.Warnings)
	return nil
}

func serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "serve MOUNT", // the argument is only for ps to show
		Hidden: true,
		RunE: doing(func(*cobra.Command, []string) error {
			var config workspace.Config
			if err := gob.NewDecoder(os.Stdin).Decode(&config); err != nil {
				return fmt.Errorf("only 'jarfs mount' can start this: %w", err)
			}
			answer := gob.NewEncoder(os.Stdout) // if it fails, nobody is left to tell
			mounted := false
			err := serve(config, func(warnings []string) {
				mounted = true
				// No sooner, since autofs makes all but the mounter's process group wait for the mount.
				_, _ = unix.Setsid() // it fails only for a group's leader
				_ = answer.Encode(outcome{Warnings: warnings})
			})
			if err != nil && !mounted {
				return answer.Encode(outcome{Err: err.Error()})
			}
			return err
		}),
	}
}
