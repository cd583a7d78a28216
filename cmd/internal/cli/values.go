package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/scanner/preview"
)

// valuesFlags holds the flags of `driftscan values`.
type valuesFlags struct {
	target    targetFlags
	revisions []int
	all       bool
}

func newValues() *cobra.Command {
	var f valuesFlags
	cmd := &cobra.Command{
		Use:   "values RELEASE",
		Short: "Compare a release's values with files, or between revisions",
		Long: `Compare, key by key, the values that a release was deployed with and those that it should have, or the values of
two revisions. This finds a 'helm upgrade --set' that never reached the files.

The exit code is 0 if they are the same, 2 if they differ, and 1 if they could not be compared.`,
		Example: `  driftscan values web -n shop -f values.yaml -f production.yaml
  driftscan values web --revision 3 --revision 5 --all`,
		Args:              withUsage(cobra.ExactArgs(1)),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              f.run,
	}

	f.target.register(cmd, valuesFormats)
	cmd.Flags().IntSliceVar(&f.revisions, "revision", nil,
		"compare from this `revision`; give a second to compare with, in place of the deployed one")
	cmd.Flags().BoolVarP(&f.all, "all", "a", false, "include the chart's defaults")
	return cmd
}

func (f *valuesFlags) run(cmd *cobra.Command, args []string) error {
	switch {
	case len(f.revisions) == 0 && f.target.values.IsEmpty():
		return errors.New("nothing to compare with; give -f, --set or --revision")
	case len(f.revisions) > 2 || slices.ContainsFunc(f.revisions, func(number int) bool { return number < 1 }):
		return errors.New("give --revision once or twice, each with a number from 1")
	}

	target, outputs, err := f.target.resolve(cmd, args[0])
	if err != nil {
		return err
	}
	options := preview.ValuesOptions{Target: target, Values: f.target.values, All: f.all}
	if len(f.revisions) > 0 {
		options.From = f.revisions[0]
	}
	if len(f.revisions) > 1 {
		options.To = f.revisions[1]
	}

	line := showProgress(cmd, "Reading release %s", args[0])
	comparison, err := preview.CompareValues(cmd.Context(), options)
	line.end()
	if err != nil {
		return err
	}
	if err := writeResult(cmd.OutOrStdout(), outputs, comparison); err != nil {
		return err
	}

	if comparison.Changed {
		return exitDrift
	}
	return nil
}
