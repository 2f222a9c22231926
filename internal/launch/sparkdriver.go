package launch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

const sparkSubmitClass = "org.apache.spark.deploy.SparkSubmit"

// SparkDriver takes the command that spark-class was about to become, and returns the one to become
// instead. It changes our environment to what that one is to have.
func SparkDriver(dir string, args []string) (Command, error) {
	r, err := joinSparkRun(dir)
	if err != nil {
		return Command{}, err
	}
	if args[0] == "env" {
		for args = args[1:]; len(args) > 1 && strings.Contains(args[0], "="); args = args[1:] {
			name, value, _ := strings.Cut(args[0], "=")
			if err := os.Setenv(name, value); err != nil {
				return Command{}, err
			}
		}
	}
	if args[0], err = exec.LookPath(args[0]); err != nil && !errors.Is(err, exec.ErrDot) {
		return Command{}, err
	}
	if !slices.Contains(args, sparkSubmitClass) {
		// This is pyspark's Python, which keeps the hook for the spark-submit that it runs later.
		if os.Getenv("SPARK_REMOTE") != "" {
			err = r.checkConnect()
		}
		return Command{Args: args}, err
	}
	if err := r.unhook(); err != nil {
		return Command{}, err
	}
	return r.driver(args)
}

func (r sparkRun) driver(args []string) (Command, error) {
	untouched := Command{Args: args}
	jvm, err := ParseJVM(args)
	if err != nil {
		return Command{}, err
	} else if len(jvm.Program) == 0 || jvm.Program[0] != sparkSubmitClass {
		return Command{}, errors.New("the driver's Java options have a word that is no option, which java would take for the main class")
	}
	submit := parseSubmission(jvm.Program[1:])
	if !submit.startsJob() {
		return untouched, nil
	}
	settings, err := readSparkSettings(submit, jvm, os.Getenv)
	if err != nil {
		return Command{}, err
	} else if settings.connect {
		return untouched, r.checkConnect()
	}
	path, err := placeParents(jvm.ClassPath, r.parentsAmong(jvm.ClassPath))
	if err != nil {
		return Command{}, err
	}
	warnings := path.warnings(settings)
	if len(r.Child) > 0 {
		more, err := r.addChild(&submit, settings, path.entries)
		if err != nil {
			return Command{}, err
		}
		warnings = append(warnings, more...)
	}
	jvm.ClassPath, jvm.Program = path.entries, append([]string{sparkSubmitClass}, submit.args()...)
	args, more, err := r.Start(jvm, jvm.ClassPath)
	return Command{Args: args, Warnings: append(warnings, more...)}, err
}

// checkConnect is for a client of Spark Connect, which gets other jars than the mount's parents.
func (r sparkRun) checkConnect() error {
	if len(r.Child) > 0 {
		return fmt.Errorf("under Spark Connect the server runs the job, and would not get %q; start the server with the jars that 'jarfs prepare' prints, or use addArtifact", r.Child[0])
	} else if r.Training != "" {
		return errors.New("a client of Spark Connect can't be warmed, since it does not run on Spark's own jars")
	}
	return nil
}
