package main

import (
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	jarfuse "jarfs/fs"
	"jarfs/internal/workspace"
)

// libraryPatience is long enough to hear of a refused connection, and short enough not to notice.
const libraryPatience = 200 * time.Millisecond

// serve mounts, calls ready, and returns when the mount has ended.
func serve(config workspace.Config, ready func(warnings []string)) (err error) {
	log := slog.New(slog.NewTextHandler(os.Stderr, nil))
	collectLate(paceTightly)
	ws, err := workspace.Open(config, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, ws.Close()) }()
	if err := checkOutside("--library", ws.Library(), config.Mount); err != nil {
		return err
	}
	if config.LogFile != "" {
		if err := logTo(config.LogFile); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(config.Mount, 0o755); err != nil {
		return err
	}
	if err := os.Chdir("/"); err != nil { // or the caller's directory could never be unmounted
		return err
	}

	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	signal.Ignore(syscall.SIGPIPE) // the mount outlives its caller
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	server, err := jarfuse.Mount(ws, log)
	if err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- server.Serve() }()
	go func() {
		for range hangups {
			ws.Reindex()
		}
	}()
	warnings := ws.Warnings(libraryPatience)
	if config.AllowOther {
		warnings = append(warnings, ws.Sharing().Warnings()...)
	}
	ready(warnings)
	returnMemory()

	select {
	case err := <-done:
		return err
	case sig := <-signals:
		log.Info("unmounting; running copies and open files go on, unless a second signal comes", "signal", sig)
	}
	if err := server.Detach(); err != nil {
		log.Error("unmounting", "cause", err)
	}
	signal.Stop(signals) // the next one ends the process, which loses nothing that was acknowledged
	return <-done
}
