package main

import (
	"os"

	"golang.org/x/term"
)

const red, plain = "\x1b[31m", "\x1b[0m"

// onTerminal reports whether file is a terminal that understands escape sequences.
func onTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// alarming colours a part of a result, where the user wants colour.
func alarming(text string) string {
	if !onTerminal(os.Stdout) || os.Getenv("NO_COLOR") != "" {
		return text
	}
	return red + text + plain
}
