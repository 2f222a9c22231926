package hdfs

import (
	"context"
	"testing"
	"time"
)

func TestABusyClientIsRecycled(t *testing.T) {
	p := pool{connect: func(context.Context) (*session, error) { return newSession(time.Second), nil }}
	defer p.closeIdle()
	first, _ := p.take(t.Context())
	p.give(first)
	if again, _ := p.take(t.Context()); again != first {
		t.Fatal("a young client was not used again")
	}
	first.born = first.born.Add(-busyLife)
	p.give(first)
	if again, _ := p.take(t.Context()); again == first || first.alive.Err() == nil {
		t.Fatal("an old client lives on")
	}
}
