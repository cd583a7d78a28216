// Package expect holds the assertions that the test suites share. Each marks the test as failed and lets it go on.
package expect

import (
	"slices"
	"strings"
	"testing"
)

// Contains checks that a text contains each of the parts.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%.10000s", part, text)
		}
	}
}

// Lacks checks that a text contains none of the parts.
func Lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("want no %q in:\n%.10000s", part, text)
		}
	}
}

// SameItems checks that got has exactly the wanted items, in any order. The failure's message begins with what.
func SameItems(t testing.TB, what string, got []string, want ...string) {
	t.Helper()
	got = slices.Sorted(slices.Values(got))
	want = slices.Sorted(slices.Values(want))
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}
