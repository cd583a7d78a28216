package scanner

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/desired/flux"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/argocd"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/sweep"
)

// clusterScan is the scan of one cluster.
type clusterScan struct {
	Cluster
	// charts, git and findings serve the desired state, if there is one. whyIdle is set if it has nothing for this cluster.
	charts   *desired.Charts
	git      *desired.Git
	findings findingsOf
	whyIdle  string
	hubs     []*argocd.Hub
	// server is nil for saved files.
	server *rest.Config
	id     report.ClusterID
	// identifying reads the UID of a cluster that has a name, beside the scan.
	identifying sync.WaitGroup

	// result is always set by run. If the cluster could not be read, it holds err as an error of the report.
	result *report.Report
	err    error
}

// run scans the cluster, and sets result and err.
func (c *clusterScan) run(ctx context.Context, options *Options, config sweep.Config) {
	config.Cluster = report.Cluster{
		Name:      cmp.Or(c.Name, c.Context),
		Context:   c.Context,
		ScannedAt: time.Now().UTC().Truncate(time.Second),
		Scope:     options.scope(),
	}
	config.Log = options.Log
	if len(options.Clusters) > 1 {
		config.Log = options.Log.With("cluster", config.Cluster.Name)
	}

	c.result, c.err = c.sweep(ctx, options, &config)
	c.identifying.Wait()
	if c.err != nil {
		config.Cluster.Name = cmp.Or(config.Cluster.Name, "unknown")
		c.err = sweep.DescribeCancellation(c.err)
		c.result = &report.Report{Clusters: []report.Cluster{config.Cluster}}
		sweep.Abort(c.result, c.err)
	}
	if c.id != (report.ClusterID{}) {
		c.result.ClusterIDs = map[string]report.ClusterID{config.Cluster.Name: c.id}
	}
}

// sweep completes the configuration with the cluster's sources, its baseline and its desired state, and runs it.
func (c *clusterScan) sweep(ctx context.Context, options *Options, config *sweep.Config) (*report.Report, error) {
	setSource := c.connect
	if c.Config == nil {
		setSource = c.open
	}
	if err := setSource(ctx, options, config); err != nil {
		return nil, err
	}

	if options.Baseline != nil {
		config.Earlier = sweep.NewEarlier(options.Baseline, config.Cluster.Name)
		config.AlsoSearch = unlistedObjects(options.Baseline, config.Cluster)
	}

	records := c.storeOptions(options, config)
	entries := c.useDesired(ctx, options, config, &records)

	openStore := sync.OnceValues(func() (*helmstore.Store, error) { return helmstore.Open(ctx, config.Source, records) })
	storeOrNone := func() *helmstore.Store {
		store, _ := openStore()
		return cmp.Or(store, new(helmstore.Store))
	}

	var err error
	var helmReleases *flux.Releases
	parallel.Do(options.Concurrency,
		func() { config.Store, err = openStore() },
		func() { config.Applications = c.openApplications(ctx, options, config) },
		func() { helmReleases = c.useFlux(ctx, options, config, storeOrNone, entries) })
	if err != nil {
		return nil, err
	}
	defer config.Store.Close()

	if entries != nil {
		entries.Store = config.Store
	}
	scan := sweep.Run(ctx, *config)
	if entries != nil {
		entries.Complete(ctx, config.Settings, scan)
	}
	helmReleases.Complete(ctx, scan)
	return scan, nil
}

// storeOptions says which of the cluster's records to list.
func (c *clusterScan) storeOptions(options *Options, config *sweep.Config) helmstore.Options {
	storage := options.Storage
	if storage == report.StorageSQL && config.Frozen {
		storage = report.StorageSecret // files hold no database
	}
	return helmstore.Options{Scope: config.Cluster.Scope, Essential: storage, SQLConnection: c.SQLConnection, Concurrency: options.Concurrency}
}

