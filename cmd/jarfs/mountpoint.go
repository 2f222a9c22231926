package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	jarfuse "jarfs/fs"
	"jarfs/internal/source"
	"jarfs/internal/workspace"
)

func oneMount(cmd *cobra.Command, args []string) error {
	if len(args) != 1 || args[0] == "" {
		return fmt.Errorf("%s takes one MOUNT, the directory of the mount", cmd.Name())
	}
	return nil
}

// realPath resolves the links in as much of path as exists, so that a directory has one name before
// and after it is made, and while a dead mount covers it.
func realPath(path string) (string, error) {
	path, err := source.Absolute(path)
	if err != nil {
		return "", err
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved, nil
	}
	parent, err := realPath(filepath.Dir(path))
	return filepath.Join(parent, filepath.Base(path)), err
}

// checkOutside keeps the server from needing a file that only it could serve.
func checkOutside(flag, path, mount string) error {
	if !filepath.IsAbs(path) {
		return nil // a URL
	}
	path, err := realPath(path)
	if err == nil && strings.HasPrefix(path+"/", mount+"/") {
		err = fmt.Errorf("%s %s is inside the mount point; choose a directory outside it", flag, path)
	}
	return err
}

// clearMountPoint makes sure that a mount at dir would hide nothing.
func clearMountPoint(dir string) error {
	switch state, err := jarfuse.Inspect(dir); {
	case err != nil:
		return err
	case state == jarfuse.Mounted:
		return fmt.Errorf("%s is already mounted; run 'jarfs unmount' on it first", dir)
	case state == jarfuse.Dead:
		if err := jarfuse.Unmount(dir, true); err != nil {
			return err
		}
	}
	files, err := os.ReadDir(dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err == nil && len(files) > 0 {
		err = fmt.Errorf("%s is not empty, and a mount would hide its files; choose an empty or new directory", dir)
	}
	return err
}

var errDead = errors.New("its jarfs process has ended")

// findMount returns the real path of a live mount.
func findMount(given string) (string, error) {
	dir, err := realPath(given)
	if err != nil {
		return "", err
	}
	switch state, err := jarfuse.Inspect(dir); {
	case err != nil:
		return dir, err
	case state == jarfuse.Unmounted:
		return dir, fmt.Errorf("%s is not a jarfs mount", dir)
	case state == jarfuse.Dead:
		return dir, fmt.Errorf("%s is mounted, but %w; mount it again, or unmount it", dir, errDead)
	}
	return dir, nil
}

func readStatus(mount string) (status workspace.Status, err error) {
	text, err := os.ReadFile(filepath.Join(mount, workspace.StatusJSON))
	if err != nil {
		return status, err
	}
	err = json.Unmarshal(text, &status)
	return status, err
}
