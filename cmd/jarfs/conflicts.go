package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"jarfs/internal/source"
	"jarfs/resolve/conflict"
)

type conflictsFlags struct {
	chain         chainFlags
	ignore        []string
	options       conflict.Options
	check, asJSON bool
}

func conflictsCommand() *cobra.Command {
	var f conflictsFlags
	cmd := &cobra.Command{
		Use:   "conflicts (--mount MOUNT | [--parent CP]... [--child CP]...)",
		Short: "List the jars that hide each other's classes, worst first",
		Long: `List the jars that hide each other's classes, worst first, with the methods and fields that the
winner lacks. Also list two versions of one library, and what one flat class path can't keep.

` + classPathHelp,
		Example: `  jarfs conflicts --mount mnt
  jarfs conflicts --parent "$SPARK_HOME/jars/*" --child app.jar --check --ignore 'org.slf4j.*'`,
		Args: f.checkUsage,
		RunE: doing(func(*cobra.Command, []string) error { return f.run() }),
	}
	f.chain.add(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.options.All, "all", false, "show every line, and identical copies, licences and merged files too")
	flags.StringArrayVar(&f.ignore, "ignore", nil, "accept the conflicts of the classes, files or jars that match `GLOB`; repeatable")
	flags.BoolVar(&f.check, "check", false, "exit 3 if a child or staged jar is in a conflict of differing classes")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON")
	return cmd
}

func (f *conflictsFlags) checkUsage(cmd *cobra.Command, args []string) (err error) {
	if err := f.chain.check(cmd); err != nil {
		return err
	}
	if len(args) > 0 {
		return fmt.Errorf("%q belongs to no flag; quote wildcards, and repeat --ignore for each pattern", args[0])
	}
	if f.options.Ignore, err = conflict.ParseIgnore(f.ignore...); err != nil {
		return fmt.Errorf("--ignore: %w", err)
	}
	return nil
}

type conflictsResult struct {
	*conflict.Report
	Warnings []string `json:"warnings"`
}

func (f *conflictsFlags) run() error {
	collectLate(paceAsUsual)
	chain, err := f.chain.open(source.DefaultTimeout)
	if err != nil {
		return err
	}
	report, err := conflict.Find(chain.view, f.options)
	if err != nil {
		return err
	}
	if f.asJSON {
		err = jsonOut().Encode(conflictsResult{report, chain.warnings})
	} else {
		_, err = fmt.Print(report.Marked(alarming))
	}
	for _, pattern := range report.UnusedIgnores {
		warn([]string{fmt.Sprintf("--ignore %q matches no conflict", pattern)})
	}
	switch {
	case err != nil || !f.check:
		return err
	case report.Failures() > 0:
		return finding{errors.New("a child or staged jar is in a conflict of differing classes; --ignore accepts a known one")}
	case chain.outdated:
		return errors.New("the mount's list of jars is out of date, so the check can't pass; mend what the warning names")
	}
	return nil
}
