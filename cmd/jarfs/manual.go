//go:build manual

// The tag keeps the Markdown and YAML packages of cobra/doc out of the binary that is shipped.

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"
)

func init() {
	buildCommands = append(buildCommands, &cobra.Command{
		Use:    "manual DIR",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE:   doing(func(cmd *cobra.Command, args []string) error { return writeManual(cmd.Root(), args[0]) }),
	})
}

// writeManual writes the completions and the man pages to where they go under a prefix's share/.
func writeManual(root *cobra.Command, share string) error {
	var errs []error
	write := func(name string, generate func(*bytes.Buffer) error) {
		var text bytes.Buffer
		path := filepath.Join(share, name)
		errs = append(errs, generate(&text), os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, text.Bytes(), 0o644))
	}
	write("bash-completion/completions/jarfs", func(b *bytes.Buffer) error { return root.GenBashCompletionV2(b, true) })
	write("zsh/site-functions/_jarfs", func(b *bytes.Buffer) error { return root.GenZshCompletion(b) })
	write("fish/vendor_completions.d/jarfs.fish", func(b *bytes.Buffer) error { return root.GenFishCompletion(b, true) })

	for section, top := range map[string]*cobra.Command{"1": root, "8": fstabCommand()} {
		walk(top, func(cmd *cobra.Command) {
			if !cmd.IsAvailableCommand() { // help
				return
			}
			toMarkdown(cmd)
			name := strings.ReplaceAll(cmd.CommandPath(), " ", "-")
			write(fmt.Sprintf("man/man%s/%s.%[1]s", section, name), func(b *bytes.Buffer) error {
				return doc.GenMan(cmd, &doc.GenManHeader{Section: section, Source: "jarfs " + version(), Manual: "jarfs manual"}, b)
			})
		})
	}
	return errors.Join(errs...)
}

var markup = regexp.MustCompile("[*_<>`\\\\]")

// toMarkdown rewrites the help for cobra/doc, which would take the stars of two wildcards for emphasis.
func toMarkdown(cmd *cobra.Command) {
	escape := func(text string) string { return markup.ReplaceAllString(text, `\$0`) }
	cmd.DisableAutoGenTag = true
	paragraphs := strings.Split(cmd.Long, "\n\n")
	for i, p := range paragraphs {
		if paragraphs[i] = escape(p); strings.HasPrefix(p, "  ") || strings.HasPrefix(p, "\t") {
			paragraphs[i] = "```\n" + p + "\n```"
		}
	}
	cmd.Long = strings.Join(paragraphs, "\n\n")

	// It shows the default where a reader looks for the name of the value.
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		name, usage := pflag.UnquoteUsage(flag)
		if name != "" {
			if flag.DefValue != "" && flag.DefValue != "0" && flag.DefValue != "[]" {
				usage += " (default: " + flag.DefValue + ")"
			}
			flag.DefValue = strings.ToUpper(name)
		}
		flag.Usage = "\n> " + escape(usage) // indented below it
	})
}
