package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/scanner/preview/result"
)

// failConditions holds the values of a preview's --fail-on, each with its test.
var failConditions = map[string]func(*result.Preview) bool{
	"refusal":     (*result.Preview).IsRefused,
	"overwritten": (*result.Preview).Overwrites,
	"change":      (*result.Preview).Changes,
}

// previewGateFlags turn previews into an exit code.
type previewGateFlags struct {
	failOn           []string
	detailedExitCode bool
}

func (f *previewGateFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.failOn, "fail-on", nil,
		"exit with 2 on these `conditions`, with commas between them: refusal, overwritten, change")
	flags.BoolVar(&f.detailedExitCode, "detailed-exitcode", false, "exit with 2 if anything changes")
}

func (f *previewGateFlags) validate(cmd *cobra.Command) error {
	// An unset shell variable must not open the gate.
	if cmd.Flags().Changed("fail-on") && len(f.failOn) == 0 {
		return emptyFlagError("fail-on")
	}

	for _, condition := range f.failOn {
		if failConditions[condition] == nil {
			return fmt.Errorf("--fail-on takes refusal, overwritten and change, not %q", condition)
		}
	}
	return nil
}

// outcome returns the exit code for the previews that a command has written. An incomplete one takes precedence over
// any condition. If all outputs are files, it gives the verdict on standard error.
func (f *previewGateFlags) outcome(cmd *cobra.Command, outputs []output, isComplete bool, previews ...*result.Preview) exitCode {
	if !slices.ContainsFunc(outputs, output.isStdout) {
		say(cmd, "preview: %s", result.Verdict(previews, isComplete))
	}
	if !isComplete {
		return exitIncomplete
	}

	conditions := slices.Clone(f.failOn)
	if f.detailedExitCode {
		conditions = append(conditions, "change")
	}
	for _, condition := range conditions {
		if slices.ContainsFunc(previews, failConditions[condition]) {
			return exitDrift
		}
	}
	return exitClean
}
