package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// callsIn has bash read an example, and returns the arguments of each jarfs in it. No program runs.
func callsIn(t *testing.T, example string) (calls [][]string) {
	t.Helper()
	const functions = `PATH=/nowhere SPARK_HOME=/spark
		jarfs() { local IFS=$'\t'; echo "$*" >> calls; }
		source() { read -r < "${1:-/dev/stdin}"; return 0; }
		command_not_found_handle() { :; }
		`
	bash := exec.Command("bash", "-uc", functions+example)
	bash.Dir = t.TempDir()
	if out, err := bash.CombinedOutput(); err != nil || len(out) > 0 {
		t.Fatalf("%s: %v\n%s", example, err, out)
	}
	text, _ := os.ReadFile(filepath.Join(bash.Dir, "calls")) // there may be none
	for line := range strings.Lines(string(text)) {
		calls = append(calls, strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
	}
	return calls
}

// parse does all that cobra does before it runs a command.
func parse(args []string) (*cobra.Command, error) {
	cmd, rest, err := rootCommand().Find(args)
	if err == nil {
		err = cmd.ParseFlags(rest)
	}
	if err == nil {
		err = cmd.ValidateArgs(cmd.Flags().Args())
	}
	if err == nil && cmd.PreRunE != nil {
		err = cmd.PreRunE(cmd, cmd.Flags().Args())
	}
	if err == nil {
		err = cmd.ValidateFlagGroups()
	}
	return cmd, err
}

func TestEachCommandHasAnExampleThatParses(t *testing.T) {
	walk(rootCommand(), func(cmd *cobra.Command) {
		shown := false
		for _, args := range callsIn(t, cmd.Example) {
			called, err := parse(args)
			if err != nil {
				t.Errorf("jarfs %q: %v", args, err)
			}
			shown = shown || strings.HasPrefix(called.CommandPath(), cmd.CommandPath())
		}
		if !shown || !strings.Contains(cmd.UsageString(), cmd.Example) {
			t.Errorf("the help of %q has no example of it", cmd.CommandPath())
		}
	})
}
