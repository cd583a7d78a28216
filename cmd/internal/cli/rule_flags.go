package cli

import (
	"errors"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/rules"
)

// defaultRuleFile is read from the working folder if --rules is not given.
const defaultRuleFile = ".driftscan.yaml"

// ruleFlags name the user's rule files.
type ruleFlags struct {
	files []string
}

func (f *ruleFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.files, "rules", nil,
		"rule `file` (repeatable; default: "+defaultRuleFile+" in the working folder, if there is one)")
}

// inputs returns the rule files. The default one is among them even if this run does not read it, since the next may.
func (f *ruleFlags) inputs() []input {
	return inputsAs("a rule file", append([]string{defaultRuleFile}, f.files...)...)
}

// load returns the rules in force, and prints their warnings.
func (f *ruleFlags) load(cmd *cobra.Command) (*rules.Set, error) {
	files := f.files
	if len(files) == 0 && hasDefaultRuleFile() {
		files = []string{defaultRuleFile}
		say(cmd, "using the rules in %s", defaultRuleFile)
	}

	set, err := rules.Load(files...)
	if err != nil {
		return nil, err
	}
	for _, warning := range set.Warnings() {
		warn(cmd, "%s", warning)
	}
	return set, nil
}

// hasDefaultRuleFile reports whether anything may be at defaultRuleFile. A broken link counts, so that loading it fails
// and the scan does not quietly go on without the rules.
func hasDefaultRuleFile() bool {
	_, err := os.Lstat(defaultRuleFile)
	return !errors.Is(err, fs.ErrNotExist)
}
