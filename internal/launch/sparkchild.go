package launch

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"jarfs/internal/handout"
	"jarfs/resolve"
	"jarfs/resolve/jar"
)

// addChild gives a submission the child's jars, ahead of the user's own, and in the mount's order.
func (r sparkRun) addChild(submit *submission, settings sparkSettings, driverPath []string) (warnings []string, err error) {
	child := r.childEntries()
	if settings.cluster && settings.master != "yarn" && !strings.HasPrefix(settings.master, "k8s:") {
		return nil, fmt.Errorf("in cluster mode on %q, Spark does not send the driver local files such as %q; "+
			"use --deploy-mode client, or give spark-submit the --jars that 'jarfs prepare --format list' prints", settings.master, child[0])
	}
	own, err := r.readUserJars(submit, settings, child)
	if err != nil {
		return nil, err
	}
	for _, path := range driverPath { // YARN drops a jar that has the name of one in spark.yarn.jars
		own.names[filepath.Base(path)] = true
	}
	out := shipment{run: r, names: own.names}
	if !settings.keepsOrder(r.ChildFirst) {
		out.classes = map[string]bool{}
		if own.application < 0 && submit.hasFile() {
			out.visit(localFiles(submit.application), out.remember)
		}
	}
	jars := make([]string, len(child))
	for i, path := range child {
		if jars[i], err = out.add(path); err != nil {
			return nil, fmt.Errorf("handing %q to Spark: %w", path, err)
		}
	}
	if out.classes != nil && settings.master != "" {
		if warnings, err = checkResources(jars, child); err != nil {
			return nil, err
		}
	}

	for _, item := range own.others {
		given, err := out.addOwn(item)
		if err != nil {
			return nil, fmt.Errorf("handing %q to Spark: %w", item, err)
		}
		jars = append(jars, given...)
	}

	// Spark searches the application first, so one that is further down the mount's order goes in --jars.
	if own.application == 0 {
		submit.application, jars = jars[0], jars[1:]
	} else if own.application > 0 {
		if err := nameMainClass(submit, child[own.application]); err != nil {
			return nil, err
		}
		submit.application = noApplication
	}
	submit.replace("--jars", strings.Join(jars, ","))
	return slices.Concat(out.warnings, r.setOrder(submit, settings), warnings), nil
}

// childEntries prefers the flat class path where that has copies of the child's jars: it does when
// their manifests would lead the driver to a jar that a staged one has replaced.
func (r sparkRun) childEntries() []string {
	isParent, isChild := setOf(r.Parents), setOf(r.Child)
	flat := slices.DeleteFunc(slices.Clone(r.ClassPath), func(path string) bool { return isParent[path] })
	if slices.ContainsFunc(flat, func(path string) bool { return !isChild[path] }) {
		return flat
	}
	return r.Child
}

// nameMainClass does what Spark does for an application without --class.
func nameMainClass(submit *submission, path string) error {
	if _, given := submit.option("--class"); given {
		return nil
	}
	a, err := jar.Open(path, jar.Options{})
	if err != nil {
		return err
	}
	defer a.Close()
	manifest, err := a.Manifest()
	class := manifest.Main.Get("Main-Class")
	if class == "" {
		return errors.Join(fmt.Errorf("%q has no Main-Class in its manifest; give one with --class", submit.application), err)
	}
	submit.add("--class", class)
	return nil
}

// setOrder maps --order to Spark's settings, unless the user has set those.
func (r sparkRun) setOrder(submit *submission, settings sparkSettings) (warnings []string) {
	for _, key := range []string{driverFirst, executorFirst} {
		if value, set := settings.values[key]; !set && r.ChildFirst {
			submit.add("--conf", key+"=true")
		} else if isTrue(value) != r.ChildFirst {
			warnings = append(warnings, fmt.Sprintf("%s is %s, which overrules the mount's --order, so other classes may win than the mount shows", key, value))
		}
	}
	return warnings
}

// checkResources warns of what the order of the shipped jars still decides. Each is of that entry of child.
func checkResources(shipped, child []string) ([]string, error) {
	var layer resolve.Layer
	for _, path := range shipped {
		a, err := jar.Open(path, jar.Options{})
		if err != nil {
			return nil, err
		}
		defer a.Close()
		layer = append(layer, resolve.Member{Archive: a})
	}
	losers := handout.Losers(layer)
	if i := slices.IndexFunc(layer, func(m resolve.Member) bool { return losers[m.Archive] }); i >= 0 {
		return []string{fmt.Sprintf("%q has files that an earlier jar of the child has too, and only YARN's executors keep the order of --jars, "+
			"so others may find those first; 'jarfs conflicts --all' lists them", child[i])}, nil
	}
	return nil, nil
}
