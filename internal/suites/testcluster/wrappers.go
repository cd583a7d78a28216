package testcluster

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// helmWrapper runs Helm, and repeats an install that failed only because the server does not yet serve a kind from the
// chart's crds folder. Helm has stored no record at that point, so the next try starts afresh.
//
// Helm 4.2.0 waits for a new definition with the release's wait strategy, whose default does not wait at all:
// https://github.com/helm/helm/blob/v4.2.0/pkg/action/install.go#L221-L235
// https://github.com/helm/helm/blob/v4.2.0/pkg/kube/statuswait.go#L282-L284
//
// Every other command replaces the wrapper, so that a signal reaches Helm itself.
const helmWrapper = `#!/usr/bin/env bash
installs_crds=false
for argument; do
  [[ $argument != --skip-crds ]] || exec PROGRAM "$@"
  [[ ! -d $argument/crds ]] || installs_crds=true
done
$installs_crds || exec PROGRAM "$@"

exec 3>&1
while true; do
  errors=$(PROGRAM "$@" 2>&1 >&3)
  status=$?
  [[ $status != 0 && $errors == *'ensure CRDs are installed first'* && $SECONDS -lt 60 ]] || break
  sleep 0.2
done
[[ -z $errors ]] || printf '%s\n' "$errors" >&2
exit $status
`

// serverWrapper runs a server, and kills it once the test process is gone. Clean-up functions do not run after a timeout
// or Ctrl-C, and envtest puts its servers in process groups that the terminal's signal does not reach.
//
// GOGC has the servers spend memory in place of processor time, which is what the tests are short of.
const serverWrapper = `#!/bin/sh
(
  while kill -0 $PPID; do kill -0 $$ || exit; sleep 0.5; done
  kill -9 $$
) </dev/null >/dev/null 2>&1 &
export GOGC=300
exec PROGRAM "$@"
`

// fillBin puts kubectl, helm3 and helm4 into the folder that comes first on the PATH of every command.
func (c *Cluster) fillBin(t testing.TB) {
	t.Helper()
	must(t, os.Mkdir(c.path("bin"), 0o700))
	must(t, os.Symlink(Program(t, "kubectl"), c.path("bin", "kubectl")))
	for _, helm := range []string{string(Helm3), string(Helm4)} {
		must(t, writeWrapper(c.path("bin", helm), helmWrapper, Program(t, helm)))
	}
}

// serverProgram returns the path of a script that runs the named server for no longer than the test process lives.
func (c *Cluster) serverProgram(t testing.TB, name string) string {
	t.Helper()
	must(t, writeWrapper(c.path(name), serverWrapper, Program(t, name)))
	return c.path(name)
}

// writeWrapper writes an executable script, with the given program in place of the word PROGRAM.
func writeWrapper(path, script, program string) error {
	quoted := "'" + strings.ReplaceAll(program, "'", `'\''`) + "'"

	// A child writes it: a file that this process had open for writing during any fork can fail to run (ETXTBSY).
	write := exec.Command("sh", "-c", `cat >"$0" && chmod +x "$0"`, path)
	write.Stdin = strings.NewReader(strings.ReplaceAll(script, "PROGRAM", quoted))
	return write.Run()
}
