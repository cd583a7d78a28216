package scanner

import (
	"cmp"
	"context"

	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/desired/flux"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
	"github.com/driftscan/driftscan/scanner/internal/sweep"
)

// useFlux has the sweep compare each release with its HelmRelease, after whatever it does already. store waits for the cluster's
// records. files is the desired state that the user named, and can be nil. The result completes the sweep's report.
func (c *clusterScan) useFlux(
	ctx context.Context, options *Options, config *sweep.Config, store func() *helmstore.Store, files *desired.Cluster,
) *flux.Releases {
	releases := &flux.Releases{
		Source:   config.Source,
		Frozen:   config.Frozen,
		Scope:    config.Cluster.Scope,
		Settings: config.Settings,
		Baseline: options.Baseline,
		Store:    store,
		Cluster:  desired.Cluster{Charts: desired.ChartsOnlyOf("Flux"), Now: config.Cluster.ScannedAt},
	}
	addSecrets := config.AddSecrets
	config.AddSecrets = func(revision *helmstore.Revision, known *mask.Known) {
		if addSecrets != nil {
			addSecrets(revision, known)
		}
		releases.AddSecrets(ctx, revision, known)
	}
	if !releases.Read(ctx) {
		return releases
	}
	if files != nil {
		releases.Cluster.Templates, releases.Cluster.Baseline = files.Templates, files.Baseline
	} else {
		releases.Cluster.Templates = render.NewCluster(ctx, c.server, config.Log)
		releases.Cluster.Baseline = desired.NewBaseline(options.Baseline, config.Cluster)
	}

	config.Describe = releases.Describe
	hook := config.Hook
	config.Hook = func(ctx context.Context, installed *declared.Contents, comparer *compare.Comparer, drift []compare.Drift) (compare.Result, error) {
		var result compare.Result
		var err error
		if hook != nil {
			result, err = hook(ctx, installed, comparer, drift)
		}
		more, fluxErr := releases.Compare(ctx, installed, comparer, drift, files != nil && files.HasEntry(installed.Entry.Ref()))
		result.Add(more)
		return result, cmp.Or(err, fluxErr)
	}
	return releases
}
