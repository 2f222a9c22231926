package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"jarfs/internal/source"
	"jarfs/internal/workspace"
	"jarfs/resolve"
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
