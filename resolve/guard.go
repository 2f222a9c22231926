package resolve

import (
	"jarfs/resolve/jar"
)

// A Guard is what keeps one loader from taking the classes of a package from several jars.
// The zero Guard keeps it from nothing.
type Guard struct {
	Sealed  bool
	Signers string // all classes of a package must have the same
}

// Guards reads each jar's manifest and signatures once. It is not safe for concurrent use.
type Guards map[*jar.Archive]jarGuards

type jarGuards struct {
	manifest jar.Manifest
	signers  string
}

// Of returns the guard that a has on the package in dir.
func (g Guards) Of(a *jar.Archive, dir string) (Guard, error) {
	known, ok := g[a]
	if !ok && !a.IsDir() {
		var err error
		if known.manifest, err = a.Manifest(); err != nil {
			return Guard{}, err
		}
		if known.signers, err = a.Signers(); err != nil {
			return Guard{}, err
		}
		g[a] = known
	}
	sealed := dir != "." && known.manifest.Seals(dir)
	return Guard{sealed, known.signers}, nil
}
