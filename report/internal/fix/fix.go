// Package fix advises on how to undo the drift that a finding reports.
//
// [NewAdvisor] indexes a report, and [Advisor.For] returns the [Advice] on one finding, and [Advisor.Plan] that on a
// release. Commands are for a POSIX shell,
// and are safe to paste whatever the names and values in them hold. The package runs nothing, and cannot know whether
// the drift is wanted. Its texts are not escaped.
package fix

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
)

// Advisor gives advice on the findings of one report.
type Advisor struct {
	report   *report.Report
	releases map[report.ReleaseKey]*releaseAdvisor
}

// releaseAdvisor advises on the findings of one release.
type releaseAdvisor struct {
	// release is zero, and hasRecord false, if the report does not list the release.
	release   report.Release
	hasRecord bool
	scan      report.Cluster
	patches   map[report.ObjectKey]report.Patch
	// open holds the findings that need a fix.
	open []*report.Finding
	// hasImmutableDrift says that a drifted field cannot be changed, so that a rollback may fail on it.
	hasImmutableDrift bool
	// hasAcceptedHotfix says that a rule accepts a change that was made with Helm, which an earlier revision would undo.
	hasAcceptedHotfix bool
	// waiting holds the fields in which a HelmRelease has changed, and waits for a deploy.
	waiting []string
	// mustStand names something that a rollback would undo and no fix may: what a rule accepts, or a controller or
	// admission wrote.
	mustStand string
	// wanted names one such field for each object that has any, whether or not Helm would undo it.
	wanted map[report.ObjectKey]string
	// fieldAdvice caches the advice on each object's fields, so that its patch is not encoded again for each finding.
	fieldAdvice map[report.ObjectKey]Advice
}

// NewAdvisor returns an Advisor for a report, which must not change while the Advisor is in use.
func NewAdvisor(r *report.Report) *Advisor {
	advisor := &Advisor{report: r, releases: map[report.ReleaseKey]*releaseAdvisor{}}
	for _, release := range r.Releases {
		a := advisor.of(release.Key())
		a.release = release
		a.hasRecord = true
		a.mustStand = release.MustStand
	}

	for i := range r.Findings {
		f := &r.Findings[i]
		a := advisor.of(f.ReleaseKey())
		if isFilledKey(f) {
			a.release.HasFilledKeys = true
		}
		if f.Controller != nil && f.Moved == report.SideDesired && f.Baseline != report.Stale && !f.Reused {
			a.waiting = append(a.waiting, f.Field)
		}
		if f.IsDrift() {
			a.open = append(a.open, f)
		}
		if f.IsDrift() && f.Writer() != "" {
			a.keep(f)
		}
	}
	for _, f := range r.Accepted() {
		advisor.of(f.ReleaseKey()).keep(&f)
	}

	for _, patch := range r.Patches {
		a := advisor.of(patch.ReleaseKey())
		a.patches[patch.Resource.Key()] = patch
		if slices.ContainsFunc(patch.Unrestored, isImmutable) {
			a.hasImmutableDrift = true
		}
	}
	return advisor
}

// of returns the advisor of a release, and adds it if it is new.
func (a *Advisor) of(key report.ReleaseKey) *releaseAdvisor {
	if a.releases[key] == nil {
		a.releases[key] = &releaseAdvisor{
			scan:        a.report.ScanOf(key),
			patches:     map[report.ObjectKey]report.Patch{},
			wanted:      map[report.ObjectKey]string{},
			fieldAdvice: map[report.ObjectKey]Advice{},
		}
	}
	return a.releases[key]
}

// keep notes that a finding must stand, if a rollback of its release would undo it. It names the field, where
// Release.MustStand names only the object.
func (a *releaseAdvisor) keep(f *report.Finding) {
	// The files of --desired can want what the controller does not.
	if a.release.Controller.Spares(f.IgnoredBy) && len(a.scan.Scope.Desired) == 0 {
		return
	}
	if f.Baseline != report.Stale && isUndoneByRollback(a.release, f) {
		a.mustStand = describe(f)
	}
	if f.Baseline != report.Stale && f.IsAgainstDesired() && f.Moved != report.SideDesired {
		a.hasAcceptedHotfix = true
	}
	// An addition may be an overwritten field, where only the owners of fields are known.
	mayBeReset := f.Type != report.TypeAdded || f.ExpectedUnknown || a.release.ServerSide || a.release.Synced(f.ObjectKey()).Method.Replaces()
	if f.Baseline != report.Stale && f.Resource != nil && f.Field != "" && mayBeReset {
		a.wanted[f.ObjectKey()] = describe(f)
	}
}

var dataKeys = field.MustParse("data.*", "binaryData.*")

// isFilledKey reports whether a finding is a declared key of a Secret or ConfigMap that a controller was asked to fill.
// Release.HasFilledKeys does not tell of a stale one, whose object this scan could not read.
func isFilledKey(f *report.Finding) bool {
	isExcusedWrite := f.ExcusedBy != nil && f.Cause != report.CauseAdmission
	return isExcusedWrite && f.Type == report.TypeChanged && dataKeys.Cover(field.ParsePointer(f.Path))
}

func isImmutable(u report.Unrestored) bool {
	return u.Obstacle == report.ObstacleImmutable
}

