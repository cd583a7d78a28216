package report

import (
	"cmp"
	"slices"
)

// Accepted returns the ignored findings that a user's rule or a manifest's opt-out accepts, as opposed to routine ones.
func (r *Report) Accepted() []Finding {
	ids := r.acceptedIDs()
	return slices.DeleteFunc(slices.Clone(r.Ignored), func(f Finding) bool { return !ids[f.ID] })
}

func (r *Report) acceptedIDs() map[string]bool {
	ids := map[string]bool{}
	for _, id := range r.Rules.Accepted {
		ids[id] = true
	}
	return ids
}

// ageAccepted carries the age of drift into a rule's acceptance, through it, and out of it. wereOpen holds the baseline's
// findings that are not among tonight's. It returns the drift that the baseline accepted and that tonight's scan lacks.
func (r *Report) ageAccepted(baseline *Report, wereOpen []*Finding) (gone []*Finding) {
	earlier := baseline.Accepted()
	for _, f := range wereOpen {
		earlier = append(earlier, *f)
	}

	// Drift whose rule has expired is new to a gate, and keeps its age.
	ids := r.acceptedIDs()
	var tonight []Finding
	var originals []*Finding
	for _, findings := range [][]Finding{r.Ignored, r.Findings} {
		for i := range findings {
			if f := &findings[i]; f.Baseline == New || (f.IgnoredBy != nil && ids[f.ID]) {
				tonight = append(tonight, *f)
				originals = append(originals, f)
			}
		}
	}

	pairs := pairFindings(earlier, tonight)
	for i, now := range originals {
		now.FirstSeen = cmp.Or(now.FirstSeen, r.StartedAt)
		if before := pairs.earlier[&tonight[i]]; before != nil {
			now.FirstSeen = cmp.Or(before.FirstSeen, baseline.StartedAt)
			now.inheritUser(before)
		}
	}
	return slices.DeleteFunc(pairs.gone(), func(f *Finding) bool {
		isInside, isAround := pairs.overlap(f)
		return f.IgnoredBy == nil || isInside || isAround || isAmong(ids, f)
	})
}

// carryAccepted keeps accepted drift that is gone: in the history if it has ended, and otherwise as stale for as long as
// its release is remembered.
func (c releaseChanges) carryAccepted(gone []*Finding) {
	r := c.report
	for _, before := range gone {
		f := c.carry(before)
		switch {
		case c.checked.covers(&f):
			r.remember(c.ended(f))
		case c.before[releaseKey{f.Cluster, f.Release}] != nil:
			f.Baseline = Stale
			r.Ignored = append(r.Ignored, f)
			r.Rules.Accepted = append(r.Rules.Accepted, f.ID)
			r.Summary.Ignored++
		}
	}
}
