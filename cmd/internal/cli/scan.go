package cli

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/internal/version"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner"
)

// scanFlags holds the flags of `driftscan scan`. Those that are options of the scanner as they stand go into options.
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
		Long: `Compare every release in every namespace with the objects that the cluster holds, or only each RELEASE, given as
NAME or NAMESPACE/NAME. An Argo CD Application with a Helm source is a release too. Also compare each release's values
and chart with its Flux HelmRelease, or with the helmfile or the Terraform state that --desired names.

` + exitCodesHelp,
		Example: `  driftscan scan
  driftscan scan web -n shop
  driftscan scan -o text -o html=drift.html -o sarif=drift.sarif --fail-on high
  driftscan scan --baseline drift.json -o json=drift.json
  driftscan scan --desired helmfile.yaml
  terraform show -json | driftscan scan --desired -
  driftscan scan --kube-context prod --argocd-context hub
  driftscan scan --all-contexts -o sarif=runs/
  driftscan scan --from saved/`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              f.run,
	}
	f.register(cmd)
	f.delivery.announceFailures(cmd, f.subjects)
	return cmd
}

// register adds the flags, in the order in which the help lists them.
func (f *scanFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	o := &f.options

	flags.StringSliceVarP(&o.Namespaces, "namespace", "n", nil,
		"scan only the releases stored in this `namespace` (repeatable)")
	flags.BoolVarP(&f.allNamespaces, "all-namespaces", "A", false,
		"scan every namespace, which is the default except as a Helm plugin")
	flags.StringSliceVar(&o.ExcludeNamespaces, "exclude-namespace", nil,
		"leave out the releases stored in this `namespace` (repeatable)")
	flags.StringSliceVar(&o.ExcludeReleases, "exclude-release", nil, "leave out the releases of this `name`, or namespace/name (repeatable)")
	flags.StringVarP(&o.Selector, "selector", "l", "", "scan only the releases whose labels match this `selector`")

	f.desired.register(cmd)
	f.delivery.register(cmd)
	f.rules.register(cmd)
	flags.BoolVar(&o.ShowIgnored, "show-ignored", false, "also list the routine changes that built-in rules ignore")
	f.display.register(cmd)
	f.clusters.register(cmd)

	flags.IntVar(&o.Concurrency, "concurrency", scanner.DefaultConcurrency, "most requests open at once, for each cluster")
	flags.Float64Var(&o.QPS, "qps", scanner.DefaultQPS, "most requests a second, for each cluster")
	flags.DurationVar(&f.timeout, "timeout", 10*time.Minute,
		"end the scan after this long, and report what it has; 0 for never")
	f.verbose.register(cmd)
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

	f.delivery.layout.showIgnored = options.ShowIgnored
	delivery, err := f.delivery.prepare(cmd, options.Rules, f.inputs(options.Desired))
	if err != nil {
		return err
	}
	if f.display.isUnmasked() && slices.ContainsFunc(delivery.receivers, receiver.getsValues) {
		return errors.New("--send delivers no format that shows secrets; leave out --show-secrets")
	}
	if err := delivery.guardOutputs(maskingOf(f.display.isUnmasked(), f.display.redact.isStrict)); err != nil {
		return err
	}
	options.Baseline = delivery.baseline

	result, err := f.scan(cmd, options)
	if err != nil {
		return err
	}
	if f.clusters.shard.isSet() {
		result.Shards = []report.Shard{report.Shard(f.clusters.shard)}
	}

	warnAboutScope(cmd, result)
	return delivery.deliver(cmd, result)
}

// subjects names the clusters that the scan is for, as far as the flags and the kubeconfig tell.
func (f *scanFlags) subjects() []string {
	flags := &f.clusters
	switch {
	case flags.name != "":
		return []string{flags.name}
	case flags.from != "":
		return nil
	}

	clusters, err := flags.liveClusters()
	if err != nil {
		return flags.contexts
	}
	var names []string
	for _, cluster := range clusters {
		if cluster.Name != "" && flags.shard.includes(cluster.Context) {
			names = append(names, cluster.Name)
		}
	}
	return names
}

// inputs returns the files that the scan reads, apart from those that deliveryFlags name.
func (f *scanFlags) inputs(desired *scanner.Desired) []input {
	return slices.Concat(
		f.rules.inputs(),
		kubeconfigInputs(f.clusters.kubeconfig),
		inputsAs("what --from reads", f.clusters.from),
		inputsAs("what --argocd-from reads", f.clusters.hubs.paths...),
		desiredInputs(desired),
	)
}

