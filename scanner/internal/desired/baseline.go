package desired

import (
	"cmp"
	"slices"
	"time"

	"github.com/driftscan/driftscan/internal/digest"
	"github.com/driftscan/driftscan/report"
)

// Baseline is what an earlier report says of how the differences in one cluster came about. A nil one says nothing.
type Baseline struct {
	startedAt time.Time
	covers    func(*report.Finding) bool
	releases  map[report.ReleaseRef]report.Release
	// findings holds the open and the ignored ones by id.
	findings map[string]report.Finding
	// writeOnly holds the fields of those that are about write-only values.
	writeOnly map[report.ReleaseKey][]string
	// wasInstalled holds the releases that any part of the report knows to have existed.
	wasInstalled map[report.ReleaseRef]bool
}

// NewBaseline returns what a report, which can be nil, says of a cluster. It returns nil unless the report's scan had a desired
// state of the same files.
func NewBaseline(earlier *report.Report, scan report.Cluster) *Baseline {
	hasSameFiles := func(c report.Cluster) bool {
		return c.Name == scan.Name && slices.Equal(c.Scope.Desired, scan.Scope.Desired)
	}
	if earlier == nil || !slices.ContainsFunc(earlier.Clusters, hasSameFiles) {
		return nil
	}

	b := &Baseline{
		startedAt:    earlier.StartedAt,
		covers:       earlier.Coverage(),
		releases:     map[report.ReleaseRef]report.Release{},
		findings:     map[string]report.Finding{},
		writeOnly:    map[report.ReleaseKey][]string{},
		wasInstalled: map[report.ReleaseRef]bool{},
	}
	for _, release := range slices.Concat(earlier.Unscanned, earlier.Releases) {
		if release.Cluster == scan.Name {
			b.releases[release.Ref()], b.wasInstalled[release.Ref()] = release, true
		}
	}
	for _, event := range earlier.NewEvents() {
		b.wasInstalled[event.Release] = b.wasInstalled[event.Release] || event.Cluster == scan.Name
	}
	for _, f := range slices.Concat(earlier.Ignored, earlier.Findings) {
		b.findings[f.ID] = f
		if f.WriteOnly {
			b.writeOnly[f.ReleaseKey()] = append(b.writeOnly[f.ReleaseKey()], f.Field)
		}
	}
	return b
}

// lacked reports whether the baseline looked for a finding, and would have kept it at any severity, but had none.
func (b *Baseline) lacked(f report.Finding) bool {
	_, isKnown := b.findings[f.ID]
	f.Severity = report.Info
	return !isKnown && b.covers(&f)
}

// writeOnlyFields returns the fields of a release's findings about write-only values.
func (b *Baseline) writeOnlyFields(release report.ReleaseKey) []string {
	if b == nil {
		return nil
	}
	return b.writeOnly[release]
}

// firstSeen returns since when a finding is known, which for a new one is now. It is zero if the baseline cannot tell.
func (b *Baseline) firstSeen(f report.Finding, now time.Time) time.Time {
	if b == nil {
		return time.Time{}
	}
	if before, isKnown := b.findings[f.ID]; isKnown {
		return cmp.Or(before.FirstSeen, b.startedAt)
	}
	if b.lacked(f) {
		return now
	}
	return time.Time{}
}

// revise returns a motion with what the baseline adds to it. f has the finding's id and its desired value.
func (b *Baseline) revise(found motion, f report.Finding, release report.Release) motion {
	if b == nil || b.releases[release.Ref()].Record == nil {
		return found
	}
	seen := b.releases[release.Ref()]
	before, isKnown := b.findings[f.ID]
	isSameDesired := isKnown && digest.SameJSON(before.Expected, f.Expected)
	// hadItsSide says that the release was on its side already when the baseline looked.
	hadItsSide := seen.Record.InstalledAt.Equal(release.Record.InstalledAt) && found.heldSince <= seen.ComparedRevision

	if hadItsSide && found.origin.revision == 0 && found.moved != report.SideDesired {
		found.origin = deploy{revision: before.Revision, creator: before.Author().Manager, at: before.LastWrite()} // it is pruned since
	}
	isCertain := found.moved != "" && !found.isGuess
	switch {
	case isSameDesired && before.Moved == report.SideRelease && !found.since.After(b.startedAt):
		found.moved = report.SideRelease
	case !hadItsSide && b.lacked(f) && !found.since.IsZero() && found.since.Before(b.startedAt):
		found.moved = report.SideRelease // it agreed with what git still says
	case isCertain || !hadItsSide:
	case b.lacked(f) || before.Moved == report.SideDesired:
		return motion{moved: report.SideDesired}
	case isKnown && !isSameDesired:
		found.moved = "" // git has moved too
	}
	return found
}

// whyMissing returns which side moved to make a desired release missing. Only a scan that found it neither installed nor
// desired shows that it never was installed: a commit or a plan says nothing of the cluster.
func (b *Baseline) whyMissing(f report.Finding) report.Side {
	switch {
	case b == nil:
		return ""
	case b.wasInstalled[f.Release]:
		return report.SideRelease
	case b.lacked(f):
		return report.SideDesired
	default:
		return b.findings[f.ID].Moved
	}
}
