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

	Implied  []string // the options that come from the environment and from argument files
	replaced string   // an argument file that has a class path of its own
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
	jvm := parseJVM(args, os.Getenv, readArgFile)
	if jvm.replaced != "" {
		return jvm, fmt.Errorf("%q has a class path or -jar, which would replace the mount's; leave it out, or give it as -cp", jvm.replaced)
	} else if len(jvm.Program) > 0 && jvm.Program[0] == "-jar" {
		return jvm, errors.New("java -jar ignores the class path; stage that jar, and name its main class")
	}
	return jvm, nil
}

// parseJVM leaves an argument file that it can't read among the implied options, as "@NAME".
func parseJVM(args []string, getenv func(string) string, read func(name string) (string, bool)) JVM {
	jvm := JVM{Java: args[0]}
	for _, variable := range optionVariables {
		jvm.Implied = append(jvm.Implied, wordsIn(getenv(variable))...)
	}
	jvm.parse(args[1:], read)
	return jvm
}

func (j *JVM) parse(args []string, read func(name string) (string, bool)) {
	for len(args) > 0 && isOption(args[0]) {
		words := 1
		if len(args) > 1 && slices.Contains(twoWordOptions, args[0]) {
			words = 2
		}
		if name, value, joined := strings.Cut(args[0], "="); slices.Contains(classPathOptions, name) && (joined || words == 2) {
			if !joined {
				value = args[1]
			}
			j.ClassPath = strings.Split(value, ":")
		} else if args[0][0] == '@' && j.include(args[0], read) {
			break
		} else {
			j.Options = append(j.Options, args[:words]...)
		}
		args = args[words:]
	}
	j.Program = args
}

// include reports whether an argument file has the main class, so that the program starts with it.
func (j *JVM) include(arg string, read func(name string) (string, bool)) bool {
	text, ok := read(arg[1:])
	if !ok {
		j.Implied = append(j.Implied, arg)
		return false
	}
	var inside JVM
	inside.parse(wordsIn(text), func(string) (string, bool) { return "", false }) // they don't nest
	if inside.ClassPath != nil || len(inside.Program) > 0 && inside.Program[0] == "-jar" {
		j.replaced = arg
	}
	j.Implied = append(j.Implied, inside.Options...)
	return len(inside.Program) > 0
}

func isOption(arg string) bool {
	return (strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "@")) && !slices.Contains([]string{"-jar", "-m", "--module"}, nameOf(arg))
}

func nameOf(option string) string {
	name, _, _ := strings.Cut(option, "=")
	return name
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
	// The class path comes first, since an argument file that we could not read may name the main class.
	return slices.Concat([]string{j.Java}, classPath, j.Options, j.Program), nil
}
