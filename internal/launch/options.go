package launch

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// optionVariables give options to every JVM.
var optionVariables = []string{"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"}

// allOptions has an argument file's options in place of its name, if it could be read.
func (j JVM) allOptions() []string {
	return slices.Concat(j.Implied, slices.DeleteFunc(slices.Clone(j.Options), func(option string) bool { return strings.HasPrefix(option, "@") }))
}

// rivals are the options with which the JVM ignores or refuses our archive, or minds where a class is from.
var rivals = []string{
	"-XX:SharedArchiveFile", "-XX:ArchiveClassesAtExit", "-XX:+AutoCreateSharedArchive", "-XX:DumpLoadedClassList", "-XX:AOT",
	"-Xshare:off", "-Xshare:on", "-Xshare:dump", "-Xbootclasspath", "--patch-module", "--upgrade-module-path", "--limit-modules",
	"-Djava.system.class.loader", "-Djava.security.policy", "-Djava.security.manager",
	"@", "-XX:VMOptionsFile", "-XX:Flags=", // which could have any of those
}

// harmless are the options that only start like a rival.
var harmless = []string{"-Djava.security.manager=allow", "-Djava.security.manager=disallow"}

func (j JVM) checkOptions() error {
	for _, option := range j.allOptions() {
		if slices.ContainsFunc(rivals, func(rival string) bool { return strings.HasPrefix(option, rival) }) && !slices.Contains(harmless, option) {
			return fmt.Errorf("the option %q rules out jarfs's archive", option)
		}
	}
	return nil
}

// objectLayout returns the options that change how objects lie in memory. An archive serves only
// JVMs that agree on them.
func (j JVM) objectLayout() (options []string) {
	const widePointers, narrowLimit = "-XX:-UseCompressedOops", 32<<30 - 32<<20
	var heap uint64
	for _, option := range j.allOptions() {
		switch name := nameOf(option); name {
		case widePointers, "-XX:-UseCompressedClassPointers", "-XX:-CompactStrings", "-XX:ObjectAlignmentInBytes",
			"-XX:+UseCompactObjectHeaders", "-XX:-UseCompactObjectHeaders":
			options = append(options, option)
		case "-XX:+UseZGC":
			options = append(options, widePointers)
		case "-XX:MaxHeapSize":
			heap = memorySize(strings.TrimPrefix(option, name+"="))
		default:
			if size, ok := strings.CutPrefix(option, "-Xmx"); ok {
				heap = memorySize(size)
			}
		}
	}
	if heap > narrowLimit {
		options = append(options, widePointers)
	}
	slices.Sort(options)
	return slices.Compact(options)
}

// memorySize reads the JVM's 512m or 40G. It is 0 for what the JVM will refuse.
func memorySize(text string) uint64 {
	text = strings.ToLower(text)
	number := strings.TrimRight(text, "kmgt")
	size, _ := strconv.ParseUint(number, 10, 64)
	if unit := text[len(number):]; unit != "" {
		size <<= 10 * (1 + strings.IndexByte("kmgt", unit[0]))
	}
	return size
}

// archiveOptions also silence the JVM's remarks on the archive, which would go to the program's stdout.
func (j JVM) archiveOptions(archive string, release int) []string {
	const firstWithAOTTag = 25
	log := "-Xlog:cds*=off"
	if release >= firstWithAOTTag {
		log += ",aot*=off"
	}
	// Each -Xlog for stdout sets its decorators anew, so ours repeats the user's.
	decorators := ""
	for _, option := range j.allOptions() {
		if parts := strings.Split(option+":::", ":"); parts[0] == "-Xlog" && (parts[2] == "" || parts[2] == "stdout") {
			decorators = parts[3]
		}
	}
	return []string{"-XX:SharedArchiveFile=" + archive, strings.TrimRight(log+"::"+decorators, ":")}
}
