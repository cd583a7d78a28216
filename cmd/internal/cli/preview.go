package cli

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/driftscan/driftscan/internal/helmflag"
	"github.com/driftscan/driftscan/scanner/preview"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// previewFlags holds the flags of `driftscan preview`. Those that are options of the preview as they stand go into options.
type previewFlags struct {
	options preview.Options
	target  targetFlags
	desired desiredFlags
	gate    previewGateFlags

	resetValues          bool
	reuseValues          bool
	resetThenReuseValues bool
	serverSide           string
	suppressLines        []string
}

func newPreview() *cobra.Command {
	var f previewFlags
	cmd := &cobra.Command{
		Use:   "preview {RELEASE CHART | --desired FILE [RELEASE...]}",
		Short: "Show what the next upgrade changes, and what becomes of the drift",
		Long: `Render a chart as 'helm upgrade --install' would, and show the values and objects that change, and which drift is
overwritten, kept or in conflict, and what would make the upgrade fail. With --desired, do so for each release of a
helmfile or of a Terraform plan. RELEASE is NAME or NAMESPACE/NAME. Nothing is sent to the cluster but reads, so
admission, quotas, the deployer's permissions and what hooks do are not predicted. Helm's flags that change nothing
of what is deployed, such as --install, --wait and --timeout, are accepted and ignored. It previews Helm run by hand,
and not Flux or Argo CD.

The exit code is 0 for a preview, 1 for none, and 3 if some object or release could not be previewed. It is 2 if a
condition of --fail-on holds, or with --detailed-exitcode if anything changes.`,
		Example: `  driftscan preview web ./chart -n shop -f values.yaml
  driftscan preview web oci://registry.example/charts/web --version 2.1.0 --reuse-values
  driftscan preview web ./chart -o json --detailed-exitcode
  driftscan preview --desired helmfile.yaml --sync --fail-on refusal,overwritten -o summary -o markdown=preview.md
  terraform show -json tfplan | driftscan preview --desired -`,
		Args: checkPreviewArgs,
		RunE: f.run,
	}
	f.register(cmd)
	return cmd
}

func (f *previewFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	o := &f.options
	f.target.register(cmd, previewFormats)
	cmd.Flag("namespace").Usage += "; with --desired, that of entries without one, and no filter"

	// How the upgrade will be run.
	flags.BoolVar(&f.reuseValues, "reuse-values", false, "start from the release's values, its chart's defaults included")
	flags.BoolVar(&f.resetValues, "reset-values", false, "start from the new chart's defaults, even if no values are given")
	flags.BoolVar(&f.resetThenReuseValues, "reset-then-reuse-values", false,
		"start from the new chart's defaults and the values that the release was given")
	flags.StringVar(&o.PostRenderer, "post-renderer", "", "`program` to pass the rendered manifest through")
	flags.StringArrayVar(&o.PostRendererArgs, "post-renderer-args", nil, "`argument` for the post-renderer (repeatable)")
	flags.BoolVar(&o.SkipSchemaValidation, "skip-schema-validation", false,
		"do not check the values against the chart's schema")
	flags.StringVar(&f.serverSide, "server-side", "auto",
		"Helm 4's `mode`: true, false, or auto to apply as the newest revision was, and to install with true")
	flags.IntVar(&o.HelmVersion, "helm-version", 0,
		"`major` version of the Helm that will deploy, 3 or 4 (default: the one that last did, or 3)")
	flags.BoolVar(&o.Force, "force", false, "replace each object in place of patching it, as Helm 3 does with this flag")
	flags.BoolVar(&o.Force, "force-replace", false, "Helm 4's name for --force")
	flags.BoolVar(&o.ForceConflicts, "force-conflicts", false,
		"overwrite the fields that others own, as Helm 4 does with this flag")
	flags.BoolVar(&o.TakeOwnership, "take-ownership", false,
		"adopt existing objects whatever their markers, as Helm does with this flag")
	flags.BoolVar(&o.CreateNamespace, "create-namespace", false, "create the release's namespace for an install, as Helm does with this flag")
	flags.BoolVar(&o.SkipCRDs, "skip-crds", false, "leave the crds folder out of an install")
	flags.StringArrayVar(&f.desired.files, "desired", nil,
		"helmfile, or Terraform plan as JSON, whose releases to preview: a `file`, or - for standard input (repeatable)")
	f.desired.registerTargets(cmd)
	flags.BoolVar(&o.Sync, "sync", false,
		"deploy unchanged releases of --desired too: give it if you run 'helm upgrade' or 'helmfile sync', and not 'helmfile apply'")

	f.gate.register(cmd)

	// What the preview shows.
	flags.StringSliceVar(&o.SuppressKinds, "suppress", nil, "leave out the objects of this `kind` (repeatable)")
	flags.StringArrayVar(&f.suppressLines, "suppress-output-line-regex", nil,
		"leave out the lines of objects that match this `regexp` (repeatable)")
	flags.BoolVar(&o.StripTrailingCR, "strip-trailing-cr", false, "ignore a carriage return at the end of a line")
	flags.Float64VarP(&o.FindRenames, "find-renames", "D", 0,
		"show a removed and an added object as one if at most this `ratio` of lines differs")
	flags.BoolVar(&o.NoHooks, "no-hooks", false, "leave out hooks")
	flags.BoolVar(&o.IncludeTests, "include-tests", false, "show test hooks too")

	registerChartFlags(cmd, &o.Chart)
	acceptHarmlessFlags(cmd.Flags())
}

