package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/rules"
	"github.com/driftscan/driftscan/scanner"
)

// reportFlags holds the flags of `driftscan report`.
type reportFlags struct {
	narrow   narrowFlags
	delivery deliveryFlags
	rules    ruleFlags
	redact   redactFlag
}

func newReport() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:   "report FILE...",
		Short: "Merge and narrow saved JSON reports, and write them in any format",
		Long: `Merge saved JSON reports into the one that a single scan would have given, narrow it if asked to, and write it
in any format. A FILE of - is standard input. Rules apply only to the findings that come from a baseline: the others
were judged when they were scanned.

` + exitCodesHelp,
		Example: `  driftscan report drift.json -o html=drift.html
  driftscan report drift.json -l team=shop --min-severity high --send slack="$SHOP_WEBHOOK"
  driftscan report shard-*.json --baseline fleet.json -o json=fleet.json -o sarif=runs/`,
		Args: withUsage(cobra.MinimumNArgs(1)),
		RunE: f.run,
	}

	cmd.Flags().SortFlags = false
	f.narrow.register(cmd)
	f.delivery.register(cmd)
	f.rules.register(cmd)
	f.redact.register(cmd)
	return cmd
}

func (f *reportFlags) run(cmd *cobra.Command, paths []string) error {
	narrowing, err := f.narrow.parse(cmd)
	if err != nil {
		return err
	}
	set, err := f.rules.load(cmd)
	if err != nil {
		return err
	}

	// A part of a report must not take the place of the whole.
	inputs := f.rules.inputs()
	for _, path := range paths {
		inputs = append(inputs, input{path: path, role: "a report to merge", replaceableByJSON: narrowing == nil})
	}
	delivery, err := f.delivery.prepare(cmd, set, inputs)
	if err != nil {
		return err
	}
	delivery.narrowing = narrowing

	merged, err := f.readAndMerge(cmd, paths, set, &delivery.guard)
	if err != nil {
		return err
	}
	if err := refuseBaselineLoss(merged, delivery); err != nil {
		return err
	}
	if err := delivery.refuseLosingHistory(maskingOf(merged.Unmasked, merged.Strict)); err != nil {
		return err
	}

	// The history stays in the reports that were read, so the next run may write over this copy of it.
	isCopy := f.delivery.baseline == "" && len(delivery.replacements) == 0
	merged.Derived = isCopy && merged.Summary.Baseline != nil
	return delivery.deliver(cmd, merged)
}

// refuseBaselineLoss returns an error if the report would replace a baseline that is newer or holds more, or a history
// with that of another file.
func refuseBaselineLoss(r *report.Report, d *delivery) error {
	file := input{path: d.flags.baseline}
	replacesBaseline := func(o output) bool { return file.isChangedBy(o, nil) }
	replacesInput := func(o output) bool { return !replacesBaseline(o) }
	if file.path != "" && r.Summary.Baseline != nil && slices.ContainsFunc(d.replacements, replacesInput) {
		return fmt.Errorf("the report has a history of its own, and would replace it with that of %s; "+
			"leave --baseline out, or write to another file", file.path)
	}
	if d.baseline == nil || !slices.ContainsFunc(d.replacements, replacesBaseline) {
		return nil
	}

	if d.baseline.StartedAt.After(r.StartedAt) {
		return fmt.Errorf("the report is older than the baseline %s, and would replace it; give tonight's reports", file.path)
	}

	losesPartOf := func(cluster report.Cluster) bool { return !d.narrowing.Keeps(cluster) }
	if d.narrowing != nil && slices.ContainsFunc(d.baseline.Clusters, losesPartOf) {
		return fmt.Errorf("the narrowed report would replace the baseline %s, which holds more; "+
			"give this part a baseline of its own", file.path)
	}
	return nil
}

// readAndMerge reads the reports, masks each by today's rules, and merges them into one.
func (f *reportFlags) readAndMerge(cmd *cobra.Command, paths []string, set *rules.Set, guard *historyGuard) (*report.Report, error) {
	var reports []*report.Report
	for _, path := range paths {
		r, err := guard.readReport(cmd, path)
		if err != nil {
			return nil, err
		}
		reports = append(reports, r)
		if r.Rules.Digest != reports[0].Rules.Digest {
			warn(cmd, "%s and %s were made under different rules", paths[0], path)
		}

		// A report that was asked for unmasked stays so, unless the flag says otherwise.
		if !r.Unmasked || cmd.Flags().Changed("redact") {
			scanner.Mask(r, set, f.redact.mode())
		}
	}
	return report.Merge(reports...)
}
