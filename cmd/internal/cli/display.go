package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/scanner"
)

// displayFlags say how much of a value is shown.
type displayFlags struct {
	// context is the number of unchanged lines around a change in a diff.
	context            int
	showSecrets        bool
	showSecretsDecoded bool
	redact             redactFlag
}

func (f *displayFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVar(&f.context, "context", scanner.DefaultDiffContext, "`lines` of context in a diff")
	f.redact.register(cmd)
	flags.BoolVar(&f.showSecrets, "show-secrets", false, "mask nothing; a Secret's data stays in base64")
	flags.BoolVar(&f.showSecretsDecoded, "show-secrets-decoded", false, "mask nothing, and decode a Secret's data")
}

// secrets returns how the scanner is to mask values.
func (f *displayFlags) secrets() (scanner.Secrets, error) {
	switch {
	case f.isUnmasked() && f.redact.isStrict:
		return 0, errors.New("--redact strict and --show-secrets exclude each other; give one")
	case f.showSecretsDecoded:
		return scanner.ShowSecretsDecoded, nil
	case f.showSecrets:
		return scanner.ShowSecrets, nil
	default:
		return f.redact.mode(), nil
	}
}

func (f *displayFlags) isUnmasked() bool {
	return f.showSecrets || f.showSecretsDecoded
}

// redactFlag is the pflag.Value of --redact.
type redactFlag struct{ isStrict bool }

func (f *redactFlag) register(cmd *cobra.Command) {
	cmd.Flags().Var(f, "redact", "default hides secrets and random-looking tokens; strict shows only what is known to be harmless")
	cmd.Flag("redact").DefValue = "" // or the help says "(default default)"
	completeWith(cmd, "redact", "default", "strict")
}

func (f *redactFlag) mode() scanner.Secrets {
	if f.isStrict {
		return scanner.RedactStrict
	}
	return scanner.MaskSecrets
}

func (f *redactFlag) Set(text string) error {
	if text != "default" && text != "strict" {
		return errors.New("choose default or strict")
	}
	f.isStrict = text == "strict"
	return nil
}

func (f *redactFlag) String() string {
	if f.isStrict {
		return "strict"
	}
	return "default"
}

func (*redactFlag) Type() string { return "mode" }
