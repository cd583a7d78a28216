package cli

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/prometheus"
	"github.com/driftscan/driftscan/report/slack"
	"github.com/driftscan/driftscan/report/text"
)

// layoutFlags hold the settings that each concern only one format.
type layoutFlags struct {
	// These are for text. showIgnored has no flag here: scan copies it from its own --show-ignored.
	showInfo     bool
	showCommands bool
	showIgnored  bool

	sarifLocations string
	metricLabels   []string
	// chat has no flags here either: deliveryFlags fill it in.
	chat slack.Options
}

// The values of --sarif-locations.
const (
	locateBySource = "source"
	locateByID     = "id"
)

func (f *layoutFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.showCommands, "show-commands", false, "print each fix's whole command in the text output")
	flags.BoolVar(&f.showInfo, "show-info", false,
		"list each info finding in the text output, in place of a line for each author")
	flags.StringVar(&f.sarifLocations, "sarif-locations", locateBySource,
		"the `place` of a SARIF result: source, the finding's line if it has one, "+
			"or id, a made-up path of its own, which GitLab needs")
	completeWith(cmd, "sarif-locations", locateBySource, locateByID)
	flags.StringSliceVar(&f.metricLabels, "metric-label", nil,
		"put the release's label of this `key` on its metrics, as label_KEY (repeatable)")
}

func (f *layoutFlags) validate() error {
	if f.sarifLocations != locateBySource && f.sarifLocations != locateByID {
		return fmt.Errorf("--sarif-locations takes %s or %s, not %q", locateBySource, locateByID, f.sarifLocations)
	}

	// Writing an empty report is how to ask the format whether it accepts the labels.
	if err := prometheus.Write(io.Discard, &report.Report{}, f.metricLabels...); err != nil {
		return fmt.Errorf("--metric-label: %w", err)
	}
	return nil
}

// forText returns the options for a text report that goes to w.
func (f *layoutFlags) forText(w io.Writer) text.Options {
	return text.Options{Color: wantsColor(w), ShowInfo: f.showInfo, ShowCommands: f.showCommands, ShowIgnored: f.showIgnored}
}

// forSARIF returns the report to write as SARIF. With --sarif-locations=id that is a copy whose findings have no source
// line, so that each result gets a path of its own. GitLab merges the results that share a rule, a file and a line.
func (f *layoutFlags) forSARIF(r *report.Report) *report.Report {
	if f.sarifLocations != locateByID {
		return r
	}

	copied := *r
	copied.Findings = slices.Clone(r.Findings)
	for i := range copied.Findings {
		copied.Findings[i].Source = nil
	}
	return &copied
}
