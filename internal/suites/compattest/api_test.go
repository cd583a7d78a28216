package compattest

import (
	"os/exec"
	"testing"
)

// TestAProgramThatFollowedTheManualCompiles holds the Go API to the names that a release's manual showed. All other names
// are free to change.
func TestAProgramThatFollowedTheManualCompiles(t *testing.T) {
	forEachFile(t, "program.go", func(t *testing.T, path string) {
		if out, err := exec.CommandContext(t.Context(), "go", "vet", path).CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
	})
}
