package fs

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"

	"bazil.org/fuse"
	"github.com/moby/sys/mountinfo"

	"jarfs/internal/workspace"
)

const helper = "fusermount3"

// The errors that Unmount wraps.
var (
	ErrNotMounted = errors.New("not a jarfs mount")
	ErrBusy       = errors.New("a process has a file or its working directory in it")
)

func attach(config workspace.Config) (*fuse.Conn, error) {
	dir := config.Mount
	if _, err := exec.LookPath(helper); err != nil {
		return nil, fmt.Errorf("%s is missing; install the fuse3 package", helper)
	}
	options := []fuse.MountOption{
		fuse.FSName("jarfs"), fuse.Subtype("jarfs"), fuse.DefaultPermissions(), fuse.CacheSymlinks(),
		fuse.MaxReadahead(maxTransfer), fuse.AsyncRead(), // without these, reads come a page at a time
	}
	if config.ReadOnly {
		options = append(options, fuse.ReadOnly())
	}
	if config.AllowOther {
		options = append(options, fuse.AllowOther())
	}

	// bazil gives the helper's complaint only to the standard logger.
	var complaint strings.Builder
	defer log.SetOutput(log.Writer())
	log.SetOutput(&complaint)
	conn, err := fuse.Mount(dir, options...)
	if _, cause, ok := strings.Cut(complaint.String(), helper+": "); ok && err != nil {
		err = errors.New(strings.TrimSpace(cause))
	}
	if err != nil && strings.Contains(err.Error(), "user_allow_other") {
		err = errors.New("--allow-other needs the line user_allow_other in /etc/fuse.conf; have root add it, or leave the flag out")
	}
	if err != nil {
		return nil, fmt.Errorf("mounting %s: %w", dir, err)
	}
	return conn, nil
}

// A State says what is at a mount point.
type State int

// The states of a mount point.
const (
	Unmounted State = iota
	Mounted
	Dead // its server has ended
)

// mountAt returns the jarfs mount at dir, or nil. It never waits for a server.
func mountAt(dir string) (*mountinfo.Info, error) {
	mounts, err := mountinfo.GetMounts(func(m *mountinfo.Info) (skip, stop bool) { return m.Mountpoint != dir, false })
	if err != nil || len(mounts) == 0 || mounts[len(mounts)-1].FSType != "fuse.jarfs" {
		return nil, err
	}
	return mounts[len(mounts)-1], nil
}

// deviceAt returns the device number of the jarfs mount at dir, or "".
func deviceAt(dir string) (string, error) {
	m, err := mountAt(dir)
	if m == nil {
		return "", err
	}
	return fmt.Sprintf("%d:%d", m.Major, m.Minor), nil
}

// Owner returns the id of the user who made the jarfs mount at dir. That is the kernel's word, and not the server's.
func Owner(dir string) (int, error) {
	m, err := mountAt(dir)
	if m == nil {
		return 0, cmp.Or(err, fmt.Errorf("%s is %w", dir, ErrNotMounted))
	}
	_, rest, _ := strings.Cut(m.VFSOptions, "user_id=")
	uid, _, _ := strings.Cut(rest, ",")
	return strconv.Atoi(uid)
}

// Inspect returns the state of dir, an absolute path without links.
func Inspect(dir string) (State, error) {
	if device, err := deviceAt(dir); device == "" {
		return Unmounted, err
	}
	// Opening always reaches the server. A stat could be answered from the cache.
	root, err := os.Open(dir)
	if errors.Is(err, syscall.ENOTCONN) || errors.Is(err, syscall.ECONNABORTED) {
		return Dead, nil
	} else if err != nil {
		return Mounted, fmt.Errorf("%w; a mount is private to the user who made it, unless it has --allow-other", err)
	}
	return Mounted, root.Close()
}

// Detach is a lazy Unmount of the server's own mount. If that has gone, another may have its place.
func (s *Server) Detach() error {
	dir := s.ws.Config().Mount
	if device, err := deviceAt(dir); err != nil || device != s.device {
		return err
	}
	return Unmount(dir, true)
}

// Unmount detaches the jarfs mount at dir. If lazy, it does so even while the mount is in use, and the
// server goes on until that ends.
func Unmount(dir string, lazy bool) error {
	if owner, err := Owner(dir); err != nil {
		return err
	} else if me := os.Getuid(); me != owner && me != 0 {
		return fmt.Errorf("%s was mounted by user %d; only that user or root can unmount it", dir, owner)
	}
	flags := "-u"
	if lazy {
		flags = "-uz"
	}
	cmd := exec.Command(helper, flags, "--", dir)
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	out, err := cmd.CombinedOutput()
	switch complaint := strings.TrimSpace(string(out)); {
	case err == nil:
		return nil
	case strings.HasSuffix(complaint, "busy"):
		return fmt.Errorf("%s is busy: %w", dir, ErrBusy)
	case complaint != "":
		return errors.New(complaint)
	}
	return err
}