// For returns the advice on a finding. All findings about the fields of one object get the same advice.
func (a *Advisor) For(f *report.Finding) Advice {
	awaitsDeploy := f.Moved == report.SideDesired || (f.Type == report.TypeRelease && f.Field == report.FieldSuspended)
	if !f.IsDrift() && (!awaitsDeploy || f.Baseline == report.Stale) {
		return Advice{}
	}

	release := a.of(f.ReleaseKey())

	if f.AlreadyLive && f.Resource != nil {
		return argoCatchUp(release, f)
	}

	// An outdated definition is applied as a whole, whichever of its fields differ, unless its patch says why not.
	key := f.ObjectKey()
	_, isLeftOut := whyUnrestored(release.patches[key].Unrestored, f.Field)
	if f.Resource == nil || f.Field == "" || (f.Check == "definition-outdated" && !isLeftOut) {
		return release.forWhole(f)
	}

	advice, isCached := release.fieldAdvice[key]
	if !isCached {
		advice = release.forFields(f, release.patches[key])
		release.fieldAdvice[key] = advice
	}
	return advice
}

// forWhole advises on a finding about an object or a release as a whole.
func (a *releaseAdvisor) forWhole(f *report.Finding) Advice {
	release, scan := a.release, a.scan
	origin := cmp.Or(f.Resource, &report.Resource{}).Origin

	if f.Type == report.TypeMissing && isOfSavedFiles(scan) {
		return say("Scan the cluster itself.", "A selector may have left it out of the saved files.")
	}
	if advice, isDeployed := a.adviseDeployed(f); isDeployed {
		return advice
	}

	switch {
	case f.IsAgainstDesired():
		return a.adviseAgainstDesired(f)
	case f.Type == report.TypeAttached || f.Type == report.TypeUnlisted:
		return a.adviseUndeclared(f)
	case f.Resource != nil && f.Writer() != "":
		return say("Change it where it is written.", "It was "+f.WhereConfigured()+".").run(kubectl(scan.Context, "describe", *f.Resource))
	case origin == report.OriginCRDs:
		return adviseDefinition(scan.Context, release, *f.Resource)
	case origin == report.OriginHook:
		return adviseMissingHook(scan.Context, release)
	case !a.hasRecord:
		return Advice{}
	}

	if advice, found := a.insteadOfRollback(); found {
		return advice
	}
	kept := a.mustStand
	switch {
	case kept != "" && f.Type == report.TypeMissing:
		return adviseRecreating(scan.Context, release, kept)
	case kept != "" && !strings.HasPrefix(release.Status, "pending"):
		return say("Fix the cause, and upgrade again.", "A rollback would also reset "+kept+".").run(helmHistory(scan.Context, release))
	}

	advice := a.adviseRollback()
	advice.Caution = a.cautionFor(f, true)
	if kept != "" {
		// Nothing else unlocks a pending release.
		advice.Caution = strings.TrimSpace(advice.Caution + " A rollback also resets " + kept + ": save it first.")
	}
	if a.hasImmutableDrift {
		advice = advice.but("Restore the immutable fields by hand first, or Helm may fail on them.")
	}
	return advice
}

// forFields advises on all the drifted fields of a finding's object: its patch, and a rollback if that would do better.
func (a *releaseAdvisor) forFields(f *report.Finding, patch report.Patch) Advice {
	patch, isWithheld := a.completePatch(f, patch)
	tool, controller, isDeployed := a.deployerOf(f)
	advice := advisePatch(a.scan.Context, patch, a.release.ServerSide && !isDeployed) // both controllers force their applies
	if advice.Command != "" && a.release.Deployer == report.ArgoCD {
		advice.Text = "Restore what Argo CD last applied."
	}
	if isWithheld {
		advice.Text = "Scan again for a patch."
		advice = advice.but("This report's patch would undo what a controller or admission wrote.")
	}
	if advice.Command != "" {
		advice.Covers = ifSeveral(a.patchedFields(f, patch))
		// Narrowing a report removes findings, but not their operations from a patch.
		if least := a.scan.Scope.MinSeverity; least != "" {
			advice = advice.but("The patch also reverts any drift of the object below " + string(least) + ".")
		}
	}

	needsHelm := func(u report.Unrestored) bool { return !u.Obstacle.IsOthersWork() && u.Obstacle != obstacleWasExcused }
	patchFallsShort := slices.ContainsFunc(patch.Unrestored, needsHelm) || causesConflict(patch, a.release.ServerSide)
	if isDeployed {
		advice = a.addDeployer(advice, tool, controller, f)
	} else if patchFallsShort && a.rollbackRestores(*f.Resource) {
		advice.Rollback = new(a.adviseRollback())
	}
	advice.Caution = a.cautionFor(f, advice.Rollback != nil && a.release.Deployer != report.ArgoCD)
	return advice
}

// isOfSavedFiles reports whether a scan read saved output, and no cluster.
func isOfSavedFiles(scan report.Cluster) bool { return scan.ServerVersion == "" }

// patchedFields names the fields of a finding's object that its patch restores.
func (a *releaseAdvisor) patchedFields(f *report.Finding, patch report.Patch) []string {
	var fields []string
	for _, other := range a.open {
		if other.Field == "" || other.AlreadyLive || other.Resource == nil || *other.Resource != *f.Resource {
			continue
		}
		if _, isLeftOut := whyUnrestored(patch.Unrestored, other.Field); !isLeftOut {
			fields = append(fields, other.Field)
		}
	}
	return fields
}
