package testcluster

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// sharedVariable is the environment variable in which [Share] names its control plane.
const sharedVariable = "DRIFTSCAN_TEST_CONTROL_PLANE"

// Shared returns a cluster that other tests, of any package, may use at the same time. Under [Share] that is the one
// which it runs. Otherwise it starts one, as [Start] does.
//
// The test must keep to namespaces and cluster-wide names that no other uses, scan only those namespaces, and add nothing
// that acts beyond them, such as a webhook or controllers. The names of its users are its own.
func Shared(t testing.TB) *Cluster {
	t.Helper()
	needPrograms(t)

	plane := controlPlane(os.Getenv(sharedVariable))
	if plane == "" || !plane.isFirstVisit(t) {
		plane = startFor(t)
	}

	c := join(t, plane)
	c.isShared = true
	return c
}

// isFirstVisit notes that a test uses the control plane, and reports whether it had not before. Under -count, a second
// run would meet the objects of the first.
func (p controlPlane) isFirstVisit(t testing.TB) bool {
	t.Helper()
	err := os.Mkdir(p.path("visit-"+url.PathEscape(filepath.Base(os.Args[0])+" "+t.Name())), 0o700)
	if errors.Is(err, fs.ErrExist) {
		return false
	}
	must(t, err)
	return true
}

// Share runs a command, such as go test, beside one control plane for all the tests that call [Shared]. It then stops
// that, and removes its files. If a server is not installed it only runs the command, whose tests will say so.
func Share(cmd *exec.Cmd) (err error) {
	if slices.ContainsFunc(servers, func(name string) bool { return !Installed(name) }) {
		return cmd.Run()
	}

	dir, err := os.MkdirTemp("", "driftscan-control-plane-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	stop, err := controlPlane(dir).start()
	if err != nil {
		return err
	}

	cmd.Env = append(cmd.Environ(), sharedVariable+"="+dir)
	return errors.Join(cmd.Run(), stop())
}
