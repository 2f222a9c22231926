package integration

import (
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"jarfs/internal/jartest"
)

// TestScripts checks what the commands say, and their exit status.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, environment(env.WorkDir)...)
			env.Defer(func() { detachAll(env.WorkDir) })
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// jar FILE [NAME CONTENT]..., where \n is a line end, and a class's content is its fields
			"jar": func(ts *testscript.TestScript, _ bool, args []string) {
				for i := 1; i < len(args); i += 2 {
					args[i], args[i+1] = strings.ReplaceAll(args[i], `\n`, "\n"), strings.ReplaceAll(args[i+1], `\n`, "\n")
					if class, ok := strings.CutSuffix(args[i], ".class"); ok {
						args[i+1] = jartest.Class(class, strings.Fields(args[i+1])...)
					}
				}
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), jartest.Deflated(args[1:]...), 0o644))
			},
			// exits STATUS COMMAND...
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if err := ts.Exec(args[1], args[2:]...); err == nil || !strings.HasSuffix(err.Error(), "exit status "+args[0]) {
					ts.Fatalf("got %v, want exit status %s", err, args[0])
				}
			},
		},
	})
}
