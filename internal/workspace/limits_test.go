package workspace

import (
	"crypto/md5"
	"fmt"
	"strings"
	"testing"

	"jarfs/internal/jartest"
)

func TestAJarThatWasStagedBeforeItsLimitIsKept(t *testing.T) {
	config := newConfig(t)
	jar := jartest.Deflated(strings.Repeat("d/", 100)+"v", "")
	jartest.Write(t, config.StateDir+"/jarfs.lock", nil)
	kept := jartest.Write(t, fmt.Sprintf("%s/jars/%x/a.jar", config.StateDir, md5.Sum(jar)), jar)
	jartest.Write(t, config.StateDir+"/state.json",
		fmt.Appendf(nil, `{"version": 1, "names": ["a.jar"], "staged": [{"name": "a.jar", "md5": "%x"}]}`, md5.Sum(jar)))
	mount(t, config, func(w *Workspace) {
		failed := w.status(w.Snapshot()).Failed
		if len(failed) != 1 || failed[0].Kept != kept || !strings.Contains(failed[0].Cause, "100 levels") {
			t.Errorf("got %+v", failed)
		}
	})
}
