// Package fix advises on how to undo the drift that a finding reports.
//
// [NewAdvisor] indexes a report, and [Advisor.For] returns the [Advice] on one finding. Commands are for a POSIX shell,
// and are safe to paste whatever the names and values in them hold. The package runs nothing, and cannot know whether
// the drift is wanted. Its texts are not escaped.
package fix

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/releasekey"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/lookup"
)

// Advisor gives advice on the findings of one report.
type Advisor struct {
	report   *report.Report
	releases map[lookup.Key]report.Release
	patches  map[objectKey]report.Patch
	// open holds the findings of each release that need a fix.
	open map[lookup.Key][]*report.Finding
	// hasImmutableDrift holds the releases with a drifted field that cannot be changed, on which a rollback may fail.
	hasImmutableDrift map[lookup.Key]bool
	// mustStand names, for each release, something that a rollback would undo and no fix may: what a rule accepts, or a
	// controller or admission wrote.
	mustStand map[lookup.Key]string
	// hasFilledKeys holds the releases in which a controller has filled declared keys, which a rollback would reset.
	hasFilledKeys map[lookup.Key]bool
	// fieldAdvice caches the advice on each object's fields, so that its patch is not encoded again for each finding.
	fieldAdvice map[objectKey]Advice
}

// objectKey identifies an object of a release, in any version of its API.
type objectKey struct {
	release                      lookup.Key
	group, kind, namespace, name string
}

func newObjectKey(release lookup.Key, object report.Resource) objectKey {
	return objectKey{release: release, group: object.Group(), kind: object.Kind, namespace: object.Namespace, name: object.Name}
}

// NewAdvisor returns an Advisor for a report, which must not change while the Advisor is in use.
func NewAdvisor(r *report.Report) *Advisor {
	a := &Advisor{
		report:            r,
		releases:          lookup.Releases(r),
		patches:           map[objectKey]report.Patch{},
		open:              map[lookup.Key][]*report.Finding{},
		hasImmutableDrift: map[lookup.Key]bool{},
		mustStand:         map[lookup.Key]string{},
		hasFilledKeys:     map[lookup.Key]bool{},
		fieldAdvice:       map[objectKey]Advice{},
	}
	for key, release := range a.releases {
		a.hasFilledKeys[key] = release.HasFilledKeys
		a.mustStand[key] = release.MustStand
	}

	for i := range r.Findings {
		f := &r.Findings[i]
		key := lookup.FindingKey(f)
		if isFilledKey(f) {
			a.hasFilledKeys[key] = true
		}
		if needsFix(f) {
			a.open[key] = append(a.open[key], f)
		}
		if needsFix(f) && (f.Cause == report.CauseController || f.Cause == report.CauseAdmission) {
			a.keep(f)
		}
	}
	for _, f := range r.Accepted() {
		a.keep(&f)
	}

	for _, patch := range r.Patches {
		key := releasekey.Of(patch.Cluster, patch.Release)
		a.patches[newObjectKey(key, patch.Resource)] = patch
		if slices.ContainsFunc(patch.Unrestored, isImmutable) {
			a.hasImmutableDrift[key] = true
		}
	}
	return a
}

// keep notes that a finding must stand, if a rollback of its release would undo it. It says more than
// Release.MustStand, which an older report also lacks.
func (a *Advisor) keep(f *report.Finding) {
	key := lookup.FindingKey(f)
	if f.Baseline != report.Stale && isUndoneByRollback(a.releases[key], f) {
		a.mustStand[key] = describe(f)
	}
}

// isFilledKey reports whether a finding is a declared key of a Secret or ConfigMap that a controller was asked to fill.
// A saved report may lack Release.HasFilledKeys, and then has no other sign of that.
func isFilledKey(f *report.Finding) bool {
	isData := strings.HasPrefix(f.Path, "/data/") || strings.HasPrefix(f.Path, "/binaryData/")
	isExcusedWrite := f.ExcusedBy != nil && f.Cause != report.CauseAdmission
	return isData && isExcusedWrite && f.Type == report.TypeChanged
}

func isImmutable(u report.Unrestored) bool {
	return u.Obstacle == report.ObstacleImmutable
}

// needsFix reports whether a finding gets advice. An info finding is not drift, and a stale one may be long gone.
func needsFix(f *report.Finding) bool {
	return f.Baseline != report.Stale && f.Severity != report.Info
}

