package main

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"jarfs/internal/source"
	"jarfs/internal/workspace"
	"jarfs/internal/xdg"
)

type mountFlags struct {
	layers     layerFlags
	library    libraryFlags
	state      string
	readOnly   bool
	allowOther bool
	foreground bool
}

func mountCommand() *cobra.Command {
	var f mountFlags
	cmd := &cobra.Command{
		Use:     "mount MOUNT [--parent CP]... [--child CP]...",
		Short:   "Show a loader chain at MOUNT",
		Long:    "Show a loader chain at MOUNT, and return once it answers.\n\n" + classPathHelp,
		Example: `  jarfs mount mnt --parent "$SPARK_HOME/jars/*" --child target/classes --library hdfs:///lib`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 && f.layers.given() {
				return fmt.Errorf("mount takes one MOUNT, and got %d arguments; if the shell expanded a wildcard, quote it: --parent 'jars/*'", len(args))
			}
			return oneMount(cmd, args)
		},
		PreRunE: func(cmd *cobra.Command, _ []string) error { return f.check(cmd) },
		RunE:    doing(func(_ *cobra.Command, args []string) error { return f.mount(args[0]) }),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	f.layers.add(cmd)
	f.library.addForUploads(cmd, "the mount's last, ")
	flags.StringVar(&f.state, "state", "", "`DIR` for the staged jars (default: one for each MOUNT, in ~/.local/state/jarfs)")
	flags.BoolVar(&f.readOnly, "read-only", false, "refuse copies, and leave the library alone")
	flags.BoolVar(&f.allowOther, "allow-other", false, "let every user read the mount; only you can stage")
	flags.BoolVarP(&f.foreground, "foreground", "f", false, "stay in the foreground, and log to stderr")
	return cmd
}

func (f *mountFlags) check(cmd *cobra.Command) error {
	if !f.layers.given() {
		return errors.New("there is nothing to show; give --parent, --child or both")
	}
	if err := f.layers.check(cmd); err != nil {
		return err
	}
	return cmp.Or(f.library.check(cmd), notEmpty(cmd, "state"))
}

func (f *mountFlags) mount(dir string) error {
	config, err := f.config(dir)
	if err != nil {
		return err
	}
	if err := clearMountPoint(config.Mount); err != nil {
		return err
	}
	if err := cmp.Or(f.checkOverlap(config), checkEmpty(config.Mount)); err != nil {
		return err
	}
	if f.foreground {
		return serve(config, warn)
	}
	return serveInBackground(config)
}

func (f *mountFlags) config(dir string) (config workspace.Config, err error) {
	config = workspace.Config{Library: f.library.url, Transfer: f.library.Transfer, ReadOnly: f.readOnly}
	if config.Mount, err = realPath(dir); err != nil {
		return config, err
	}
	if f.allowOther && !source.FitsClassPath(config.Mount) {
		return config, fmt.Errorf("other users get jars through the mount, and a class path can't name %q, because of the ':' or line break in it; choose another MOUNT", config.Mount)
	}
	if config.StateDir, err = stateDir(f.state, config.Mount); err != nil {
		return config, err
	}
	config.Layers, err = f.layers.parse()
	config.AllowOther = f.allowOther
	return config, err
}

func stateDir(given, mount string) (string, error) {
	if given != "" {
		return realPath(source.ExpandHome(given))
	}
	home, err := xdg.State()
	if err != nil {
		return "", err
	}
	return realPath(filepath.Join(home, fmt.Sprintf("%.8x", sha256.Sum256([]byte(mount)))))
}
