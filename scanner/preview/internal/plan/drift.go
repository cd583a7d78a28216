package plan

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/sweep"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// driftPredictor finds the drift of each object, and adds it to the preview with what the operation does to it.
type driftPredictor struct{ *run }

// isDrift reports whether a finding is an edit of an object. Those about the release's own state are not, and neither is
// a field of the chart that the server does not store.
func isDrift(finding report.Finding) bool {
	return finding.Resource != nil && finding.Check != "field-not-stored"
}

// scan runs a scan of the release, and gives each object its findings. Drift in anything that the operation does not
// write is added to the preview as kept. fetched holds the live objects that have been read already.
func (d driftPredictor) scan(ctx context.Context, fetched map[source.Ref]source.Answer) error {
	if d.op.IsInstall() {
		// There is nothing to scan, but the second look is due all the same.
		changed, err := d.Cluster.Store.Relist(ctx, true)
		switch {
		case ctx.Err() != nil:
			return ErrInterrupted
		case len(changed) > 0:
			return ErrChanged
		default:
			return err
		}
	}

	scanned := sweep.Run(ctx, d.scanConfig(fetched))
	isSameRevision := slices.ContainsFunc(scanned.Releases, func(release report.Release) bool {
		return release.ComparedRevision == d.op.Current.Record.Revision
	})
	if !isSameRevision {
		return ErrChanged
	}

	scanned.Settle()
	d.out.Preview.Errors = append(d.out.Preview.Errors, scanned.Errors...)

	// Helm writes over ignored drift too. A controller soon repeats its routine edits, so the only ones worth listing are
	// an autoscaler's replicas, and what the user's own rules accept.
	ignored := slices.DeleteFunc(scanned.Ignored, func(finding report.Finding) bool {
		return finding.Path != "/spec/replicas" && !slices.Contains(scanned.Rules.Accepted, finding.ID)
	})
	for _, finding := range slices.Concat(scanned.Findings, ignored) {
		if isDrift(finding) && finding.Release == d.op.Release {
			d.assign(finding)
		}
	}
	return nil
}

// scanConfig returns the configuration for a scan of only this release.
func (d driftPredictor) scanConfig(fetched map[source.Ref]source.Answer) sweep.Config {
	settings := d.Settings
	settings.ShowIgnored = true
	scope := report.Scope{Namespaces: []string{d.op.Release.Namespace}, Releases: []string{d.op.Release.Name}}
	scan := report.Cluster{Name: d.op.KubeContext, Scope: scope}
	scan.ScannedAt, scan.ServerClock = d.client.ServerTime()

	return sweep.Config{
		Settings:      settings,
		Cluster:       scan,
		Source:        d.client,
		Concurrency:   d.Cluster.Concurrency,
		Progress:      func(int, int) {},
		Log:           d.Cluster.Log,
		Store:         d.Cluster.Store,
		Fetched:       fetched,
		OnlyManifests: true,
		Masker:        d.out.masker,
		// All of the release is in memory already, so one batch may hold it.
		ManifestBytes: 2 * object.MaxManifestBytes,
	}
}

// assign gives a finding to its object, or adds it as kept if the operation has no such object. Of a hook, only real drift
// counts, and only if the hook runs: what a controller adds to its object comes back after every run.
func (d driftPredictor) assign(finding report.Finding) {
	key, isOfHook := finding.Resource.Key(), finding.Resource.Origin == report.OriginHook
	index := slices.IndexFunc(d.objects, func(o *plannedObject) bool {
		return o.isHook() == isOfHook && o.resource.Key() == key && !d.op.skipsHook(o)
	})

	switch {
	case isOfHook && (index < 0 || !finding.IsDrift()):
	case index < 0:
		d.add(result.Drift{Fate: result.Kept, Finding: finding})
	case finding.Type == report.TypeUnlisted:
		// The new chart declares the object, which is then shown as adopted.
	default:
		d.objects[index].findings = append(d.objects[index].findings, finding)
	}
}

