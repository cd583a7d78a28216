// Package sweep scans one cluster, and returns what it found and where it looked. [Run] is the entry point.
//
// A scan is made of passes. A pass (pass.go) loads the releases' records, and collects their objects in a batch (batch.go)
// that is bounded by a memory budget. Each object is then fetched and handed to package compare (target.go), and the results
// are kept by release (outcome.go). A release whose objects are all compared goes to the [Hook] (reading.go).
// Argo CD's releases have no manifest to wait with, and take the batch's place with their live objects (applications.go).
//
// With all manifests read, the pass searches for the objects that no release declares (search.go), which are unlisted
// (unlisted.go) or attached (attached.go). The second look (secondlook.go) then lists the records again, and the releases
// that Helm changed in the meantime get another pass.
//
// The package decides neither what a difference is nor how severe. Its result is no snapshot of the cluster: each release's
// is true of some moment of the scan.
package sweep

import (
	"cmp"
	"context"
	"log/slog"
	"slices"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/argocd"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
)

// Config says what to scan.
type Config struct {
	compare.Settings
	Source source.Source
	// Store has listed the records of Cluster's scope.
	Store *helmstore.Store
	// Applications, which can be nil, has listed Argo CD's releases.
	Applications *argocd.Store
	// Cluster has the name, the scope and the time of the scan. Run fills in the rest.
	Cluster report.Cluster
	// Frozen says that the source cannot change during the scan, as saved files cannot.
	Frozen bool
	// Fetched holds live objects that the caller has read since the store was opened, which the first pass then does not.
	Fetched map[source.Ref]source.Answer
	// OnlyManifests compares just what Helm applies on an upgrade, where it would apply that. It leaves out the crds
	// folder and the attached objects.
	OnlyManifests bool

	// AlsoSearch holds objects whose kinds are searched for unlisted objects even if no release has one.
	AlsoSearch []report.Resource
	Earlier    Earlier

	// Masker masks the findings of all releases. If it is nil, each release gets its own.
	Masker *mask.Masker
	// AddSecrets, which can be nil, tells of a revision's secrets that the cluster does not show to be such. It is called
	// only if there is something to mask.
	AddSecrets func(*helmstore.Revision, *mask.Known)
	// Describe, which can be nil, adds what its deployer says of a release that has a record, before its objects are compared.
	Describe func(*declared.Release)
	// Hook can be nil.
	Hook Hook

	// ManifestBytes is how much of the releases' contents may wait in memory for their live objects.
	ManifestBytes int
	Concurrency   int
	// Progress is told how many more objects were checked, and how many more were found in manifests.
	Progress func(checked, found int)
	Log      *slog.Logger
}

// Hook is given each release that has a record once its objects are compared, with their drift, the most severe first. Its result is added to
// the release's, and so is its error, which says what it could not compare. It can record in the release's coverage what it has.
//
// It is called for several releases at once, and again for a release that is read again.
type Hook func(context.Context, *declared.Contents, *compare.Comparer, []compare.Drift) (compare.Result, error)

// picksReleases reports whether the scope asks for some releases by name or label.
func (c *Config) picksReleases() bool {
	return len(c.Cluster.Scope.Releases) > 0 || c.Cluster.Scope.Selector != ""
}

// sweep is the state of a scan that lasts from one pass to the next. Only Run's goroutine changes it.
type sweep struct {
	Config
	search *search
	// outcomes holds the latest reading of each installed release in scope.
	outcomes outcomes
	index    *releaseIndex
	// searchesAllNamespaces is decided by the first pass.
	searchesAllNamespaces bool
	// errors and notes hold those that belong to no one release.
	errors []report.Error
	notes  []report.Note
}

// Run scans a cluster and returns its part of a report, on which the caller has yet to call Settle. Whatever fails is an
// error in that report.
func Run(ctx context.Context, config Config) *report.Report {
	config.Applications = cmp.Or(config.Applications, new(argocd.Store))
	s := &sweep{Config: config, search: newSearch(config.Source, config.Concurrency), outcomes: outcomes{}}
	s.search.applications = config.Applications
	if !config.OnlyManifests {
		s.search.attached = &attachedSearch{Relations: config.Rules.Relations()}
	}

	releases := s.releases()
	s.Log.Debug("pass", "number", 1, "releases", len(releases))
	s.readFirst(ctx, releases)

	// An Application has another name by now, if a release of Helm's has its own.
	releases = s.releases()
	look := newSecondLook(s)
	for number := 2; ; number++ {
		releases = look.releasesToReadAgain(ctx, releases)
		if len(releases) == 0 {
			return s.report(ctx)
		}
		s.Log.Debug("pass", "number", number, "releases", len(releases))
		s.readAgain(ctx, releases)
	}
}

// releases returns each name that a record or an Application in scope has.
func (c *Config) releases() []report.ReleaseRef {
	all := slices.Concat(c.Store.Releases(), c.Applications.Releases())
	slices.SortFunc(all, func(a, b report.ReleaseRef) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return slices.Compact(all)
}

// readFirst is the pass over all releases. It also searches everywhere that they reach.
func (s *sweep) readFirst(ctx context.Context, releases []report.ReleaseRef) {
	p := s.newPass()
	p.batch.isWholeCluster = !s.picksReleases()
	p.batch.fetched = s.Fetched
	parallel.Do(s.Concurrency, func() {
		s.loadPass(ctx, p, releases)
		s.searchesAllNamespaces = p.batch.allNamespaces()
		places := s.places(p.outcomes)

		var wide []visit
		s.finishPass(ctx, p, func() {
			parallel.Do(s.Concurrency,
				func() { s.search.searchIn(ctx, places) },
				func() { wide = s.searchOtherNamespaces(ctx) },
				func() { s.readRolesOfAccounts(ctx, p) })
		})
		s.recordOtherNamespaces(wide)
	}, func() { s.search.discoverAttachable(ctx) })
}

// readAgain is a pass over the releases that Helm has changed. It searches only where no pass has before, and checks again
// what Helm may have removed or left behind.
func (s *sweep) readAgain(ctx context.Context, releases []report.ReleaseRef) {
	s.Source.Forget()
	p := s.newPass()
	replaced := s.loadPass(ctx, p, releases)
	s.finishPass(ctx, p, func() {})

	s.noteLateReleases(p.outcomes, replaced)
	s.search.recheck(ctx, s.index.possibleLeftovers(releases, replaced, s.search.all()))
	s.search.searchIn(ctx, s.places(p.outcomes))
}