// acceptHarmlessFlags adds those of Helm's harmless flags that are not there yet, hidden and unread, so that the line of a deploy can be
// pasted.
func acceptHarmlessFlags(flags *pflag.FlagSet) {
	for _, name := range slices.Concat(helmflag.Switches, helmflag.Options) {
		if flags.Lookup(name) != nil {
			continue
		}
		flags.StringP(name, helmflag.Shorthands[name], "", "")
		flag := flags.Lookup(name)
		flag.Hidden = true
		if slices.Contains(helmflag.Switches, name) {
			flag.NoOptDefVal = "true"
		}
	}
}

// checkPreviewArgs requires a release and a chart, except with --desired, which takes any number of releases.
func checkPreviewArgs(cmd *cobra.Command, args []string) error {
	if cmd.Flags().Changed("desired") {
		return nil
	}
	if cmd.Flags().Changed("sync") {
		return errors.New("--sync is for the helmfile of --desired; give that too, or leave it out")
	}
	return withUsage(cobra.ExactArgs(2))(cmd, args)
}

func (f *previewFlags) run(cmd *cobra.Command, args []string) error {
	options, err := f.previewOptions()
	if err != nil {
		return err
	}
	if err := f.gate.validate(cmd); err != nil {
		return err
	}

	if f.desired.isGiven() || len(f.desired.targets) > 0 {
		return f.runDesired(cmd, options, args)
	}
	return f.runOne(cmd, options, args[0], args[1])
}

// runOne previews the upgrade of one release to a chart.
func (f *previewFlags) runOne(cmd *cobra.Command, options preview.Options, release, chart string) error {
	target, outputs, err := f.target.resolve(cmd, release, input{path: chart, role: "part of the chart"})
	if err != nil {
		return err
	}
	options.Target = target
	options.Chart.Reference = chart

	line := showProgress(cmd, "Reading release %s", release)
	options.Progress = func(p preview.Progress) {
		if p.Loading > 0 {
			line.set("Fetching the chart of release %s", release)
		} else {
			line.set("Previewing release %s", release)
		}
	}
	upgrade, err := preview.Upgrade(cmd.Context(), options)
	line.end()
	if err != nil {
		return err
	}
	if err := writeResult(cmd.OutOrStdout(), outputs, upgrade); err != nil {
		return err
	}
	return f.gate.outcome(cmd, outputs, upgrade.Complete, upgrade)
}

// applyMethods holds the values of --server-side. For auto, the preview follows the newest revision.
var applyMethods = map[string]result.Method{
	"auto":  "",
	"true":  result.ServerSide,
	"false": result.ClientSide,
}

// previewOptions checks the flags, and turns them into options that lack only their target and the chart's reference.
func (f *previewFlags) previewOptions() (preview.Options, error) {
	options := f.options
	options.Values = f.target.values

	// Of several of these flags, Helm takes the first in this order. See Upgrade.reuseValues in
	// https://github.com/helm/helm/blob/v3.22.1/pkg/action/upgrade.go.
	switch {
	case f.resetValues:
		options.Reuse = preview.ResetValues
	case f.reuseValues:
		options.Reuse = preview.ReuseValues
	case f.resetThenReuseValues:
		options.Reuse = preview.ResetThenReuseValues
	}

	method, isKnown := applyMethods[f.serverSide]
	if !isKnown {
		return options, fmt.Errorf("--server-side takes true, false or auto, not %q", f.serverSide)
	}
	options.Apply = method

	if options.FindRenames < 0 || math.IsNaN(options.FindRenames) {
		return options, errors.New("--find-renames takes a ratio from 0 to 1, such as 0.5")
	}

	var err error
	options.SuppressLines, err = compileSuppressLines(f.suppressLines)
	return options, err
}

// compileSuppressLines reads the values of --suppress-output-line-regex.
func compileSuppressLines(sources []string) ([]*regexp.Regexp, error) {
	var patterns []*regexp.Regexp
	for _, source := range sources {
		if source == "" {
			return nil, errors.New("--suppress-output-line-regex is empty, and would hide every change; " +
				"give it a value, or leave it out")
		}

		pattern, err := regexp.Compile(source)
		if err != nil {
			return nil, fmt.Errorf("bad --suppress-output-line-regex: %w", err)
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}
