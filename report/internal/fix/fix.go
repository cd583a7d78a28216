// Package fix says how to put a finding right. Its commands are for a POSIX shell, and are safe to paste whatever the
// names and values in them hold.
package fix

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/report"
)

// Advice is what to do about an object or a release. The zero value advises nothing.
type Advice struct {
	// Text is whole sentences that name the cluster, and stand without Command.
	Text    string
	Command string
	// Piped is a patch command that takes the patch from the JSON report, and PipedText goes with it. For a long
	// patch, they are Command and Text.
	Piped, PipedText string
	Unrestored       []report.Unrestored
	// Rollback restores all of Unrestored, and leaves none of the conflicts that the patch would. It is nil where neither
	// is needed, or Helm would not do it.
	Rollback *Advice
	// Covers names the findings that Command puts right, if they are several.
	Covers []string
}

// in returns the advice with its cluster named.
func (a Advice) in(cluster string) Advice {
	for _, text := range []*string{&a.Text, &a.PipedText} {
		if *text != "" {
			*text = "In cluster " + cluster + ": " + *text
		}
	}
	if a.Rollback != nil {
		a.Rollback = new(a.Rollback.in(cluster))
	}
	return a
}

// Narrow returns the part of an object's advice that puts one finding right, and why a patch does not, if so.
func (a Advice) Narrow(f *report.Finding) (advice Advice, byHand string) {
	i := slices.IndexFunc(a.Unrestored, func(u report.Unrestored) bool { return u.Field == f.Field })
	if i < 0 {
		return a, ""
	}
	return *cmp.Or(a.Rollback, &Advice{}), a.Unrestored[i].Reason
}

// Advisor gives advice on the findings of one report.
type Advisor struct {
	clusters []report.Cluster
	releases map[key]report.Release
	patches  map[key]report.Patch
	// stuck holds the releases with a drifted field on which a rollback may fail.
	stuck map[key]bool
	// filled holds those in which a controller was asked to overwrite declared data, which a rollback would undo.
	filled map[key]bool
	// open holds the findings of each release that call for a fix.
	open map[key][]*report.Finding
	// advised keeps an object with many findings from having its patch encoded for each.
	advised map[key]Advice
}

type key struct {
	cluster string
	release report.ReleaseRef
	object  string
}

func objectKey(cluster string, release report.ReleaseRef, object report.Resource) key {
	return key{cluster, release, object.Group() + " " + object.String()}
}

// NewAdvisor indexes a report.
func NewAdvisor(r *report.Report) *Advisor {
	a := &Advisor{
		clusters: r.Clusters, releases: map[key]report.Release{}, patches: map[key]report.Patch{},
		stuck: map[key]bool{}, filled: map[key]bool{}, open: map[key][]*report.Finding{}, advised: map[key]Advice{},
	}
	for _, release := range r.Releases {
		a.releases[key{cluster: release.Cluster, release: release.Ref()}] = release
		a.filled[key{cluster: release.Cluster, release: release.Ref()}] = release.HasFilledKeys
	}
	for i, f := range r.Findings {
		release := key{cluster: f.Cluster, release: f.Release}
		if isFilledData(f) {
			a.filled[release] = true
		}
		if needsFix(&f) {
			a.open[release] = append(a.open[release], &r.Findings[i])
		}
	}
	for _, p := range r.Patches {
		a.patches[objectKey(p.Cluster, p.Release, p.Resource)] = p
		if slices.ContainsFunc(p.Unrestored, isImmutable) {
			a.stuck[key{cluster: p.Cluster, release: p.Release}] = true
		}
	}
	return a
}

// isFilledData reports whether a finding is a declared key of a Secret or ConfigMap that a controller was asked to fill.
// A stored report may have no other sign of that.
func isFilledData(f report.Finding) bool {
	isData := strings.HasPrefix(f.Path, "/data/") || strings.HasPrefix(f.Path, "/binaryData/")
	return isData && f.Type == report.TypeChanged && f.ExcusedBy != nil && f.Cause != report.CauseAdmission
}

// needsFix is false of an info finding, and of a stale one: what that describes may be long gone.
func needsFix(f *report.Finding) bool { return f.Baseline != report.Stale && f.Severity != report.Info }

