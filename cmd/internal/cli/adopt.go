package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/scanner"
)

// adoptFlags holds the flags of `driftscan adopt`. The command has two forms: one release with its chart and values
// files, or the releases of --desired.
type adoptFlags struct {
	namespaces []string
	context    string
	valueFiles []string
	findings   []string
	desired    desiredFlags
	clusters   clusterFlags
	rules      ruleFlags
	chart      scanner.Chart
	verbose    verboseFlag
}

func newAdopt() *cobra.Command {
	var f adoptFlags
	cmd := &cobra.Command{
		Use:   "adopt (RELEASE CHART -f FILE... | [RELEASE...] --desired FILE)",
		Short: "Print the patch to your values that keeps a change",
		Long: `Find the change to your values files that makes the chart render what is live, and print it as a patch for
'git apply' in the working directory. That includes a 'helm upgrade --set' that never reached the files. Each change is
proved by rendering. Nothing is written, to a file or to the cluster. For a release of Terraform's there is no patch:
standard error says which attribute of which resource to set.

A masked value is never adopted, and a critical finding only if --finding names it. Standard error says what became of
each finding. The exit code is 0 whenever the search ran, even if drift is left, and otherwise 1.`,
		Example: `  driftscan adopt web ./chart -n shop -f values.yaml | git apply
  driftscan adopt --desired helmfile.yaml > hotfix.patch
  driftscan adopt web --desired helmfile.yaml --finding 3f9c2a7
  terraform show -json | driftscan adopt --desired -`,
		DisableFlagsInUseLine: true,
		RunE:                  f.run,
	}
	f.register(cmd)
	return cmd
}

func (f *adoptFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false

	flags.StringSliceVarP(&f.namespaces, "namespace", "n", nil,
		"the release's `namespace` (default: HELM_NAMESPACE or the context's); with --desired, repeatable (default: all)")
	flags.StringSliceVarP(&f.valueFiles, "values", "f", nil, "values `file` that the release is deployed with (repeatable)")
	f.desired.register(cmd)
	flags.StringSliceVar(&f.findings, "finding", nil,
		"adopt only the finding with this `id`, or its start as the text report shows it (repeatable)")
	f.rules.register(cmd)

	// adopt works on one cluster, so it has only some of clusterFlags, and words of its own for them.
	flags.StringVar(&f.clusters.kubeconfig, "kubeconfig", "", "kubeconfig `file`, in place of KUBECONFIG")
	flags.StringVar(&f.context, "kube-context", "", "kubeconfig `context` to use")
	flags.StringVar(&f.clusters.name, "cluster-name", "",
		"the cluster's `name` in finding ids, as the scan had it (default: the context's)")
	flags.StringVar(&f.clusters.from, "from", "", "read saved kubectl output at this `path`, in place of a cluster")

	registerChartFlags(cmd, &f.chart)
	f.verbose.register(cmd)
}

func (f *adoptFlags) run(cmd *cobra.Command, args []string) error {
	options, err := f.scannerOptions(cmd, args)
	if err != nil {
		return err
	}
	line := showProgress(cmd, "Reading the releases")
	options.Progress = line.count("Checked %d of %d objects")
	options.SearchProgress = line.count("Seeking values for finding %d of %d")
	adoption, err := scanner.Adopt(cmd.Context(), options, f.findings...)
	line.end()
	if err != nil {
		return err
	}

	isInstalled := len(adoption.Report.Releases) > 0 || len(adoption.Report.Errors) > 0
	if !f.desired.isGiven() && !isInstalled {
		return fmt.Errorf("release %s is not installed in namespace %s; give its namespace with -n", options.Releases[0], options.Namespaces[0])
	}

	if _, err := cmd.OutOrStdout().Write(adoption.Patch); err != nil {
		return err
	}
	printAdoptionSummary(cmd, adoption)
	return nil
}

// validate returns an error unless the arguments and flags are one of the command's two forms.
func (f *adoptFlags) validate(cmd *cobra.Command, args []string) error {
	switch {
	case cmd.Flags().Changed("namespace") && (len(f.namespaces) == 0 || slices.Contains(f.namespaces, "")):
		return emptyFlagError("namespace")
	case f.desired.isGiven() && len(f.valueFiles) > 0:
		return errors.New("--desired names the values files itself; leave out -f")
	case !f.desired.isGiven() && len(f.desired.targets) > 0:
		return errTargetAlone
	case !f.desired.isGiven() && (len(args) != 2 || len(f.valueFiles) == 0):
		return errors.New("give a release, its chart and its values files with -f, or a helmfile or Terraform's state with --desired; " +
			"a release of Flux's or Argo CD's is changed in its HelmRelease or Application")
	case !f.desired.isGiven() && len(slices.Compact(slices.Clone(f.namespaces))) > 1:
		return errors.New("one release has one namespace; give -n once")
	case slices.Contains(f.valueFiles, "-"):
		return errors.New("-f takes the files to patch, and so not standard input")
	default:
		return nil
	}
}

// scannerOptions checks the flags, and turns them into the options of the scan that adopting starts with.
func (f *adoptFlags) scannerOptions(cmd *cobra.Command, args []string) (scanner.Options, error) {
	options := scanner.Options{Log: f.verbose.logger(cmd)}
	err := f.validate(cmd, args)
	if err != nil {
		return options, err
	}

	if f.context != "" {
		f.clusters.contexts = []string{f.context}
	}

	options.Clusters, err = f.clusters.resolve(cmd)
	if err != nil {
		return options, err
	}

	options.Storage, err = helmStorage()
	if err != nil {
		return options, err
	}

	options.Rules, err = f.rules.load(cmd)
	if err != nil {
		return options, err
	}

	if f.desired.isGiven() {
		return f.withDesiredFiles(cmd, options, args)
	}
	return f.withOneRelease(options, args[0], args[1])
}

// withDesiredFiles completes the options for the releases of --desired that have one of the names, or for all of them.
func (f *adoptFlags) withDesiredFiles(cmd *cobra.Command, options scanner.Options, names []string) (scanner.Options, error) {
	var err error
	if options.Releases, options.Namespaces, err = splitReleases(names, f.namespaces...); err != nil {
		return options, err
	}
	options.DownloadCharts = f.desired.download
	options.Desired, err = f.desired.read(cmd, f.clusters.from)
	return options, err
}

// withOneRelease completes the options for one release, whose desired state is the chart with the files of -f.
func (f *adoptFlags) withOneRelease(options scanner.Options, name, chartReference string) (scanner.Options, error) {
	release, err := oneRelease(name, cmp.Or(f.namespaces...))
	if err != nil {
		return options, err
	}
	release.Namespace = cmp.Or(release.Namespace, helmNamespace(), options.Clusters[0].DefaultNamespace, "default")
	options.Namespaces = []string{release.Namespace}
	options.Releases = []string{release.Name}
	options.DownloadCharts = true

	chart := f.chart
	chart.Reference = chartReference

	options.Desired, err = scanner.DesiredRelease(release, chart, f.valueFiles...)
	return options, err
}
