// Package storetest is the one suite that every store must pass.
package storetest

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"

	"jarfs/internal/jartest"
	jarsync "jarfs/sync"
)

// Run tests the contract of sync.Store, and then a Library on top of it.
// Each call of newStore must return a store whose directory does not exist yet.
func Run(t *testing.T, newStore func(t *testing.T) jarsync.Store) {
	t.Helper()
	for _, test := range []struct {
		name string
		run  func(fixture)
	}{
		{"WriteAndRead", writeAndRead},
		{"Missing", missing},
		{"Rename", rename},
		{"Stamps", stamps},
		{"PublishWritesKitesLayout", publishWritesKitesLayout},
		{"SendIsInvisibleUntilCommit", sendIsInvisibleUntilCommit},
		{"NothingShowsUntilTheCallerIsReady", nothingShowsUntilTheCallerIsReady},
		{"RoomForOneOpenFile", roomForOneOpenFile},
		{"SharedLibraryStaysShared", sharedLibraryStaysShared},
		{"APinThatBecomesASecret", pinThatBecomesASecret},
		{"Promise3CommitAfterTheLibraryChanged", commitAfterTheLibraryChanged},
		{"Promise3JarReplacedWhileItIsHashed", jarReplacedWhileItIsHashed},
		{"Promise3UnreadableJar", unreadableJar},
		{"Promise4EveryCallOfPublishFails", everyCallOfPublishFails},
		{"Promise4EveryCallOfRemoveFails", everyCallOfRemoveFails},
		{"Promise4ASlowRemoveIsFenced", slowRemoveIsFenced},
		{"Promise4ContentThatChangedIsRefused", contentThatChangedIsRefused},
		{"Promise4WritersRace", writersRace},
		{"Promise4ASlowWriterIsFenced", slowWriterIsFenced},
		{"Promise5UnchangedIsNotSentOrTouched", unchangedIsNotSentOrTouched},
		{"Promise5SidecarsAreNotBelieved", sidecarsAreNotBelieved},
		{"Promise5APinIsSentOnce", pinIsSentOnce},
		{"Promise5WithoutStampsAJarIsReadOnce", withoutStampsAJarIsReadOnce},
		{"Promise6AStalledStoreTimesOut", stalledStoreTimesOut},
		{"Promise7EveryCallOfARunFails", everyCallOfARunFails},
		{"Promise7EveryCallOfCollectFails", everyCallOfCollectFails},
		{"Promise7ARunAtEveryStepOfCollect", runAtEveryStepOfCollect},
		{"Promise7CollectAtEveryStepOfARun", collectAtEveryStepOfARun},
		{"CollectOnABusyLibrary", collectOnABusyLibrary},
		{"CollectGoesByTheLastUse", collectGoesByTheLastUse},
		{"CollectRemovesWhatIsAbandoned", collectRemovesWhatIsAbandoned},
		{"VerifyAndDownload", verifyAndDownload},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(fixture{t, newStore(t), newStore}) })
	}
}

type fixture struct {
	*testing.T
	store    jarsync.Store
	newStore func(*testing.T) jarsync.Store
}

