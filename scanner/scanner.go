// Package scanner finds the differences between Helm's releases and the objects that a cluster holds. It only reads.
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

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/internal/version"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/mask"
	"github.com/driftscan/driftscan/scanner/internal/parallel"
	"github.com/driftscan/driftscan/scanner/internal/source"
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

// Scan returns a report on every release in scope. What could not be checked is an error in the report, also when ctx
// ends early. Scan itself fails only for bad options, such as no cluster at all, for a named release that does not exist, and when no cluster
// could be read.
func Scan(ctx context.Context, options Options) (*report.Report, error) {
	return scan(ctx, options, newScans(options))
}

// newScans returns a scan for each cluster, which has yet to run.
func newScans(options Options) (scans []*clusterScan) {
	var charts *desired.Charts
	if options.Desired != nil {
		charts = desired.NewCharts(options.Desired.held(), options.DownloadCharts)
	}
	for _, cluster := range options.Clusters {
		scans = append(scans, &clusterScan{Cluster: cluster, charts: charts})
	}
	return scans
}

func scan(ctx context.Context, options Options, scans []*clusterScan) (*report.Report, error) {
	started := time.Now()
	selector, err := options.complete()
	if err != nil {
		return nil, err
	}
	set := (*policy.Set)(options.Rules)
	config := sweep.Config{
		Settings: compare.Settings{
			Rules: set, Used: policy.NewUsage(), Secrets: mask.Mode(options.Secrets),
			DiffContext: *options.DiffContext, ShowIgnored: options.ShowIgnored,
		},
		Selector: selector, Storage: options.Storage, Concurrency: options.Concurrency, Progress: tally(options.Progress),
		ManifestBytes: min(maxManifestBytes, allManifestBytes/min(len(options.Clusters), clustersAtOnce)),
	}
	parallel.Each(clustersAtOnce, scans, func(scan *clusterScan) { scan.run(ctx, &options, config) })

	whole, err := join(scans)
	if err != nil {
		return nil, err
	}
	if err := refuseUnknownReleases(whole, options); err != nil {
		return nil, err
	}
	whole.Tool = report.Tool{Name: "driftscan", Version: version.String()}
	whole.StartedAt = started.UTC().Truncate(time.Second)
	whole.DurationSeconds = time.Since(started).Round(time.Millisecond).Seconds()
	whole.Rules.Digest = options.Rules.Digest()
	whole.Rules.Unused = set.Unused(config.Used)
	whole.Unmasked = !config.Secrets.Hides()
	whole.Strict = options.Secrets == RedactStrict
	whole.Settle()
	return whole, nil
}

// tally turns the increments that all clusters report into running totals.
func tally(progress func(checked, found int)) func(checked, found int) {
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

// join merges the scans of the clusters, and fails if none could be read.
func join(scans []*clusterScan) (*report.Report, error) {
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
	if slices.ContainsFunc(r.Errors, func(e report.Error) bool { return e.Release == nil }) {
		return nil
	}
	for _, name := range options.Releases {
		if !options.Desired.lists(name) && !slices.ContainsFunc(r.Releases, func(release report.Release) bool { return release.Name == name }) {
			return fmt.Errorf("no release named %q is installed in the scope of this scan; `helm list --all-namespaces` shows those that are", name)
		}
	}
	return nil
}
