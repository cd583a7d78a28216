package preview

import (
	"context"
	"errors"
	"fmt"

	helmvalues "helm.sh/helm/v3/pkg/cli/values"

	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
	"github.com/driftscan/driftscan/scanner/preview/internal/plan"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// ValuesOptions says which two sets of a release's values to compare: those of revision From with the given Values, or,
// if none are given, with those of revision To.
type ValuesOptions struct {
	Target
	// From and To are numbers of revisions. Zero stands for the deployed revision.
	From, To int
	// Values must be empty if To is set.
	Values Values
	// All merges in the defaults of each revision's chart. The given Values get those of From.
	All bool
}

// CompareValues returns the keys in which two sets of a release's values differ, with secrets masked. It renders no chart,
// and of the live objects reads only the Secrets that the release refers to.
func CompareValues(ctx context.Context, o ValuesOptions) (*result.Values, error) {
	if o.To != deployedRevision && !o.Values.IsEmpty() {
		return nil, errors.New("two revisions and given values are three sides; leave one out")
	}

	var out *result.Values
	err := o.withRelease(ctx, false, func(ctx context.Context, _ *cluster, stored *records) (err error) {
		out, err = o.compare(ctx, stored)
		return err
	})
	return out, err
}

// compare reads both sides of the comparison, and compares them.
func (o *ValuesOptions) compare(ctx context.Context, stored *records) (*result.Values, error) {
	if len(stored.history) == 0 {
		return nil, fmt.Errorf("namespace %s has no release named %q; "+
			"give the namespace and name of Helm's record, which `driftscan scan -o json` lists",
			o.Release.Namespace, o.Release.Name)
	}
	if o.Values.IsEmpty() {
		stored.readAhead(ctx, o.To)
	}

	from, fromObjects, err := stored.read(ctx, o.From)
	if err != nil {
		return nil, err
	}
	given, err := render.ReadValues(helmvalues.Options(o.Values), from.IsHelm4())
	if err != nil {
		return nil, errors.New(mask.Error(err.Error(), o.Values.files()...))
	}

	out := &result.Values{SchemaVersion: result.SchemaVersion, Release: o.Release, From: describeRevision(from), All: o.All}
	masker := o.newMasker(ctx, stored, from.Chart.Metadata.Name)
	stored.teach(ctx, masker, from, fromObjects)
	presenter := mask.Presenter{View: masker.Values(), Defaults: from.Defaults(), Context: *o.DiffContext}
	presenter.ReadBySecrets = mask.ReadBySecrets(from)

	before, after, afterRevision := from.Exact(), given, from
	if o.Values.IsEmpty() {
		to, toObjects, err := stored.read(ctx, o.To)
		if err != nil {
			return nil, err
		}
		stored.teach(ctx, masker, to, toObjects)
		presenter.ReadBySecrets = append(presenter.ReadBySecrets, mask.ReadBySecrets(to)...)
		out.To = new(describeRevision(to))
		after, afterRevision = to.Exact(), to
	} else {
		masker.Learn(func(known *mask.Known) { known.AddValues(given) })
		presenter.ReadBySecrets = append(presenter.ReadBySecrets, mask.SubchartsWithSecrets(fromObjects)...)
	}

	if o.All {
		before, after = render.Computed(from.Defaults(), before), render.Computed(afterRevision.Defaults(), after)
	}

	presenter.Before = values.Plain(before)
	presenter.After = values.Plain(after)
	out.Values = changedValues(values.Differ{Computed: o.All}, presenter)
	out.Changed = len(out.Values) > 0
	return out, nil
}

// changedValues returns the keys in which a presenter's two sides differ. The result is never nil.
func changedValues(differ values.Differ, p mask.Presenter) []result.Change {
	changes := []result.Change{}
	for _, change := range differ.Compare(p.Before, p.After) {
		changes = append(changes, plan.ResultChange(change, p.Show(change), p.Before, p.After, p.View))
	}
	return changes
}
