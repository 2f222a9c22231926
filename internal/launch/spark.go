package launch

import (
	"errors"
	"slices"
)

func isSparkLauncher(name string) bool {
	return slices.Contains([]string{"spark-submit", "spark-sql", "spark-shell", "pyspark"}, name)
}

func (Plan) sparkCommand([]string) (Command, error) {
	return Command{}, errors.New("only java can be run")
}
