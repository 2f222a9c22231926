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
	// laterBashEnv has the one that the user's spark-env.sh set in the hook's place.
	laterBashEnv = "JARFS_BASH_ENV"
)

// sparkHook uses a trap, since a function named exec would undo the redirections of a spark-env.sh.
// Two launchers could lose the hook on the way: pyspark reads spark-env.sh, which may set another
// BASH_ENV, and spark-shell turns on POSIX mode, which an exported SHELLOPTS would pass on.
const sparkHook = `_jarfs_own="%s"
_jarfs_own=${` + laterBashEnv + `-$_jarfs_own}
[[ $_jarfs_own == /* ]] || _jarfs_own=./$_jarfs_own
if [[ -f $_jarfs_own ]]; then . "$_jarfs_own"; fi
unset _jarfs_own

case ${0##*/} in
  spark-class)
    _jarfs_step() {
      case $BASH_COMMAND in
        'exec "${CMD[@]}"') CMD=("%s" %s "%s" "${CMD[@]}") ;;
      esac
    }
    trap _jarfs_step DEBUG
    ;;
  pyspark)
    _jarfs_hook=$BASH_ENV
    _jarfs_step() {
      if [[ $BASH_COMMAND == 'exec '* && ${BASH_ENV-} != "$_jarfs_hook" ]]; then
        export ` + laterBashEnv + `=${BASH_ENV-} BASH_ENV=$_jarfs_hook
      fi
    }
    trap _jarfs_step DEBUG
    ;;
  spark-shell) export -n SHELLOPTS ;;
esac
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
	own, later := os.LookupEnv(laterBashEnv)
	if !later {
		own = r.BashEnv
	}
	switch err := os.Unsetenv(laterBashEnv); {
	case err != nil || os.Getenv(bashEnv) != r.hookVariable():
		return err
	case own == "":
		return os.Unsetenv(bashEnv)
	}
	return os.Setenv(bashEnv, own)
}
