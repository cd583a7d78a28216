package expect_test

import (
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
)

// recorder counts failures in place of a test.
type recorder struct {
	testing.TB
	failures int
}

func (r *recorder) Errorf(string, ...any) {
	r.failures++
}

func TestAssertionsFailWhenTheyShould(t *testing.T) {
	for name, c := range map[string]struct {
		assert   func(testing.TB)
		failures int
	}{
		"all parts are there": {func(t testing.TB) { expect.Contains(t, "abc", "a", "bc") }, 0},
		"two parts are not":   {func(t testing.TB) { expect.Contains(t, "abc", "x", "a", "y") }, 2},
		"no part is there":    {func(t testing.TB) { expect.Lacks(t, "abc", "x", "y") }, 0},
		"one part is":         {func(t testing.TB) { expect.Lacks(t, "abc", "x", "b") }, 1},
		"another order":       {func(t testing.TB) { expect.SameItems(t, "", []string{"a", "b"}, "b", "a") }, 0},
		"an item twice":       {func(t testing.TB) { expect.SameItems(t, "", []string{"a", "a"}, "a") }, 1},
		"an item for none":    {func(t testing.TB) { expect.SameItems(t, "", []string{"a"}) }, 1},
	} {
		r := &recorder{TB: t}
		c.assert(r)
		if r.failures != c.failures {
			t.Errorf("%s: %d failures, want %d", name, r.failures, c.failures)
		}
	}
}
