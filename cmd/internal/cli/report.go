package cli

import (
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
were judged when they were scanned. With --baseline, several deploys of a release between two scans are one event, and
nothing tells whether a deploy adopted or overwrote a change: only 'scan --baseline' reads that.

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
	f.delivery.announceFailures(cmd, func() []string { return f.narrow.Clusters })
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
	if err := delivery.guardMerged(merged); err != nil {
		return err
	}

	// The history stays in the reports that were read, so the next run may write over this copy of it.
	isCopy := f.delivery.baseline == "" && len(delivery.replacements) == 0
	merged.Derived = isCopy && merged.Summary.Baseline != nil
	return delivery.deliver(cmd, merged)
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
