// Package sweep scans one cluster, and returns what it found and where it looked. [Run] is the entry point.
//
// A scan is made of passes. A pass (pass.go) loads the releases' records, and collects their objects in a batch
// (batch.go) that is bounded by a memory budget. Each object is then fetched and handed to package compare (target.go),
// and the results are kept by release (outcome.go). With all manifests read, the pass searches for the objects that no
// release declares (unlisted.go, attached.go). The second look (secondlook.go) then lists the records again, and the
// releases that Helm changed in the meantime get another pass.
//
// The package decides neither what a difference is nor how severe. Its result is no snapshot of the cluster: each
// release's is true of some moment of the scan.
package sweep

import (
	"context"
	"log/slog"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/fetch"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/search"
	"github.com/driftscan/driftscan/scanner/internal/source"
)

// Config says what to scan.
type Config struct {
	compare.Settings
	Source source.Source
	// Cluster has the name, the scope and the time of the scan. Run fills in the rest. Selector is that of the scope, parsed.
	Cluster  report.Cluster
	Selector labels.Selector
	// Storage is where the user's Helm keeps its records. Not being able to list those is an error, and not a note.
	Storage report.Storage
	// Database holds the records of the storage sql. It is nil for any other.
	Database source.Lister
	// Frozen says that the source cannot change during the scan, as saved files cannot.
	Frozen bool
	// AlsoSearch holds objects whose kinds are searched for unlisted objects even if no release has one.
	AlsoSearch []report.Resource
	// HadDefinitions holds the releases whose definitions are known to have existed.
	HadDefinitions map[report.ReleaseRef]bool
	// RevisionsSeen holds the revisions that a baseline compared.
	RevisionsSeen map[report.ReleaseRef]int
	// Desired is what git says of the cluster's releases. It can be nil.
	Desired *desired.Cluster
	// Known is what the caller has read already. It can be nil. With it, only the manifest is compared.
	Known *Known

	// ManifestBytes is how much of the manifests may wait in memory for their live objects.
	ManifestBytes int
	Concurrency   int
	// Progress is told how many more objects were checked, and how many more were found in manifests.
	Progress func(checked, found int)
	Log      *slog.Logger
}

// Known is what a preview has read of its one release, so that the scan need not read it again. The objects must have
// been read after the records, or the second look could miss an upgrade in between.
type Known struct {
	Store   *helmstore.Store
	Base    *helmstore.Revision
	Objects map[fetch.Ref]fetch.Answer
}

// picksReleases reports whether the scope asks for some releases by name or label.
func (c *Config) picksReleases() bool {
	return len(c.Cluster.Scope.Releases) > 0 || c.Cluster.Scope.Selector != ""
}

// sweep is the state of a scan that lasts from one pass to the next. Only Run's goroutine changes it.
type sweep struct {
	Config
	store    *helmstore.Store
	unlisted *search.Unlisted
	// outcomes holds the latest reading of each installed release in scope.
	outcomes outcomes
	index    *releaseIndex
	// searchesAllNamespaces is decided by the first pass.
	searchesAllNamespaces bool
	// errors and notes hold those that belong to no one release.
	errors []report.Error
	notes  []report.Note
}

// Run scans a cluster and returns its part of a report, on which the caller has yet to call Settle. It fails only if it
// can list no records at all. Any other failure is an error in the report.
func Run(ctx context.Context, config Config) (*report.Report, error) {
	store, err := openStore(ctx, &config)
	if err != nil {
		return nil, err
	}

	config.KeepsDrift = config.Desired != nil
	s := &sweep{
		Config:   config,
		store:    store,
		unlisted: search.New(config.Source, config.Concurrency),
		outcomes: outcomes{},
	}
	if config.Known == nil {
		s.unlisted.Attached = &search.Attached{Relations: config.Rules.Relations()}
	}

	look := newSecondLook(s)
	releases := store.Releases()
	for number := 1; ctx.Err() == nil; number++ {
		s.Log.Debug("pass", "number", number, "releases", len(releases))
		s.runPass(ctx, releases, number == 1)

		releases = look.releasesToReadAgain(ctx, releases)
		if len(releases) == 0 {
			break
		}
	}
	return s.report(ctx), nil
}

// openStore lists the metadata of the records in scope.
func openStore(ctx context.Context, config *Config) (*helmstore.Store, error) {
	if config.Known != nil {
		return config.Known.Store, nil
	}

	scope := config.Cluster.Scope
	options := helmstore.Options{
		Scope:       scope,
		Selector:    config.Selector,
		Essential:   config.Storage,
		Database:    config.Database,
		Concurrency: config.Concurrency,
	}
	if config.Desired != nil {
		options.Labels = config.Desired.Labels
		options.KeepsFiles = config.Desired.HasEntry
	}
	return helmstore.Open(ctx, config.Source, options)
}
