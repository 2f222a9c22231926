package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"jarfs/internal/source"
	"jarfs/resolve/conflict"
)

func whichCommand() *cobra.Command {
	var chain chainFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "which (--mount MOUNT | [--parent CP]... [--child CP]...) NAME...",
		Short: "Show the jar that wins a class or resource, and the copies that it hides",
		Long: `Show the jar that wins a class or resource, and the copies that it hides.

NAME is a class (a.b.C, 'a.b.C$D', a/b/C.class) or the path of a resource.

` + classPathHelp,
		Example: `  jarfs which --mount mnt org.apache.hadoop.hive.ql.metadata.Hive
  jarfs which --parent "$SPARK_HOME/jars/*" --child app.jar log4j2.properties`,
		Args: func(cmd *cobra.Command, names []string) error {
			if len(names) == 0 {
				return errors.New("name a class or a resource")
			}
			return chain.check(cmd)
		},
		RunE: doing(func(_ *cobra.Command, names []string) error { return which(&chain, names, asJSON) }),
	}
	chain.add(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

type whichResult struct {
	Version  int               `json:"version"`
	Files    []conflict.Answer `json:"files"`
	NotFound []string          `json:"notFound"`
	Warnings []string          `json:"warnings"`
}

func which(flags *chainFlags, names []string, asJSON bool) error {
	collectLate(paceAsUsual)
	chain, err := flags.open(source.DefaultTimeout)
	if err != nil {
		return err
	}
	result := whichResult{conflict.Version, []conflict.Answer{}, []string{}, chain.warnings}
	var text strings.Builder
	var errs []error
	for _, name := range names {
		answers, err := conflict.Which(chain.view, name)
		if inside, ok := below(flags.mount, name); ok && err != nil {
			answers, err = conflict.Which(chain.view, inside) // as the shell completes it
		}
		if result.Files = append(result.Files, answers...); err != nil {
			result.NotFound, errs = append(result.NotFound, name), append(errs, err)
		}
		for _, answer := range answers {
			text.WriteString(answer.String())
		}
	}
	if asJSON {
		err = jsonOut().Encode(result)
	} else {
		_, err = fmt.Print(text.String())
	}
	return errors.Join(append(errs, err)...)
}

// below returns path as it is seen from dir, if it is in there.
func below(dir, path string) (string, bool) {
	absDir, dirErr := filepath.Abs(dir)
	absPath, pathErr := filepath.Abs(path)
	inside, ok := strings.CutPrefix(absPath, absDir+"/")
	return inside, ok && dir != "" && dirErr == nil && pathErr == nil
}
