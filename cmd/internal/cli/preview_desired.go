package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/scanner/preview"
)

// perReleaseFlags holds the flags that give a release its values and its chart. With --desired, its entry does that.
var perReleaseFlags = []string{
	"values", "set", "set-string", "set-file", "set-json", "set-literal",
	"reuse-values", "reset-values", "reset-then-reuse-values",
	"version", "devel", "repo", "username", "password", "pass-credentials",
	"ca-file", "cert-file", "key-file", "insecure-skip-tls-verify", "plain-http",
}

// runDesired previews the releases of --desired that have one of the names, or all of them if there are no names.
func (f *previewFlags) runDesired(cmd *cobra.Command, options preview.Options, names []string) error {
	for _, flag := range perReleaseFlags {
		if cmd.Flags().Changed(flag) {
			return fmt.Errorf("--%s does not go with --desired, whose entries give each release its chart and values; "+
				"leave one out", flag)
		}
	}

	if _, _, err := splitReleases(names, f.target.namespace); err != nil {
		return err
	}

	var otherPaths []string
	for _, in := range f.target.inputs() {
		otherPaths = append(otherPaths, in.path)
	}
	desired, err := f.desired.read(cmd, otherPaths...)
	if err != nil {
		return err
	}

	target, outputs, err := f.target.resolve(cmd, "", desiredInputs(desired)...)
	if err != nil {
		return err
	}
	options.Target = target

	line := showProgress(cmd, "Finding releases")
	options.Progress = func(p preview.Progress) {
		if p.Loading > 0 {
			line.set("Previewed %d of %d releases, and fetching charts", p.Done, p.Total)
		} else {
			line.set("Previewed %d of %d releases", p.Done, p.Total)
		}
	}
	upgrades, err := preview.UpgradeAll(cmd.Context(), options, desired, names...)
	line.end()
	if err != nil {
		return err
	}
	if err := writeResult(cmd.OutOrStdout(), outputs, upgrades); err != nil {
		return err
	}
	return f.gate.outcome(cmd, outputs, upgrades.Complete, upgrades.Releases...)
}
