package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/rules"
	"github.com/driftscan/driftscan/scanner"
)

const exitCodesHelp = `Exit codes:
  0  complete, with nothing at or above --fail-on
  1  no report: bad usage, no cluster could be read, or an output could not be written
  2  complete, with findings at or above --fail-on
  3  incomplete: the report is written, but something could not be checked`

// deliveryFlags say what becomes of a report.
type deliveryFlags struct {
	outputs          []string
	failOn, baseline string
	showInfo         bool
	sarifLocations   string
}

// The values of --sarif-locations.
const (
	locateBySource = "source"
	locateByID     = "id"
)

func (f *deliveryFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.outputs, "output", "o", []string{"text"},
		"`FORMAT[=FILE]` to write (repeatable): "+strings.Join(formatNames, ", ")+"; sarif=FOLDER/ writes a file for each cluster")
	flags.StringVar(&f.failOn, "fail-on", string(report.Low), "exit 2 for findings of this `severity` or above: "+strings.Join(thresholds(), ", "))
	flags.StringVar(&f.baseline, "baseline", "", "earlier JSON report `file`; only new, changed and critical findings then count for --fail-on")
	flags.BoolVar(&f.showInfo, "show-info", false, "list each info finding in the text output, in place of a line for each author")
	flags.StringVar(&f.sarifLocations, "sarif-locations", locateBySource,
		"the `place` of a SARIF result: source, the finding's line if it has one, or id, a made-up path of its own, which GitLab needs")
	_ = cmd.RegisterFlagCompletionFunc("sarif-locations", cobra.FixedCompletions([]string{locateBySource, locateByID}, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formatNames, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("fail-on", cobra.FixedCompletions(thresholds(), cobra.ShellCompDirectiveNoFileComp))
}

const never = "none"

func thresholds() (words []string) {
	for _, severity := range report.Severities() {
		words = append(words, string(severity))
	}
	return append(words, never)
}

// delivery is deliveryFlags once they are known to work.
type delivery struct {
	outputs []output
	// replacing holds the outputs that take the place of the baseline, or of another report that was read.
	replacing                []output
	threshold                report.Severity
	rules                    *rules.Set
	hasBaseline, showIgnored bool
	// baseline is nil on the first night.
	baseline *report.Report
}

// prepare finds out before the scan what would go wrong after it. inputs are the command's own, besides the baseline.
func (f *deliveryFlags) prepare(cmd *cobra.Command, set *rules.Set, inputs []input) (d delivery, err error) {
	d = delivery{rules: set, threshold: report.Severity(strings.ToLower(f.failOn)), hasBaseline: f.baseline != ""}
	if d.threshold != never && d.threshold.Rank() < 0 {
		return d, fmt.Errorf("unknown severity %q for --fail-on; choose one of %s", f.failOn, strings.Join(thresholds(), ", "))
	}
	if f.sarifLocations != locateBySource && f.sarifLocations != locateByID {
		return d, fmt.Errorf("--sarif-locations takes %s or %s, not %q", locateBySource, locateByID, f.sarifLocations)
	}

	outputs, err := parseOutputs(f.outputs, false)
	if err != nil {
		return d, err
	}
	baseline := input{path: f.baseline, role: "the baseline", isReport: true}
	inputs = append(inputs, baseline)
	if err := refuseReplacing(cmd, outputs, inputs); err != nil {
		return d, err
	}
	for _, o := range outputs {
		// Whoever fails a run on info findings needs to see them.
		o.showInfo = f.showInfo || d.threshold == report.Info
		o.omitsSources = o.format == "sarif" && f.sarifLocations == locateByID
		if slices.ContainsFunc(inputs, func(in input) bool { return in.holds(cmd.InOrStdin(), o.path) }) {
			d.replacing = append(d.replacing, o)
		} else {
			d.outputs = append(d.outputs, o)
		}
	}
	if !d.hasBaseline {
		return d, nil
	}

	d.baseline, err = readReport(cmd, f.baseline)
	if errors.Is(err, fs.ErrNotExist) {
		warn(cmd, "the baseline %s does not exist yet, so every finding is new", f.baseline)
		return d, nil
	}
	return d, err
}

func readReport(cmd *cobra.Command, path string) (*report.Report, error) {
	var from io.Reader
	if path == "-" {
		from = standardInput(cmd)
	} else {
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read the report: %w", err)
		}
		defer file.Close()
		from = file
	}
	r, err := report.Read(from)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

// deliver writes every output that it can, and returns the exit code.
func (d delivery) deliver(cmd *cobra.Command, r *report.Report) error {
	if d.hasBaseline {
		d.maskBaseline(r)
		r.ApplyBaseline(d.baseline)
	}
	d.rules.IgnoreStale(r, d.showIgnored)
	for _, rule := range d.rules.List() {
		if !rule.Builtin && slices.Contains(r.Rules.Unused, rule.ID) {
			warn(cmd, "rule %s matched nothing (%s)", rule.ID, cmp.Or(rule.Summary, rule.Section))
		}
	}

	switch err := d.write(cmd, r); {
	case err != nil:
		return err
	case !r.Complete:
		say(cmd, "the scan is incomplete; errors in the report: %d", len(r.Errors))
		return exitIncomplete
	case d.threshold != never && r.Fails(d.threshold):
		return exitDrift
	default:
		return exitClean
	}
}

// maskBaseline masks the baseline by today's rules and as the report is, since its findings come back as stale or resolved.
func (d delivery) maskBaseline(r *report.Report) {
	// ApplyBaseline itself drops the values of a baseline that was not masked.
	if d.baseline == nil || r.Unmasked || d.baseline.Unmasked {
		return
	}
	scanner.Mask(d.baseline, d.rules, new(redactFlag{isStrict: r.Strict}).mode())
}

// write replaces the baseline last, and only if all else was written. Otherwise the next run would take for known the
// drift that this one failed to deliver.
func (d delivery) write(cmd *cobra.Command, r *report.Report) error {
	write := func(o output) error { return o.write(cmd.OutOrStdout(), r) }
	err := writeAll(d.outputs, write)
	if err == nil {
		return writeAll(d.replacing, write)
	}
	for _, o := range d.replacing {
		say(cmd, "%s is left as it was, since another output could not be written", o.path)
	}
	return err
}
