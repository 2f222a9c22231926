// Package launch starts JVMs on a mount's chain, and makes their later starts fast.
//
// Warming merges the classes of the parents' jars, and dumps an archive of those that a run loaded.
// A start uses the two only if that gives what the jars themselves would, and otherwise says why not.
package launch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"jarfs/internal/source"
)

// A Chain is a mount's jars at one moment. Its paths are real.
type Chain struct {
	ClassPath []string // all of it, flat and in lookup order
	Parents   []string // the entries of ClassPath that the parent loaders have
	Child     []string // the child loader's own class path, staged jars included
	Staged    []string // the copies of the staged jars, each under the name that it has in the mount

	Origins map[string]string // for each entry that another user's mount serves, where that user has it

	ChildFirst bool
	Protected  bool // ClassPath starts with a jar of protected classes, since they change a winner
}

// A Plan is how to start JVMs on a chain. It can go to another process as JSON.
type Plan struct {
	Chain
	Cache    string // the user's cache directory
	Mount    string
	Training string // while warming, a directory for what the JVM loaded
}

// A Command is what to run for the user's command.
type Command struct {
	Args     []string
	Env      []string // to add to our own
	Warnings []string
	// Done, unless it is nil, is to be called when the command has ended. It tidies up, and returns an
	// error if the command did not run on the chain after all.
	Done func() error
}

// Command takes java or one of Spark's launchers, with its arguments.
func (p Plan) Command(args []string) (Command, error) {
	path, err := exec.LookPath(args[0])
	if err != nil {
		return Command{}, err
	}
	args = append([]string{path}, args[1:]...)
	switch name := filepath.Base(path); {
	case name == "java":
		return p.javaCommand(args)
	case isSparkLauncher(name):
		return p.sparkCommand(args)
	}
	return Command{}, fmt.Errorf("%q is neither java nor one of Spark's launchers; give another program the class path in %s/.jarfs/classpath", args[0], p.Mount)
}

func (p Plan) javaCommand(args []string) (c Command, err error) {
	// The mount's own views add nothing to its chain.
	inMount := func(path string) bool { return source.IsWithin(path, p.Mount) }
	jvm, err := ParseJVM(slices.DeleteFunc(args, func(arg string) bool {
		file, ok := strings.CutSuffix(arg, "/.jarfs/args")
		return ok && strings.HasPrefix(file, "@") && slices.ContainsFunc(RealEntries([]string{file[1:]}), inMount)
	}))
	if err != nil {
		return c, err
	}
	own := jvm.ClassPath
	jvm.ClassPath = slices.Clone(p.ClassPath)
	for _, path := range RealEntries(own) {
		if !inMount(path) && !slices.Contains(jvm.ClassPath, path) {
			jvm.ClassPath = append(jvm.ClassPath, path)
		}
	}
	c.Args, c.Warnings, err = p.Start(jvm, p.Parents)
	return c, err
}

// RealEntries returns what the JVM makes of a class path: real paths, with wildcards expanded. It
// leaves out what is missing.
func RealEntries(classPath []string) (paths []string) {
	for _, entry := range classPath {
		matches := []string{entry}
		if filepath.Base(entry) == "*" {
			matches, _ = source.Expand(entry) // the JVM is silent about a wildcard that matches nothing
		}
		for _, match := range matches {
			if path, err := realPath(match); err == nil {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func realPath(path string) (string, error) {
	path, err := source.Absolute(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// Start returns the command line of a JVM. The entries in shared start its class path, and are those
// that all jobs have, and so the ones to warm. All of its class path must be real paths.
func (p Plan) Start(jvm JVM, shared []string) (args, warnings []string, err error) {
	if p.Training != "" {
		if jvm, err = p.train(jvm, shared); err != nil {
			return nil, nil, err
		}
	} else if warmed, err := p.warmed(jvm, shared); err == nil {
		jvm = warmed
	} else if !errors.Is(err, errCold) {
		warnings = []string{fmt.Sprint("starting without the class archive: ", err)}
	}
	args, err = jvm.Args()
	return args, warnings, err
}

// errCold is for a JVM that nobody has warmed, which is no cause for a warning.
var errCold = errors.New("it is not warmed")

func (p Plan) warmDir() string { return filepath.Join(p.Cache, "warm") }

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
