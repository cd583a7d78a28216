package desired

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// manifestField is the field of the finding about a manifest that the chart does not render.
var manifestField = field.Keys(report.FieldChart, "manifest")

// manifestChanges returns what the stored manifest and hooks hold that neither the chart nor another finding explains, as after a
// one-off post-renderer or an edit of a subchart. It also returns the chart's rendering, which can be nil.
//
// The chart is rendered with the release's own values, and with its appVersion and the files that differ as they were deployed. So a
// difference in those is not reported twice, and hides nothing.
func (r *Release) manifestChanges(ctx context.Context) ([]render.ObjectChange, render.Rendering) {
	if r.manifest == nil {
		r.manifest = &render.StoredComparison{}
		r.manifest.Changes, r.manifest.Rendering = r.compareManifest(ctx)
	}
	return r.manifest.Changes, r.manifest.Rendering
}

func (r *Release) compareManifest(ctx context.Context) ([]render.ObjectChange, render.Rendering) {
	if r.Entry.Reconciled != nil {
		return r.changesSinceReconciled(ctx)
	}
	if !r.needsManifestCheck() {
		return nil, nil
	}
	if _, err := r.Chart.load(); errors.Is(err, errNotDownloaded) {
		if !r.Entry.Chart.MayBeLocal {
			skip(r.Chart.installed, "the chart's files", err.Error(), manifestField.String())
		}
		return nil, nil
	}

	compared, err := r.renderAsDeployed(ctx)
	if err != nil {
		what := "the manifest"
		if len(r.record.chart.Metadata.Dependencies) > 0 {
			what += " and the templates of subcharts"
		}
		skip(r.Chart.installed, what, err.Error(), manifestField.String())
	}

	templates := sets.New[string]()
	for _, change := range slices.DeleteFunc(compared.Undecided, isDeployersLabel) {
		templates.Insert(change.Object().Template)
	}
	for _, template := range sets.List(templates) {
		skip(r.Chart.installed, "some fields that "+template+" renders",
			"they differ in the manifest, but may come from what lookup found at the time", manifestField.String())
	}
	for template, reason := range compared.Excused {
		skip(r.Chart.installed, "some fields that "+template+" renders", reason) // without fields, a finding on the rest can resolve
	}
	return slices.DeleteFunc(compared.Changes, isDeployersLabel), compared.Rendering
}

// needsManifestCheck reports whether the report says nothing yet that covers the whole manifest. The effects of another name, version
// or dependency do, and so do the error about a chart and the note about a patched one.
func (r *Release) needsManifestCheck() bool {
	isOfAnotherChart := func(change chartChange) bool { return !change.canBeUndone() }
	isPatchedCopy := r.Entry.Chart.IsLocal && r.Entry.Chart.RebuiltBy != ""
	return !isPatchedCopy && len(r.unchecked) == 0 && !slices.ContainsFunc(r.chartChanges, isOfAnotherChart)
}

// renderAsDeployed compares the stored manifest with the chart as it was deployed. A chart or subchart that was to be downloaded and
// cannot be had also makes the release unchecked.
func (r *Release) renderAsDeployed(ctx context.Context) (render.StoredComparison, error) {
	if err := r.Chart.checkDeployedAsRendered(); err != nil {
		return render.StoredComparison{}, err
	}
	if r.Chart.installed.RestoredFrom != "" {
		return render.StoredComparison{}, errors.New("it was rendered for the namespace that the release was restored from")
	}
	renderer, err := r.withUndone(r.chartChanges)
	if err != nil {
		if r.Chart.cluster.Charts.mayDownload && r.Entry.Chart.Located().Reference != "" {
			r.unchecked = append(r.unchecked, err.Error())
		}
		return render.StoredComparison{}, err
	}
	return renderer.CompareStored(ctx, r.record.deploy())
}

// manifestComparer returns a function that compares the stored manifest once more, with the subcharts of an earlier version of the
// chart. Nothing else in git can explain it.
func (r *Release) manifestComparer(ctx context.Context) func(*chart.Chart) []diff.Change {
	var compared parallel.Memo[*chart.Chart, []diff.Change]
	return func(earlier *chart.Chart) []diff.Change {
		found, err := compared.Get(earlier, func() ([]diff.Change, error) {
			renderer, err := r.withUndone(r.chartChanges)
			if err = cmp.Or(err, render.CheckDependencies(earlier)); err != nil {
				return nil, err
			}
			renderer.Chart.SetDependencies(earlier.Dependencies()...)
			stored, err := renderer.CompareStored(ctx, r.record.deploy())
			changes := slices.DeleteFunc(stored.Changes, isDeployersLabel)
			if len(changes) == 0 {
				return nil, err
			}
			return []diff.Change{r.manifestDifference(changes).Change}, err
		})
		if err != nil {
			return []diff.Change{uncompared(manifestField)}
		}
		return found
	}
}

// isDeployersLabel reports whether a change only adds the labels that Flux puts into each manifest.
func isDeployersLabel(change render.ObjectChange) bool {
	isOthers := func(key string) bool { return !strings.HasPrefix(key, "helm.toolkit.fluxcd.io/") }
	labels := field.Keys("metadata", "labels")
	if change.Type != report.TypeAdded || !labels.Contains(change.Path) {
		return false
	}
	for key := range field.Get[values.Table](change.Actual) {
		if isOthers(key) {
			return false
		}
	}
	return len(change.Path) == len(labels) || !isOthers(change.Path.Last().Key)
}

// manifestDifference returns the one difference for all changes to the manifest, without its effects. Its sides hold the values
// of the fields, so that a baseline sees another edit as new. Any of those can be secret.
func (r *Release) manifestDifference(changes []render.ObjectChange) compare.Difference {
	rendered, stored := values.Table{}, values.Table{}
	for _, change := range changes {
		name := strings.TrimSpace(fmt.Sprintf("%s %s %s", change.Key.Kind, change.Key.Name, change.Path))
		stored[name] = change.Actual
		// A whole object or map that was removed can hold random fields, which would make the finding new in each scan.
		rendered[name] = change.Expected
		if change.Type == report.TypeRemoved && field.IsComposite(change.Expected) || change.Type == report.TypeMissing {
			rendered[name] = "present"
		}
	}

	change := diff.Change{Type: report.TypeChanged, Path: manifestField, Expected: rendered, Actual: stored}
	return compare.Difference{
		Change: change,
		Show: func(mode mask.Mode) mask.Shown {
			if mode.Hides() {
				return mask.ShowSizes(change)
			}
			var shown mask.Shown
			shown.Expected, shown.Actual = mask.RealSides(change)
			return shown
		},
		Describe: func(string) string {
			if r.Entry.Reconciled != nil {
				return fmt.Sprintf("Release %s has another manifest than was last reconciled, beyond the known effects of its values.", r.Entry.Name)
			}
			return fmt.Sprintf("Release %s has a manifest that its chart does not render, "+
				"as after a post-renderer or an edit of a subchart.", r.Entry.Name)
		},
	}
}
