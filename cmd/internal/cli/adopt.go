package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/preview"
)

type adoptFlags struct {
	namespace, context   string
	valueFiles, findings []string
	desired              desiredFlags
	clusters             clusterFlags
	rules                ruleFlags
	chart                preview.Chart
	verbose              verboseFlag
}

func newAdopt() *cobra.Command {
	var f adoptFlags
	cmd := &cobra.Command{
		Use:   "adopt (RELEASE CHART -f FILE... | [RELEASE...] --desired FILE)",
		Short: "Print the patch to your values that keeps a change",
		Long: `Find the change to your values files that makes the chart render what is live, and print it as a patch for
'git apply' in the working directory. That includes a 'helm upgrade --set' that never reached the files. Each change is
proved by rendering. Nothing is written, to a file or to the cluster.

A masked value is never adopted, and a critical finding only if --finding names it. Standard error says what became of
each finding. The exit code is 0 whenever the search ran, even if drift is left, and otherwise 1.`,
		Example: `  driftscan adopt web ./chart -n shop -f values.yaml | git apply
  driftscan adopt --desired helmfile.yaml > hotfix.patch
  driftscan adopt web --desired helmfile.yaml --finding 3f9c2a7d41b8e605`,
		DisableFlagsInUseLine: true,
		RunE:                  f.run,
	}

	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.namespace, "namespace", "n", "", "the release's `namespace` (default: the context's, or with --desired all)")
	flags.StringSliceVarP(&f.valueFiles, "values", "f", nil, "values `file` that the release is deployed with (repeatable)")
	f.desired.register(cmd)
	flags.StringSliceVar(&f.findings, "finding", nil, "adopt only the finding with this `id` (repeatable)")
	f.rules.register(cmd)
	flags.StringVar(&f.clusters.kubeconfig, "kubeconfig", "", "kubeconfig `file`, in place of KUBECONFIG")
	flags.StringVar(&f.context, "kube-context", "", "kubeconfig `context` to use")
	flags.StringVar(&f.clusters.name, "cluster-name", "", "the cluster's `name` in finding ids, as the scan had it (default: the context's)")
	flags.StringVar(&f.clusters.from, "from", "", "read saved kubectl output at this `path`, in place of a cluster")
	registerChartFlags(cmd, &f.chart)
	f.verbose.register(cmd)
	return cmd
}

func (f *adoptFlags) run(cmd *cobra.Command, args []string) error {
	options, err := f.scannerOptions(cmd, args)
	if err != nil {
		return err
	}
	adoption, err := scanner.Adopt(cmd.Context(), options, f.findings...)
	if err != nil {
		return err
	}
	isInstalled := len(adoption.Report.Releases)+len(adoption.Report.Errors) > 0
	if len(f.desired.files) == 0 && !isInstalled {
		return fmt.Errorf("release %s is not installed in namespace %s; give its namespace with -n", args[0], options.Namespaces[0])
	}

	if _, err := cmd.OutOrStdout().Write(adoption.Patch); err != nil {
		return err
	}
	explainAdoption(cmd, adoption)
	return nil
}

func (f *adoptFlags) scannerOptions(cmd *cobra.Command, args []string) (options scanner.Options, err error) {
	hasChart := len(f.desired.files) == 0
	switch {
	case cmd.Flags().Changed("namespace") && f.namespace == "":
		return options, errors.New("--namespace is empty; give it a value, or leave it out")
	case !hasChart && len(f.valueFiles) > 0:
		return options, errors.New("--desired names the values files itself; leave out -f")
	case hasChart && (len(args) != 2 || len(f.valueFiles) == 0):
		return options, errors.New("give a release, its chart and its values files with -f, or a helmfile with --desired")
	case slices.Contains(f.valueFiles, "-"):
		return options, errors.New("-f takes the files to patch, and so not standard input")
	}

	if f.context != "" {
		f.clusters.contexts = []string{f.context}
	}
	options = scanner.Options{Releases: args, DownloadCharts: f.desired.download || hasChart, Log: f.verbose.logger(cmd)}
	if options.Clusters, err = f.clusters.resolve(cmd); err != nil {
		return options, err
	}
	if options.Storage, err = helmStorage(); err != nil {
		return options, err
	}
	if options.Rules, err = f.rules.load(cmd); err != nil {
		return options, err
	}

	if !hasChart {
		if f.namespace != "" {
			options.Namespaces = []string{f.namespace}
		}
		options.Desired, err = f.desired.read(cmd, f.clusters.from)
		return options, err
	}
	release := report.ReleaseRef{Name: args[0], Namespace: cmp.Or(f.namespace, os.Getenv("HELM_NAMESPACE"), options.Clusters[0].DefaultNamespace, "default")}
	f.chart.Reference = args[1]
	options.Namespaces = []string{release.Namespace}
	options.Releases = []string{release.Name}
	options.Desired, err = scanner.DesiredRelease(release, scanner.Chart(f.chart), f.valueFiles...)
	return options, err
}

// explainAdoption says on standard error what became of each finding, and what was not looked at.
func explainAdoption(cmd *cobra.Command, adoption *scanner.Adoption) {
	adopted := 0
	for _, outcome := range adoption.Outcomes {
		f := outcome.Finding
		what := f.Release.String()
		if f.Resource != nil {
			what += ": " + f.Resource.Kind + " " + f.Resource.Name
		}
		what = fmt.Sprintf("%s: %s (%s, %s)", what, cmp.Or(f.Field, f.Check), f.Severity, f.ID)

		if !outcome.IsAdopted {
			say(cmd, "not adopted: %s, since %s%s", what, outcome.Remark, whereWritten(f))
			continue
		}
		adopted++
		say(cmd, "adopted: %s as %s", what, strings.Join(outcome.Keys, ", "))
		if outcome.Remark != "" {
			say(cmd, "  %s", outcome.Remark)
		}
	}

	warnAbout(cmd, adoption.Report)
	for _, e := range adoption.Report.Errors {
		warn(cmd, "not checked, and so not adopted: %s", e.Message)
	}
	for _, release := range adoption.Report.Releases {
		for _, skipped := range cmp.Or(release.Coverage, &report.Coverage{}).Skipped {
			if slices.ContainsFunc(skipped.Fields, func(field string) bool { return strings.HasPrefix(field, report.FieldValues) }) {
				warn(cmd, "%s: %s could not be compared, since %s", release.Ref(), skipped.What, skipped.Reason)
			}
		}
	}
	if bytes.Contains(adoption.Patch, []byte("\nGIT binary patch\n")) {
		say(cmd, "a file's part of the patch is binary, since it is UTF-16 or has a secret beside the change; `git diff` shows it once it is applied")
	}
	say(cmd, "adopted %d of %d findings", adopted, len(adoption.Outcomes))
}

// whereWritten names the template that holds a finding's field, with the line if that is known.
func whereWritten(f report.Finding) string {
	if f.Resource == nil || f.Resource.Template == "" {
		return ""
	}
	_, inChart, _ := strings.Cut(f.Resource.Template, "/")
	if f.Source != nil && strings.HasSuffix(f.Source.File, inChart) {
		return "; the template is " + f.Source.String()
	}
	return "; the template is " + f.Resource.Template
}
