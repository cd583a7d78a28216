package adopt

import (
	"regexp"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
)

// sideEffects is what a change to the values does besides adopting the findings that it may adopt.
type sideEffects struct {
	// objection says why the change cannot be accepted, in words that follow "gives it, but". It is empty if it can be.
	objection string
	// restarts names the workloads whose pods hold a checksum that changes too.
	restarts []report.Resource
}

// sideEffectsOf looks for side effects among the changes from one rendering to the next, as render.ChangesBetween returns them.
func (a *adopter) sideEffectsOf(changes []render.ObjectChange, before, after *comparison) sideEffects {
	// What the chart randomises has a new mismatch in every rendering, and so has a checksum. Neither is a side effect.
	ignored := randomChanges(changes, before, after)

	// An object without drift must not change at all.
	var restarts []report.Resource
	for _, change := range changes {
		switch {
		case isChecksum(change, changes):
			ignored = append(ignored, change)
			restarts = append(restarts, resourceOf(change))
		case !after.hasCompared(change.Key):
			return sideEffects{objection: "also " + a.describe(change)}
		}
	}

	for _, change := range changes {
		if path, found := a.unwantedChange(change.Key, before, after, ignored); found {
			change.Change = diff.Change{Type: change.Type, Path: path}
			return sideEffects{objection: "also " + a.describe(change)}
		}
	}
	return sideEffects{restarts: restarts}
}

// randomChanges returns the changes between two renderings that render.ChangesBetween has left out of realChanges.
func randomChanges(realChanges []render.ObjectChange, before, after *comparison) []render.ObjectChange {
	all := render.AllChanges(before.rendered.Rendering, after.rendered.Rendering)
	return slices.DeleteFunc(all, func(change render.ObjectChange) bool {
		return slices.ContainsFunc(realChanges, change.Overlaps)
	})
}

// unwantedChange returns the first path at which a drifted object has gained a mismatch, or else has lost one that may not
// be adopted. It passes over the fields of the ignored changes.
func (a *adopter) unwantedChange(
	key render.Key, before, after *comparison, ignored []render.ObjectChange,
) (path field.Path, found bool) {
	isIgnored := func(path field.Path) bool {
		return slices.ContainsFunc(ignored, func(c render.ObjectChange) bool { return c.Key == key && c.Path.Overlaps(path) })
	}

	for _, gained := range after.mismatches[key].notIn(before.mismatches[key]) {
		if !isIgnored(gained) {
			return gained, true
		}
	}
	for _, lost := range before.mismatches[key].notIn(after.mismatches[key]) {
		if !isIgnored(lost) && !a.mayAdopt(key, lost) {
			return lost, true
		}
	}
	return nil, false
}

// mayAdopt reports whether git may take on the live value of a field. That needs a finding about the field, and none that
// is excluded.
func (a *adopter) mayAdopt(key render.Key, path field.Path) bool {
	hasFinding := false
	for _, drift := range a.release.Drift {
		if render.KeyOf(drift.Declared) != key || !drift.Change.Path.Overlaps(path) {
			continue
		}
		if a.excluded[drift.ID] {
			return false
		}
		hasFinding = true
	}
	return hasFinding
}

var hexDigest = regexp.MustCompile(`^[0-9a-f]{32,}$`)

// isChecksum reports whether a change is to a pod annotation that holds a digest, while a ConfigMap changes too.
//
// Helm's manual recommends such an annotation, so that pods restart with new configuration. No value can then change the
// ConfigMap without the annotation. See "Automatically Roll Deployments" in
// https://github.com/helm/helm-www/blob/0bc277ac439329aa3fd465e8f92e91f0203204f7/content/en/docs/howto/charts_tips_and_tricks.md.
func isChecksum(change render.ObjectChange, all []render.ObjectChange) bool {
	if !isPodAnnotation(change.Path) || !isDigest(change.Expected) || !isDigest(change.Actual) {
		return false
	}

	// This search comes last, since the question is asked of every change in all.
	return slices.ContainsFunc(all, func(c render.ObjectChange) bool { return c.Key.Kind == "ConfigMap" })
}

func isDigest(value any) bool {
	return hexDigest.MatchString(field.Get[string](value))
}

// isPodAnnotation reports whether a path ends in template.metadata.annotations.NAME.
func isPodAnnotation(path field.Path) bool {
	if len(path) < 4 {
		return false
	}
	end := path[len(path)-4:]
	return end[0].Key == "template" && end[2].Key == "annotations"
}

// resourceOf returns the name of a changed object, as a report gives it.
func resourceOf(change render.ObjectChange) report.Resource {
	o := change.Object()
	return o.Resource(source.IsLikelyNamespaced(o.Kind.GroupKind()))
}

// describe returns a phrase for a change, such as "changes spec.replicas of" and the object's name. It shows no value.
func (a *adopter) describe(change render.ObjectChange) string {
	described := report.Effect{Resource: resourceOf(change), Type: change.Type}
	if len(change.Path) > 0 {
		described.Field, _, _ = mask.ShowPlace(diff.Change{Path: change.Path}, nil, nil, a.presenter.View)
	}
	return described.String()
}
