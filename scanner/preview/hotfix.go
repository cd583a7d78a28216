package preview

import (
	"context"
	"slices"

	"helm.sh/helm/v3/pkg/kube"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// addHotfixes adds to the preview's drift what was changed with Helm, and what the deploy of the entry takes back. It warns where
// it is not known whether the release or the desired state has moved.
func (u *upgrade) addHotfixes(ctx context.Context, cluster desired.Cluster) error {
	cluster.Store = u.records.Store
	if u.isDeployedChart() {
		cluster.Loaded = u.next
	}
	installed, err := declared.New(report.Cluster{Name: u.Context, ScannedAt: cluster.Now}, u.records.history).
		Read(ctx, cluster.Store, u.op.Current, new(object.ManifestParser))
	if err != nil {
		return err
	}

	settings := compare.Settings{Rules: u.Rules, Secrets: u.Secrets, DiffContext: *u.DiffContext}
	release, err := cluster.Compare(ctx, installed, settings.For(installed.Release, u.masker, compare.Lookups{}), nil)
	if err != nil || release.AwaitsOnlyDeploy(ctx) {
		return err
	}

	var hotfixes []result.Drift
	found := release.Findings(ctx)
	for _, f := range slices.Concat(found.Findings, found.Ignored) {
		switch {
		case f.Reused:
		case f.Moved == report.SideRelease || release.IsDropping(f.ID):
			hotfixes = append(hotfixes, result.Drift{Fate: result.Overwritten, Finding: f})
		case f.Moved == "" && !f.WriteOnly && f.IgnoredBy == nil && !u.out.LeftAlone:
			u.recorder.Warn("The deploy replaces %s, which may be a change that was made with Helm: it is not known which side moved.", f.Field)
		}
	}
	if slices.ContainsFunc(found.Findings, func(f report.Finding) bool { return release.IsDropping(f.ID) }) {
		u.recorder.Warn("This upgrade drops the values of set_wo. Raise set_wo_revision to send them again.")
	}
	u.out.Drift = slices.Insert(u.out.Drift, 0, hotfixes...)
	return ctx.Err()
}

// isDeployedChart reports whether the new chart is also the one to compare the current revision with. That is loaded as by the
// Helm that deployed it, and of a range of versions it is the deployed one.
func (u *upgrade) isDeployedChart() bool {
	version := u.next.Metadata.Version
	isSameVersion := u.entry.Chart.IsLocal || version == u.out.From.ChartVersion || version == u.Chart.Version
	return isSameVersion && u.isHelm4() == u.op.Current.IsHelm4()
}

// showAsReplacement turns the preview of an upgrade into that of an uninstall and an install. Objects that are made anew keep no
// edit, and have no field that is immutable or another's.
func (u *upgrade) showAsReplacement() {
	u.out.Changed = true
	u.recorder.Warn("The plan replaces the release: Helm deletes all of its objects, and then installs them anew.")

	isKept := func(resource *report.Resource) bool {
		return slices.ContainsFunc(u.currentObjects, func(o declared.Object) bool {
			if o.Kind.Kind != resource.Kind || o.Name != resource.Name {
				return false
			}
			decoded, _ := o.Decode() // it has been compared
			return decoded.Annotation(object.ResourcePolicyAnnotation) == kube.KeepPolicy
		})
	}
	for i, drift := range u.out.Drift {
		if drift.Field != "" && drift.Resource.Origin == "" && !drift.Declared && drift.IsDrift() && !isKept(drift.Resource) {
			u.out.Drift[i].Fate = result.Overwritten
		}
	}
	u.out.Refusals = slices.DeleteFunc(u.out.Refusals, func(refusal result.Refusal) bool {
		return (refusal.Reason == result.ReasonImmutable || refusal.Reason == result.ReasonConflict) && !isKept(refusal.Resource)
	})
}
