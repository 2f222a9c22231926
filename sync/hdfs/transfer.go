package hdfs

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v5"
	gohdfs "github.com/colinmarc/hdfs/v2"
)

// Read implements sync.Store. It never seeks: after a Seek or ReadAt in a file of several blocks,
// the client can return wrong bytes and no error.
func (s *Store) Read(ctx context.Context, name string, w io.Writer) error {
	return s.pool.with(ctx, func(c *session) error {
		file, err := c.Open(s.path(name))
		if err != nil {
			return err
		}
		defer file.Close()
		if isErasureCoded(file.Stat()) {
			return refusal{s.path(name) + " is erasure-coded, which jarfs can't read; remove it, or copy it to a replicated directory", errors.ErrUnsupported}
		}
		n, err := io.Copy(callersWriter{w}, file)
		if err == nil && n < file.Stat().Size() { // the client gives the end of a connection as that of the file
			err = io.ErrUnexpectedEOF
		}
		return err
	})
}

// isErasureCoded also sees the policy that a directory inherits. Policy 0 is plain replication.
func isErasureCoded(info fs.FileInfo) bool {
	return info.Sys().(*gohdfs.FileStatus).GetEcPolicy().GetId() != 0
}

// Write implements sync.Store. It makes each file one block, which costs a jar nothing, as it is only
// ever read whole. The client can't finish a longer file on a cluster that is slow to report blocks:
// it names the last block only in its first request, which the NameNode turns down unread while the
// block before is unreported.
func (s *Store) Write(ctx context.Context, name string, r io.Reader, size int64, perm fs.FileMode) error {
	name, r = s.path(name), callersReader{r}
	return s.pool.with(ctx, func(c *session) error {
		dir, err := c.Stat(path.Dir(name))
		if err != nil {
			return err
		}
		if isErasureCoded(dir) {
			return refusal{"the directory is erasure-coded, which jarfs can't write; run hdfs ec -setPolicy -replicate -path " + s.url.Path, errors.ErrUnsupported}
		}
		head, err := io.ReadAll(io.LimitReader(r, 1))
		if err != nil {
			return err
		}
		wanted := cmp.Or(s.replication, c.defaults.Replication)
		const unit = 1 << 20 // a multiple of any checksum's span, and the least block by default
		snug := (size/unit + 1) * unit
		file, replicas, err := s.create(c, name, head, perm, max(c.defaults.BlockSize, snug), wanted)
		// A quota counts the whole block until the file is closed, so there may be room for a smaller one.
		if file != nil && errors.Is(translate(err, ""), syscall.EDQUOT) && c.Remove(name) == nil {
			overQuota := err
			if file, replicas, err = s.create(c, name, head, perm, snug, wanted); err != nil {
				err = overQuota
			}
		}
		if err != nil {
			return err
		}
		if _, err = io.Copy(file, r); err == nil {
			err = complete(ctx, file)
		}
		if err != nil {
			_ = file.Abandon() // stops the goroutines of the block in flight, if there is one
		} else if replicas < wanted {
			err = c.SetReplication(name, uint16(wanted))
		}
		return err
	})
}

// create makes a file and writes head to it, which shows whether its DataNodes are alive.
//
// The NameNode hands out a dead DataNode for ten minutes, and the client can't ask it to leave one out.
// So create draws again, and asks for fewer: on a small cluster, every full set has the dead one.
func (s *Store) create(c *session, name string, head []byte, perm fs.FileMode, blockSize int64, replicas int) (*gohdfs.FileWriter, int, error) {
	const maxDraws = 24
	fewer := min(max(replicas-1, 1), 2)

	// One that hangs must leave time for several draws.
	defer c.setPatience(s.patience())
	c.setPatience(max(s.timeout/10, time.Second))
	for draw, start := 1, time.Now(); ; draw, replicas = draw+1, fewer {
		file, err := c.CreateFile(name, replicas, blockSize, perm)
		if err != nil || len(head) == 0 {
			return file, replicas, err
		}
		if _, err = file.Write(head); !gohdfs.IsErrWritePipelineFailed(err) || draw == maxDraws || time.Since(start) > s.timeout*2/3 {
			return file, replicas, err
		}
		if err := c.Remove(name); err != nil {
			return nil, 0, err
		}
	}
}

// complete closes file. Until the DataNodes have reported the last block, the NameNode refuses and
// the file stays open.
func complete(ctx context.Context, file *gohdfs.FileWriter) error {
	pause, eager := backoff.NewExponentialBackOff(), true
	pause.InitialInterval, pause.MaxInterval = time.Millisecond, 400*time.Millisecond
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := file.Close()
		if gohdfs.IsErrReplicating(err) && eager {
			eager, err = false, file.Close() // the report is mostly a round trip behind, which is less than any pause
		}
		if err != nil && !gohdfs.IsErrReplicating(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pause))
	return err
}

// A callersError comes from the caller's own reader or writer, and says nothing of the cluster.
type callersError struct{ error }

type callersReader struct{ io.Reader }

func (r callersReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && err != io.EOF {
		err = callersError{err}
	}
	return n, err
}

type callersWriter struct{ io.Writer }

func (w callersWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if err != nil {
		err = callersError{err}
	}
	return n, err
}
