package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/driftscan/driftscan/internal/display"
)

// say writes one line to standard error. It escapes the line, since what that quotes may come from a cluster or a file.
func say(cmd *cobra.Command, format string, args ...any) {
	cmd.PrintErrln("driftscan: " + display.Escape(fmt.Sprintf(format, args...)))
}

// warn is say for a warning.
func warn(cmd *cobra.Command, format string, args ...any) {
	say(cmd, "warning: "+format, args...)
}

// isTerminal reports whether w is a terminal that understands escape sequences.
func isTerminal(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func wantsColor(w io.Writer) bool {
	return isTerminal(w) && os.Getenv("NO_COLOR") == ""
}
