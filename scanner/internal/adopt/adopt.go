// Package adopt finds the change to a release's values that makes git say what is live. It offers only a change that it
// has proved by reading the edited files again and rendering them, and it writes no file.
//
// It does not promise to find every change that exists: it tries a bounded number of guesses for each field.
package adopt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/effect"
	"github.com/driftscan/driftscan/scanner/internal/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

// Outcome is what became of one finding. It has the fields of scanner.AdoptionOutcome.
type Outcome struct {
	Finding   report.Finding
	IsAdopted bool
	Keys      []string
	Remark    string
}

// Run adopts what it can of the findings of one cluster's scan. With named, it adopts only those.
func Run(ctx context.Context, cluster *desired.Cluster, findings []report.Finding, named []string) (patch []byte, outcomes []Outcome, err error) {
	for _, id := range named {
		if !slices.ContainsFunc(findings, func(f report.Finding) bool { return f.ID == id }) {
			return nil, nil, fmt.Errorf("there is no finding %s now; an id holds the cluster's name, so give --cluster-name as the scan had it", id)
		}
	}

	var refs []report.ReleaseRef
	byRelease := map[report.ReleaseRef][]report.Finding{}
	for _, f := range findings {
		if byRelease[f.Release] == nil {
			refs = append(refs, f.Release)
		}
		byRelease[f.Release] = append(byRelease[f.Release], f)
	}

	current := edition{draft: cluster.State.Draft(), state: cluster.State}
	presenters := map[*helmfile.Release]values.Presenter{}
	for _, ref := range refs {
		a := &adopter{Release: cluster.Compared(ref), edition: current}
		a.choose(byRelease[ref], named)
		if a.Release != nil {
			a.index = slices.Index(cluster.State.Releases, a.Desired)
			a.presenter = a.Presenter()
			a.adoptValues(ctx)
			afterValues := a.edition
			a.adoptDrift(ctx)
			a.noteSuperseded(afterValues)
			a.locateRest(ctx)
			presenters[a.Desired] = a.presenter
		}
		current = a.edition
		for _, outcome := range a.outcomes {
			outcomes = append(outcomes, *outcome)
		}
	}
	if ctx.Err() != nil {
		return nil, nil, fmt.Errorf("the search was cut short: %w", ctx.Err())
	}
	patch, err = patchOf(current.draft, presenters)
	return patch, outcomes, err
}

// adopter adopts the findings of one release.
type adopter struct {
	// Release is nil if it was not compared with an entry. index is that entry's place in the state.
	*desired.Release
	index     int
	presenter values.Presenter
	// edition holds all that has been adopted so far.
	edition edition

	outcomes []*Outcome
	// open holds by id the outcomes that are still to be decided, and withheld the findings that no change may adopt.
	open     map[string]*Outcome
	withheld map[string]bool
}

// choose decides which findings to adopt. One of info is adopted only if it is named, or comes with another.
func (a *adopter) choose(findings []report.Finding, named []string) {
	a.open = map[string]*Outcome{}
	a.withheld = map[string]bool{}
	for _, f := range findings {
		isNamed := slices.Contains(named, f.ID)
		outcome := &Outcome{Finding: f, Remark: a.obstacle(&f, isNamed)}
		isListed := a.Release != nil || f.IsAboutPresence()
		isChosen := isNamed || (len(named) == 0 && f.Severity != report.Info && isListed)
		a.withheld[f.ID] = outcome.Remark != "" || (!isChosen && f.Severity != report.Info)
		if isChosen {
			a.outcomes = append(a.outcomes, outcome)
		}
		if isChosen && outcome.Remark == "" {
			a.open[f.ID] = outcome
		}
	}
}

// obstacle says why a finding is never adopted, in words that follow "since". It is empty if nothing is in the way.
func (a *adopter) obstacle(f *report.Finding, isNamed bool) string {
	switch {
	case f.IsAboutPresence():
		return "no value says whether a release is installed; edit its entry"
	case a.Release == nil:
		return "the release was not compared with an entry of the desired state"
	case f.Type == report.TypeRelease && f.IsWithin(report.FieldChart):
		return "it is in the chart, and not in the values; commit that chart or version"
	case f.Type == report.TypeRelease && f.Field == "":
		return "it is the state of the release"
	case f.Type == report.TypeUnlisted || f.Type == report.TypeAttached:
		return "the release does not declare the object; add it to the chart"
	case f.Resource != nil && f.Resource.Origin == report.OriginCRDs:
		return "no value reaches the crds folder"
	case f.Check == "ownership-changed":
		return "Helm sets its markers itself; deploy the release again"
	case isMasked(f):
		return errMasked.Error()
	case f.Severity == report.Critical && !isNamed:
		return "it is critical; if it is wanted, name it with --finding " + f.ID
	default:
		return ""
	}
}