func (f fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// put replaces a file as a writer that is not jarfs would.
func (f fixture) put(name, content string) {
	f.Helper()
	f.must(f.store.MkdirAll(f.Context(), path.Dir(name), 0o755))
	f.must(f.store.RemoveAll(f.Context(), name))
	f.must(f.store.Write(f.Context(), name, strings.NewReader(content), int64(len(content)), 0o644))
}

const absent = "(absent)"

func (f fixture) get(name string) string {
	f.Helper()
	var content strings.Builder
	err := f.store.Read(f.Context(), name, &content)
	if errors.Is(err, fs.ErrNotExist) {
		return absent
	}
	f.must(err)
	return content.String()
}

func (f fixture) want(name, content string) {
	f.Helper()
	if got := f.get(name); got != content {
		f.Fatalf("%s: got %.40q (%d bytes), want %.40q (%d bytes)", name, got, len(got), content, len(content))
	}
}

func (f fixture) stat(name string) jarsync.Info {
	f.Helper()
	info, err := f.store.Stat(f.Context(), name)
	f.must(err)
	return info
}

func (f fixture) list(dir string) (names []string) {
	f.Helper()
	entries, err := f.store.List(f.Context(), dir)
	if !errors.Is(err, fs.ErrNotExist) {
		f.must(err)
	}
	for _, e := range entries {
		names = append(names, e.Name)
	}
	return names
}

func writeAndRead(f fixture) {
	files := map[string]string{"empty": "", "a b%20#?*é": "odd name", "large": jartest.Noise(1, 17<<20)}
	for name, content := range files {
		f.put("d/"+name, content)
		f.want("d/"+name, content)
		if info := f.stat("d/" + name); info.Size != int64(len(content)) || info.Mode != 0o644 {
			f.Errorf("%s: %+v", name, info)
		}
	}
	if names := f.list("d"); !slices.Equal(names, []string{"a b%20#?*é", "empty", "large"}) {
		f.Errorf("listed %q", names)
	}
	if err := f.store.Write(f.Context(), "d/empty", strings.NewReader("again"), 5, 0o644); !errors.Is(err, fs.ErrExist) {
		f.Errorf("writing over a file: %v", err)
	}
	f.must(f.store.RemoveAll(f.Context(), "d"))
	f.want("d/empty", absent)
}

func missing(f fixture) {
	ctx := f.Context()
	f.must(f.store.MkdirAll(ctx, ".", 0o755))
	f.must(f.store.RemoveAll(ctx, "x"))
	_, statErr := f.store.Stat(ctx, "x")
	_, listErr := f.store.List(ctx, "x")
	for call, err := range map[string]error{
		"Stat": statErr, "List": listErr, "Rename": f.store.Rename(ctx, "x", "y"), "Write": f.store.Write(ctx, "x/y", strings.NewReader(""), 0, 0o644),
	} {
		if !errors.Is(err, fs.ErrNotExist) {
			f.Errorf("%s: %v", call, err)
		}
	}
}

func rename(f fixture) {
	ctx := f.Context()
	f.put("a", "new")
	f.put("b", "old")
	moved, replaced := f.stat("a"), f.stat("b")
	f.must(f.store.Rename(ctx, "a", "b"))
	f.want("a", absent)
	f.want("b", "new")
	if now := f.stat("b"); now != moved || now == replaced {
		f.Errorf("%+v moved over %+v is %+v", moved, replaced, now)
	}

	f.put("one/file", "1")
	f.put("two/file", "2")
	f.must(f.store.MkdirAll(ctx, "slot", 0o755))
	f.must(f.store.Rename(ctx, "one", "slot"))
	if err := f.store.Rename(ctx, "two", "slot"); err == nil || errors.Is(err, jarsync.ErrUnavailable) {
		f.Errorf("renaming onto a full directory: %v", err)
	}
	f.want("slot/file", "1")
	f.want("two/file", "2")
}

func stamps(f fixture) {
	wantStamp := func(name, want string) {
		f.Helper()
		if got, err := f.store.Stamp(f.Context(), name); got != want || err != nil {
			f.Fatalf("the stamp of %s is %q, %v; want %q", name, got, err, want)
		}
	}
	f.put("a", "text")
	wantStamp("a", "")
	before, stamp := f.stat("a"), "stamp"
	if err := f.store.SetStamp(f.Context(), "a", stamp); errors.Is(err, errors.ErrUnsupported) {
		stamp = ""
	} else {
		f.must(err)
	}
	f.must(f.store.Rename(f.Context(), "a", "b"))
	wantStamp("b", stamp)
	if after := f.stat("b"); after != before {
		f.Errorf("stamping changed %+v to %+v", before, after)
	}
	f.put("c", "text")
	f.must(f.store.Rename(f.Context(), "c", "b"))
	wantStamp("b", "")
}
