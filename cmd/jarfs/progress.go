package main

import (
	"io"
	"os"
	"sync/atomic"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	jarsync "jarfs/sync"
)

// A progress is a bar on stderr, if that is a terminal. It is safe for concurrent use.
type progress struct {
	screen *mpb.Progress
	bar    *mpb.Bar
}

func newScreen() *mpb.Progress {
	var out io.Writer
	if onTerminal(os.Stderr) {
		out = os.Stderr
	}
	return mpb.New(mpb.WithOutput(out))
}

func newProgress(label string, total int64) progress {
	screen := newScreen()
	return progress{screen, screen.AddBar(total, mpb.BarRemoveOnComplete(),
		mpb.PrependDecorators(decor.Name(label+" "), decor.Counters(decor.SizeB1000(0), "% .1f / % .1f")),
		mpb.AppendDecorators(decor.Percentage()))}
}

// track advances the bar as upload reads the jar, and in the end by whatever it did not need.
func (p progress) track(jar jarsync.Jar, upload func(jarsync.Jar) (jarsync.Result, error)) (jarsync.Result, error) {
	content := &tracked{ReaderAt: jar.Content, bar: p.bar}
	defer content.reach(jar.Size)
	jar.Content = content
	return upload(jar)
}

// end takes the bar off the screen.
func (p progress) end() {
	p.bar.Abort(true)
	p.screen.Wait()
}

type tracked struct {
	io.ReaderAt
	bar *mpb.Bar
	at  atomic.Int64
}

func (t *tracked) ReadAt(p []byte, offset int64) (int, error) {
	t.reach(offset)
	return t.ReaderAt.ReadAt(p, offset)
}

// reach goes back too, when an upload starts again.
func (t *tracked) reach(offset int64) { t.bar.IncrInt64(offset - t.at.Swap(offset)) }

// stages shows work in several parts: the current one on a terminal, and otherwise a line for each.
type stages struct{ current *progress }

// begin is a launch.Progress.
func (s *stages) begin(stage string, steps int) (advance func()) {
	if s.end(); !onTerminal(os.Stderr) {
		say(stage)
	}
	filler := mpb.BarFillerBuilder(mpb.BarStyle())
	if steps == 0 {
		filler = mpb.SpinnerStyle().PositionLeft()
	}
	screen := newScreen()
	bar := screen.New(int64(steps), filler, mpb.BarRemoveOnComplete(), mpb.PrependDecorators(decor.Name(stage+" "), decor.Elapsed(decor.ET_STYLE_GO)))
	s.current = &progress{screen, bar}
	return bar.Increment
}

func (s *stages) end() {
	if s.current != nil {
		s.current.end()
		s.current = nil
	}
}
