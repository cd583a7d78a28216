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
	// Text is whole sentences, which lead up to Command if there is one.
	Text    string
	Command string
	// Piped is a patch command that takes the patch from the JSON report, and PipedText leads up to it. For a long
	// patch, they are Command and Text.
	Piped, PipedText string
	Unrestored       []report.Unrestored
	// Rollback restores all of Unrestored. It is nil where Helm would not.
	Rollback *Advice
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
		stuck: map[key]bool{}, filled: map[key]bool{}, advised: map[key]Advice{},
	}
	for _, release := range r.Releases {
		a.releases[key{cluster: release.Cluster, release: release.Ref()}] = release
	}
	for _, f := range r.Findings {
		if isFilledData(f) {
			a.filled[key{cluster: f.Cluster, release: f.Release}] = true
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
func isFilledData(f report.Finding) bool {
	isData := strings.HasPrefix(f.Path, "/data/") || strings.HasPrefix(f.Path, "/binaryData/")
	return isData && f.Type == report.TypeChanged && f.ExcusedBy != nil && f.Cause != report.CauseAdmission
}

// For returns the advice on a current finding. The fields of one object share theirs.
func (a *Advisor) For(f *report.Finding) Advice {
	// What a stale finding describes may be long gone, and an info finding needs no action.
	if f.Baseline == report.Stale || f.Severity == report.Info {
		return Advice{}
	}
	releaseKey := key{cluster: f.Cluster, release: f.Release}
	release, recorded := a.releases[releaseKey]
	context := a.scanOf(f).Context
	stuck := a.stuck[releaseKey]
	origin := cmp.Or(f.Resource, &report.Resource{}).Origin
	switch {
	case f.IsAgainstDesired():
		return againstDesired(a.scanOf(f), release, f)
	case origin == report.OriginCRDs && (f.Type == report.TypeMissing || f.Check == "definition-outdated"):
		return applyDefinition(context, release, *f.Resource)
	case origin == report.OriginHook && f.Type == report.TypeMissing:
		return missingHook(context, release)
	}

	switch f.Type {
	case report.TypeAttached:
		return attached(context, *f.Resource)
	case report.TypeUnlisted:
		return unlisted(context, *f.Resource, recorded)
	case report.TypeMissing, report.TypeRelease:
		if !recorded {
			return Advice{}
		}
		if _, barred := noRollback(context, release); a.filled[releaseKey] && !barred {
			return keepFilled(context, release)
		}
		return throughHelm(context, release, f.Type, stuck)
	default:
		k := objectKey(f.Cluster, f.Release, *f.Resource)
		if _, done := a.advised[k]; !done {
			advice := restore(context, a.patches[k], release.ServerSide)
			if len(advice.Unrestored) > 0 && recorded && !stuck && !a.filled[releaseKey] {
				advice.Rollback = fieldsThroughHelm(context, release, *f.Resource)
			}
			a.advised[k] = advice
		}
		return a.advised[k]
	}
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
	text := "Add it to the chart if it is wanted, or delete it if it was left behind. Look at it first:"
	if !recorded {
		text = "Helm has no record of its release. Install the release again to adopt it, or delete it. Look at it first:"
	}
	return Advice{Text: text, Command: kubectl(context, "describe", object)}
}
