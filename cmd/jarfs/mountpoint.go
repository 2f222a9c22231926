package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	jarfuse "jarfs/fs"
	"jarfs/internal/source"
	"jarfs/internal/workspace"
	"jarfs/internal/xdg"
)

func oneMount(cmd *cobra.Command, args []string) error {
	if len(args) != 1 || args[0] == "" {
		return fmt.Errorf("%s takes one MOUNT, the directory of the mount", cmd.Name())
	}
	return nil
}

// realPath resolves the links in path, which need not exist. Unlike filepath.EvalSymlinks it never
// stats the last element, which a dead mount would refuse and a stuck one would never answer.
func realPath(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		absolute, err := source.Absolute(path)
		if err != nil || absolute == "/" {
			return absolute, err
		}
		parent, err := filepath.EvalSymlinks(filepath.Dir(absolute))
		if errors.Is(err, os.ErrNotExist) {
			parent, err = realPath(filepath.Dir(absolute))
		}
		if err != nil {
			return "", err
		}
		resolved := filepath.Join(parent, filepath.Base(absolute))
		if path, _ = os.Readlink(resolved); path == "" {
			return resolved, nil
		} else if !filepath.IsAbs(path) {
			path = parent + "/" + path
		}
	}
	return "", fmt.Errorf("%s: %w", path, syscall.ELOOP)
}

// clearMountPoint makes sure that no other mount of ours is at dir.
func clearMountPoint(dir string) error {
	switch state, err := jarfuse.Inspect(dir); {
	case err != nil:
		return err
	case state == jarfuse.Mounted:
		return fmt.Errorf("%s is already mounted; run 'jarfs unmount' on it first", dir)
	case state == jarfuse.Dead:
		return jarfuse.Unmount(dir, true)
	}
	return nil
}

func checkEmpty(dir string) error {
	files, err := os.ReadDir(dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err == nil && len(files) > 0 {
		err = fmt.Errorf("%s is not empty, and a mount would hide its files; choose an empty or new directory", dir)
	}
	return err
}

var errDead = errors.New("its jarfs process has ended")

// readStatus takes the real path of a mount.
func readStatus(mount string) (status workspace.Status, err error) {
	switch state, err := jarfuse.Inspect(mount); {
	case err != nil:
		return status, err
	case state == jarfuse.Unmounted:
		return status, fmt.Errorf("%s is %w", mount, jarfuse.ErrNotMounted)
	case state == jarfuse.Dead:
		return status, fmt.Errorf("%s is mounted, but %w; mount it again, or unmount it", mount, errDead)
	}
	text, err := os.ReadFile(filepath.Join(mount, workspace.StatusJSON))
	if err == nil {
		err = json.Unmarshal(text, &status)
	}
	if err == nil && !isOurs(mount) {
		// Another user's word must not choose where we write.
		status.Mount = mount
		status.Cache, _ = xdg.Cache() // only warm needs one, and says so
	}
	return status, err
}

// isOurs takes the real path of a mount.
func isOurs(mount string) bool {
	owner, err := jarfuse.Owner(mount)
	return err == nil && owner == os.Getuid()
}
