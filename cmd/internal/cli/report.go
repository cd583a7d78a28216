package cli

import (
	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner"
)

func newReport() *cobra.Command {
	var flags deliveryFlags
	var ruleFiles ruleFlags
	var redact redactFlag
	cmd := &cobra.Command{
		Use:   "report FILE...",
		Short: "Merge saved JSON reports, and write them in any format",
		Long: `Merge saved JSON reports into the one that a single scan would have given, and write it in any format.
A FILE of - is standard input. Rules apply only to the stale findings of a baseline: the others were judged
when they were scanned.

` + exitCodesHelp,
		Example: `  driftscan report drift.json -o html=drift.html
  driftscan report shard-*.json --baseline fleet.json -o json=fleet.json -o sarif=runs/`,
		Args: takes(1, -1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			set, err := ruleFiles.load(cmd)
			if err != nil {
				return err
			}
			inputs := ruleFiles.inputs()
			for _, path := range paths {
				inputs = append(inputs, input{path: path, role: "a report to merge", isReport: true})
			}
			delivery, err := flags.prepare(cmd, set, inputs)
			if err != nil {
				return err
			}
			reports := make([]*report.Report, len(paths))
			for i, path := range paths {
				if reports[i], err = readReport(cmd, path); err != nil {
					return err
				}
				if reports[i].Rules.Digest != reports[0].Rules.Digest {
					warn(cmd, "%s and %s were made under different rules", paths[0], path)
				}
			}
			// A report that was asked for unmasked stays so, unless the flag says otherwise.
			for _, r := range reports {
				if !r.Unmasked || cmd.Flags().Changed("redact") {
					scanner.Mask(r, set, redact.mode())
				}
			}
			merged, err := report.Merge(reports...)
			if err != nil {
				return err
			}
			return delivery.deliver(cmd, merged)
		},
	}
	flags.register(cmd)
	ruleFiles.register(cmd)
	redact.register(cmd)
	return cmd
}