// For returns the advice on a current finding. The fields of one object share theirs.
func (a *Advisor) For(f *report.Finding) Advice {
	if !needsFix(f) {
		return Advice{}
	}
	if f.Resource == nil || f.Field == "" || f.Check == "definition-outdated" {
		return a.forWhole(f).in(f.Cluster)
	}

	k := objectKey(f.Cluster, f.Release, *f.Resource)
	if _, isDone := a.advised[k]; !isDone {
		a.advised[k] = a.forFields(f, a.patches[k]).in(f.Cluster)
	}
	return a.advised[k]
}

// forWhole advises on an object or a release as a whole.
func (a *Advisor) forWhole(f *report.Finding) Advice {
	releaseKey := key{cluster: f.Cluster, release: f.Release}
	release, isRecorded := a.releases[releaseKey]
	scan := a.scanOf(f)
	context := scan.Context
	origin := cmp.Or(f.Resource, &report.Resource{}).Origin

	switch {
	case f.IsAgainstDesired():
		return againstDesired(scan, release, f)
	case f.Type == report.TypeAttached:
		return attached(context, *f.Resource)
	case f.Type == report.TypeUnlisted:
		return unlisted(context, *f.Resource, isRecorded)
	case origin == report.OriginCRDs:
		return applyDefinition(context, release, *f.Resource)
	case origin == report.OriginHook:
		return missingHook(context, release)
	case !isRecorded:
		return Advice{}
	}

	if instead, isBarred := noRollback(context, release); isBarred {
		return instead
	}
	if a.filled[releaseKey] {
		return keepFilled(context, release)
	}
	advice := a.rollback(context, release, f.Type)
	if a.stuck[releaseKey] {
		advice.Text = "Deal with the fields to be restored by hand first, or Helm may fail on them. " + advice.Text
	}
	return advice
}

// forFields advises on the drifted fields of a finding's object.
func (a *Advisor) forFields(f *report.Finding, patch report.Patch) Advice {
	releaseKey := key{cluster: f.Cluster, release: f.Release}
	release, isRecorded := a.releases[releaseKey]
	scan := a.scanOf(f)
	advice := restore(scan.Context, patch, release.ServerSide)

	for _, other := range a.open[releaseKey] {
		isLeft := slices.ContainsFunc(patch.Unrestored, func(u report.Unrestored) bool { return u.Field == other.Field })
		if other.Resource != nil && *other.Resource == *f.Resource && other.Field != "" && !isLeft {
			advice.Covers = append(advice.Covers, other.Field)
		}
	}
	if scan.Scope.MinSeverity != "" {
		advice.Covers = append(advice.Covers, "any drift of the object below "+string(scan.Scope.MinSeverity))
	}
	if len(advice.Covers) < 2 || advice.Command == "" {
		advice.Covers = nil
	}

	_, isBarred := noRollback(scan.Context, release)
	canRollBack := isRecorded && !isBarred && !a.stuck[releaseKey] && !a.filled[releaseKey] && isRestoredByHelm(release, *f.Resource)
	leavesConflict := release.ServerSide && slices.ContainsFunc(patch.Patch, takesOwnership)
	if canRollBack && (len(advice.Unrestored) > 0 || leavesConflict) {
		advice.Rollback = new(a.rollback(scan.Context, release, report.TypeChanged))
	}
	return advice
}

// scanOf returns the scan that a finding comes from, or the zero value.
func (a *Advisor) scanOf(f *report.Finding) report.Cluster {
	i := slices.IndexFunc(a.clusters, func(c report.Cluster) bool { return c.Name == f.Cluster && c.Scope.Includes(f.Release) })
	if i < 0 {
		return report.Cluster{}
	}
	return a.clusters[i]
}

// unlisted offers no deletion to paste: the object may hold the only copy of someone's data.
func unlisted(context string, object report.Resource, recorded bool) Advice {
	text := "Add it to the chart if it is wanted, or delete it if it was left behind. Look at it first."
	if !recorded {
		text = "Helm has no record of its release. Install the release again to adopt it, or delete it. Look at it first."
	}
	return Advice{Text: text, Command: kubectl(context, "describe", object)}
}
