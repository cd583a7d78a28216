package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/slack"
	"github.com/driftscan/driftscan/report/text"
	"github.com/driftscan/driftscan/rules"
	"github.com/driftscan/driftscan/scanner"
)

// deliveryFlags say what becomes of a report: its baseline, its outputs and its exit code. scan and report share them.
type deliveryFlags struct {
	outputs     []string
	receivers   []string
	reportURL   string
	layout      layoutFlags
	gate        gateFlags
	baseline    string
	keepHistory longDuration
	maskHistory bool
	rebuilt     []string
	audit       auditFlag
}

func (f *deliveryFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	formats := reportFormatNames()

	flags.StringArrayVarP(&f.outputs, "output", "o", []string{"text"},
		"`FORMAT[=FILE]` to write (repeatable): "+strings.Join(formats, ", ")+"; sarif=FOLDER/ writes a file for each cluster")
	completeWith(cmd, "output", formats...)
	flags.StringArrayVar(&f.receivers, "send", nil,
		"deliver `FORMAT=URL` over HTTP (repeatable); slack is silent only if all is well")
	flags.StringVar(&f.reportURL, "report-url", "", "the `URL` of the report or its job, to which slack's message links")
	f.gate.register(cmd)

	flags.StringVar(&f.baseline, "baseline", "",
		"earlier JSON report `file`; only new, changed and critical findings then count for --fail-on")
	f.keepHistory = longDuration(report.DefaultRetention)
	flags.Var(&f.keepHistory, "keep-history", "with a baseline, keep ended findings for this long")
	flags.BoolVar(&f.maskHistory, "mask-history", false, "replace a baseline even if this run masks more than that one")
	flags.StringSliceVar(&f.rebuilt, "rebuilt", nil,
		"carry the baseline on for the rebuilt cluster with this `id`, which the refusal names (repeatable)")

	f.audit.register(cmd)
	f.layout.register(cmd)
}

// delivery is what deliveryFlags ask for, parsed and checked.
type delivery struct {
	flags *deliveryFlags
	rules *rules.Set

	// outputs holds those that replace no input. replacements holds those that take the place of the baseline, or of
	// another report that was read.
	outputs      []output
	replacements []output
	receivers    []receiver
	guard        historyGuard

	// baseline is nil without the flag, or if its file does not exist yet.
	baseline *report.Report
	// narrowing is nil if the whole report is delivered.
	narrowing *report.Narrowing
}

// prepare checks the flags and reads the baseline, so that what would fail after a long scan fails before it. inputs
// holds the files that the command reads, apart from those that these flags name.
func (f *deliveryFlags) prepare(cmd *cobra.Command, set *rules.Set, inputs []input) (*delivery, error) {
	inputs = append(inputs, input{path: f.baseline, role: "the baseline", replaceableByJSON: true})
	if err := cmp.Or(f.gate.validate(), f.layout.validate(), f.audit.validate(inputs)); err != nil {
		return nil, err
	}
	inputs = append(inputs, inputsAs("the audit log", f.audit.paths...)...)

	// Whoever fails a run on info findings needs to see them.
	if f.gate.threshold() == report.Info {
		f.layout.showInfo = true
	}

	var err error
	f.layout.chat, err = f.chatOptions(cmd.Flags().Changed("fail-after"))
	if err != nil {
		return nil, err
	}

	d := &delivery{flags: f, rules: set, guard: historyGuard{mayMaskMore: f.maskHistory}}
	for i, value := range f.receivers {
		to, err := parseReceiver(i, value)
		if err != nil {
			return nil, err
		}
		d.receivers = append(d.receivers, to)
	}
	if err := d.prepareOutputs(cmd, inputs); err != nil {
		return nil, err
	}

	if f.baseline != "" {
		if err := d.readBaseline(cmd); err != nil {
			return nil, err
		}
	} else if cmd.Flags().Changed("fail-after") && cmd.Name() == "scan" {
		// A saved report can have had its baseline applied already, so this is no mistake for the command report.
		warn(cmd, "--fail-after does nothing without --baseline, where every finding counts")
	}
	return d, nil
}

// chatOptions returns the options by which chat hears of all that fails the run.
func (f *deliveryFlags) chatOptions(failsWhenOld bool) (slack.Options, error) {
	const maxLinkBytes = 1000
	link, err := url.Parse(strings.TrimSpace(f.reportURL))
	isLink := err == nil && link.Host != "" && link.User == nil && (link.Scheme == "http" || link.Scheme == "https")
	if f.reportURL != "" && (!isLink || len(f.reportURL) > maxLinkBytes) {
		return slack.Options{}, fmt.Errorf("--report-url takes an http or https URL of up to %d bytes, with no user or password", maxLinkBytes)
	}

	options := slack.Options{Link: link.String(), FailOn: f.gate.threshold()}
	if failsWhenOld {
		options.FailAfter = new(time.Duration(f.gate.failAfter))
	}
	return options, nil
}

// prepareOutputs parses the values of -o, and sorts them into outputs and replacements.
func (d *delivery) prepareOutputs(cmd *cobra.Command, inputs []input) error {
	outputs, err := parseOutputs(d.flags.outputs, reportFormatNames(), &d.guard)
	if err != nil {
		return err
	}
	if err := refuseReplacing(cmd, outputs, inputs); err != nil {
		return err
	}

	for _, o := range outputs {
		if slices.ContainsFunc(inputs, func(in input) bool { return in.isChangedBy(o, cmd.InOrStdin()) }) {
			d.replacements = append(d.replacements, o)
		} else {
			d.outputs = append(d.outputs, o)
		}
	}
	return nil
}

