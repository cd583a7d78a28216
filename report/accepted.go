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
// open is the matching of the findings that are not accepted.
//
// It returns the findings that the baseline accepted, and that this scan has in no form.
func (c baselineDiff) dateAccepted(open *matching) []*Finding {
	earlier := c.baseline.Accepted()
	for _, f := range open.unmatched() {
		earlier = append(earlier, *f)
	}

	// Drift whose rule has expired is new to a gate, and yet keeps its age.
	accepted := c.report.acceptedIDs()
	targets := append(c.report.acceptedFindings(accepted), open.unmatchedCurrent()...)
	current := make([]Finding, len(targets))
	for i, f := range targets {
		current[i] = *f
	}

	matches := matchFindings(earlier, current)
	for i, now := range targets {
		now.FirstSeen = cmp.Or(now.FirstSeen, c.report.StartedAt)
		before := matches.earlier[&current[i]]
		if before != nil {
			now.FirstSeen = cmp.Or(before.FirstSeen, c.baseline.StartedAt)
			now.inheritUser(before)
			now.inheritRevocation(before)
		}
		c.narrowWindow(now, before)
	}

	return slices.DeleteFunc(matches.unmatched(), func(f *Finding) bool {
		isFolded, isSplit := matches.overlap(f)
		isStillThere := isFolded || isSplit || containsID(accepted, f)
		return f.IgnoredBy == nil || isStillThere
	})
}

// acceptedFindings returns pointers to the ignored findings that have one of the given ids.
func (r *Report) acceptedFindings(accepted map[string]bool) []*Finding {
	var found []*Finding
	for i := range r.Ignored {
		if f := &r.Ignored[i]; accepted[f.ID] {
			found = append(found, f)
		}
	}
	return found
}

// carryAccepted adds to the report the accepted drift that only the baseline has. It goes to History if it was checked.
// Otherwise it stays in Ignored as stale, for as long as the baseline knows its release.
func (c baselineDiff) carryAccepted(gone []*Finding, goesOn func(*Finding) bool) {
	r := c.report
	for _, before := range gone {
		f := c.carry(before)
		switch {
		case c.coverage.coversFinding(&f):
			if !goesOn(before) {
				r.addToHistory(c.resolve(f))
			}
		case c.before[f.ReleaseKey()] != nil:
			f.Baseline = Stale
			r.Ignored = append(r.Ignored, f)
			r.Rules.Accepted = append(r.Rules.Accepted, f.ID)
			r.Summary.Ignored++
		}
	}
}
