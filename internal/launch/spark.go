package launch

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

func isSparkLauncher(name string) bool {
	return slices.Contains([]string{"spark-submit", "spark-sql", "spark-shell", "pyspark"}, name)
}

// A sparkRun is what SparkDriver needs to know of the jarfs that ran the launcher.
type sparkRun struct {
	Plan
	BashEnv string // the user's own

	dir string // private, and there until the launcher ends
}

func (r sparkRun) file() string    { return filepath.Join(r.dir, "run.json") }
func (r sparkRun) hook() string    { return filepath.Join(r.dir, "hook.sh") }
func (r sparkRun) reached() string { return filepath.Join(r.dir, "reached") }

// sparkCommand leaves the launcher's arguments alone, so that Spark applies the user's settings as
// ever. A hook then hands the java command that comes of them to SparkDriver. Spark's own flags can't
// do this: they replace the user's values, and become settings, which a remote driver would get.
func (p Plan) sparkCommand(args []string) (c Command, err error) {
	if p.Protected {
		return c, errors.New("--protect changes which classes win on this mount, and Spark's loaders can't do that; " +
			"take those classes out of the child's jars, or mount with --order parent-first")
	}
	if _, posix := os.LookupEnv("POSIXLY_CORRECT"); posix {
		return c, errors.New("with POSIXLY_CORRECT set, Spark's scripts don't read BASH_ENV, through which jarfs gives Spark the mount's jars; unset it")
	}
	self, err := os.Executable()
	if err != nil {
		return c, err
	}
	r := sparkRun{Plan: p, BashEnv: os.Getenv(bashEnv)}
	text, err := json.Marshal(r)
	if err != nil {
		return c, err
	}
	temp, err := filepath.Abs(os.TempDir())
	if err != nil {
		return c, err
	}
	if r.dir, err = os.MkdirTemp(temp, "jarfs-spark-"); err != nil {
		return c, err
	}
	if err := errors.Join(os.WriteFile(r.file(), text, 0o600), os.WriteFile(r.hook(), r.hookText(self), 0o600)); err != nil {
		return c, errors.Join(err, os.RemoveAll(r.dir))
	}
	return Command{Args: args, Env: []string{bashEnv + "=" + r.hookVariable()}, Done: func() (err error) {
		if !isFile(r.reached()) {
			err = fmt.Errorf("%s did not reach jarfs's hook, so any job ran without the mount's jars: it must keep BASH_ENV, and end in Spark's own bin/spark-class; "+
				"name the launcher in $SPARK_HOME/bin", args[0])
		}
		return errors.Join(err, os.RemoveAll(r.dir))
	}}, nil
}

// joinSparkRun reads what sparkCommand left in dir, and notes that the hook has worked.
func joinSparkRun(dir string) (sparkRun, error) {
	r := sparkRun{dir: dir}
	text, err := os.ReadFile(r.file())
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	if err != nil {
		return r, err
	}
	return r, os.WriteFile(r.reached(), nil, 0o600)
}
