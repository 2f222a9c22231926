package launch

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// A JVM is a command line of java, taken apart.
type JVM struct {
	Java      string
	Options   []string // all before the main class, but for the class path
	ClassPath []string
	Program   []string // the main class and its arguments

	Implied []string // the options that come from the environment and from argument files
}

var (
	classPathOptions = []string{"-cp", "-classpath", "--class-path", "-Djava.class.path"}
	// twoWordOptions have their value in the next argument.
	twoWordOptions = []string{
		"-cp", "-classpath", "--class-path", "-p", "--module-path", "--upgrade-module-path", "--add-modules", "--limit-modules",
		"--add-exports", "--add-opens", "--add-reads", "--patch-module", "--enable-native-access", "--source",
	}
)

// ParseJVM takes a command line that is to run in our own environment and directory.
func ParseJVM(args []string) (JVM, error) {
	jvm := parseJVM(args, os.Getenv)
	if len(jvm.Program) > 0 && jvm.Program[0] == "-jar" {
		return jvm, errors.New("java -jar ignores the class path; stage that jar, and name its main class")
	}
	for _, option := range jvm.Options {
		if file, ok := strings.CutPrefix(option, "@"); ok {
			text, _ := os.ReadFile(file) // java says what is wrong with it
			inside := optionsIn(string(text))
			if slices.ContainsFunc(inside, func(o string) bool { return o == "-jar" || slices.Contains(classPathOptions, nameOf(o)) }) {
				return jvm, fmt.Errorf("%q has a class path, which would replace the mount's; leave it out, or give it as -cp", option)
			}
			jvm.Implied = append(jvm.Implied, inside...)
		}
	}
	return jvm, nil
}

func parseJVM(args []string, getenv func(string) string) JVM {
	jvm := JVM{Java: args[0]}
	for _, variable := range optionVariables {
		jvm.Implied = append(jvm.Implied, optionsIn(getenv(variable))...)
	}
	for args = args[1:]; len(args) > 0 && isOption(args[0]); {
		words := 1
		if len(args) > 1 && slices.Contains(twoWordOptions, args[0]) {
			words = 2
		}
		if name, value, joined := strings.Cut(args[0], "="); slices.Contains(classPathOptions, name) && (joined || words == 2) {
			if !joined {
				value = args[1]
			}
			jvm.ClassPath = strings.Split(value, ":")
		} else {
			jvm.Options = append(jvm.Options, args[:words]...)
		}
		args = args[words:]
	}
	jvm.Program = args
	return jvm
}

func isOption(arg string) bool {
	return (strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "@")) && !slices.Contains([]string{"-jar", "-m", "--module"}, nameOf(arg))
}

func nameOf(option string) string {
	name, _, _ := strings.Cut(option, "=")
	return name
}

// optionsIn is only good enough to see which options an argument file or a variable has.
func optionsIn(text string) (options []string) {
	for line := range strings.Lines(text) {
		for word := range strings.FieldsSeq(line) {
			if word[0] == '#' {
				break
			}
			options = append(options, strings.Trim(word, `"'`))
		}
	}
	return options
}

// maxArg is the longest argument that Linux passes on.
const maxArg = 128<<10 - 1

// Args returns the command line. A class path that is too long for one goes in a file that has no name,
// and that the programs which this process starts inherit.
func (j JVM) Args() ([]string, error) {
	classPath := []string{"-cp", strings.Join(j.ClassPath, ":")}
	if len(classPath[1]) > maxArg {
		fd, err := unix.MemfdCreate("jarfs-args", 0)
		if err == nil {
			_, err = unix.Write(fd, ArgFile(nil, j.ClassPath))
		}
		if err != nil {
			return nil, fmt.Errorf("writing the class path to an argument file: %w", err)
		}
		classPath = []string{fmt.Sprint("@/proc/self/fd/", fd)}
	}
	// The class path comes first, since an argument file among the options may name the main class.
	return slices.Concat([]string{j.Java}, classPath, j.Options, j.Program), nil
}
