package fs

import (
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"jarfs/internal/jartest"
)

// generator writes content in small pieces, and then ends with err. It counts its starts and ends.
type generator struct {
	content      string
	err          error
	starts, ends int
}

func (g *generator) write(out io.Writer) error {
	g.starts++
	defer func() { g.ends++ }()
	for piece := range slices.Chunk([]byte(g.content), 4099) {
		if _, err := out.Write(piece); err != nil {
			return err
		}
	}
	return g.err
}

func (g *generator) want(t *testing.T, s *stream, offset, size int) {
	t.Helper()
	p := make([]byte, size)
	n, err := s.ReadAt(p, int64(offset))
	if want := g.content[min(offset, len(g.content)):min(offset+size, len(g.content))]; string(p[:n]) != want || errors.Is(err, io.EOF) != (n < size) {
		t.Fatalf("%d bytes at %d: got %d, %v", size, offset, n, err)
	}
}

func TestAStreamHoldsLittleWhileItIsReadAhead(t *testing.T) {
	g := &generator{content: jartest.Noise(1, 10*lookBack+5)}
	s := &stream{write: g.write}
	for offset := 0; offset < len(g.content); offset += 2 * maxTransfer {
		g.want(t, s, offset+maxTransfer, maxTransfer) // which overtakes the next
		g.want(t, s, offset, maxTransfer)
	}
	if g.starts != 1 || cap(s.window) > 3*lookBack {
		t.Errorf("%d starts, and a window of %d bytes", g.starts, cap(s.window))
	}
}

func TestAStreamStartsAgainOnlyOnce(t *testing.T) {
	g := &generator{content: jartest.Noise(1, 5*lookBack)}
	s := &stream{write: g.write}
	g.want(t, s, 4*lookBack, 10)
	random := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		g.want(t, s, random.IntN(4*lookBack), random.IntN(maxTransfer))
	}
	if err := s.Close(); err != nil || g.starts != 2 || g.ends != 2 {
		t.Errorf("%d starts and %d ends; %v", g.starts, g.ends, err)
	}
}

func TestAStreamThatFailsHasNoEnd(t *testing.T) {
	g := &generator{content: "part", err: errors.New("broken")}
	if _, err := (&stream{write: g.write}).ReadAt(make([]byte, 10), 0); !errors.Is(err, g.err) {
		t.Errorf("got %v", err)
	}
}
