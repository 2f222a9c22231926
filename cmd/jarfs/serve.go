package main

import (
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"

	jarfuse "jarfs/fs"
	"jarfs/internal/workspace"
)

// libraryPatience is long enough to hear of a refused connection, and short enough not to notice.
const libraryPatience = 200 * time.Millisecond

// serve mounts, calls ready, and returns when the mount has ended.
func serve(config workspace.Config, ready func(warnings []string)) (err error) {
	logFile := &logFile{path: config.LogFile}
	log := slog.New(slog.NewTextHandler(logFile, nil))
	collectLate(paceTightly)
	ws, err := workspace.Open(config, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, ws.Close()) }()
	if err := checkOutside("the library", ws.Library(), config.Mount); err != nil { // it may be the last mount's
		return err
	}
	if err := logFile.open(); err != nil {
		return err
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
	notify(daemon.SdNotifyReady, config, log)
	returnMemory()

	select {
	case err := <-done:
		notify(daemon.SdNotifyStopping, config, log)
		return err
	case sig := <-signals:
		log.Info("unmounting; running copies and open files go on, unless a second signal comes", "signal", sig)
	}
	notify(daemon.SdNotifyStopping, config, log)
	detach := sync.OnceFunc(func() {
		if err := server.Detach(); err != nil {
			log.Error("unmounting", "cause", err)
		}
	})
	go func() {
		sig := <-signals
		log.Error("ending at once; running copies fail", "signal", sig)
		detach()
		signalled(sig.(syscall.Signal)).status().exit() // which loses nothing that was acknowledged
	}()
	server.Drain()
	detach()
	return <-done
}

// notify tells systemd, if it has started us. A server in the background is not its main process.
func notify(state string, config workspace.Config, log *slog.Logger) {
	if config.LogFile != "" {
		return
	}
	if _, err := daemon.SdNotify(false, state); err != nil {
		log.Error("notifying systemd", "cause", err)
	}
}
