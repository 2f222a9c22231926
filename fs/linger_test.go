package fs

import (
	"testing"
	"time"
)

func TestOnlyARunOfShortPausesMakesTheServerSpin(t *testing.T) {
	const short, long = 30 * time.Microsecond, 200 * time.Microsecond
	var p pace
	for _, c := range []struct {
		reader string
		shorts int // for each long pause
		spins  bool
	}{{"a JVM", 2, false}, {"tar", 30, true}, {"a JVM after tar", 2, false}} {
		for range 20 {
			for range c.shorts {
				p = p.after(short)
			}
			p = p.after(long)
		}
		if spins := p >= briskPace; spins != c.spins {
			t.Errorf("for %s the pace is %d", c.reader, p)
		}
	}
}
