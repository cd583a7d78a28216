package testcluster

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// failsTwice stands in for Helm. It prints a line for each try, and fails with $MESSAGE until the third.
const failsTwice = `#!/bin/sh
echo try | tee -a tries
[ $(wc -l <tries) -lt 3 ] || exit 0
echo "$MESSAGE" >&2
exit 7
`

func TestHelmIsRepeatedOnlyForAKindFromTheCRDsFolder(t *testing.T) {
	const unknownKind = "no matches for kind Queue\nensure CRDs are installed first"
	for name, c := range map[string]struct {
		args, message string
		tries, code   int
	}{
		"the kind is not served yet": {"install app with-crds", unknownKind, 3, 0},
		"another failure":            {"install app with-crds", "conflict", 1, 7},
		"the folder is skipped":      {"install app with-crds --skip-crds", unknownKind, 1, 7},
		"there is no folder":         {"install app plain", unknownKind, 1, 7},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			must(t, os.MkdirAll(filepath.Join(dir, "with-crds", "crds"), 0o700))
			must(t, writeWrapper(filepath.Join(dir, "Helm's stand-in"), failsTwice, ""))
			must(t, writeWrapper(filepath.Join(dir, "helm"), helmWrapper, filepath.Join(dir, "Helm's stand-in")))

			cmd := exec.CommandContext(t.Context(), filepath.Join(dir, "helm"), strings.Fields(c.args)...)
			cmd.Dir = dir
			cmd.Env = append(os.Environ(), "MESSAGE="+c.message)

			want := Result{Code: c.code, Stdout: strings.Repeat("try\n", c.tries)}
			if c.code != 0 {
				want.Stderr = c.message + "\n"
			}
			if got := Run(t, cmd); got != want {
				t.Errorf("got %#v, want %#v", got, want)
			}
		})
	}
}
