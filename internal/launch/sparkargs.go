package launch

import (
	"slices"
	"strings"
)

// A submission is the arguments of SparkSubmit. Spark's launcher has put all of Spark's options first.
type submission struct {
	options     []sparkOption
	application string // a file, or a word such as spark-shell
	rest        []string
}

type sparkOption struct{ name, value string }

// sparkSwitches are the options that have no value.
var sparkSwitches = []string{"--help", "-h", "--supervise", "--usage-error", "--verbose", "-v", "--version", "--load-spark-defaults"}

// noApplication has Spark look for the main class in --jars.
const noApplication = "spark-internal"

func parseSubmission(args []string) (s submission) {
	for ; len(args) > 0 && strings.HasPrefix(args[0], "-"); args = args[1:] {
		name, value, joined := strings.Cut(args[0], "=")
		if !joined && len(args) > 1 && !slices.Contains(sparkSwitches, name) {
			args, value = args[1:], args[1]
		}
		if name == "-c" {
			name = "--conf"
		}
		s.options = append(s.options, sparkOption{name, value})
	}
	if len(args) > 0 {
		s.application, s.rest = args[0], args[1:]
	}
	return s
}

func (s *submission) args() (args []string) {
	for _, o := range s.options {
		if args = append(args, o.name); !slices.Contains(sparkSwitches, o.name) {
			args = append(args, o.value)
		}
	}
	return slices.Concat(args, []string{s.application}, s.rest)
}

// option returns the last value, which is the one that counts.
func (s *submission) option(name string) (value string, given bool) {
	for _, o := range slices.Backward(s.options) {
		if o.name == name {
			return o.value, true
		}
	}
	return "", false
}

func (s *submission) add(name, value string) { s.options = append(s.options, sparkOption{name, value}) }

func (s *submission) replace(name, value string) {
	s.options = slices.DeleteFunc(s.options, func(o sparkOption) bool { return o.name == name })
	s.add(name, value)
}

func (s *submission) startsJob() bool {
	return s.application != "" && !slices.ContainsFunc(s.options, func(o sparkOption) bool {
		return slices.Contains([]string{"--help", "-h", "--usage-error", "--version", "--kill", "--status"}, o.name)
	})
}

// hasFile is false for the shells.
func (s *submission) hasFile() bool {
	return !slices.Contains([]string{noApplication, "spark-shell", "pyspark-shell", "sparkr-shell"}, s.application)
}
