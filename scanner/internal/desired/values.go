package desired

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/render"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

// maxKeysNamed keeps short what a report says was not compared.
const maxKeysNamed = 3

// Computed returns the values that templates see, Plain.
func Computed(defaults, given values.Table) values.Table {
	computed, _ := render.Computed(&chart.Chart{Metadata: &chart.Metadata{}, Values: defaults}, given) // only a subchart can fail
	return values.Plain(computed)
}

// differences returns the keys in which templates see other values.
func differences(a, b values.Table) []diff.Change { return values.Differ{Computed: true}.Compare(a, b) }

// compareValues finds the keys that differ once the defaults are merged into both sides. local is the entry's chart if
// that is the deployed one and whole, and else nil.
func (r *Release) compareValues(ctx context.Context, base *helmstore.Revision, local *chart.Chart, store *helmstore.Store) error {
	wanted := values.Plain(r.resolved.Values)
	given := r.Deployed.Values
	if len(wanted)+len(given) == 0 || reflect.DeepEqual(wanted, given) {
		return nil
	}

	r.Defaults = base.Defaults()
	r.compareUnderDefaults()
	if base.Record.Revision == 1 || len(r.atDefault()) == 0 {
		return nil
	}

	// `helm upgrade --reuse-values` stores the values of the revision before as the chart's defaults, so that whatever
	// was ever set would look harmless.
	isCertain := local != nil
	if isCertain {
		r.Defaults = localDefaults(local, given)
	} else {
		var err error
		if isCertain, err = r.traceDefaults(ctx, store); err != nil {
			return fmt.Errorf("the revisions that show its chart's defaults could not be read: %w", err)
		}
	}
	r.compareUnderDefaults()
	if doubtful := r.atDefault(); !isCertain && len(doubtful) > 0 {
		r.skipKeys(doubtful, "the default in the record may be an earlier --set that --reuse-values put there, and the revisions that would tell are pruned")
	}
	return nil
}

func (r *Release) compareUnderDefaults() {
	r.wanted = Computed(r.Defaults, r.resolved.Values)
	r.given = Computed(r.Defaults, r.Deployed.Values)
	r.valueChanges = differences(r.wanted, r.given)
}

// atDefault returns the keys that only the release sets, and that are no difference because of the defaults.
func (r *Release) atDefault() (keys []field.Path) {
	for _, change := range (values.Differ{}).Compare(values.Plain(r.resolved.Values), r.Deployed.Values) {
		key := values.Key(change.Path)
		isReported := slices.ContainsFunc(r.valueChanges, func(other diff.Change) bool { return key.Overlaps(other.Path) })
		if change.Type == report.TypeAdded && !isReported {
			keys = append(keys, key)
		}
	}
	return keys
}

// traceDefaults follows the defaults back through the revisions whose values were reused, and reports whether it came to
// one that is known to have the chart's own.
func (r *Release) traceDefaults(ctx context.Context, store *helmstore.Store) (isCertain bool, err error) {
	var older []*helmstore.Revision
	err = store.LoadHistory(ctx, r.Older, func(revision *helmstore.Revision) { older = append(older, revision.WithOnlySecrets()) })
	slices.SortFunc(older, func(a, b *helmstore.Revision) int { return b.Record.Revision - a.Record.Revision })

	// A revision is known not to have reused values if the one before it is there to show that.
	origin := r.Entry.ComparedRevision
	for _, revision := range older {
		if len(differences(Computed(revision.Defaults(), revision.Given()), Computed(r.Defaults, nil))) == 0 {
			r.Defaults = revision.Defaults()
			origin = revision.Record.Revision
		}
	}
	hasPredecessor := slices.ContainsFunc(older, func(revision *helmstore.Revision) bool { return revision.Record.Revision == origin-1 })
	return origin == 1 || hasPredecessor, err
}

// skipUnread records the values that the entry gives in a form that cannot be read.
func (r *Release) skipUnread() {
	for reason, keys := range r.resolved.Unread {
		r.skipKeys(keys, reason)
	}
}

// skipKeys records that some keys were not compared. With none, it is any that the release has.
func (r *Release) skipKeys(keys []field.Path, reason string) {
	masker := r.bareMasker()
	var fields []string
	for _, key := range keys {
		shown, _ := masker.Path(r.Deployed.Values, key)
		fields = append(fields, inValues(shown).String())
	}
	fields = slices.Compact(slices.Sorted(slices.Values(fields)))

	what := "any value that is set there"
	for i, name := range fields {
		switch {
		case i == 0:
			what = name
		case i < maxKeysNamed:
			what += ", " + name
		case i == maxKeysNamed:
			what += fmt.Sprintf(" and %d more", len(fields)-i)
		}
	}
	r.skip(what, reason, fields...)
}

// inValues returns the field of a finding about a path in the values.
func inValues(path field.Path) field.Path { return slices.Concat(field.Keys(report.FieldValues), path) }
