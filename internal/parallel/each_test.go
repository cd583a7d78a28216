package parallel

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestEachCallsOnceForEveryIndex(t *testing.T) {
	calls := make([]int, 5)
	Each(2, len(calls), func(i int) { calls[i]++ })

	if want := []int{1, 1, 1, 1, 1}; !slices.Equal(calls, want) {
		t.Errorf("got %v, want %v", calls, want)
	}
}

func TestAPanicInEachReachesTheCallersGuardWithItsPlace(t *testing.T) {
	err := Guard(func() error {
		Do(2, func() {}, func() { Each(2, 1, raise) })
		return nil
	})
	if err == nil || !strings.Contains(err.Error(), "parallel.raise:") || strings.Contains(err.Error(), "a secret") {
		t.Errorf("got %v, want the place of the panic without its value", err)
	}
}

func raise(int) { panic("a secret") }

func TestAGateBoundsTheWeightOfItsJobs(t *testing.T) {
	const size = 10
	synctest.Test(t, func(t *testing.T) {
		gate, started := NewGate(size), time.Now()
		weights := []int{5, 5, 5, 5, 3 * size}
		Each(len(weights), len(weights), func(i int) {
			time.Sleep(time.Duration(i)) // keeps them in order
			gate.Do(weights[i], func() { time.Sleep(time.Second) })
		})
		if took := time.Since(started).Round(time.Second); took != 3*time.Second {
			t.Errorf("the jobs took %v on a fake clock, want two pairs and one alone", took)
		}
	})
}