// scanAdopted gives an adopted object the findings that a scan would have against the new chart, if only its ownership
// markers were set.
func (d driftPredictor) scanAdopted(ctx context.Context, o *plannedObject) error {
	live, err := object.Decode(o.live)
	if err != nil {
		return err
	}
	live.Mark(d.op.Owner())

	servedShape := func(kind schema.GroupVersionKind) *shape.Shape {
		served, _ := d.client.Schema(ctx, kind) // without it, a default shows as a difference
		return served
	}
	release := policy.Object{Cluster: d.op.KubeContext, Release: d.op.Release, Chart: d.op.Chart}
	comparer := d.Settings.WithoutRecord(release, d.out.masker, compare.Lookups{Schema: servedShape})

	compared, err := comparer.Compare(o.resource, *o.next, compare.Live{Object: live, Kind: o.ref.Resource.Kind, JSON: o.live})
	o.findings = slices.DeleteFunc(compared.Findings, func(finding report.Finding) bool { return !isDrift(finding) })
	if keepsOtherValues(d.op, o) {
		d.out.Warn("%s will not get the chart's values: applied client-side, Helm adopts a custom resource as it is.",
			o.resource)
	}
	return err
}

// predictCreated adds the findings of an object that Helm creates: one that is missing, or a hook whose last run has left it.
func (d driftPredictor) predictCreated(ctx context.Context, o *plannedObject) error {
	if !o.isHook() || len(o.findings) == 0 || o.findings[0].Type == report.TypeMissing {
		d.addAll(o, result.Drift{Fate: result.Overwritten})
		return nil
	}

	left := *o // to the other steps, a hook has no live object
	answer := d.Cluster.fetchAll(ctx, source.Wanted{o.ref: len(o.next.JSON)})[o.ref]
	if left.live = answer.JSON; left.live == nil {
		return answer.Err
	}
	switch {
	case o.isDeletedBeforeCreation():
	case d.op.isServerSide():
		if _, err := simulator(d).update(ctx, &left); err != nil {
			return err
		}
	default:
		left.after = left.live // Helm fails, since it exists
	}
	return d.predict(ctx, &left)
}

// predict adds each finding of an updated object to the preview, with what the update does to it.
func (d driftPredictor) predict(ctx context.Context, o *plannedObject) error {
	if len(o.findings) == 0 {
		return nil
	}
	if o.findings[0].Type == report.TypeMissing {
		// The object exists and yet is called missing: it is being deleted, which no patch stops.
		d.addAll(o, result.Drift{Fate: result.Kept})
		return nil
	}
	if o.old != nil && o.old.Kind != o.next.Kind {
		d.out.Warn("%s changes its API version, so the fate of drift in fields that only one version has is uncertain.",
			o.resource)
	}

	s := d.schemas.shapeOf(ctx, o)
	versions, err := d.comparer.versions(o, s)
	if err != nil {
		return err
	}
	predictor := newFatePredictor(versions, o.conflicts, func(from, to map[string]any) []diff.Change {
		return d.comparer.compare(o, s, from, to)
	})

	for _, finding := range o.findings {
		drift := predictor.Drift(finding)
		if d.op.replaces() && finding.Cause == report.CauseAdmission {
			drift.Fate = result.Kept // the webhook adds to a replacement what it added before
		}
		// A field that an adopted object lacks and then gets is in the object's diff already.
		isInDiff := o.isAdopted() && finding.Type == report.TypeRemoved && drift.Fate == result.Overwritten
		if !isInDiff {
			d.add(drift)
		}
	}
	return nil
}

// addAll adds all findings of an object to the preview, each with the Fate and Declared of outcome.
func (d driftPredictor) addAll(o *plannedObject, outcome result.Drift) {
	for _, finding := range o.findings {
		outcome.Finding = finding
		d.add(outcome)
	}
}

func (d driftPredictor) add(drift result.Drift) {
	d.out.Preview.Drift = append(d.out.Preview.Drift, drift)
}