// scannerOptions checks the flags and turns them into the scanner's options. It reads the rules, the desired state and
// the kubeconfig.
func (f *scanFlags) scannerOptions(cmd *cobra.Command, releases []string) (scanner.Options, error) {
	options := f.options
	options.DiffContext = &f.display.context
	options.DownloadCharts = f.desired.download

	var err error
	options.Secrets, err = f.display.secrets()
	if err != nil {
		return options, err
	}

	if err := f.validate(cmd); err != nil {
		return options, err
	}
	options.Releases, options.Namespaces, err = splitReleases(releases, f.options.Namespaces...)
	if err != nil {
		return options, err
	}

	// Helm's variables are about a live cluster, and say nothing of saved files.
	if f.clusters.from == "" {
		options.Namespaces = f.liveNamespaces(cmd, options.Namespaces)
		options.Storage, err = helmStorage()
		if err != nil {
			return options, err
		}
	}

	options.Rules, err = f.rules.load(cmd)
	if err != nil {
		return options, err
	}

	otherPaths := []string{f.clusters.from, f.delivery.baseline}
	options.Hubs, err = f.clusters.hubs.resolve(cmd, f.clusters.kubeconfig, slices.Concat(otherPaths, f.desired.files)...)
	if err != nil {
		return options, err
	}

	options.Desired, err = f.desired.read(cmd, otherPaths...)
	if err != nil {
		return options, err
	}

	options.Clusters, err = f.clusters.resolve(cmd)
	if err != nil {
		return options, err
	}

	if len(options.Clusters) > 1 && len(f.delivery.audit.paths) > 0 {
		return options, errors.New("an audit log is that of one cluster; scan each with its own, and merge the reports")
	}
	return options, nil
}

// validate returns an error for flags that make no sense, alone or together.
func (f *scanFlags) validate(cmd *cobra.Command) error {
	switch {
	case f.options.Concurrency < 1 || f.options.QPS <= 0 || f.timeout < 0:
		return errors.New("--concurrency and --qps must be above 0, and --timeout cannot be negative")
	case cmd.Flags().Changed("namespace") && len(f.options.Namespaces) == 0:
		return errors.New("-n is empty; give a namespace, or leave it out to scan all")
	case f.allNamespaces && len(f.options.Namespaces) > 0:
		return errors.New("-A and -n exclude each other; give one")
	default:
		return nil
	}
}

// liveNamespaces returns the namespaces to scan in a live cluster, or none for all. As Helm's plugin and without -A,
// that is Helm's current namespace, which it then says.
func (f *scanFlags) liveNamespaces(cmd *cobra.Command, given []string) []string {
	namespace := pluginNamespace()
	if namespace == "" || f.allNamespaces || len(given) > 0 {
		return given
	}

	say(cmd, "scanning namespace %s; add -A for all", namespace)
	return []string{namespace}
}

// scan runs the scan, and meanwhile shows either its log or its progress.
func (f *scanFlags) scan(cmd *cobra.Command, options scanner.Options) (*report.Report, error) {
	if len(options.Clusters) == 0 {
		return emptyShardReport(options), nil
	}

	options.Log = f.verbose.logger(cmd)
	line := showProgress(cmd, "Finding releases")
	defer line.end()
	options.Progress = line.count("Checked %d of %d objects")
	return scanner.Scan(cmd.Context(), options)
}

// emptyShardReport returns the report of a shard to which no context falls. A merge needs one from every shard, to know
// that none was lost.
func emptyShardReport(options scanner.Options) *report.Report {
	empty := &report.Report{
		Tool:      report.Tool{Name: "driftscan", Version: version.String()},
		StartedAt: time.Now().UTC().Truncate(time.Second),
		Unmasked:  options.Secrets == scanner.ShowSecrets || options.Secrets == scanner.ShowSecretsDecoded,
		Strict:    options.Secrets == scanner.RedactStrict,
		Rules: report.Rules{
			Digest: options.Rules.Digest(),
			Unused: options.Rules.Unused(policy.NewUsage()),
		},
	}
	empty.Settle()
	return empty
}

// warnedTopics holds the topics of the notes that are also shown as warnings.
var warnedTopics = []report.Topic{
	report.TopicStoredElsewhere, report.TopicAuthors, report.TopicDesired, report.TopicArgoCDMarks, report.TopicDestination,
}

// warnAboutScope warns of the signs that a scan covered less than the user expects.
func warnAboutScope(cmd *cobra.Command, r *report.Report) {
	for _, cluster := range r.Clusters {
		releases := r.Releases
		if len(cluster.Scope.Releases) > 0 {
			releases = pickedReleases(r)
		}
		hasRelease := slices.ContainsFunc(releases, func(release report.Release) bool { return release.Cluster == cluster.Name })
		hasMarks := slices.ContainsFunc(cluster.Scope.Notes, func(n report.Note) bool { return n.Topic == report.TopicArgoCDMarks })
		switch {
		case hasRelease || cluster.Aborted || hasMarks: // the note on marks says what to do
		case slices.Contains(cluster.Scope.Storage, report.StorageApplication):
			warn(cmd, "found no Helm release, and no Application with a Helm source, in cluster %s; check the context and the filters", cluster.Name)
		default:
			warn(cmd, "found no Helm release in cluster %s; check the context and the filters", cluster.Name)
		}

		for _, note := range cluster.Scope.Notes {
			if slices.Contains(warnedTopics, note.Topic) {
				warn(cmd, "%s", note.Message)
			}
		}
	}

	if len(r.Clusters) == 0 {
		warn(cmd, "this shard has no cluster")
	}
}
