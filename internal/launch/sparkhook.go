package launch

import (
	"fmt"
	"os"
	"strings"
)

const (
	// SparkDriverCommand is the subcommand of jarfs that calls SparkDriver with its arguments.
	SparkDriverCommand = "spark-driver"

	// bashEnv names a file that bash reads before any script.
	bashEnv = "BASH_ENV"
)

// sparkHook uses a trap, since a function named exec would undo the redirections of a spark-env.sh.
// The first step spares the JVM that builds the command from opening jar after jar to find its own.
const sparkHook = `_jarfs_own="%s"
[[ $_jarfs_own == /* ]] || _jarfs_own=./$_jarfs_own
if [[ -f $_jarfs_own ]]; then . "$_jarfs_own"; fi
unset _jarfs_own

if [[ ${0##*/} == spark-class ]]; then
  _jarfs_step() {
    case $BASH_COMMAND in
      'CMD=()')
        local jar=("$SPARK_JARS_DIR"/spark-launcher_*.jar)
        if [[ ${#jar[@]} == 1 && $LAUNCH_CLASSPATH == "$SPARK_JARS_DIR/*" ]]; then LAUNCH_CLASSPATH=$jar:$LAUNCH_CLASSPATH; fi ;;
      'exec "${CMD[@]}"') CMD=("%s" %s "%s" "${CMD[@]}") ;;
    esac
  }
  trap _jarfs_step DEBUG
fi
`

// inQuotes escapes text for bash's double quotes.
var inQuotes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace

// hookText leaves the user's BASH_ENV to be expanded, as bash would.
func (r sparkRun) hookText(jarfs string) []byte {
	return fmt.Appendf(nil, sparkHook, strings.ReplaceAll(r.BashEnv, `"`, `\"`), inQuotes(jarfs), SparkDriverCommand, inQuotes(r.dir))
}

func (r sparkRun) hookVariable() string { return inQuotes(r.hook()) }

// unhook gives this process the user's BASH_ENV back, unless one of their scripts has set another.
func (r sparkRun) unhook() error {
	switch {
	case os.Getenv(bashEnv) != r.hookVariable():
		return nil
	case r.BashEnv == "":
		return os.Unsetenv(bashEnv)
	}
	return os.Setenv(bashEnv, r.BashEnv)
}
