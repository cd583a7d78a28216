package adopt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

const remarkAlreadyInGit = "git already gives what is live; deploy it"

// adoptDrift edits the draft so that the chart renders what was changed in the release's objects.
func (a *adopter) adoptDrift(ctx context.Context) {
	drifts := a.wantedDrift()
	if len(drifts) == 0 {
		return
	}

	defer func() { a.step = nil }()

	current, err := a.compareDraft(ctx, a.draft, nil)
	if err != nil {
		for _, drift := range drifts {
			a.wanted[drift.ID].Remark = err.Error()
		}
		return
	}
	a.presenter = a.release.Presenter(current.rendered.Rendering)

	current = a.adoptTogether(ctx, current, drifts)
	for _, drift := range drifts {
		a.sought.add(1)
		outcome := a.wanted[drift.ID]
		if outcome.IsAdopted {
			continue // with its group, or by the change for an earlier finding
		}
		if current.mismatchCount(drift) == 0 {
			outcome.Remark = remarkAlreadyInGit
			continue
		}

		next, restarts, err := a.adoptField(ctx, current, drift)
		if err != nil {
			outcome.Remark = err.Error()
			continue
		}
		a.markAdopted(drifts, current, next, restarts)
		current = next
	}
}

// learnSecrets tells the release's masker what the draft renders, if a change will be sought for any drift.
func (a *adopter) learnSecrets(ctx context.Context) {
	if len(a.wantedDrift()) == 0 {
		return
	}
	if current, err := a.compareDraft(ctx, a.draft, nil); err == nil { // adoptDrift reports the error
		a.presenter = a.release.Presenter(current.rendered.Rendering)
	}
}

// wantedDrift returns the release's drift for which a change is sought.
func (a *adopter) wantedDrift() []compare.Drift {
	var drifts []compare.Drift
	for _, drift := range a.release.Drift {
		if a.wanted[drift.ID] != nil {
			drifts = append(drifts, drift)
		}
	}
	return drifts
}

// adoptField finds the values that give one drifted field, and writes them into the draft. It returns the comparison of the
// new draft with the live objects, and the workloads whose pods the change will restart. An error leaves the draft alone.
func (a *adopter) adoptField(
	ctx context.Context, current *comparison, drift compare.Drift,
) (*comparison, []report.Resource, error) {
	if err := a.release.Chart.CheckUnpatched(); err != nil {
		return nil, nil, fmt.Errorf("%w, so no value can be proved", err)
	}
	from, err := a.stepFrom(current)
	if err != nil {
		return nil, nil, err
	}
	found, restarts, err := a.search(ctx, current, drift)
	if err == nil {
		err = a.checkKeepsCommits(current.given, found.given, drift.ID)
	}
	if err != nil {
		return nil, nil, err
	}

	written, err := a.writeFound(ctx, found, from.prepared.Values)
	return written, restarts, err
}

// writeFound writes the values of a comparison into the draft, and returns the comparison of that. An error leaves the draft alone.
func (a *adopter) writeFound(ctx context.Context, found *comparison, defaults values.Table) (*comparison, error) {
	draft, err := a.write(a.draft, found.given, defaults)
	if err != nil {
		return nil, err
	}

	// What counts is what the written text renders. An item of `set`, for one, gives a number another type than a file does.
	if given, err := a.valuesIn(draft); err == nil && reflect.DeepEqual(given, found.given) {
		a.draft = draft
		return found, nil
	}
	written, err := a.compareDraft(ctx, draft, found)
	if err != nil {
		return nil, err
	}
	if changes, err := render.ChangesBetween(found.rendered, written.rendered); err != nil || len(changes) > 0 {
		return nil, errors.New("the value renders otherwise once it is written down")
	}

	a.draft = draft
	return written, nil
}

// markAdopted records the outcome of each drift that had mismatches before a change to the values, and has none after it.
func (a *adopter) markAdopted(drifts []compare.Drift, before, after *comparison, restarts []report.Resource) {
	for _, drift := range drifts {
		if before.mismatchCount(drift) > 0 && after.mismatchCount(drift) == 0 {
			a.recordDrift(a.wanted[drift.ID], before.given, after.given, restarts)
		}
	}
}

// recordDrift records that a change to the values has adopted a finding.
func (a *adopter) recordDrift(outcome *Outcome, before, after values.Table, restarts []report.Resource) {
	outcome.IsAdopted = true
	for _, change := range (values.Differ{}).Compare(values.Plain(before), values.Plain(after)) {
		a.changedPaths[outcome] = append(a.changedPaths[outcome], change.Path)
	}
	outcome.Keys = a.changedKeyNames(before, after)
	outcome.Remark = describeRestarts(restarts)
}

// describeRestarts returns the remark that the pods of some workloads will restart, or "" if there are none.
func describeRestarts(workloads []report.Resource) string {
	if len(workloads) == 0 {
		return ""
	}

	var names []string
	for _, workload := range workloads {
		names = append(names, workload.String())
	}
	slices.Sort(names)
	list := strings.Join(slices.Compact(names), ", ")
	return fmt.Sprintf("the next deploy restarts the pods of %s, which hold a checksum of their configuration", list)
}

// addTemplateLines points each finding about an object that was not adopted at the line of its template, which the user
// will have to edit.
func (a *adopter) addTemplateLines(ctx context.Context) {
	var unadopted []*report.Finding
	for _, outcome := range a.outcomes {
		if !outcome.IsAdopted && outcome.Finding.Resource != nil {
			unadopted = append(unadopted, &outcome.Finding)
		}
	}
	if len(unadopted) == 0 {
		return
	}

	lines := a.release.TemplateLines(ctx)
	for _, finding := range unadopted {
		finding.Source = cmp.Or(lines[finding.ID], finding.Source)
	}
}
