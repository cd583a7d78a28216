package preview

import (
	"context"
	"errors"
	"fmt"

	helmvalues "helm.sh/helm/v3/pkg/cli/values"

	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/render"
	"github.com/driftscan/driftscan/scanner/internal/secrets"
	"github.com/driftscan/driftscan/scanner/internal/values"
	"github.com/driftscan/driftscan/scanner/preview/internal/objectdiff"
	"github.com/driftscan/driftscan/scanner/preview/internal/plan"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// ValuesOptions says which values to compare: those of revision From with the given Values, or else with those of
// revision To. Zero stands for the deployed revision.
type ValuesOptions struct {
	Target
	From, To int
	Values   Values
	// All merges in the defaults of each revision's chart. The given Values get those of From.
	All bool
}

// CompareValues returns the keys in which two sets of a release's values differ.
func CompareValues(ctx context.Context, o ValuesOptions) (*result.Values, error) {
	if o.To != 0 && !o.Values.IsEmpty() {
		return nil, errors.New("two revisions and given values are three sides; leave one out")
	}
	stored, err := o.open(ctx)
	if err != nil {
		return nil, err
	}
	defer stored.close()
	if len(stored.history) == 0 {
		return nil, fmt.Errorf("namespace %s has no release named %q; `helm list --all-namespaces` shows those that exist", o.Release.Namespace, o.Release.Name)
	}
	from, fromObjects, err := stored.read(ctx, o.From)
	if err != nil {
		return nil, err
	}
	given, err := render.ReadValues(helmvalues.Options(o.Values), from.IsHelm4())
	if err != nil {
		return nil, oneMessage(err, nil)
	}
	masker := o.valuesMasker(from.Chart.Metadata.Name)
	ledger := &secrets.Ledger{}
	ledger.AddRevision(from, fromObjects, masker)

	out := &result.Values{SchemaVersion: result.SchemaVersion, Release: o.Release, From: plan.Summary(from), All: o.All}
	to := from
	if o.Values.IsEmpty() {
		var objects []declared.Object
		to, objects, err = stored.read(ctx, o.To)
		if err != nil {
			return nil, err
		}
		ledger.AddRevision(to, objects, masker)
		out.To = new(plan.Summary(to))
		given = to.Exact()
	}

	ledger.AddValues(given, masker)
	masker.Copies = ledger.Copies()
	before := from.Exact()
	after := given
	if o.All {
		var errBefore, errAfter error
		before, errBefore = render.Computed(render.StoredChart(from), before)
		after, errAfter = render.Computed(render.StoredChart(to), after)
		if err := errors.Join(errBefore, errAfter); err != nil {
			return nil, oneMessage(err, masker)
		}
	}

	out.Values = changedValues(values.Differ{Computed: o.All}, values.Presenter{
		Before: values.Plain(before), After: values.Plain(after), Masker: masker, Ledger: ledger, Defaults: from.Defaults(), Context: *o.DiffContext,
	})
	out.Changed = len(out.Values) > 0
	return out, nil
}

// changedValues returns the keys in which a presenter's two sides differ.
func changedValues(differ values.Differ, p values.Presenter) []result.Change {
	entries := []result.Change{}
	for _, change := range differ.Compare(p.Before, p.After) {
		entries = append(entries, objectdiff.Entry(change, p.Show(change), p.Before, p.After, p.Masker))
	}
	return entries
}
