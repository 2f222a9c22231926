package workspace

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"jarfs/resolve"
	"jarfs/resolve/jar"
)

// A Sharing is a view as it is for other users, by the permissions of one moment. It never changes.
//
// The JVM skips in silence what it can't read, which would change the winners. So the flat views of a
// shared mount name an entry by a path in SharedDir, unless everybody can read it where it is. They do
// that for the owner too, who may hand a class path to somebody else.
type Sharing struct {
	view     *resolve.View
	made     time.Time
	warnings []string

	private    map[jar.Entry]bool
	partial    map[*jar.Archive]bool // the class directories that have private files
	closedDirs map[string]bool       // the tree's that are private in some class directory

	flat     flat                     // only its paths and URLs
	served   map[string]string        // for the real path of each entry that needs one, its path in the mount
	dirs     map[string]*resolve.View // the class directories, by their path in SharedDir
	detached map[*jar.Archive]string  // the real paths of the copies that have no Class-Path
}

// sharer keeps the last Sharing, since to make one takes a look at every entry.
type sharer struct {
	mu    sync.Mutex
	last  *Sharing
	named map[string]namedJar // those that the layers have had, by their path in SharedDir
}

type namedJar struct {
	path    string
	state   jar.FileState
	edition uint64 // of the last view that had it
}

// servesIn lets a JVM go on with a jar that has left the view, and gives nobody what takes its path later.
func (j namedJar) servesIn(view *resolve.View) bool {
	return j.edition == view.Edition() || j.state.Alike(jar.StateOf(j.path))
}

// Sharing returns that of the present view. It may wait for the disk.
func (w *Workspace) Sharing() *Sharing { return w.sharing(w.Snapshot()) }

func (w *Workspace) sharing(snapshot *Snapshot) *Sharing {
	const fresh = time.Second // nothing tells us of a chmod on the way to a jar
	w.sharer.mu.Lock()
	defer w.sharer.mu.Unlock()
	if last := w.sharer.last; last == nil || last.view != snapshot.View || time.Since(last.made) > fresh {
		w.sharer.last = w.share(snapshot)
	}
	return w.sharer.last
}

// Warnings says what the other users lack.
func (s *Sharing) Warnings() []string { return s.warnings }

func (w *Workspace) share(snapshot *Snapshot) *Sharing {
	s := &Sharing{
		view: snapshot.View, private: map[jar.Entry]bool{}, partial: map[*jar.Archive]bool{}, closedDirs: map[string]bool{},
		served: map[string]string{}, dirs: map[string]*resolve.View{}, detached: map[*jar.Archive]string{},
	}
	if w.sharer.named == nil {
		w.sharer.named = map[string]namedJar{}
	}
	public := &permits{fence: w.config.Mount}
	if public.enter(filepath.Dir(w.config.Mount)) == "" {
		s.warnings = append(s.warnings, fmt.Sprintf("not every user can get to %q; for those who can't, mount it in a directory that they may enter", w.config.Mount))
	}
	if err := w.flattenShared(s, snapshot, w.outOfReach(s, public)); err != nil {
		// The tree gives each name its winner, or an error.
		s.flat.paths = slices.Insert(s.flat.paths, 0, w.config.Mount)
		s.flat.urls = slices.Insert(s.flat.urls, 0, jar.FileURL(w.config.Mount, true))
		s.warnings = append(s.warnings, fmt.Sprintf("the class path starts with the tree, since %v", err))
	}
	maps.DeleteFunc(w.sharer.named, func(_ string, j namedJar) bool { return !j.servesIn(s.view) })
	s.made = time.Now()
	return s
}

// viewOf returns a class directory's files alone.
func (w *Workspace) viewOf(dir *jar.Archive) *resolve.View {
	if last := w.sharer.last; last != nil {
		if view := last.dirs[w.sharedName(dir.Path())]; view != nil && view.Order()[0].Archive == dir {
			return view
		}
	}
	return resolve.NewView(resolve.Chain{Child: resolve.Layer{{Archive: dir}}}, 0)
}
