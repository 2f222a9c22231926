package handout

import (
	"fmt"
	"regexp"
	"slices"

	jarsync "jarfs/sync"
)

// Spark and Hadoop split a list of jars at commas, decode it, expand it as a glob and encode it again,
// and a container's JVM may have no locale. No escape lasts through all that, so the names are plain.
var unsafe = regexp.MustCompile(`[^A-Za-z0-9._+-]|^[.-]`)

// Names are the file names that are in use in a job. YARN would drop the second jar of a name, and say
// so only in a log.
type Names map[string]bool

// NewNames has those that MapReduce and Spark give to files of their own in a container.
func NewNames() Names { return Names{"job.jar": true, "__app__.jar": true} }

// Take returns a plain name that was free, as near to name as can be. It may have a part of sum.
func (used Names) Take(name string, sum jarsync.Digest) string {
	for name = plain(name); used[name]; {
		name = fmt.Sprintf("%s-%.8s.jar", name[:len(name)-len(".jar")], sum)
	}
	used[name] = true
	return name
}

// assignNames sets Named and Link. It drops a jar that has the name and the bytes of an earlier one.
func assignNames(jars []*Jar) []*Jar {
	first := map[jarsync.Pin]*Jar{}
	jars = slices.DeleteFunc(jars, func(j *Jar) bool {
		id := jarsync.Pin{MD5: j.MD5, Name: j.Name}
		if earlier := first[id]; earlier != nil {
			earlier.staged, earlier.Private = earlier.staged || j.staged, earlier.Private || j.Private
			return true
		}
		first[id] = j
		return false
	})

	// Of two with one name the library keeps the staged one, which a copy has put there, or else the first.
	owners := map[string]*Jar{}
	for _, j := range jars {
		if !j.Packed && !j.stored && jarsync.IsJar(j.Name) && jarsync.CheckName(j.Name) == nil && (owners[j.Name] == nil || j.staged) {
			owners[j.Name] = j
		}
	}
	used := NewNames()
	for name, j := range owners {
		if j.Named = true; !used[name] && name == plain(name) {
			j.Link, used[name] = name, true
		}
	}
	for _, j := range jars {
		if j.Link == "" {
			j.Link = used.Take(j.Name, j.MD5)
		}
	}
	return jars
}

// plain returns a name that the JVM's wildcard takes, with room for a suffix.
func plain(name string) string {
	const longest = 200
	name = unsafe.ReplaceAllString(name, "_")
	if jarsync.IsJar(name) {
		name = name[:len(name)-len(".jar")]
	}
	return name[:min(len(name), longest)] + ".jar"
}
