package cli

import (
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/scanner"
)

var errTargetAlone = errors.New("--target is for the Terraform resources of --desired; give that too, or leave it out")

// desiredFlags name the files that hold the desired state.
type desiredFlags struct {
	files    []string
	targets  []string
	download bool
}

func (f *desiredFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.files, "desired", nil,
		"`file` of the releases that should be installed: a helmfile, or Terraform's state or plan as JSON; "+
			"- for standard input (repeatable)")
	f.registerTargets(cmd)
	flags.BoolVar(&f.download, "download-charts", false,
		"download the charts of --desired that are not local, to render them")
}

func (f *desiredFlags) registerTargets(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.targets, "target", nil,
		"take only the Terraform resources at this `address` from --desired, such as module.eu (repeatable)")
}

func (f *desiredFlags) isGiven() bool {
	return len(f.files) > 0
}

// read returns the desired state, or nil without --desired. otherPaths holds the command's other inputs, since only one
// can be standard input.
func (f *desiredFlags) read(cmd *cobra.Command, otherPaths ...string) (*scanner.Desired, error) {
	switch {
	case !f.isGiven() && f.download:
		return nil, errors.New("--download-charts is for the charts of --desired; give that too, or leave it out")
	case !f.isGiven() && len(f.targets) > 0:
		return nil, errTargetAlone
	case slices.Contains(f.targets, ""):
		return nil, emptyFlagError("target")
	case !f.isGiven():
		return nil, nil //nolint:nilnil // a scan needs no desired state
	case slices.Contains(f.files, "-") && slices.Contains(otherPaths, "-"):
		return nil, errors.New("--desired and another flag would both read standard input; give one of them a file")
	}

	var stdin io.Reader
	if slices.Contains(f.files, "-") {
		stdin = standardInput(cmd)
	}
	defer showProgress(cmd, "Reading the desired state").end()
	return scanner.ReadDesiredTargets(stdin, f.targets, f.files...)
}

// desiredInputs returns the files and charts of a desired state, which can be nil.
func desiredInputs(state *scanner.Desired) []input {
	if state == nil {
		return nil
	}
	return inputsAs("a part of the desired state", state.Paths()...)
}
