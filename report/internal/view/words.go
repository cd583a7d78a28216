package view

import (
	"fmt"
	"slices"
	"time"

	"github.com/driftscan/driftscan/internal/display"
)

// maxNamed is how many releases, rules or objects a sentence names before it counts the rest.
const maxNamed = 3

// Count returns a number with a noun that has a regular plural, such as "1 release" or "2 releases".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Time returns a time to the minute. It is in UTC, so that a report reads the same everywhere.
func Time(t time.Time) string {
	return t.UTC().Format("2006-01-02 15:04 UTC")
}

// Clip cuts s to at most limit characters, of which the last is then an ellipsis.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	if runes := []rune(s); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return s
}

// joinFewDistinct joins the first few distinct names, in alphabetical order, and counts the rest.
func joinFewDistinct(names []string) string {
	return display.JoinFirst(slices.Compact(slices.Sorted(slices.Values(names))), maxNamed)
}

// timeClause returns a time to put at the end of a phrase, or "" if the time is not known.
func timeClause(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return ", " + Time(t)
}
