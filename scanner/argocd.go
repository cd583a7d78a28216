package scanner

import (
	"cmp"
	"context"
	"sync"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/argocd"
	"github.com/driftscan/driftscan/scanner/internal/sweep"
)

// newHubs returns the hubs of a scan. Each is opened once, by the first cluster that needs it.
func newHubs(ctx context.Context, options *Options, manifestBytes int) []*argocd.Hub {
	var hubs []*argocd.Hub
	for _, hub := range options.Hubs {
		open := func() (source.Source, error) {
			if hub.Config == nil {
				return hub.savedApplications(ctx)
			}
			client, _, err := hub.newClient(options, manifestBytes, options.Log)
			if err != nil {
				return nil, err
			}
			return client, nil
		}
		hubs = append(hubs, &argocd.Hub{Name: cmp.Or(hub.Name, hub.Context, hub.Path, "the hub"), IsSaved: hub.Config == nil, Open: sync.OnceValues(open)})
	}
	return hubs
}

// savedApplications reads the files of a hub.
func (c Cluster) savedApplications(ctx context.Context) (source.Source, error) {
	files, err := c.readFiles(ctx)
	switch {
	case source.IsCutShort(err):
		return nil, err
	case err != nil:
		return nil, source.Errorf(report.CodeNotChecked, "%v", err)
	}
	if _, err := files.Resolve(ctx, argocd.Applications.Kind); err != nil {
		return nil, source.Errorf(report.CodeNotChecked, "it holds no Application; save the output of `%s`", saveApplications)
	}
	return files, nil
}

const saveApplications = "kubectl get applications.argoproj.io -A -o yaml --show-managed-fields"

// openApplications lists the Applications that deploy to the cluster, whose name must be known by now.
func (c *clusterScan) openApplications(ctx context.Context, options *Options, config *sweep.Config) *argocd.Store {
	names := []string{config.Cluster.Name, c.Context}
	if c.server != nil {
		names = append(names, c.server.Host)
	}
	files, isSaved := config.Source.(*source.Saved)

	return argocd.Open(ctx, argocd.Options{
		Source:       config.Source,
		Cluster:      config.Cluster,
		Names:        names,
		Destinations: c.Destinations,
		Baseline:     options.Baseline,
		IsSaved:      isSaved,
		Hubs:         c.hubs,
		LacksAuthors: isSaved && !files.HasAuthors(),
		IsTool:       options.Rules.IsTool,
	})
}
