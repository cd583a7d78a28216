package testcluster

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// TestShare runs itself under Share as two child processes, the second of which fails.
func TestShare(t *testing.T) {
	if os.Getenv("BE_SHARING") != "" {
		fmt.Println("on", Shared(t).Config.Host, os.Getenv(sharedVariable))
		return
	}
	needPrograms(t)

	// The children have names of their own, as the tests of two packages do.
	const twoPackages = `for name in one two; do (exec -a $name "$0" -test.run '^TestShare$' | grep '^on '); done; exit 7`
	var out bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "bash", "-c", twoPackages, os.Args[0])
	cmd.Env = append(os.Environ(), "BE_SHARING=1")
	cmd.Stdout = &out

	if failure, _ := errors.AsType[*exec.ExitError](Share(cmd)); failure == nil || failure.ExitCode() != 7 {
		t.Errorf("want the command's exit code 7, got %v", failure)
	}
	first, second, _ := strings.Cut(strings.TrimSpace(out.String()), "\n")
	if first == "" || first != second {
		t.Fatalf("want both on one control plane, got:\n%s", &out)
	}

	address, folder, _ := strings.Cut(strings.TrimPrefix(first, "on https://"), " ")
	if conn, err := net.Dial("tcp", strings.TrimSuffix(address, "/")); err == nil {
		_ = conn.Close()
		t.Errorf("%s still listens", address)
	}
	if _, err := os.Stat(folder); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%s is still there: %v", folder, err)
	}
}

func TestATestVisitsAControlPlaneOnlyOnce(t *testing.T) {
	plane := controlPlane(t.TempDir())
	if first, second := plane.isFirstVisit(t), plane.isFirstVisit(t); !first || second {
		t.Errorf("first visit: %t, and then %t", first, second)
	}

	t.Run("another test", func(t *testing.T) {
		if !plane.isFirstVisit(t) {
			t.Error("it is taken for the first")
		}
	})
}

func TestUsersOfOneNameAreApartInTwoTests(t *testing.T) {
	mine := Shared(t)
	theirs := join(t, mine.plane)
	theirs.Shell(t, "kubectl get namespaces", "KUBECONFIG="+theirs.User(t, "twin", onEverything("list")))

	twin := mine.User(t, "twin")
	if requests := mine.Requests(t, "twin"); len(requests) > 0 {
		t.Errorf("mine has sent nothing, but got %+v", requests)
	}
	_, err := mine.TryShell(t, "kubectl get namespaces", "KUBECONFIG="+twin)
	if err == nil || !strings.Contains(err.Error(), "Forbidden") {
		t.Errorf("mine has no rights, but got %v", err)
	}
}
