package scenario

import (
	"os"
	"os/exec"
	"testing"
)

// Program finds a program that a test needs. Without it the test is skipped, or fails under CI=true.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatal(err)
		}
		t.Skipf("SKIPPED: install %s to run this test", name)
	}
	return path
}
