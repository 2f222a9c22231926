// Package xdg finds jarfs's directories in the user's home. The standard library knows too few
// of them.
package xdg

import (
	"fmt"
	"os"
	"path/filepath"
)

// Data returns the directory for what the user would miss.
func Data() (string, error) { return dir("XDG_DATA_HOME", ".local/share") }

// State returns the directory for what outlives a process and belongs to this machine.
func State() (string, error) { return dir("XDG_STATE_HOME", ".local/state") }

// Cache returns the directory for what can be rebuilt.
func Cache() (string, error) { return dir("XDG_CACHE_HOME", ".cache") }

func dir(variable, inHome string) (string, error) {
	if base := os.Getenv(variable); filepath.IsAbs(base) {
		return filepath.Join(base, "jarfs"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w; set it or %s", err, variable)
	}
	return filepath.Join(home, inHome, "jarfs"), nil
}
