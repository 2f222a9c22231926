package main

import (
	"github.com/spf13/cobra"

	"jarfs/internal/handout"
	"jarfs/internal/workspace"
)

// addCompletion adds cobra's own commands, with examples, and tells the shell what flags take.
func addCompletion(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	examples := map[string]string{
		"jarfs help":                  "  jarfs help library gc",
		"jarfs completion":            "  source <(jarfs completion bash)",
		"jarfs completion bash":       "  source <(jarfs completion bash)",
		"jarfs completion zsh":        "  source <(jarfs completion zsh)",
		"jarfs completion fish":       "  jarfs completion fish | source",
		"jarfs completion powershell": "  jarfs completion powershell > jarfs.ps1",
	}
	choices := map[string][]string{
		"order":  {workspace.ParentFirst, workspace.ChildFirst},
		"format": {string(handout.Lines), string(handout.List), string(handout.XML)},
	}
	walk(root, func(cmd *cobra.Command) {
		if cmd.Example == "" {
			cmd.Example = examples[cmd.CommandPath()]
		}
		// These fail only for a flag that the command lacks.
		for flag, values := range choices {
			_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
		}
		_ = cmd.MarkFlagDirname("mount")
		_ = cmd.MarkFlagDirname("state")
	})
}

// walk visits cmd and the commands below it that users see.
func walk(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, sub := range cmd.Commands() {
		if !sub.Hidden {
			walk(sub, visit)
		}
	}
}
