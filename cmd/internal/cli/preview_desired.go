package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/scanner/preview"
)

// entryFlags are those whose place an entry of --desired takes.
var entryFlags = []string{
	"values", "set", "set-string", "set-file", "set-json", "set-literal", "reuse-values", "reset-values", "reset-then-reuse-values",
	"version", "devel", "repo", "username", "password", "pass-credentials", "ca-file", "cert-file", "key-file",
	"insecure-skip-tls-verify", "plain-http",
}

// runDesired previews the releases of --desired that have one of some names, or all of them.
func (f *previewFlags) runDesired(cmd *cobra.Command, options preview.Options, names []string) error {
	for _, name := range entryFlags {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s does not go with --desired, whose entries give each release its chart and values; leave one out", name)
		}
	}
	var others []string
	for _, in := range f.target.inputs() {
		others = append(others, in.path)
	}
	state, err := f.desired.read(cmd, others...)
	if err != nil {
		return err
	}
	options.Target, err = f.target.resolve(cmd, "", desiredInputs(state)...)
	if err != nil {
		return err
	}

	found, err := preview.UpgradeAll(cmd.Context(), options, state, names...)
	if err != nil {
		return err
	}
	if err := writeResult(cmd.OutOrStdout(), f.target.outputs, found); err != nil {
		return err
	}
	return f.gate.exit(found.Complete, found.Releases...)
}
