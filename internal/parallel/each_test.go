package parallel

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestEachCallsOnceForEveryIndex(t *testing.T) {
	calls := make([]int, 5)
	Each(2, len(calls), func(i int) { calls[i]++ })

	if want := []int{1, 1, 1, 1, 1}; !slices.Equal(calls, want) {
		t.Errorf("got %v, want %v", calls, want)
	}
}

func TestEachDoesNotReturnAfterAPanic(t *testing.T) {
	const inChild = "TEST_EACH_PANICS"
	if os.Getenv(inChild) != "" {
		Each(2, 1, func(int) { panic("a bug") })
		os.Exit(3)
	}

	// The caller's exit would race with the panic, so one run proves little.
	for range 20 {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), inChild+"=1")
		output, err := child.CombinedOutput()
		if child.ProcessState.ExitCode() != 2 || !strings.Contains(string(output), "panic: a bug") {
			t.Fatalf("got %v, want the panic to end the process:\n%s", err, output)
		}
	}
}
