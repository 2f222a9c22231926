package jar

import (
	"bytes"
	"errors"
	"fmt"
)

// The limits of one jar or class directory. docs/limits.md lists them.
const (
	maxEntries      = 2_000_000 // five times the AWS SDK's bundle
	maxZipDirectory = 512 << 20
	maxLoose        = 500_000 // a Class-Path of "." can name a whole home directory
	maxDirs         = 250_000
	maxName         = 4096 // PATH_MAX
	maxDepth        = 100
	maxHeaders      = 10_000 // of one section of a manifest
	maxClassPath    = 50_000
	// maxOverlap is how many times a jar's own size its entries may take up. Entries that share their
	// bytes would otherwise make the work of reading them all grow with the square of the size.
	maxOverlap = 16

	// MaxInMemory is the largest entry that ReadAll returns.
	MaxInMemory = 16 << 20
)

// ErrTooLarge is wrapped by the error for what is over one of the limits.
var ErrTooLarge = errors.New("over a limit of jarfs")

var (
	errEntries      = fmt.Errorf("%w: a jar may have %d entries; split it", ErrTooLarge, maxEntries)
	errZipDirectory = fmt.Errorf("%w: a jar's zip directory may have %d MiB; split the jar", ErrTooLarge, maxZipDirectory>>20)
	errLoose        = fmt.Errorf("%w: a class directory may have %d files; name the directory that holds just the classes", ErrTooLarge, maxLoose)
	errDirs         = fmt.Errorf("%w: a jar or class directory may have %d directories; split it", ErrTooLarge, maxDirs)
	errHeaders      = fmt.Errorf("%w: a section of a manifest may have %d headers; build the jar with fewer", ErrTooLarge, maxHeaders)
	errClassPath    = fmt.Errorf("%w: a Class-Path may have %d entries; build the jar with fewer", ErrTooLarge, maxClassPath)
	errOverlap      = fmt.Errorf("%w: a jar's entries may overlap to %d times its size; it is damaged, so build or fetch it again", ErrTooLarge, maxOverlap)
	errInMemory     = fmt.Errorf("%w: a file that it parses may have %d MiB", ErrTooLarge, MaxInMemory>>20)
)

// Weight returns the number of files and directories, which is what the memory of a view follows.
func (a *Archive) Weight() int { return len(a.records) + a.allDirs }

func checkName(name []byte) error {
	if len(name) <= 2*maxDepth { // too short to be too deep
		return nil
	}
	if len(name) > maxName || bytes.Count(name[:len(name)-1], []byte("/")) >= maxDepth {
		return fmt.Errorf("%w: a name may have %d bytes and %d levels; remove or rename %.60q…", ErrTooLarge, maxName, maxDepth, name)
	}
	return nil
}
