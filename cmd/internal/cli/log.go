package cli

import (
	"log/slog"

	"github.com/spf13/cobra"
)

// verboseFlag is the value of --verbose.
type verboseFlag bool

func (f *verboseFlag) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar((*bool)(f), "verbose", false, "show each request, retry and pass on standard error")
}

// logger returns a logger that writes to standard error, or nil without the flag. What it logs needs no escaping, since
// slog's text handler quotes whatever is not plain text.
func (f *verboseFlag) logger(cmd *cobra.Command) *slog.Logger {
	if !*f {
		return nil
	}
	return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelDebug}))
}