// connect makes the cluster's API server the source of the scan, and names the cluster if it has no name.
func (c *clusterScan) connect(ctx context.Context, options *Options, config *sweep.Config) error {
	client, restConfig, err := c.newClient(options, config.ManifestBytes, config.Log)
	if err != nil {
		return err
	}
	config.Source = client
	c.server = restConfig

	config.Cluster.ServerVersion, err = client.ServerVersion(ctx)
	if errors.Is(err, source.ErrNotFound) || errors.Is(err, source.ErrNoRoute) {
		return source.Errorf(report.CodeUnreachable, "the address is not that of a Kubernetes API server; check the kubeconfig")
	}
	if err != nil {
		return err
	}
	if now, isKnown := client.ServerTime(); isKnown {
		config.Cluster.ScannedAt = now
		config.Cluster.ServerClock = true
	}

	// A role for some namespaces cannot read the UID, and the authority then has to do.
	c.id.Authority = authorityDigest(restConfig)
	if config.Cluster.Name != "" {
		c.identifying.Go(func() { c.id.UID, _ = client.UID(ctx) })
		return nil
	}
	if c.id.UID, err = client.UID(ctx); err != nil {
		return fmt.Errorf("%w, or name the cluster with --cluster-name", err)
	}
	config.Cluster.Name = "cluster-" + c.id.UID[:min(len(c.id.UID), 8)]
	return nil
}

// newClient returns a client of the cluster's API server, and its configuration. The client's pages fit a budget of manifests.
func (c Cluster) newClient(options *Options, manifestBytes int, log *slog.Logger) (*source.Live, *rest.Config, error) {
	config, err := c.Config()
	if err != nil {
		return nil, nil, source.Errorf(report.CodeUnreachable, "%v", err)
	}

	client, err := source.NewLive(config, source.LiveOptions{
		Concurrency: options.Concurrency,
		QPS:         options.QPS,
		PageBytes:   manifestBytes / pagesPerBudget,
		Log:         log,
	})
	if err != nil {
		return nil, nil, source.Errorf(report.CodeUnreachable, "%v", err)
	}
	return client, config, nil
}

// authorityDigest returns a hash of the first certificate by which a client trusts its server, or "" if it has none.
func authorityDigest(config *rest.Config) string {
	config = rest.CopyConfig(config)
	_ = rest.LoadTLSFiles(config) // the client has read the same files
	certificate, _ := pem.Decode(config.CAData)
	if certificate == nil {
		return ""
	}
	sum := sha256.Sum256(certificate.Bytes)
	return hex.EncodeToString(sum[:8])
}

// open makes the cluster's saved files the source of the scan.
func (c *clusterScan) open(ctx context.Context, options *Options, config *sweep.Config) error {
	config.Cluster.Name = cmp.Or(config.Cluster.Name, "saved")

	files, err := c.readFiles(ctx)
	switch {
	case source.IsCutShort(err):
		return err
	case err != nil:
		return source.Errorf(report.CodeNotChecked, "%v", err)
	case !files.HasRecords() && len(c.hubs) == 0 && !argocd.IsIn(ctx, files):
		return source.Errorf(report.CodeNotChecked,
			"the files hold no Helm record; add the output of `kubectl get secrets -A -l owner=helm -o yaml`, or for Argo CD of `%s`", saveApplications)
	}

	config.Source = files
	config.Frozen = true
	c.id.UID = files.UID(ctx)

	scope := &config.Cluster.Scope
	if !files.HasAuthors() {
		scope.Notes = append(scope.Notes, report.Note{
			Topic: report.TopicAuthors,
			Message: "The files hold no managedFields, so no change has an author, and what controllers write shows as drift. " +
				"Save them with --show-managed-fields.",
		})
	}
	if options.Baseline != nil {
		scope.Notes = append(scope.Notes, unsavedNamespaces(options.Baseline, config.Cluster.Name, files)...)
	}
	return nil
}

// readFiles reads the cluster's Stream or Path.
func (c Cluster) readFiles(ctx context.Context) (*source.Saved, error) {
	switch {
	case c.Stream != nil:
		return source.ReadSaved(ctx, "the input", c.Stream)
	case c.Path != "":
		return source.OpenSaved(ctx, c.Path)
	default:
		return nil, errors.New("a cluster needs a Config, a Path or a Stream")
	}
}
