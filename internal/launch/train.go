package launch

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

func (p Plan) trainedRecord() string  { return filepath.Join(p.Training, "jvm.json") }
func (p Plan) trainedClasses() string { return filepath.Join(p.Training, "classes") }

// train has the JVM list the classes that it loads, and leaves word for Warm of which JVM it is.
// What can't be warmed is refused before it runs.
func (p Plan) train(jvm JVM, shared []string) (JVM, error) {
	r, err := newRecord(jvm, shared)
	if err == nil {
		err = checkStart(jvm, shared)
	}
	if err == nil && len(jarsIn(shared)) == 0 {
		err = errors.New("only the parents' jars are warmed, and the mount has none; give the jars that seldom change as --parent")
	}
	if err == nil {
		err = r.checkCache(p.Cache)
	}
	if err != nil {
		return jvm, fmt.Errorf("this can't be warmed: %w", err)
	}
	text, err := json.Marshal(r)
	if err != nil {
		return jvm, err
	}
	jvm.Options = append([]string{"-XX:DumpLoadedClassList=" + p.trainedClasses()}, jvm.Options...)
	return jvm, os.WriteFile(p.trainedRecord(), text, 0o600)
}

// trained returns the JVM that ran, and the classes that its own loaders loaded.
func (p Plan) trained() (r *record, classes string, err error) {
	if r, err = readRecord(p.trainedRecord()); errors.Is(err, errCold) {
		return nil, "", errors.New("the command started no job on this machine, so there is nothing to warm")
	} else if err != nil {
		return nil, "", err
	}
	text, err := os.ReadFile(p.trainedClasses())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, "", errors.New("the JVM did not list its classes, so there is nothing to warm")
	}
	var list strings.Builder
	for line := range strings.Lines(string(text)) {
		// A line with a source is another loader's class, which could need one of the job's own.
		if strings.HasSuffix(line, "\n") && !strings.Contains(line, " source: ") {
			list.WriteString(line)
		}
	}
	return r, list.String(), err
}
