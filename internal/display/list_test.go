package display

import "testing"

func TestJoinFirst(t *testing.T) {
	names := []string{"a", "b", "c", "d"}
	for count, want := range []string{"", "a", "a, b", "a, b and 1 more", "a, b and 2 more"} {
		if got := JoinFirst(names[:count], 2); got != want {
			t.Errorf("%d names: got %q, want %q", count, got, want)
		}
	}
}
