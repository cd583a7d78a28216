// Package objectdiff shows how one version of an object differs from another: field by field, and as a unified diff.
package objectdiff

import (
	"regexp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/mask"
	"github.com/driftscan/driftscan/scanner/internal/present"
	"github.com/driftscan/driftscan/scanner/internal/textdiff"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// Pair is two normalised versions of an object, of which one can be empty, and the changes that lead from one to the other.
type Pair struct {
	Before, After map[string]any
	Changes       []diff.Change
	Masker        *mask.Masker
}

// Show returns the fields that differ in a line that no pattern suppresses, and the diff if there are any.
func (p Pair) Show(context int, suppress []*regexp.Regexp) (fields []result.Change, unified string) {
	fields = []result.Change{}
	if len(p.Changes) == 0 {
		return fields, ""
	}
	before, after := p.listings()
	// The changes' paths lead through the old version as it was written.
	written := list(p.Before, p.Masker)
	for _, change := range p.Changes {
		var from, to []line
		if change.Type != report.TypeAdded {
			from = written.at(change.Path.Declared())
		}
		if change.Type != report.TypeRemoved {
			to = after.at(change.Path)
		}
		if len(suppress) == 0 || side(from, suppress).Text != side(to, suppress).Text {
			fields = append(fields, Present(change, p.Before, p.After, p.Masker, context))
		}
	}
	if len(fields) == 0 {
		return fields, ""
	}
	return fields, textdiff.Unified(side(before.lines, suppress), side(after.lines, suppress), context)
}

func (p Pair) listings() (before, after *listing) {
	respelled, _ := respell(p.Before, p.After, p.Changes, 0).(map[string]any)
	return list(respelled, p.Masker), list(p.After, p.Masker)
}

// Distance is helm-diff's measure for a rename: the lines added and removed, as a share of all lines of the whole diff.
func (p Pair) Distance() float64 {
	before, after := p.listings()
	changed := 0
	for text := range strings.Lines(textdiff.Unified(side(before.lines, nil), side(after.lines, nil), 0)) {
		if text[0] == '+' || text[0] == '-' {
			changed++
		}
	}
	return float64(changed) / (float64(len(before.lines)+len(after.lines)+changed) / 2)
}

// Present masks and bounds one change.
func Present(change diff.Change, before, after any, masker *mask.Masker, context int) result.Change {
	return Entry(change, present.Change(change, before, after, masker, context), before, after, masker)
}

// Entry returns the form in which a result holds a change whose values are ready to be shown.
func Entry(change diff.Change, shown present.Values, before, after any, masker *mask.Masker) result.Change {
	c := result.Change{
		Type:        change.Type,
		Before:      shown.Expected,
		After:       shown.Actual,
		Diff:        shown.Diff,
		ChangedKeys: shown.ChangedKeys,
		Truncated:   shown.Truncated,
	}
	c.Field, c.Path, c.Redacted = present.Place(change, before, after, masker)
	c.Redacted = c.Redacted || shown.Redacted
	if c.Diff != "" && c.Truncated {
		c.Before, c.After = nil, nil
	}
	return c
}

// Reverse returns the changes that lead the other way.
func Reverse(changes []diff.Change) []diff.Change {
	opposite := map[report.Type]report.Type{report.TypeAdded: report.TypeRemoved, report.TypeRemoved: report.TypeAdded, report.TypeChanged: report.TypeChanged}
	var reversed []diff.Change
	for _, c := range changes {
		path := slices.Clone(c.Path)
		for i, step := range path {
			path[i].Index, path[i].DeclaredIndex = step.DeclaredIndex, step.Index
		}
		reversed = append(reversed, diff.Change{Type: opposite[c.Type], Path: path, Expected: c.Actual, Actual: c.Expected})
	}
	return reversed
}
