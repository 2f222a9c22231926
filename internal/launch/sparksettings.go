package launch

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	jarmerge "jarfs/resolve/merge"
)

// sparkSettings are what SparkSubmit will make of its arguments, its files and its environment.
type sparkSettings struct {
	values map[string]string

	master  string // empty if the application may yet choose
	cluster bool   // the driver runs elsewhere
	connect bool
}

// sparkFlags are the options that beat a setting, as far as they matter here.
var sparkFlags = map[string]string{
	"--jars": "spark.jars", "--files": "spark.files", "--master": "spark.master",
	"--deploy-mode": "spark.submit.deployMode", "--remote": "spark.remote",
	"--py-files": "spark.submit.pyFiles", "--archives": "spark.archives",
}

// readSparkSettings goes from the weakest source to the strongest.
func readSparkSettings(submit submission, jvm JVM, getenv func(string) string) (sparkSettings, error) {
	values := map[string]string{}
	for _, option := range jvm.allOptions() {
		if key, value, _ := strings.Cut(option, "="); strings.HasPrefix(key, "-Dspark.") {
			values[key[len("-D"):]] = value
		}
	}
	// SparkSubmit always sets these, so a system property has no say.
	values["spark.master"], values["spark.submit.deployMode"], values["spark.remote"] = getenv("MASTER"), getenv("DEPLOY_MODE"), getenv("SPARK_REMOTE")
	for _, path := range sparkFiles(submit, getenv) {
		inFile, err := readSparkFile(path)
		if err != nil {
			return sparkSettings{}, fmt.Errorf("reading Spark's settings in %s: %w", path, err)
		}
		maps.Copy(values, inFile)
	}
	for _, o := range submit.options {
		if key, value, _ := strings.Cut(o.value, "="); o.name == "--conf" {
			values[key] = value
		}
	}
	for flag, key := range sparkFlags {
		if value, given := submit.option(flag); given {
			values[key] = value
		}
	}

	s := sparkSettings{values: values, master: values["spark.master"], cluster: values["spark.submit.deployMode"] == "cluster"}
	if s.master == "" && !submit.hasFile() {
		s.master = "local[*]"
	}
	mode := strings.ToLower(strings.TrimSpace(values["spark.api.mode"]))
	s.connect = values["spark.remote"] != "" || mode == "connect" || mode == "" && getenv("SPARK_CONNECT_MODE") == "1"
	return s, nil
}

func sparkFiles(submit submission, getenv func(string) string) (paths []string) {
	file, own := submit.option("--properties-file")
	_, both := submit.option("--load-spark-defaults")
	defaults := filepath.Join(cmp.Or(getenv("SPARK_CONF_DIR"), getenv("SPARK_HOME")+"/conf"), "spark-defaults.conf")
	if (!own || both) && isFile(defaults) {
		paths = append(paths, defaults)
	}
	if own {
		paths = append(paths, file)
	}
	return paths
}

func readSparkFile(path string) (map[string]string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	values, err := jarmerge.ReadProperties(text)
	for key, value := range values {
		values[key] = strings.TrimFunc(value, func(r rune) bool { return r <= ' ' && r != '\r' && r != '\n' })
	}
	return values, err
}

// list splits a setting at its commas.
func (s sparkSettings) list(key string) (items []string) {
	for item := range strings.SplitSeq(s.values[key], ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// inOneJVM reports whether the tasks are known to run in the driver.
func (s sparkSettings) inOneJVM() bool {
	return s.master == "local" || strings.HasPrefix(s.master, "local[")
}

// keepsOrder is false for executors that fetch their jars from the driver: they go by a hash table's order.
// One in the driver's JVM asks the driver's loader before those, unless it is child-first.
func (s sparkSettings) keepsOrder(childFirst bool) bool {
	if value, set := s.values[executorFirst]; set {
		childFirst = isTrue(value)
	}
	return s.inOneJVM() && !childFirst || s.master == "yarn"
}

const driverFirst, executorFirst = "spark.driver.userClassPathFirst", "spark.executor.userClassPathFirst"

func isTrue(value string) bool { return strings.EqualFold(strings.TrimSpace(value), "true") }
