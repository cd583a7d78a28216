package cli

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/scanner/preview"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

type previewFlags struct {
	options                      preview.Options
	target                       targetFlags
	reset, reuse, resetThenReuse bool
	serverSide                   string
	suppressLines                []string
	gate                         previewGateFlags
	desired                      desiredFlags
}

func newPreview() *cobra.Command {
	var f previewFlags
	cmd := &cobra.Command{
		Use:   "preview {RELEASE CHART | --desired FILE [RELEASE...]}",
		Short: "Show what the next upgrade changes, and what becomes of the drift",
		Long: `Render a chart as 'helm upgrade --install' would, and show the values and objects that change, and which drift is
overwritten, kept or in conflict, and what would make the upgrade fail. With --desired, do so for each release of a
helmfile. Nothing is written to the cluster.

The exit code is 0 for a preview, 1 for none, and 3 if some object or release could not be read. It is 2 if a condition
of --fail-on holds, or with --detailed-exitcode if anything changes.`,
		Example: `  driftscan preview web ./chart -n shop -f values.yaml
  driftscan preview web oci://registry.example/charts/web --version 2.1.0 --reuse-values
  driftscan preview web ./chart -o json --detailed-exitcode
  driftscan preview --desired helmfile.yaml --fail-on refusal,overwritten -o summary -o markdown=preview.md`,
		Args: f.takes,
		RunE: f.run,
	}
	f.target.register(cmd, previewFormats)
	flags, o := cmd.Flags(), &f.options
	flags.BoolVar(&f.reuse, "reuse-values", false, "start from the release's values, its chart's defaults included")
	flags.BoolVar(&f.reset, "reset-values", false, "start from the new chart's defaults, even if no values are given")
	flags.BoolVar(&f.resetThenReuse, "reset-then-reuse-values", false, "start from the new chart's defaults and the values that the release was given")
	flags.StringVar(&o.PostRenderer, "post-renderer", "", "`program` to pass the rendered manifest through")
	flags.StringArrayVar(&o.PostRendererArgs, "post-renderer-args", nil, "`argument` for the post-renderer (repeatable)")
	flags.BoolVar(&o.SkipSchemaValidation, "skip-schema-validation", false, "do not check the values against the chart's schema")
	flags.StringVar(&f.serverSide, "server-side", "auto", "`true`, false, or auto to apply as the newest revision was; Helm 4 installs with true")
	flags.IntVar(&o.HelmVersion, "helm-version", 0, "`major` version of the Helm that will deploy, 3 or 4 (default: the one that last did, or 3)")
	flags.BoolVar(&o.ForceConflicts, "force-conflicts", false, "overwrite the fields that others own, as Helm 4 does with this flag")
	flags.BoolVar(&o.TakeOwnership, "take-ownership", false, "adopt existing objects whatever their markers, as Helm does with this flag")
	flags.BoolVar(&o.SkipCRDs, "skip-crds", false, "leave the crds folder out of an install")
	flags.StringArrayVar(&f.desired.files, "desired", nil, "helmfile `file` whose releases to preview, or - for standard input (repeatable)")

	f.gate.register(cmd)
	flags.StringSliceVar(&o.SuppressKinds, "suppress", nil, "leave out the objects of this `kind` (repeatable)")
	flags.StringArrayVar(&f.suppressLines, "suppress-output-line-regex", nil, "leave out the lines of objects that match this `regexp` (repeatable)")
	flags.BoolVar(&o.StripTrailingCR, "strip-trailing-cr", false, "ignore a carriage return at the end of a line")
	flags.Float64VarP(&o.FindRenames, "find-renames", "D", 0, "show a removed and an added object as one if at most this `ratio` of lines differs")
	flags.BoolVar(&o.NoHooks, "no-hooks", false, "leave out hooks")
	flags.BoolVar(&o.IncludeTests, "include-tests", false, "show test hooks too")
	registerChartFlags(cmd, &o.Chart)
	return cmd
}

func registerChartFlags(cmd *cobra.Command, c *preview.Chart) {
	flags := cmd.Flags()
	flags.StringVar(&c.Version, "version", "", "the chart's `version`, or a range (default: the latest)")
	flags.BoolVar(&c.Devel, "devel", false, "count pre-releases as versions")
	flags.StringVar(&c.Repository, "repo", "", "`URL` of the repository that holds the chart")
	flags.StringVar(&c.Username, "username", "", "`name` for the repository or registry")
	flags.StringVar(&c.Password, "password", "", "`password` for the repository or registry")
	flags.BoolVar(&c.PassCredentials, "pass-credentials", false, "send them to other hosts that the repository points to")
	flags.StringVar(&c.CAFile, "ca-file", "", "`file` of certificates to verify the repository or registry with")
	flags.StringVar(&c.CertFile, "cert-file", "", "`file` of the client certificate for it")
	flags.StringVar(&c.KeyFile, "key-file", "", "`file` of that certificate's key")
	flags.BoolVar(&c.InsecureSkipTLSVerify, "insecure-skip-tls-verify", false, "do not verify its certificate")
	flags.BoolVar(&c.PlainHTTP, "plain-http", false, "reach the registry without TLS")
}

func (f *previewFlags) takes(cmd *cobra.Command, args []string) error {
	if cmd.Flags().Changed("desired") {
		return nil
	}
	return takes(2, 2)(cmd, args)
}

func (f *previewFlags) run(cmd *cobra.Command, args []string) error {
	options, err := f.previewOptions()
	if err != nil {
		return err
	}
	if err := f.gate.check(cmd); err != nil {
		return err
	}
	if len(f.desired.files) > 0 {
		return f.runDesired(cmd, options, args)
	}

	options.Chart.Reference = args[1]
	options.Target, err = f.target.resolve(cmd, args[0], input{path: args[1], role: "part of the chart"})
	if err != nil {
		return err
	}
	found, err := preview.Upgrade(cmd.Context(), options)
	if err != nil {
		return err
	}
	if err := writeResult(cmd.OutOrStdout(), f.target.outputs, found); err != nil {
		return err
	}
	return f.gate.exit(found.Complete, found)
}

func (f *previewFlags) previewOptions() (preview.Options, error) {
	o := f.options
	o.Values = f.target.values
	// Of several, Helm takes the first in this order.
	switch {
	case f.reset:
		o.Reuse = preview.ResetValues
	case f.reuse:
		o.Reuse = preview.ReuseValues
	case f.resetThenReuse:
		o.Reuse = preview.ResetThenReuseValues
	}
	var known bool
	if o.Apply, known = map[string]result.Method{"auto": "", "true": result.ServerSide, "false": result.ClientSide}[f.serverSide]; !known {
		return o, fmt.Errorf("--server-side takes true, false or auto, not %q", f.serverSide)
	}
	if !(o.FindRenames >= 0) {
		return o, errors.New("--find-renames takes a ratio from 0 to 1, such as 0.5")
	}
	for _, source := range f.suppressLines {
		pattern, err := regexp.Compile(source)
		if err != nil {
			return o, fmt.Errorf("bad --suppress-output-line-regex: %w", err)
		}
		if source == "" {
			return o, errors.New("--suppress-output-line-regex is empty, and would hide every change; give it a value, or leave it out")
		}
		o.SuppressLines = append(o.SuppressLines, pattern)
	}
	return o, nil
}
