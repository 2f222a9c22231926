package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"jarfs/internal/source"
	"jarfs/internal/workspace"
	"jarfs/resolve"
	"jarfs/resolve/jar"
	jarsync "jarfs/sync"
)

const classPathHelp = `CP is a class path: jars, class directories, 'dir/*', 'dir/*.jar', and file: and hdfs: URLs, joined
by ':' or ','. @FILE reads them from a file. Quote wildcards, so that the shell leaves them alone.`

var layerFlagNames = []string{"parent", "child", "order", "protect", "release"}

// layerFlags describe a loader chain.
type layerFlags struct {
	parents, children, protect []string
	order, release             string

	layers source.Layers // as far as check has filled it in
}

func (f *layerFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.parents, "parent", nil, "the class path `CP` of a parent loader; repeat it for a longer chain, outermost first")
	flags.StringArrayVar(&f.children, "child", nil, "the class path `CP` of the innermost loader; a repeat appends to it")
	flags.StringVar(&f.order, "order", workspace.ParentFirst, "the `ORDER` in which the child asks: parent-first or child-first")
	flags.StringArrayVar(&f.protect, "protect", nil, "a package `PREFIX` that stays parent-first under child-first; repeat it, or give a list")
	flags.StringVar(&f.release, "release", "", "the Java version `N` for multi-release jars (default: that of your java)")
}

func (f *layerFlags) given() bool { return len(f.parents)+len(f.children) > 0 }

// check finds what is wrong with the command line itself.
func (f *layerFlags) check(cmd *cobra.Command) (err error) {
	if arg := f.stray(cmd); arg != "" {
		return fmt.Errorf("%q belongs to no flag; if the shell expanded a wildcard, quote it: --parent %s", arg, jar.Quote("'"+filepath.Dir(arg)+"/*'"))
	}
	if f.layers.ChildFirst = f.order == workspace.ChildFirst; !f.layers.ChildFirst && f.order != workspace.ParentFirst {
		return fmt.Errorf("--order is %s or %s, and not %q", workspace.ParentFirst, workspace.ChildFirst, f.order)
	}
	if f.layers.Protect, err = resolve.ParsePrefixes(f.protect...); err != nil {
		return fmt.Errorf("--protect: %w", err)
	}
	if !cmd.Flag("release").Changed {
		f.layers.Release = source.FindRelease()
	} else if f.layers.Release, err = source.ParseRelease(f.release); err != nil {
		return fmt.Errorf("--release: %w", err)
	}
	return nil
}

// stray returns an argument that an unquoted dir/* has left, and that would be taken for a NAME, a CLASS
// or a MOUNT: a jar, or another file beside the one that the flag got.
func (f *layerFlags) stray(cmd *cobra.Command) string {
	args := cmd.Flags().Args()
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args = args[:dash]
	}
	given := slices.Concat(f.parents, f.children)
	for _, arg := range args {
		dir := filepath.Dir(arg)
		beside := dir != "." && slices.ContainsFunc(given, func(first string) bool {
			_, err := os.Lstat(first)
			return err == nil && filepath.Dir(first) == dir
		})
		if (beside || jarsync.IsJar(arg)) && isListedFile(arg) {
			return arg
		}
	}
	return ""
}

// isListedFile asks the directory above path, since a MOUNT that is stuck would never answer.
func isListedFile(path string) bool {
	children, _ := os.ReadDir(filepath.Dir(path)) // the shell could not have listed it either
	return slices.ContainsFunc(children, func(child os.DirEntry) bool {
		return child.Name() == filepath.Base(path) && (child.Type().IsRegular() || !child.IsDir() && jarsync.IsJar(path))
	})
}

func (f *layerFlags) parse() (layers source.Layers, err error) {
	layers = f.layers
	for _, text := range f.parents {
		patterns, err := source.Parse(text)
		if err != nil {
			return layers, fmt.Errorf("--parent: %w", err)
		}
		layers.Parents = append(layers.Parents, patterns)
	}
	if f.children != nil {
		if layers.Child, err = source.Parse(f.children...); err != nil {
			return layers, fmt.Errorf("--child: %w", err)
		}
	}
	return layers, nil
}
