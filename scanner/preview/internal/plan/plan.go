// Package plan compares a rendered chart with the release and with the live objects, and says what Helm would do to
// each object and to each drift. Its entry point is [Run], which has these steps:
//
//  1. loader pairs the release's objects with the chart's, and fetches the live ones.
//  2. driftPredictor scans the release for drift.
//  3. For each object, in the order in which Helm writes them: simulator computes what the object becomes, checker finds
//     why the server would refuse that, and driftPredictor says what becomes of the object's drift.
//  4. prerequisites finds what stands in the way of new objects, such as a missing namespace.
//  5. describer lists the objects that change, with their diffs.
//
// The package sends no write, not even a dry run. So it knows nothing of admission policies, quotas, the user's own
// rights, or what hooks do. It neither renders the chart nor compares values.
package plan

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
	"github.com/driftscan/driftscan/scanner/preview/internal/readonce"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// ErrInterrupted is returned for a preview whose context has ended.
var ErrInterrupted = errors.New("the preview was interrupted")

// ErrChanged is returned if Helm has deployed the release since its records were listed.
var ErrChanged = errors.New("the release changed during the preview; run it again")

// Input is what [Run] works from.
type Input struct {
	Operation Operation
	// CurrentObjects holds the objects in the manifest of Operation.Current.
	CurrentObjects []declared.Object
	// Rendered is empty for an uninstall.
	Rendered Rendered

	Cluster  Cluster
	Settings compare.Settings
	// Masker is the release's. Run tells it of the new and the live objects.
	Masker *mask.Masker
	Filter Filter
}

// Rendered is the output of the new chart.
type Rendered struct {
	Objects []object.Encoded
	Hooks   []helmstore.Hook
	// CRDs holds what Helm installs from the crds folder. It is empty for an upgrade.
	CRDs []render.Definition
	// Random returns how two renderings of the same values differ. It is called only if an upgrade changes an object.
	Random func() []render.ObjectChange
}

// Cluster is where the live objects and the release's records are read.
type Cluster struct {
	Client *readonce.Reader
	Store  *helmstore.Store
	// Published can serve the previews of several releases.
	Published   *Published
	Concurrency int
	Log         *slog.Logger
}

// Run adds the objects, drift, refusals, warnings and errors to out, and sets its totals. An object that cannot be read
// is an error in out, and does not stop the others.
func Run(ctx context.Context, in Input, out *result.Preview) error {
	op := in.Operation
	r := &run{
		Input: in, op: op, client: in.Cluster.Client,
		schemas:  newSchemas(op, in.Cluster),
		comparer: comparer{op: op, rules: in.Settings.Rules},
		out:      messages{Recorder: Recorder{out}, masking: masking{op: op, masker: in.Masker}, filter: in.Filter},
	}
	objects, fetched, err := loader{r}.load(ctx)
	if err != nil {
		return err
	}
	r.objects = objects
	out.Deployer = cmp.Or(r.markedController(), out.Deployer)

	// Nothing is masked or shown before this point, since the live Secrets say what else is secret.
	if err := (driftPredictor{r}).scan(ctx, fetched); err != nil {
		return err
	}
	for _, o := range objects {
		if o.err == nil {
			o.err = parallel.Guard(func() error { return r.planObject(ctx, o) })
		}
		if o.err != nil {
			r.out.notChecked(o)
		}
	}

	prerequisites{r}.check(ctx)
	if err := (describer{r}).describe(ctx); err != nil {
		return err
	}
	if ctx.Err() != nil {
		return ErrInterrupted
	}

	summarize(out, in.Filter)
	return nil
}

// run is what the steps share. They write only to out, and to the objects.
type run struct {
	Input
	op       Operation
	client   *readonce.Reader
	schemas  *schemas
	comparer comparer
	// objects holds all objects of the operation. Those that Helm writes earlier get their after first.
	objects []*plannedObject
	out     messages
}

// planObject works out what Helm does to one object, and so to its drift.
func (r *run) planObject(ctx context.Context, o *plannedObject) error {
	drift := driftPredictor{r}
	switch {
	case o.next == nil && (o.live == nil || o.isLeftBehind()):
		// An object that was deleted by hand, and that the new chart drops too, is drift no more.
		drift.addAll(o, result.Drift{Fate: result.Kept, Declared: o.live == nil})
		return nil
	case o.next == nil, r.op.skipsHook(o):
		drift.addAll(o, result.Drift{Fate: result.Overwritten})
		return nil
	}

	simulate, predict := simulator{r}.update, drift.predict
	if o.live == nil {
		simulate, predict = simulator{r}.create, drift.predictCreated
	}
	reachesValidation, err := simulate(ctx, o)
	if reachesValidation {
		err = checker{r}.check(ctx, o)
	}
	if err == nil && o.isAdopted() {
		err = drift.scanAdopted(ctx, o)
	}
	if err != nil {
		return err
	}
	return predict(ctx, o)
}

// summarize drops the drift that is not to be listed, sorts the rest, and sets Complete and Changed.
func summarize(out *result.Preview, filter Filter) {
	out.Drift = slices.DeleteFunc(out.Drift, func(drift result.Drift) bool {
		isIgnoredAndKept := drift.IgnoredBy != nil && drift.Fate == result.Kept
		return isIgnoredAndKept || filter.suppresses(*drift.Resource)
	})
	slices.SortStableFunc(out.Drift, func(a, b result.Drift) int {
		return strings.Compare(a.Resource.String(), b.Resource.String())
	})

	out.Complete = !slices.ContainsFunc(out.Errors, func(e report.Error) bool { return e.Acknowledged == nil })

	changesDrift := slices.ContainsFunc(out.Drift, func(drift result.Drift) bool {
		return drift.Fate != result.Kept && drift.IgnoredBy == nil
	})
	refusesObject := slices.ContainsFunc(out.Refusals, func(refusal result.Refusal) bool {
		return refusal.Resource != nil && !filter.suppresses(*refusal.Resource)
	})
	changesObjects := len(out.Objects) > 0 || out.Uninstall
	out.Changed = changesObjects || changesDrift || refusesObject
}
