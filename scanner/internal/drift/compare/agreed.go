package compare

import (
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// markAlreadyLive finds the edits that have since been put into git. Argo CD sees nothing to sync then, so what it last applied stays
// behind. Its word that the object is in sync holds for what a sync would reset, and so not for most additions.
//
// Such an edit gets no patch, and is info unless it is critical or undated. A removal is undated, and may be newer than that word.
func (c *comparison) markAlreadyLive() {
	agreedAt := c.declaration.AgreedAt
	if agreedAt.IsZero() || c.declaration.Known != declared.Whole || c.release.MayOverlookMore || len(c.result.Notes) > 0 {
		return // a note is about a rule that could not be followed here, and that Argo CD may follow
	}

	wasCompared := func(cand candidate) bool {
		inside, _ := c.waiverInside(cand.change)
		isOverlooked := inside != nil || c.waiverFor(cand.change.Type, cand.change.Path) != nil
		return cand.isDrift() && !isOverlooked && c.isResetByApply(cand, false) && cand.attribution().writtenAt().Before(agreedAt)
	}
	agreed := slices.DeleteFunc(slices.Clone(c.candidates), func(cand candidate) bool { return !wasCompared(cand) })

	for i, cand := range c.candidates {
		isAgreed := wasCompared(cand)
		// Where one field took the place of another, the two are one edit.
		c.candidates[i].isAlreadyLive = isAgreed || slices.ContainsFunc(agreed, func(other candidate) bool { return areAlternatives(cand, other) })
		if isAgreed && cand.change.Type != report.TypeRemoved && !cand.attribution().writtenAt().IsZero() && !cand.isCritical() {
			c.candidates[i].rating = func() rating { return rating{severity: report.Info} }
		}
	}
}