// readBaseline reads the file of --baseline. That it does not exist is only a warning, so that the first run of a job can
// be the same command as every later one.
func (d *delivery) readBaseline(cmd *cobra.Command) error {
	baseline, err := d.guard.readReport(cmd, d.flags.baseline)
	if errors.Is(err, fs.ErrNotExist) {
		warn(cmd, "the baseline %s does not exist yet, so every finding is new", d.flags.baseline)
		return nil
	}

	d.baseline = baseline
	return err
}

// deliver completes a report, and writes and sends every output that it can. If all succeed, it returns the exitCode.
// If all outputs are files, it gives the verdict on standard error, so that no job fails with an empty log.
func (d *delivery) deliver(cmd *cobra.Command, r *report.Report) error {
	if err := d.refuseOtherCluster(r); err != nil {
		return err
	}

	unmarkEmptyScopes(r)
	d.applyBaseline(cmd, r)
	d.warnOfUnusedRules(cmd, r)
	d.narrow(cmd, r)
	if err := d.flags.audit.attribute(cmd, r, d.baseline, d.rules); err != nil {
		return err
	}

	// Severities come last, since the audit log can raise one.
	narrowing := *cmp.Or(d.narrowing, &report.Narrowing{})
	if narrowing.MinSeverity != "" {
		r.Narrow(report.Narrowing{MinSeverity: narrowing.MinSeverity})
	}
	if d.flags.gate.failOnEmpty {
		markEmptyScopes(r, narrowing)
	}

	// A run that is out of time, or was interrupted, still has its report delivered.
	if err := d.write(context.WithoutCancel(cmd.Context()), cmd, r); err != nil {
		return err
	}
	if !slices.ContainsFunc(d.outputs, output.isStdout) {
		say(cmd, "%s", text.Verdict(r))
	}
	return d.flags.gate.outcome(cmd, r, narrowing)
}

// applyBaseline compares the report with the baseline, drops the history that is too old, and applies the ignore rules
// to the findings that only a baseline has.
func (d *delivery) applyBaseline(cmd *cobra.Command, r *report.Report) {
	hasBaseline := d.flags.baseline != ""
	if hasBaseline {
		d.maskBaseline(r)
		r.ApplyBaseline(d.baseline)
	}
	switch {
	case cmd.Flags().Changed("keep-history"):
		r.Forget(time.Duration(d.flags.keepHistory))
	case d.baseline != nil && !d.baseline.HistorySince.IsZero():
		// A run that leaves the flag out must not cut short a history that the others keep for longer.
		r.Forget(max(report.DefaultRetention, d.baseline.StartedAt.Sub(d.baseline.HistorySince)))
	}
	d.rules.IgnoreStale(r, true)
}

// maskBaseline masks the baseline by today's rules, and as strictly as the report. Its findings can come back in the
// report, as stale or resolved.
func (d *delivery) maskBaseline(r *report.Report) {
	if d.baseline == nil || r.Unmasked {
		return
	}

	redact := redactFlag{isStrict: r.Strict}
	scanner.Mask(d.baseline, d.rules, redact.mode())
}

func (d *delivery) warnOfUnusedRules(cmd *cobra.Command, r *report.Report) {
	for _, rule := range d.rules.List() {
		if !rule.Builtin && slices.Contains(r.Rules.Unused, rule.ID) {
			warn(cmd, "rule %s matched nothing (%s)", rule.ID, cmp.Or(rule.Summary, rule.Section))
		}
	}
}

// narrow cuts the report down to the releases that were asked for, if any, and warns if that is empty and may be.
func (d *delivery) narrow(cmd *cobra.Command, r *report.Report) {
	if d.narrowing == nil {
		return
	}
	ofReleases := *d.narrowing
	ofReleases.MinSeverity = ""
	r.Narrow(ofReleases)

	empty := emptyScopes(r, *d.narrowing)
	if len(empty) > 0 && !d.flags.gate.failOnEmpty {
		warn(cmd, "the report has no release in %s", strings.Join(empty, ", "))
	}
}

// write writes and sends the report. It replaces the baseline last, and only if all else succeeded. Otherwise the next
// run would count as known the drift that this one failed to deliver.
func (d *delivery) write(ctx context.Context, cmd *cobra.Command, r *report.Report) error {
	layout := &d.flags.layout
	write := func(o output) error {
		if !o.isStdout() && !isInDev(o.path) {
			defer showProgress(cmd, "Writing %s", o.path).end()
		}
		return writeReport(cmd.OutOrStdout(), o, r, layout)
	}

	failures := []error{writeAll(d.outputs, write)}
	for _, to := range d.receivers {
		line := showProgress(cmd, "Delivering %s", to.label)
		err := to.send(ctx, r, layout)
		line.end()
		if err != nil {
			failures = append(failures, fmt.Errorf("%w: %w", undeliveredError(to.label), err))
		}
	}

	if err := errors.Join(failures...); err != nil {
		for _, o := range d.replacements {
			say(cmd, "%s is left as it was, since another output could not be written or sent", o.path)
		}
		return err
	}
	return writeAll(d.replacements, write)
}
