package scanner

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/desired/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/desired/terraform"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
	"github.com/driftscan/driftscan/scanner/internal/sweep"
)

// Desired is the releases that git or Terraform says should be installed, with their values. It does not change, and can serve
// many scans. Comparing with it uses Helm's SDK, which writes its warnings to the standard logger. They can quote values.
type Desired struct {
	*desired.State
	// files is where helmfile's entries are written, for Paths and Adopt.
	files *helmfile.State
	// resources holds Terraform's entries, and stacks the paths of their files.
	resources []*terraform.Release
	stacks    []string
	// targets holds the addresses that selected them.
	targets []string
}

// ReadDesired reads the files of a desired state, and tells by its content what each is: a helmfile or the output of
// `helmfile build`, a state of Terraform or OpenTofu, or their `show -json` of a state or a plan. It also reads the values files
// that a helmfile names. The path - stands for stdin, which can otherwise be nil. It refuses a file that needs helmfile's templating.
func ReadDesired(stdin io.Reader, paths ...string) (*Desired, error) {
	return ReadDesiredTargets(stdin, nil, paths...)
}

// ReadDesiredTargets is ReadDesired for only those of Terraform's resources that some addresses select, as its -target does. That
// narrows a stack which deploys to several clusters. No targets select all.
func ReadDesiredTargets(stdin io.Reader, targets []string, paths ...string) (*Desired, error) {
	in := desiredInputs{stdin: stdin, consumed: map[string][]byte{}, isPipe: map[string]bool{}}
	for _, path := range paths {
		if err := in.add(path); err != nil {
			return nil, err
		}
	}

	files, err := helmfile.Read(in.stdin, in.consumed, in.helmfiles...)
	if err != nil {
		return nil, err
	}
	resources, err := terraform.Select(in.resources, targets, files.Entries)
	if err != nil {
		return nil, err
	}

	state := files.State
	state.Names = slices.Concat(files.Names, in.stacks)
	for i, name := range state.Names {
		if in.isPipe[name] {
			state.Names[i] = "-" // no later command can read it by its name
		}
	}
	state.Entries = nil
	for _, resource := range resources {
		state.Entries = append(state.Entries, resource.Entry)
	}
	state.Entries = append(state.Entries, files.Entries...)
	return &Desired{State: &state, files: files, resources: resources, stacks: in.stacks, targets: targets}, nil
}

// Chart says where a chart is, as the argument and the flags of `helm upgrade` do.
type Chart = render.Source

// DesiredRelease returns the desired state of one release, whose values are in the given files.
func DesiredRelease(release report.ReleaseRef, chart Chart, valueFiles ...string) (*Desired, error) {
	_, err := os.Stat(chart.Reference)
	exists := err == nil
	isPath := strings.HasPrefix(chart.Reference, ".") || filepath.IsAbs(chart.Reference)
	if isPath && !exists {
		return nil, fmt.Errorf("there is no chart at %s", chart.Reference)
	}

	entry := desired.ChartSource{Source: chart}
	if exists && chart.Repository == "" {
		entry = desired.ChartSource{Source: render.Source{Reference: helmfile.Relative(chart.Reference)}, IsLocal: true}
	}
	files, err := helmfile.Of(release, entry, valueFiles)
	if err != nil {
		return nil, err
	}
	return &Desired{State: &files.State, files: files}, nil
}

// Paths returns the files that were read, and the local charts that a scan will read.
func (d *Desired) Paths() []string {
	paths := slices.Concat(d.files.Paths(), d.stacks)
	for _, release := range d.Entries {
		if release.Chart.IsLocal {
			paths = append(paths, release.Chart.Reference)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// hasRelease reports whether the desired state, which can be nil, has a release of the given name.
func (d *Desired) hasRelease(name string) bool {
	if d == nil {
		return false
	}
	return slices.ContainsFunc(d.Entries, func(release *desired.Entry) bool { return release.Name == name })
}

// useDesired has the sweep and the store serve the cluster's desired state, and returns that. It returns nil if there is none.
func (c *clusterScan) useDesired(ctx context.Context, options *Options, config *sweep.Config, records *helmstore.Options) *desired.Cluster {
	if options.Desired == nil {
		return nil
	}

	config.Cluster.Scope.Desired, config.Cluster.Scope.Targets = options.Desired.Names, options.Desired.targets
	entries := c.desiredFor(ctx, options, config)
	c.whyIdle = entries.WhyIdle()
	config.AddSecrets, config.Hook = entries.AddSecrets, c.compareWith(entries)
	records.Labels, records.KeepsFiles = entries.Labels, entries.HasEntry
	return entries
}

// desiredFor returns the part of the desired state that is for the cluster, whose name must be known by now.
func (c *clusterScan) desiredFor(ctx context.Context, options *Options, config *sweep.Config) *desired.Cluster {
	names := []string{c.Context, config.Cluster.Name}
	return &desired.Cluster{
		State:     options.Desired.State,
		Entries:   options.Desired.For(c.DefaultNamespace, names...),
		Charts:    c.charts,
		Templates: render.NewCluster(ctx, c.server, config.Log),
		Namespace: c.DefaultNamespace,
		Names:     names,
		Git:       c.git,
		Baseline:  desired.NewBaseline(options.Baseline, config.Cluster),
		Now:       config.Cluster.ScannedAt,
	}
}

// findingsOf returns the findings of a release that has been compared with the desired state.
type findingsOf func(context.Context, *desired.Release) compare.Result

func findingsAndLines(ctx context.Context, release *desired.Release) compare.Result {
	return release.FindingsAndLines(ctx)
}

// compareWith returns the hook that compares each release with its entry.
func (c *clusterScan) compareWith(entries *desired.Cluster) sweep.Hook {
	return func(ctx context.Context, installed *declared.Contents, comparer *compare.Comparer, drift []compare.Drift) (compare.Result, error) {
		if entry := entries.Entries[installed.Entry.Ref()]; entry != nil {
			installed.SetDeployer(entry.Deployer)
		}
		release, err := entries.Compare(ctx, installed, comparer, drift)
		if err != nil {
			return compare.Result{}, err
		}
		return c.findings(ctx, release), release.Err()
	}
}
