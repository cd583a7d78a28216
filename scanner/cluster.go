package scanner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/client-go/rest"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/live"
	"github.com/driftscan/driftscan/scanner/internal/saved"
	"github.com/driftscan/driftscan/scanner/internal/source"
	"github.com/driftscan/driftscan/scanner/internal/sqlstore"
	"github.com/driftscan/driftscan/scanner/internal/sweep"
)

// clusterScan is the scan of one cluster. If it could not be read, err says why, and so does result.
type clusterScan struct {
	Cluster
	// charts is nil without a desired state, and so is desired, which is set once the cluster's name is known.
	charts  *desired.Charts
	desired *desired.Cluster
	// isForAdoption keeps what lies behind the findings.
	isForAdoption bool
	// server is nil for saved files.
	server *rest.Config

	result *report.Report
	err    error
}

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

	if c.Config != nil {
		c.err = c.connect(ctx, options, &config)
	} else {
		c.err = c.open(ctx, options, &config)
	}
	if c.err == nil && c.Config != nil && options.Storage == report.StorageSQL {
		var database *sqlstore.Database
		database, c.err = sqlstore.Open(ctx, c.SQLConnection)
		if c.err == nil {
			defer database.Close()
			config.Database = database
			config.Cluster.Scope.Notes = append(config.Cluster.Scope.Notes, database.Notes()...)
		}
	}
	if c.err == nil {
		config.HadDefinitions = options.hadDefinitions(config.Cluster.Name)
		config.RevisionsSeen = options.revisionsSeen(config.Cluster.Name)
		config.AlsoSearch = options.unlistedBefore(config.Cluster)
		c.addDesired(ctx, options, &config)
		c.result, c.err = sweep.Run(ctx, config)
	}

	if c.err != nil {
		config.Cluster.Name = cmp.Or(config.Cluster.Name, "unknown")
		c.err = sweep.Explain(c.err)
		c.result = &report.Report{Clusters: []report.Cluster{config.Cluster}}
		sweep.Abort(c.result, c.err)
	}
}

// connect makes the cluster's API server the source of the scan, and names the cluster if it has no name.
func (c *clusterScan) connect(ctx context.Context, options *Options, config *sweep.Config) error {
	restConfig, err := c.Config()
	if err != nil {
		return source.Errorf(report.CodeUnreachable, "%v", err)
	}
	client, err := live.New(restConfig, live.Options{
		Concurrency: options.Concurrency,
		QPS:         options.QPS,
		PageBytes:   config.ManifestBytes / pagesPerBudget,
		Log:         config.Log,
	})
	if err != nil {
		return source.Errorf(report.CodeUnreachable, "%v", err)
	}
	config.Source = client
	c.server = restConfig

	config.Cluster.ServerVersion, err = client.ServerVersion(ctx)
	if errors.Is(err, source.ErrNotFound) || errors.Is(err, live.ErrNoRoute) {
		return source.Errorf(report.CodeUnreachable, "the address is not that of a Kubernetes API server; check the kubeconfig")
	}
	if err != nil || config.Cluster.Name != "" {
		return err
	}

	uid, err := client.UID(ctx)
	if err != nil {
		return fmt.Errorf("%w, or name the cluster with --cluster-name", err)
	}
	config.Cluster.Name = "cluster-" + uid[:min(len(uid), 8)]
	return nil
}

// open makes the cluster's saved files the source of the scan.
func (c *clusterScan) open(ctx context.Context, options *Options, config *sweep.Config) (err error) {
	config.Cluster.Name = cmp.Or(config.Cluster.Name, "saved")
	var files *saved.Cluster
	switch {
	case c.Stream != nil:
		files, err = saved.Read(ctx, "the input", c.Stream)
	case c.Path != "":
		files, err = saved.Open(ctx, c.Path)
	default:
		err = errors.New("a cluster needs a Config, a Path or a Stream")
	}
	switch {
	case source.IsCutShort(err):
		return err
	case err != nil:
		return source.Errorf(report.CodeNotChecked, "%v", err)
	case !files.HasRecords():
		return source.Errorf(report.CodeNotChecked, "the files hold no Helm record; add the output of `kubectl get secrets -A -l owner=helm -o yaml`")
	}

	config.Source = files
	config.Frozen = true
	if config.Storage == report.StorageSQL {
		config.Storage = report.StorageSecret // files hold no database
	}
	if !files.HasAuthors() {
		config.Cluster.Scope.Notes = []report.Note{{Topic: report.TopicAuthors,
			Message: "The files hold no managedFields, so no change has an author, and what controllers write shows as drift. Save them with --show-managed-fields."}}
	}
	config.Cluster.Scope.Notes = append(config.Cluster.Scope.Notes, unsavedNamespaces(files, options.Baseline, config.Cluster.Name)...)
	return nil
}

// unsavedNamespaces returns the notes on the namespaces in which a baseline has findings, and which the files leave out.
// Without them, those findings would count as resolved.
func unsavedNamespaces(files *saved.Cluster, baseline *report.Report, cluster string) (notes []report.Note) {
	note := func(topic report.Topic, namespace, message string) {
		if files.MayLack(namespace) {
			notes = append(notes, report.Note{Topic: topic, Namespace: namespace, Message: fmt.Sprintf(message, namespace)})
		}
	}
	for _, f := range cmp.Or(baseline, &report.Report{}).Findings {
		if f.Cluster != cluster {
			continue
		}
		note(report.TopicRecords, f.Release.Namespace, "The files hold nothing of namespace %s, so its releases were not scanned.")
		if f.Type == report.TypeUnlisted && f.Resource.Namespace != "" {
			note(report.TopicUnlisted, f.Resource.Namespace, "The files hold nothing of namespace %s, so it was not searched for unlisted objects.")
		}
	}
	return notes
}
