package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/scanner/preview/result"
)

// gateConditions holds the words of a preview's --fail-on.
var gateConditions = map[string]func(*result.Preview) bool{
	"refusal":     func(p *result.Preview) bool { return len(p.Refusals) > 0 },
	"overwritten": (*result.Preview).Overwrites,
	"change":      func(p *result.Preview) bool { return p.Changed },
}

// previewGateFlags turn previews into an exit code.
type previewGateFlags struct {
	failOn           []string
	detailedExitCode bool
}

func (f *previewGateFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.failOn, "fail-on", nil, "exit with 2 on these `conditions`, with commas between them: refusal, overwritten, change")
	flags.BoolVar(&f.detailedExitCode, "detailed-exitcode", false, "exit with 2 if anything changes")
}

func (f *previewGateFlags) check(cmd *cobra.Command) error {
	// An unset shell variable must not open the gate.
	if cmd.Flags().Changed("fail-on") && len(f.failOn) == 0 {
		return errors.New("--fail-on is empty; give it a value, or leave it out")
	}
	for _, word := range f.failOn {
		if gateConditions[word] == nil {
			return fmt.Errorf("--fail-on takes refusal, overwritten and change, not %q", word)
		}
	}
	return nil
}

// exit returns the outcome of a command that has written its previews.
func (f *previewGateFlags) exit(isComplete bool, previews ...*result.Preview) error {
	words := f.failOn
	if f.detailedExitCode {
		words = append(slices.Clip(words), "change")
	}
	switch {
	case !isComplete:
		return exitIncomplete
	case slices.ContainsFunc(words, func(word string) bool { return slices.ContainsFunc(previews, gateConditions[word]) }):
		return exitDrift
	default:
		return nil
	}
}
