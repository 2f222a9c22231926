package main

import (
	"errors"
	"os"
	"os/user"
	"strconv"
)

const systemPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// findHome is for a service, to which systemd gives no HOME. If it finds none, whatever needs one says so.
func findHome() {
	if os.Getenv("HOME") != "" {
		return
	}
	if me, err := user.LookupId(strconv.Itoa(os.Getuid())); err == nil {
		_ = os.Setenv("HOME", me.HomeDir) // it has no NUL
	}
}

// resetEnvironment leaves nothing of the caller's: no variable but those given, and not its directory.
func resetEnvironment(variables map[string]string) error {
	os.Clearenv()
	errs := []error{os.Chdir("/"), os.Setenv("PATH", systemPath)}
	for name, value := range variables {
		errs = append(errs, os.Setenv(name, value))
	}
	findHome()
	return errors.Join(errs...)
}
