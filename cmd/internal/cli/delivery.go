package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/rules"
	"github.com/driftscan/driftscan/scanner"
)

const exitCodesHelp = `Exit codes:
  0  complete, with nothing at or above --fail-on
  1  no report: bad usage, no cluster could be read, or an output could not be written or sent
  2  complete, with findings at or above --fail-on
  3  incomplete: the report is written, but something could not be checked`

// deliveryFlags say what becomes of a report.
type deliveryFlags struct {
	outputs, shipments []string
	layout             layoutFlags
	gate               gateFlags
	baseline           string
	keepHistory        days
	audit              auditFlag
}

func (f *deliveryFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.outputs, "output", "o", []string{"text"},
		"`FORMAT[=FILE]` to write (repeatable): "+strings.Join(formatNames, ", ")+"; sarif=FOLDER/ writes a file for each cluster")
	flags.StringArrayVar(&f.shipments, "send", nil, "deliver `FORMAT=URL` over HTTP (repeatable): prometheus by PUT, and the others by POST")
	f.gate.register(cmd)
	flags.StringVar(&f.baseline, "baseline", "", "earlier JSON report `file`; only new, changed and critical findings then count for --fail-on")
	f.keepHistory = days(report.DefaultRetention)
	flags.Var(&f.keepHistory, "keep-history", "with a baseline, keep ended findings for this long")
	f.audit.register(cmd)
	f.layout.register(cmd)
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formatNames, cobra.ShellCompDirectiveNoFileComp))
}

// delivery is deliveryFlags once they are known to work.
type delivery struct {
	flags     *deliveryFlags
	outputs   []output
	shipments []shipment
	// replacing holds the outputs that take the place of the baseline, or of another report that was read.
	replacing []output
	rules     *rules.Set
	// baseline is nil without the flag, and on the first night. narrowing is nil if the whole report is delivered.
	baseline  *report.Report
	narrowing *report.Narrowing
}

// prepare finds out before the scan what would go wrong after it. inputs are the command's own, besides the baseline.
func (f *deliveryFlags) prepare(cmd *cobra.Command, set *rules.Set, inputs []input) (d delivery, err error) {
	d = delivery{flags: f, rules: set}
	inputs = append(inputs, input{path: f.baseline, role: "the baseline", isReport: true})
	if err := cmp.Or(f.gate.check(), f.layout.check(), f.audit.check(inputs)); err != nil {
		return d, err
	}
	inputs = append(inputs, inputsAs("the audit log", f.audit.paths...)...)
	// Whoever fails a run on info findings needs to see them.
	f.layout.showInfo = f.layout.showInfo || f.gate.threshold() == report.Info

	if d.shipments, err = parseShipments(f.shipments); err != nil {
		return d, err
	}
	for i := range d.shipments {
		d.shipments[i].layout = f.layout
	}

	outputs, err := parseOutputs(f.outputs, false)
	if err != nil {
		return d, err
	}
	if err := refuseReplacing(cmd, outputs, inputs); err != nil {
		return d, err
	}
	for _, o := range outputs {
		o.layout = f.layout
		if slices.ContainsFunc(inputs, func(in input) bool { return in.holds(cmd.InOrStdin(), o.path) }) {
			d.replacing = append(d.replacing, o)
		} else {
			d.outputs = append(d.outputs, o)
		}
	}
	if f.baseline == "" {
		if cmd.Flags().Changed("fail-after") && cmd.Name() == "scan" {
			warn(cmd, "--fail-after does nothing without --baseline, where every finding counts")
		}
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

// deliver completes a report, writes and sends every output that it can, and returns the exit code.
func (d delivery) deliver(cmd *cobra.Command, r *report.Report) error {
	// A scan that has run out of time, or was interrupted, still has its report delivered.
	ctx := context.WithoutCancel(cmd.Context())
	if err := d.complete(ctx, cmd, r); err != nil {
		return err
	}
	if err := d.write(ctx, cmd, r); err != nil {
		return err
	}
	return d.flags.gate.outcome(cmd, r, *cmp.Or(d.narrowing, &report.Narrowing{}))
}

// complete adds what the baseline and the audit log know, and then narrows the report.
func (d delivery) complete(ctx context.Context, cmd *cobra.Command, r *report.Report) error {
	hasBaseline := d.flags.baseline != ""
	if hasBaseline {
		d.maskBaseline(r)
		r.ApplyBaseline(d.baseline)
	}
	if hasBaseline || cmd.Flags().Changed("keep-history") {
		r.Forget(time.Duration(d.flags.keepHistory))
	}

	d.rules.IgnoreStale(r, true)
	for _, rule := range d.rules.List() {
		if !rule.Builtin && slices.Contains(r.Rules.Unused, rule.ID) {
			warn(cmd, "rule %s matched nothing (%s)", rule.ID, cmp.Or(rule.Summary, rule.Section))
		}
	}

	if d.narrowing != nil {
		r.Narrow(*d.narrowing)
		if empty := emptyScopes(r, *d.narrowing); len(empty) > 0 && !d.flags.gate.failOnEmpty {
			warn(cmd, "the report has no release in %s; --fail-on-empty makes that fail", strings.Join(empty, ", "))
		}
	}
	return d.flags.audit.attribute(ctx, cmd, r, d.baseline)
}

// maskBaseline masks the baseline by today's rules and as the report is, since its findings come back as stale or resolved.
func (d delivery) maskBaseline(r *report.Report) {
	// ApplyBaseline itself drops the values of a baseline that was not masked.
	if d.baseline == nil || r.Unmasked || d.baseline.Unmasked {
		return
	}
	scanner.Mask(d.baseline, d.rules, new(redactFlag{isStrict: r.Strict}).mode())
}

// write replaces the baseline last, and only if all else was written and sent. Otherwise the next run would take for known
// the drift that this one failed to deliver.
func (d delivery) write(ctx context.Context, cmd *cobra.Command, r *report.Report) error {
	write := func(o output) error { return o.write(cmd.OutOrStdout(), r) }
	err := writeAll(d.outputs, write)
	for _, s := range d.shipments {
		err = errors.Join(err, s.deliver(ctx, r))
	}
	if err == nil {
		return writeAll(d.replacing, write)
	}

	for _, o := range d.replacing {
		say(cmd, "%s is left as it was, since another output could not be written or sent", o.path)
	}
	return err
}
