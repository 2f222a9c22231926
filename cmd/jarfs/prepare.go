package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"jarfs/internal/handout"
	jarsync "jarfs/sync"
)

type prepareFlags struct {
	chain   chainFlags
	library libraryFlags
	options handout.Options
	asJSON  bool

	classes, command []string
}

func prepareCommand() *cobra.Command {
	var f prepareFlags
	cmd := &cobra.Command{
		Use:   "prepare (--mount MOUNT | [--parent CP]... [--child CP]...) [CLASS...] [-- COMMAND...]",
		Short: "Upload a job's jars, and print URIs that never change",
		Long: `Take the jar that wins each CLASS, or every jar, upload what the library lacks, and print the URIs
of copies that never change, in lookup order. A class directory is packed into a jar.

With a COMMAND, run that and print nothing. It finds the URIs, with commas, in $JARFS_JARS, and in
the --format in the file $JARFS_FILE. The packed jars are removed when it ends.

` + classPathHelp,
		Example: `  spark-submit --jars "$(jarfs prepare --child 'lib/*' --format list)" app.jar
  jarfs prepare --mount mnt --format xml com.example.Mapper > jars.xml
  jarfs prepare --child target/classes -- sh -c 'spark-shell --jars "$JARFS_JARS"'`,
		Args: f.check,
		RunE: doing(func(*cobra.Command, []string) error { return f.run() }),
	}
	f.chain.add(cmd)
	f.library.addForUploads(cmd, "the mount's, ")
	flags := cmd.Flags()
	flags.StringVar((*string)(&f.options.Format), "format", string(handout.Lines), "the `FORMAT`: lines, list (with commas, for Spark) or xml (for Hadoop's -conf)")
	flags.BoolVar(&f.options.ByName, "by-name", false, "hand out LIB/NAME.jar itself, as Kite does; replacing it then fails the job")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON")
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	return cmd
}

func (f *prepareFlags) check(cmd *cobra.Command, args []string) error {
	if f.classes = args; cmd.ArgsLenAtDash() >= 0 {
		if f.classes, f.command = args[:cmd.ArgsLenAtDash()], args[cmd.ArgsLenAtDash():]; len(f.command) == 0 {
			return errors.New("no command follows --")
		}
	}
	if !slices.Contains([]handout.Format{handout.Lines, handout.List, handout.XML}, f.options.Format) {
		return fmt.Errorf("--format is lines, list or xml, and not %q", f.options.Format)
	}
	f.options.Lend = f.command != nil
	return cmp.Or(f.chain.check(cmd), f.library.check(cmd))
}

func (f *prepareFlags) run() error {
	if f.command != nil {
		if _, err := exec.LookPath(f.command[0]); err != nil {
			return err
		}
	}
	chain, err := f.chain.open(f.library.Timeout)
	if err != nil {
		return err
	}
	if chain.notOurs { // and so must not choose where we write
		if f.library.url == "" {
			warn([]string{fmt.Sprintf("the mount is another user's, so this uses your own library; for the mount's, give --library %q", chain.library)})
		}
		chain.library, chain.replication = "", 0
	}
	ctx, stop := untilSignal()
	defer stop()
	f.library.Replication = cmp.Or(f.library.Replication, chain.replication)
	return f.library.with(chain.library, func(library *jarsync.Library) error {
		jars, warnings, err := handout.Plan(ctx, chain.view, f.classes, chain.fetched)
		if err != nil {
			return err
		}
		warn(warnings)
		d, err := handout.NewDelivery(library, jars, f.options)
		if err != nil {
			return err
		}
		return f.handOut(ctx, d, append(chain.warnings, warnings...))
	})
}

type prepareResult struct {
	Version  int           `json:"version"`
	Jars     []preparedJar `json:"jars"`
	Warnings []string      `json:"warnings"`
}

type preparedJar struct {
	URI    string         `json:"uri"`
	Source string         `json:"source,omitempty"`
	MD5    jarsync.Digest `json:"md5"`
	Size   int64          `json:"size"`
	Packed bool           `json:"packed"`
	Result jarsync.Result `json:"result"`

	NameResult jarsync.Result `json:"nameResult,omitempty"`
}

func (f *prepareFlags) handOut(ctx context.Context, d *handout.Delivery, earlier []string) error {
	bar := newProgress("preparing", d.Size())
	warnings, err := d.Send(ctx, bar.track)
	bar.end()
	if err != nil {
		return err
	}
	warn(warnings)
	var text strings.Builder
	if f.asJSON {
		result := prepareResult{Version: libraryJSON, Warnings: append(earlier, warnings...)}
		for _, r := range d.Refs {
			result.Jars = append(result.Jars, preparedJar{r.URI(), r.Source, r.MD5, r.Size, r.Packed, r.Result, r.NameResult})
		}
		err = jsonTo(&text).Encode(result)
	} else {
		text.WriteString(f.options.Format.Text(d.Refs) + "\n")
	}
	if f.command != nil && err == nil {
		err = f.runCommand(ctx, handout.List.Text(d.Refs), text.String())
	}
	// A signal has been the command's to act on.
	if err := d.End(context.WithoutCancel(ctx)); err != nil {
		warn([]string{err.Error()})
	}
	if f.command == nil && err == nil {
		_, err = fmt.Print(text.String())
	}
	return err
}

func (f *prepareFlags) runCommand(ctx context.Context, list, text string) error {
	pattern := "jarfs-*"
	if f.options.Format == handout.XML {
		pattern += ".xml"
	}
	file, err := os.CreateTemp("", pattern)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }() // the command may have moved it
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	cmd := exec.Command(f.command[0], f.command[1:]...)
	cmd.Env = append(os.Environ(), "JARFS_JARS="+list, "JARFS_FILE="+file.Name())
	if err = runChild(ctx, cmd); errors.Is(err, syscall.E2BIG) {
		return fmt.Errorf("%w: Linux allows $JARFS_JARS 128 KiB, and it has %d; name the classes that the job needs, or print the list to a file", err, len(list)>>10)
	}
	return err
}