// For returns the advice on a finding. All findings about the fields of one object get the same advice.
func (a *Advisor) For(f *report.Finding) Advice {
	if !needsFix(f) {
		return Advice{}
	}

	// An outdated definition is applied as a whole, whichever of its fields differ.
	if f.Resource == nil || f.Field == "" || f.Check == "definition-outdated" {
		return a.forWhole(f).inCluster(f.Cluster)
	}

	key := newObjectKey(lookup.FindingKey(f), *f.Resource)
	advice, isCached := a.fieldAdvice[key]
	if !isCached {
		advice = a.forFields(f, a.patches[key]).inCluster(f.Cluster)
		a.fieldAdvice[key] = advice
	}
	return advice
}

// forWhole advises on a finding about an object or a release as a whole.
func (a *Advisor) forWhole(f *report.Finding) Advice {
	key := lookup.FindingKey(f)
	release, hasRecord := a.releases[key]
	scan := lookup.Scan(a.report, key)
	origin := cmp.Or(f.Resource, &report.Resource{}).Origin

	switch {
	case f.Type == report.TypeMissing && isOfSavedFiles(scan):
		return Advice{Text: "The saved files lack it, but a selector may have left it out. Scan the cluster itself for a fix."}
	case f.IsAgainstDesired():
		return adviseAgainstDesired(scan, release, f)
	case f.Type == report.TypeAttached:
		return adviseAttached(scan.Context, *f.Resource)
	case f.Type == report.TypeUnlisted:
		return adviseUnlisted(scan.Context, *f.Resource, hasRecord)
	case origin == report.OriginCRDs:
		return adviseDefinition(scan.Context, release, *f.Resource)
	case origin == report.OriginHook:
		return adviseMissingHook(scan.Context, release)
	case !hasRecord:
		return Advice{}
	}

	if advice, found := a.insteadOfRollback(scan.Context, release); found {
		return advice
	}
	kept := a.mustStand[key]
	switch {
	case kept != "" && f.Type == report.TypeMissing:
		return adviseRecreating(scan.Context, release, kept)
	case kept != "" && !strings.HasPrefix(release.Status, "pending"):
		text := "Upgrade again once the cause is fixed. A rollback would also reset " + kept + "."
		return Advice{Text: text, Command: helmHistory(scan.Context, release)}
	}

	advice := a.adviseRollback(scan.Context, release, f.Type)
	if kept != "" {
		// Nothing else unlocks a pending release.
		advice.Text += " That also resets " + kept + ": save it first."
	}
	advice.Caution = a.cautionFor(f, true)
	if a.hasImmutableDrift[key] {
		advice.Text = "Deal with the fields to be restored by hand first, or Helm may fail on them. " + advice.Text
	}
	return advice
}

// forFields advises on all the drifted fields of a finding's object: its patch, and a rollback if that would do better.
func (a *Advisor) forFields(f *report.Finding, patch report.Patch) Advice {
	key := lookup.FindingKey(f)
	release := a.releases[key]
	scan := lookup.Scan(a.report, key)

	advice := advisePatch(scan.Context, patch, release.ServerSide)
	if advice.Command != "" {
		advice.Covers = ifSeveral(a.patchedFields(f, patch, scan.Scope))
	}

	needsHelm := func(u report.Unrestored) bool { return u.Obstacle != report.ObstacleAutomatic }
	patchFallsShort := slices.ContainsFunc(patch.Unrestored, needsHelm) || causesConflict(patch, release.ServerSide)
	if patchFallsShort && a.rollbackRestores(key, *f.Resource) {
		advice.Rollback = new(a.adviseRollback(scan.Context, release, report.TypeChanged))
	}
	advice.Caution = a.cautionFor(f, advice.Rollback != nil)
	return advice
}

// isOfSavedFiles reports whether a scan read saved output, and no cluster.
func isOfSavedFiles(scan report.Cluster) bool { return scan.ServerVersion == "" }

// patchedFields names the fields of a finding's object that its patch restores.
func (a *Advisor) patchedFields(f *report.Finding, patch report.Patch, scope report.Scope) []string {
	var fields []string
	for _, other := range a.open[lookup.FindingKey(f)] {
		if other.Field == "" || other.Resource == nil || *other.Resource != *f.Resource {
			continue
		}
		if _, isLeftOut := whyUnrestored(patch.Unrestored, other.Field); !isLeftOut {
			fields = append(fields, other.Field)
		}
	}

	// Narrowing a report removes findings, but not their operations from a patch.
	if scope.MinSeverity != "" {
		fields = append(fields, "any drift of the object below "+string(scope.MinSeverity))
	}
	return fields
}