// isMasked reports whether what has changed is masked. A text can hold a secret in a line that is as it was.
func isMasked(f *report.Finding) bool {
	if !f.Redacted || f.Diff == "" {
		return f.Redacted
	}
	return slices.ContainsFunc(strings.Split(f.Diff, "\n"), func(line string) bool {
		// What was cut from the diff may be masked.
		return !strings.HasPrefix(line, " ") && (strings.Contains(line, "<redacted") || strings.Contains(line, "…"))
	})
}

// adoptDrift has the chart render what was changed in the cluster.
func (a *adopter) adoptDrift(ctx context.Context) {
	chosen := slices.DeleteFunc(slices.Clone(a.Drift), func(drift compare.Drift) bool { return a.open[drift.ID] == nil })
	if len(chosen) == 0 {
		return
	}

	current, err := a.tryEdition(ctx, a.edition, nil)
	if err == nil {
		a.presenter = a.Presenter(current.Rendering)
	}
	for _, drift := range chosen {
		outcome := a.open[drift.ID]
		switch {
		case outcome.IsAdopted:
		case err != nil:
			outcome.Remark = err.Error()
		case current.left(drift) == 0:
			outcome.Remark = "git already gives what is live; deploy it"
		default:
			current = a.adoptField(ctx, current, drift, chosen)
		}
	}
}

// locateRest gives the drift that is left the line of its template.
func (a *adopter) locateRest(ctx context.Context) {
	rest := slices.DeleteFunc(slices.Clone(a.outcomes), func(o *Outcome) bool { return o.IsAdopted || o.Finding.Resource == nil })
	if len(rest) == 0 {
		return
	}
	lines := a.TemplateLines(ctx)
	for _, outcome := range rest {
		outcome.Finding.Source = cmp.Or(lines[outcome.Finding.ID], outcome.Finding.Source)
	}
}

func (a *adopter) tryEdition(ctx context.Context, e edition, earlier *trial) (*trial, error) {
	given, err := a.valuesIn(e)
	if err != nil {
		return nil, err
	}
	return a.try(ctx, given, earlier)
}

// adoptField adopts one drift, and any of the chosen that comes with it. It returns the trial of the values after that.
func (a *adopter) adoptField(ctx context.Context, current *trial, drift compare.Drift, chosen []compare.Drift) *trial {
	next, restarts, err := a.searchAndWrite(ctx, current, drift)
	if err != nil {
		a.open[drift.ID].Remark = err.Error()
		return current
	}

	for _, other := range chosen {
		if outcome := a.open[other.ID]; current.left(other) > 0 && next.left(other) == 0 {
			outcome.IsAdopted = true
			outcome.Keys = a.keysBetween(current.given, next.given)
			outcome.Remark = describeRestarts(restarts)
		}
	}
	return next
}

func (a *adopter) searchAndWrite(ctx context.Context, current *trial, drift compare.Drift) (*trial, []report.Resource, error) {
	if chart := a.Desired.Chart; chart.IsPostRendered || chart.IsRebuilt {
		return nil, nil, errors.New("helmfile changes what the chart renders, so no value can be proved")
	}
	found, restarts, err := a.search(ctx, current, drift)
	if err != nil {
		return nil, nil, err
	}
	prepared, err := a.prepare(current.given)
	if err != nil {
		return nil, nil, err
	}
	written, err := a.write(a.edition, found.given, prepared.Values)
	if err != nil {
		return nil, nil, err
	}

	// The proof that counts is that of the text. An item of set, for one, gives a number another type than a file does.
	next, err := a.tryEdition(ctx, written, found)
	if err != nil {
		return nil, nil, err
	}
	if moves, err := effect.Between(found.Side, next.Side); err != nil || len(moves) > 0 {
		return nil, nil, errors.New("the value renders otherwise once it is written down")
	}
	a.edition = written
	return next, restarts, nil
}

func describeRestarts(workloads []report.Resource) string {
	var names []string
	for _, workload := range workloads {
		names = append(names, workload.String())
	}
	if len(names) == 0 {
		return ""
	}
	slices.Sort(names)
	return "the next deploy restarts the pods of " + strings.Join(slices.Compact(names), ", ") + ", which hold a checksum of their configuration"
}
