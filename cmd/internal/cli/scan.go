package cli

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/internal/version"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner"
)

type scanFlags struct {
	options       scanner.Options
	clusters      clusterFlags
	desired       desiredFlags
	rules         ruleFlags
	display       displayFlags
	delivery      deliveryFlags
	verbose       verboseFlag
	allNamespaces bool
	timeout       time.Duration
}

func newScan() *cobra.Command {
	var f scanFlags
	cmd := &cobra.Command{
		Use:   "scan [RELEASE...]",
		Short: "Compare Helm's releases with the live objects",
		Long: `Compare every release in every namespace, unless narrowed, with the objects that the cluster holds. With
--desired, also compare each release's values and chart with those in git.

` + exitCodesHelp,
		Example: `  driftscan scan
  driftscan scan web -n shop
  driftscan scan -o text -o json=drift.json -o sarif=drift.sarif --fail-on high
  driftscan scan --baseline drift.json -o json=drift.json
  driftscan scan --desired helmfile.yaml
  driftscan scan --all-contexts -o sarif=runs/
  driftscan scan --from saved/`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              f.run,
	}
	flags, o := cmd.Flags(), &f.options
	flags.SortFlags = false
	flags.StringSliceVarP(&o.Namespaces, "namespace", "n", nil, "scan only the releases stored in this `namespace` (repeatable)")
	flags.BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "scan every namespace, which is the default except as a Helm plugin")
	flags.StringSliceVar(&o.ExcludeNamespaces, "exclude-namespace", nil, "leave out the releases stored in this `namespace` (repeatable)")
	flags.StringSliceVar(&o.ExcludeReleases, "exclude-release", nil, "leave out the releases of this `name` (repeatable)")
	flags.StringVarP(&o.Selector, "selector", "l", "", "scan only the releases whose labels match this `selector`")
	f.desired.register(cmd)
	f.delivery.register(cmd)
	f.rules.register(cmd)
	flags.BoolVar(&o.ShowIgnored, "show-ignored", false, "also list the routine changes that built-in rules ignore")
	f.display.register(cmd)
	f.clusters.register(cmd)
	flags.IntVar(&o.Concurrency, "concurrency", scanner.DefaultConcurrency, "most requests open at once, for each cluster")
	flags.Float64Var(&o.QPS, "qps", scanner.DefaultQPS, "most requests a second, for each cluster")
	flags.DurationVar(&f.timeout, "timeout", 10*time.Minute, "end the scan after this long, and report what it has; 0 for never")
	f.verbose.register(cmd)
	return cmd
}

func (f *scanFlags) run(cmd *cobra.Command, releases []string) error {
	if f.timeout > 0 {
		ctx, cancel := context.WithTimeout(cmd.Context(), f.timeout)
		defer cancel()
		cmd.SetContext(ctx)
	}
	options, err := f.scannerOptions(cmd, releases)
	if err != nil {
		return err
	}
	inputs := slices.Concat(f.rules.inputs(), kubeconfigInputs(f.clusters.kubeconfig), inputsAs("what --from reads", f.clusters.from))
	inputs = append(inputs, desiredInputs(options.Desired)...)
	f.delivery.layout.showIgnored = options.ShowIgnored
	delivery, err := f.delivery.prepare(cmd, options.Rules, inputs)
	if err != nil {
		return err
	}
	if f.display.isUnmasked() && slices.ContainsFunc(delivery.shipments, shipment.holdsValues) {
		return errors.New("--send delivers no format that shows secrets; leave out --show-secrets")
	}
	options.Baseline = delivery.baseline

	result, err := f.scan(cmd, options)
	if err != nil {
		return err
	}
	if f.clusters.shard.Count > 0 {
		result.Shards = []report.Shard{report.Shard(f.clusters.shard)}
	}
	warnAbout(cmd, result)
	return delivery.deliver(cmd, result)
}

// scan runs the scan, and shows its progress or its log.
func (f *scanFlags) scan(cmd *cobra.Command, options scanner.Options) (*report.Report, error) {
	if len(options.Clusters) == 0 {
		return emptyShard(options), nil
	}
	options.Log = f.verbose.logger(cmd)
	if options.Log == nil {
		meter := newMeter(cmd.ErrOrStderr())
		defer meter.clear()
		options.Progress = meter.show
	}
	return scanner.Scan(cmd.Context(), options)
}

// emptyShard returns the report of a shard to which no context falls. The merge needs it, to know that none is lost.
func emptyShard(options scanner.Options) *report.Report {
	empty := &report.Report{
		Tool:      report.Tool{Name: "driftscan", Version: version.String()},
		StartedAt: time.Now().UTC().Truncate(time.Second),
		Unmasked:  options.Secrets == scanner.ShowSecrets || options.Secrets == scanner.ShowSecretsDecoded,
		Strict:    options.Secrets == scanner.RedactStrict,
		Rules:     report.Rules{Digest: options.Rules.Digest(), Unused: (*policy.Set)(options.Rules).Unused(policy.NewUsage())},
	}
	empty.Settle()
	return empty
}

func (f *scanFlags) scannerOptions(cmd *cobra.Command, releases []string) (options scanner.Options, err error) {
	options = f.options
	options.Releases = releases
	options.DiffContext = &f.display.context
	options.Secrets, err = f.display.secrets()
	switch {
	case err != nil:
		return options, err
	case slices.ContainsFunc(releases, func(name string) bool { return strings.Contains(name, "://") }):
		return options, errors.New("an address stands where a release should; give each address a --send of its own")
	case options.Concurrency < 1 || options.QPS <= 0 || f.timeout < 0:
		return options, errors.New("--concurrency and --qps must be above 0, and --timeout cannot be negative")
	case cmd.Flags().Changed("namespace") && len(options.Namespaces) == 0:
		return options, errors.New("-n is empty; give a namespace, or leave it out to scan all")
	case f.allNamespaces && len(options.Namespaces) > 0:
		return options, errors.New("-A and -n exclude each other; give one")
	case !f.allNamespaces && len(options.Namespaces) == 0 && f.clusters.from == "" && pluginNamespace() != "":
		options.Namespaces = []string{pluginNamespace()}
		say(cmd, "scanning namespace %s; add -A for all", pluginNamespace())
	}
	if f.clusters.from == "" {
		if options.Storage, err = helmStorage(); err != nil {
			return options, err
		}
	}
	if options.Rules, err = f.rules.load(cmd); err != nil {
		return options, err
	}
	options.DownloadCharts = f.desired.download
	if options.Desired, err = f.desired.read(cmd, f.clusters.from, f.delivery.baseline); err != nil {
		return options, err
	}
	options.Clusters, err = f.clusters.resolve(cmd)
	if len(options.Clusters) > 1 && len(f.delivery.audit.paths) > 0 {
		return options, errors.New("an audit log is that of one cluster; scan each with its own, and merge the reports")
	}
	return options, err
}

func warnAbout(cmd *cobra.Command, r *report.Report) {
	for _, cluster := range r.Clusters {
		if !cluster.Aborted && !slices.ContainsFunc(r.Releases, func(release report.Release) bool { return release.Cluster == cluster.Name }) {
			warn(cmd, "found no Helm release in cluster %s; check the context and the filters", cluster.Name)
		}
		for _, note := range cluster.Scope.Notes {
			if slices.Contains([]report.Topic{report.TopicStoredElsewhere, report.TopicAuthors, report.TopicDesired}, note.Topic) {
				warn(cmd, "%s", note.Message)
			}
		}
	}
	if len(r.Clusters) == 0 {
		warn(cmd, "this shard has no cluster")
	}
}
