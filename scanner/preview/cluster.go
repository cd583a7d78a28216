package preview

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired/flux"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
	"github.com/driftscan/driftscan/scanner/preview/internal/plan"
	"github.com/driftscan/driftscan/scanner/preview/internal/readonce"
)

// maxCachedBytes bounds the live objects that are kept for the previews of other releases.
const maxCachedBytes = 32 << 20

// cluster is what the previews of some releases share, so that each thing is read once. It is safe for concurrent use.
type cluster struct {
	target *Target
	// isAlone says that there is only one release.
	isAlone bool
	client  *source.Live
	cache   *readonce.Cache
	// templates answers the templates' lookups, and gives their capabilities.
	templates render.Cluster
	published plan.Published

	// store has listed the records of all the releases. It is nil if that failed with storeErr.
	store        *helmstore.Store
	storeErr     error
	helmReleases func() *flux.Releases
}

// withCluster calls do with the target's cluster, once the records of some releases are listed. No read outlasts it.
func (t *Target) withCluster(
	ctx context.Context, releases []report.ReleaseRef, willRender bool, do func(context.Context, *cluster) error,
) error {
	client, err := source.NewLive(t.Config, source.LiveOptions{Concurrency: t.Concurrency, QPS: t.QPS, Log: t.Log})
	if err != nil {
		return err
	}

	forTemplates := rest.CopyConfig(t.Config)
	forTemplates.Wrap(client.Share)

	ctx, cancel := context.WithCancel(ctx)
	scope := scopeOf(releases...)
	c := &cluster{
		target:    t,
		isAlone:   len(releases) == 1,
		client:    client,
		cache:     readonce.New(ctx, client, scope.Namespaces, maxCachedBytes),
		templates: render.NewCluster(ctx, forTemplates, t.Log),
	}
	defer func() {
		cancel()
		c.cache.Wait()
		if c.store != nil {
			c.store.Close()
		}
	}()

	// A credential plugin runs again for each request until it succeeds, and may open a browser each time. So one goes first.
	if t.Config.ExecProvider != nil {
		if _, err := c.cache.Reader().ServerVersion(); source.CodeOf(err) == report.CodeUnauthorized {
			return err
		}
	}
	if willRender {
		c.cache.Ahead(c.templates.Prefetch)
	}

	// No object is read before the records are listed.
	c.store, c.storeErr = c.openStore(ctx, scope)
	c.helmReleases = sync.OnceValue(func() *flux.Releases { return c.readHelmReleases(ctx, scope, c.store) })
	return do(ctx, c)
}

// scopeOf returns a scope that includes some releases.
func scopeOf(releases ...report.ReleaseRef) report.Scope {
	namespaces, names := sets.New[string](), sets.New[string]()
	for _, release := range releases {
		namespaces.Insert(release.Namespace)
		names.Insert(release.Name)
	}
	return report.Scope{Namespaces: sets.List(namespaces), Releases: sets.List(names)}
}

func (c *cluster) openStore(ctx context.Context, scope report.Scope) (*helmstore.Store, error) {
	reader := c.cache.Reader()
	defer reader.Forget() // a later list is to show what has changed
	return helmstore.Open(ctx, reader, helmstore.Options{
		Scope:         scope,
		Essential:     c.target.Storage,
		SQLConnection: c.target.SQLConnection,
		Concurrency:   c.target.Concurrency,
		KeepsFiles:    func(report.ReleaseRef) bool { return true },
	})
}

// recordsOf returns the records of one of the releases, which may be none. It fails on what a scan would report as an error and
// pass over.
func (c *cluster) recordsOf(ctx context.Context, release report.ReleaseRef) (*records, error) {
	if c.storeErr != nil {
		return nil, c.storeErrorOf(ctx, release)
	}

	store := c.store.Only(release)
	history, err := store.History(ctx, release)
	if i := slices.IndexFunc(store.Gaps(), func(gap helmstore.Gap) bool { return !gap.IsTolerable }); i >= 0 {
		err = store.Gaps()[i].Err
	}
	if err != nil {
		return nil, err
	}

	if len(history) > 0 {
		c.cache.Ahead(func() { c.helmReleases() })
	}
	return &records{
		Cluster: plan.Cluster{
			Client: c.cache.Reader(), Store: store, Published: &c.published, Concurrency: c.target.Concurrency, Log: c.target.Log,
		},
		history:      history,
		helmReleases: sync.OnceValue(func() *flux.Releases { return c.helmReleasesOf(ctx, release, store) }),
	}, nil
}

// storeErrorOf returns why a release's records could not be listed. A refusal names a namespace, which should be the release's.
func (c *cluster) storeErrorOf(ctx context.Context, release report.ReleaseRef) error {
	if c.isAlone || source.CodeOf(c.storeErr) != report.CodeForbidden {
		return c.storeErr
	}
	store, err := c.openStore(ctx, scopeOf(release))
	if err == nil {
		store.Close()
	}
	return cmp.Or(err, c.storeErr)
}

// helmReleasesOf returns the HelmReleases among which is that of a release, if it has one. A role that may not read them all
// may still read those of the release's namespace.
func (c *cluster) helmReleasesOf(ctx context.Context, release report.ReleaseRef, store *helmstore.Store) *flux.Releases {
	all := *c.helmReleases()
	if !c.isAlone && !all.IsWhole() {
		return c.readHelmReleases(ctx, scopeOf(release), store)
	}
	all.Store = func() *helmstore.Store { return store }
	return &all
}

func (c *cluster) readHelmReleases(ctx context.Context, scope report.Scope, store *helmstore.Store) *flux.Releases {
	releases := &flux.Releases{
		Source: c.client, Scope: scope, Settings: compare.Settings{Rules: c.target.Rules}, Store: func() *helmstore.Store { return store },
	}
	releases.Read(ctx)
	return releases
}
