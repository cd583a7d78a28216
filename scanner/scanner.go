package scanner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/internal/version"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/sweep"
)

// The memory budget. A scan takes about four times the manifests that it holds: there are also pages of live objects,
// other revisions, and the garbage of all three.
const (
	clustersAtOnce = 8
	// The clusters that are scanned at once share allManifestBytes, and none gets more than maxManifestBytes.
	allManifestBytes = 96 << 20
	maxManifestBytes = 48 << 20
	// A page of a list is this many times smaller than its cluster's share.
	pagesPerBudget = 16
)

// Scan returns a report on every release in scope.
//
// Whatever could not be checked, even because ctx ended early, is listed in the report's Errors. Scan itself returns an
// error only if the options are invalid, a named release does not exist, or no cluster could be read.
func Scan(ctx context.Context, options Options) (*report.Report, error) {
	return runScans(ctx, options, newScans(options, findingsAndLines))
}

// newScans returns a scan for each cluster. They share the charts and commits of the desired state, so that each is read once.
func newScans(options Options, findings findingsOf) []*clusterScan {
	var charts *desired.Charts
	if options.Desired != nil {
		charts = desired.NewCharts(options.Desired.State, options.DownloadCharts)
	}

	git := new(desired.Git)

	var scans []*clusterScan
	for _, cluster := range options.Clusters {
		scans = append(scans, &clusterScan{Cluster: cluster, charts: charts, git: git, findings: findings})
	}
	return scans
}

// runScans scans the clusters side by side, and returns one report on all of them.
func runScans(ctx context.Context, options Options, scans []*clusterScan) (*report.Report, error) {
	started := time.Now()

	options.setDefaults()
	config, err := sweepConfig(&options)
	if err != nil {
		return nil, err
	}

	hubs := newHubs(ctx, &options, config.ManifestBytes)

	// Every cluster gets a result, even one whose turn comes after ctx has ended.
	parallel.Each(clustersAtOnce, len(scans), func(i int) {
		scans[i].hubs = hubs
		scans[i].run(ctx, &options, config)
	})

	failIfAllIdle(scans)
	merged, err := mergeResults(scans)
	if err != nil {
		return nil, err
	}
	if err := refuseUnknownReleases(merged, options); err != nil {
		return nil, err
	}

	merged.Tool = report.Tool{Name: "driftscan", Version: version.String()}
	merged.StartedAt = started.UTC().Truncate(time.Second)
	merged.DurationSeconds = time.Since(started).Round(time.Millisecond).Seconds()
	merged.Rules.Digest = options.Rules.Digest()
	merged.Rules.Unused = config.Rules.Unused(config.Used)
	merged.Unmasked = !config.Secrets.Hides()
	merged.Strict = options.Secrets == RedactStrict
	merged.Settle()
	return merged, nil
}

// sweepConfig checks the options, and returns the part of a sweep's configuration that all clusters share.
func sweepConfig(options *Options) (sweep.Config, error) {
	if err := options.validate(); err != nil {
		return sweep.Config{}, err
	}

	return sweep.Config{
		Settings: compare.Settings{
			Rules:       options.Rules,
			Used:        policy.NewUsage(),
			Secrets:     options.Secrets,
			DiffContext: *options.DiffContext,
			ShowIgnored: options.ShowIgnored,
		},
		Concurrency:   options.Concurrency,
		Progress:      runningTotals(options.Progress),
		ManifestBytes: min(maxManifestBytes, allManifestBytes/min(len(options.Clusters), clustersAtOnce)),
	}, nil
}

// runningTotals returns a function that adds up the increments of all clusters, and gives progress the totals.
func runningTotals(progress func(checked, found int)) func(checked, found int) {
	if progress == nil {
		return func(int, int) {}
	}

	var mutex sync.Mutex
	var allFound, allChecked int
	return func(checked, found int) {
		mutex.Lock()
		defer mutex.Unlock()

		allFound += found
		allChecked += checked
		progress(allChecked, allFound)
	}
}

// failIfAllIdle makes an error of the note that the desired state is for other clusters, if that holds for every one scanned.
func failIfAllIdle(scans []*clusterScan) {
	if slices.ContainsFunc(scans, func(scan *clusterScan) bool { return scan.whyIdle == "" }) {
		return
	}
	for _, scan := range scans {
		cluster := &scan.result.Clusters[0]
		cluster.Scope.Notes = slices.DeleteFunc(cluster.Scope.Notes, func(note report.Note) bool { return note.Message == scan.whyIdle })
		failure := report.Error{Code: report.CodeNotChecked, Topic: report.TopicDesired, Cluster: cluster.Name, Message: scan.whyIdle}
		scan.result.Errors = append(scan.result.Errors, failure)
	}
}

// mergeResults merges the reports of the clusters, and fails if none could be read.
func mergeResults(scans []*clusterScan) (*report.Report, error) {
	var parts []*report.Report
	var failures []string
	for _, scan := range scans {
		parts = append(parts, scan.result)

		// Whoever interrupts a scan is owed a report that says so, however little it holds.
		if scan.err != nil && source.CodeOf(scan.err) != report.CodeInterrupted {
			failures = append(failures, fmt.Sprintf("%s: %v", cmp.Or(scan.Name, scan.Context), scan.err))
		}
	}

	switch {
	case len(failures) < len(scans):
		return report.Merge(parts...)
	case len(scans) == 1:
		return nil, scans[0].err
	default:
		return nil, errors.New("no cluster could be read: " + strings.Join(failures, "; "))
	}
}

// refuseUnknownReleases returns an error for a name that no release has, unless it may be where the scan could not look,
// or is that of a desired release.
func refuseUnknownReleases(r *report.Report, options Options) error {
	hasClusterError := slices.ContainsFunc(r.Errors, func(e report.Error) bool { return e.Release == nil })
	if hasClusterError {
		return nil
	}

	for _, name := range options.Releases {
		isAbout := func(f report.Finding) bool { return f.Release.IsAmong(name) }
		isInstalled := slices.ContainsFunc(r.Releases, func(release report.Release) bool { return release.Ref().IsAmong(name) })
		isMissing := slices.ContainsFunc(r.Findings, isAbout) || slices.ContainsFunc(r.Ignored, isAbout)
		if !isInstalled && !isMissing && !options.Desired.hasRelease(report.ParseRelease(name).Name) {
			return fmt.Errorf("no release named %q is installed in the scope of this scan; `driftscan scan -o json` lists those that are. "+
				"A release goes by the namespace and name of Helm's record, which can differ from a HelmRelease's, "+
				"or by an Application's destination namespace and its name", name)
		}
	}
	return nil
}
