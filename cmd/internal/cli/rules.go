package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/rules"
	"github.com/driftscan/driftscan/scanner"
)

func newRules() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rules",
		Short: "List, check and draft rules",
		Args:  subcommandOnly,
		RunE:  showHelp,
	}
	cmd.AddCommand(newRulesList(), newRulesCheck(), newRulesSuggest())
	return cmd
}

func newRulesList() *cobra.Command {
	var flags ruleFlags
	var format string
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the rules in force: yours, then the built-in ones",
		Example: "  driftscan rules list --rules site.yaml",
		Args:    withUsage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			set, err := flags.load(cmd)
			if err != nil {
				return err
			}
			return writeRuleList(cmd.OutOrStdout(), format, set.List())
		},
	}

	flags.register(cmd)
	cmd.Flags().StringVarP(&format, "output", "o", "text", "`format` to write: text or json")
	return cmd
}

func writeRuleList(w io.Writer, format string, entries []rules.Entry) error {
	switch format {
	case "json":
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(entries)
	case "text":
		return writeRuleTable(w, entries)
	default:
		return fmt.Errorf("unknown format %q; choose text or json", format)
	}
}

func writeRuleTable(w io.Writer, entries []rules.Entry) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SECTION\tID\tFROM\tSEVERITY\tSUMMARY")

	for _, e := range entries {
		if e.Builtin {
			e.Origin = "built-in"
		}
		if e.Expires != "" {
			e.Summary += " (until " + e.Expires + ")"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n",
			e.Section, display.Escape(e.ID), display.Escape(e.Origin), e.Severity, display.Escape(e.Summary))
	}
	return table.Flush()
}

func newRulesCheck() *cobra.Command {
	return &cobra.Command{
		Use:     "check FILE...",
		Short:   "Check rule files for mistakes, without a scan",
		Example: "  driftscan rules check .driftscan.yaml",
		Args:    withUsage(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, files []string) error {
			flags := ruleFlags{files: files}
			set, err := flags.load(cmd)
			if err != nil {
				return err
			}

			// A wide rule can be meant, so a scan does not warn of it night after night.
			warnings := len(set.Warnings())
			for _, rule := range set.All() {
				if !rule.Builtin && rule.Section == policy.SectionIgnore && rule.Match.IsWide() {
					warn(cmd, "%s: the rule names no check and no field, so it hides any drift of its objects, "+
						"except what is critical", rule.Origin)
					warnings++
				}
			}

			own := slices.DeleteFunc(set.List(), func(e rules.Entry) bool { return e.Builtin })
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "No mistakes. Rules in force: %d. Warnings: %d.\n", len(own), warnings)
			return err
		},
	}
}

func newRulesSuggest() *cobra.Command {
	return &cobra.Command{
		Use:     "suggest REPORT.json",
		Short:   "Draft ignore rules that cover a report's findings, each pinned to its change",
		Example: "  driftscan rules suggest drift.json > draft.yaml",
		Args:    withUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			saved, err := readReport(cmd, args[0], io.Discard)
			if err != nil {
				return err
			}

			// A draft is meant to be committed, and the report may have been saved unmasked.
			scanner.Mask(saved, rules.Builtin(), scanner.MaskSecrets)
			draft, err := rules.Suggest(saved)
			if err != nil {
				return err
			}

			_, err = cmd.OutOrStdout().Write(draft)
			return err
		},
	}
}
