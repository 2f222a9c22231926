package workspace

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"jarfs/resolve"
	"jarfs/resolve/jar"
)

// ErrPrivate is wrapped by the error for what only the mount's owner may have.
var ErrPrivate = errors.New("it is not shared with other users")

// A dirRule says which files of a class directory the other users get: those that they could read
// anyway, and those that the owner shares by naming the directory.
type dirRule struct {
	anyway permits
	named  *permits // nil if only a manifest names it, which the owner may never have seen
}

func (w *Workspace) ruleFor(view *resolve.View, dir *jar.Archive) *dirRule {
	rule := &dirRule{anyway: permits{fence: w.config.Mount, root: dir.Path()}}
	chain := view.Chain()
	given := slices.Contains(append(slices.Concat(w.config.Parents...), w.config.Child...), dir.Path())
	for _, m := range append(slices.Concat(chain.Parents...), chain.Child...) {
		given = given || m.Via == nil && m.Archive.Path() == dir.Path()
	}
	if given {
		rule.named = &permits{fence: w.config.Mount, root: dir.Path(), given: true}
	}
	return rule
}

// judge also reports whether the others need the mount to get at the file.
func (r *dirRule) judge(name string) (file reached, shared, direct bool) {
	path := filepath.Join(r.anyway.root, name)
	if file, direct = r.anyway.reads(path); direct || r.named == nil {
		return file, direct, direct
	}
	file, shared = r.named.reads(path)
	return file, shared, false
}

// CheckShared returns an error unless other users may have the bytes of these entries. It asks the disk
// each time, so a chmod counts at once. It wraps ErrGone if a file is no longer the one that was indexed.
func (w *Workspace) CheckShared(entries ...jar.Entry) error {
	for _, e := range entries {
		if !e.Archive().IsDir() {
			continue
		}
		var cause error
		if file, shared, _ := w.ruleFor(w.Snapshot().View, e.Archive()).judge(e.Name()); !shared {
			cause = ErrPrivate
		} else if !e.IsFile(file.info) {
			cause = ErrGone // and the kernel may hold the pages of a private one
		}
		if cause != nil {
			return fmt.Errorf("%q: %w", filepath.Join(e.Archive().Path(), e.Name()), cause)
		}
	}
	return nil
}

// survey notes what is private in a class directory, and reports whether the others can read all of it
// without the mount.
func (s *Sharing) survey(dir *jar.Archive, rule *dirRule) (direct bool) {
	_, _, direct = rule.judge(".")
	private := 0
	for part := range dir.Dirs() {
		_, shared, open := rule.judge(part.Path())
		s.closedDirs[part.Path()] = s.closedDirs[part.Path()] || !shared
		direct = direct && open
		for e := range part.Entries() {
			if _, shared, open = rule.judge(e.Name()); !shared {
				s.private[e], private = true, private+1
			}
			direct = direct && open
		}
	}
	if private > 0 {
		s.partial[dir] = true
		advice := "chmod -R go+rX shares all but hidden files and links to private ones"
		if rule.named == nil {
			advice = "a manifest's Class-Path names it, and only --parent or --child would share it"
		}
		s.warnings = append(s.warnings, fmt.Sprintf("other users can't read %d of the files in %q; %s", private, dir.Path(), advice))
	}
	return direct
}

// Shows reports whether other users see a name of the tree in listings. They see that of a private file
// only if it hides a copy that they could read, since they would otherwise take that for the winner.
func (s *Sharing) Shows(name string) bool {
	if len(s.partial) == 0 && !s.closedDirs[name] {
		return true
	}
	n, ok := s.view.Lookup(name)
	if !n.IsDir() {
		return ok && slices.ContainsFunc(s.view.Copies(name), func(e jar.Entry) bool { return !s.private[e] })
	}
	return !s.closedDirs[name] || slices.ContainsFunc(n.Children(), func(c resolve.Node) bool { return s.Shows(path.Join(name, c.Name())) })
}
