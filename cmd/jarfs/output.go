package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
)

// libraryJSON is the version of what push, prepare and library print with --json.
const libraryJSON = 1

func jsonOut() *json.Encoder { return jsonTo(os.Stdout) }

func jsonTo(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false) // for <init>
	return encoder
}

// say is for all that is not a result.
func say(message string) { fmt.Fprintln(os.Stderr, "jarfs:", harmless(message)) }

func warn(warnings []string) {
	for _, warning := range warnings {
		say("warning: " + escape(warning))
	}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
