package compare

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/placeholder"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// This file tells what a deploy has made of the change behind a baseline's finding. The answer counts only if the finding has ended.

// Outcomes returns, by id, the outcomes of a baseline's findings about an object that is declared and exists. seen is the revision
// that the baseline compared.
func (r *Comparer) Outcomes(earlier []*report.Finding, seen int, declaration declared.Object, live Live) map[string]report.Outcome {
	c, err := r.newPairComparison(*earlier[0].Resource, declaration, live)
	if err != nil {
		return nil // the comparison itself reports this
	}
	if !c.shape.IsBuiltin() && c.lookups.Schema != nil {
		// The baseline's values were normalised so.
		c.shape = cmp.Or(c.lookups.Schema(live.Kind), c.shape).WithPodsOf(c.live)
		c.shape.Normalize(c.live)
	}

	outcomes := map[string]report.Outcome{}
	for _, f := range earlier {
		switch {
		case f.Type == report.TypeMissing:
			outcomes[f.ID] = report.Overwritten
		case f.Type == report.TypeUnlisted || f.Type == report.TypeAttached:
			outcomes[f.ID] = report.Adopted
		case c.wasRemovedByHand(f):
		case showsValues(f):
			outcomes[f.ID] = outcomeIn(c.live, f)
		default:
			outcomes[f.ID] = c.outcomeOfHidden(f, seen)
		}
	}
	return outcomes
}

// wasRemovedByHand reports whether an added field is gone, and the deploy cannot have removed it. Only a server-side apply rules
// that out, since no record says whether Helm was given --force.
func (c *comparison) wasRemovedByHand(f *report.Finding) bool {
	path := field.Reread(f.Field, f.Path)
	_, depth := path.Find(c.live)
	return f.Type == report.TypeAdded && depth < len(path) && c.release.Entry.ServerSide &&
		!c.isResetByApply(candidate{change: diff.Change{Type: f.Type, Path: path}}, true)
}

// showsValues reports whether a finding holds its field and values as they are.
func showsValues(f *report.Finding) bool { return !f.Redacted && !f.Truncated && f.Checksum == "" }

// OutcomeOfValue returns the outcome of a finding about a release's values or chart. If the finding hides its value, that is taken
// from before, which returns the fields of the revision that the baseline compared, or nil.
func OutcomeOfValue(before func() map[string]any, now map[string]any, f *report.Finding) report.Outcome {
	if showsValues(f) {
		return outcomeIn(now, f)
	}
	if placeholder.In(f.Field) || before() == nil {
		return ""
	}

	shown := report.Finding{Type: f.Type, Field: f.Field, Path: f.Path, Expected: f.Expected}
	path := field.Reread(f.Field, f.Path)
	if value, depth := path.Find(before()); depth == len(path) {
		shown.Actual = object.JSON(value)
	} else if len(f.Actual) > 0 {
		return ""
	}
	return outcomeIn(now, &shown)
}

// outcomeIn returns the outcome of a finding about a field, going by what now stands there in root.
func outcomeIn(root map[string]any, f *report.Finding) report.Outcome {
	path := field.Reread(f.Field, f.Path)
	if len(path) == 0 {
		return ""
	}

	known := f.Recognise()
	var now json.RawMessage
	value, depth := path.Find(root)
	if depth == len(path) {
		now = object.JSON(value)
	}

	switch {
	case path.Last().IsPositional():
		// An item without keys can have moved, and a deploy replaces its list as a whole.
		list, _ := path.Parent().Find(root)
		items, _ := list.([]any)
		holds := func(is func(json.RawMessage) bool) bool {
			return slices.ContainsFunc(items, func(item any) bool { return is(object.JSON(item)) })
		}
		if holds(known.IsActual) || (len(f.Actual) == 0 && !holds(known.IsExpected)) {
			return report.Adopted
		}
		return report.Overwritten
	case known.IsActual(now):
		return report.Adopted
	case slices.ContainsFunc(path, field.Step.IsPositional) && !known.IsExpected(now):
		return "" // another item may have taken the place
	case now != nil && field.IsComposite(value) && !known.IsExpected(now):
		return "" // a part of it may have been adopted
	default:
		return report.Overwritten
	}
}

// outcomeOfHidden returns the outcome of a finding whose values the baseline does not show. The change stands if the revision
// that the baseline compared would still give that very finding.
func (c *comparison) outcomeOfHidden(f *report.Finding, seen int) report.Outcome {
	older := c.older()
	isInDoubt := f.Checksum+f.Digest == "" || !older.isComplete
	for _, revision := range older.compared {
		for _, change := range revision.changes {
			cand := &candidate{change: change}
			now := c.realOf(cand)
			if was := f.Recognise(); (was != nil && was.Is(now)) || (f.Checksum != "" && now.ChecksumLike(f.Checksum) == f.Checksum) {
				return report.Adopted
			}

			// The finding may have been about many keys at once, or about a map of which a part still stands.
			isWithin := field.PointerContains(f.Path, change.Path.Pointer())
			isInDoubt = isInDoubt || (isWithin && (f.Path != change.Path.Pointer() || field.IsComposite(change.Actual)))
			isInDoubt = isInDoubt || (f.Checksum != "" && now.ChecksumLike(f.Checksum) == "")
		}
	}

	if isInDoubt || len(c.release.Older) == 0 || c.release.Older[0].Revision > seen {
		return ""
	}
	return report.Overwritten
}
