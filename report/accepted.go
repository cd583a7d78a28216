package report

import (
	"cmp"
	"slices"
)

// Accepted returns the ignored findings that a user's rule or a manifest's opt-out accepts. It leaves out the routine
// changes that the built-in rules ignore.
func (r *Report) Accepted() []Finding {
	ids := r.acceptedIDs()
	return slices.DeleteFunc(slices.Clone(r.Ignored), func(f Finding) bool { return !ids[f.ID] })
}

// acceptedIDs returns Rules.Accepted as a set.
func (r *Report) acceptedIDs() map[string]bool {
	ids := map[string]bool{}
	for _, id := range r.Rules.Accepted {
		ids[id] = true
	}
	return ids
}

// dateAccepted keeps FirstSeen and the user for drift that becomes accepted, stays accepted, or stops being accepted.
// wereOpen holds the baseline's open findings that match no open finding now.
//
// It returns the findings that the baseline accepted, and that this scan has in no form.
func (c baselineDiff) dateAccepted(wereOpen []*Finding) []*Finding {
	earlier := c.baseline.Accepted()
	for _, f := range wereOpen {
		earlier = append(earlier, *f)
	}

	accepted := c.report.acceptedIDs()
	targets := c.report.newOrAccepted(accepted)
	current := make([]Finding, len(targets))
	for i, f := range targets {
		current[i] = *f
	}

	matches := matchFindings(earlier, current)
	for i, now := range targets {
		now.FirstSeen = cmp.Or(now.FirstSeen, c.report.StartedAt)
		if before := matches.earlier[&current[i]]; before != nil {
			now.FirstSeen = cmp.Or(before.FirstSeen, c.baseline.StartedAt)
			now.inheritUser(before)
		}
	}

	return slices.DeleteFunc(matches.unmatched(), func(f *Finding) bool {
		isFolded, isSplit := matches.overlap(f)
		isStillThere := isFolded || isSplit || containsID(accepted, f)
		return f.IgnoredBy == nil || isStillThere
	})
}

// newOrAccepted returns the findings that can have crossed between open and accepted. The new ones are among them because
// drift whose rule has expired is new to a gate, and yet keeps its age.
func (r *Report) newOrAccepted(accepted map[string]bool) []*Finding {
	var found []*Finding
	for _, findings := range [][]Finding{r.Ignored, r.Findings} {
		for i := range findings {
			f := &findings[i]
			if f.Baseline == New || (f.IgnoredBy != nil && accepted[f.ID]) {
				found = append(found, f)
			}
		}
	}
	return found
}

// carryAccepted adds to the report the accepted drift that only the baseline has. It goes to History if it was checked.
// Otherwise it stays in Ignored as stale, for as long as the baseline knows its release.
func (c baselineDiff) carryAccepted(gone []*Finding) {
	r := c.report
	for _, before := range gone {
		f := c.carry(before)
		switch {
		case c.coverage.coversFinding(&f):
			r.addToHistory(c.resolve(f))
		case c.before[f.releaseKey()] != nil:
			f.Baseline = Stale
			r.Ignored = append(r.Ignored, f)
			r.Rules.Accepted = append(r.Rules.Accepted, f.ID)
			r.Summary.Ignored++
		}
	}
}
