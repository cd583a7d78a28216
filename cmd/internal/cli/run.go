// Package cli is driftscan's command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"golang.org/x/term"
	"k8s.io/klog/v2"

	"github.com/driftscan/driftscan/internal/terminal"
)

// exitCode is the outcome of a command that did its work, and so has nothing more to say.
type exitCode int //nolint:errname // it travels as an error, but is none

//nolint:errname // as above
const (
	exitClean exitCode = iota
	exitFailed
	exitDrift
	exitIncomplete
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// Run runs one command, and returns the exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	// client-go logs on its own, in a form that would break into our messages.
	klog.SetLogger(logr.Discard())
	// Helm's SDK logs warnings that quote values.
	log.SetOutput(io.Discard)

	root := newRoot(stdout)
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	if code, ok := errors.AsType[exitCode](err); ok || err == nil {
		return int(code)
	}
	// Whoever pipes the output into head knows that it was cut short. Of several errors, each has a line.
	if errors.Is(err, syscall.EPIPE) && !strings.Contains(err.Error(), "\n") {
		return int(exitFailed)
	}
	for line := range strings.Lines(err.Error()) {
		say(root, "%s", strings.TrimSpace(line))
	}
	return int(exitFailed)
}

func newRoot(stdout io.Writer) *cobra.Command {
	root := &cobra.Command{
		Use:   "driftscan",
		Short: "Find what differs between Helm's releases and the cluster",
		Long: `driftscan compares the manifest of every Helm release with the live objects, field by field, and says what
differs, who changed it and how much it matters. It only reads: get and list are all that it needs.`,
		Example: `  driftscan scan
  driftscan scan -o json=drift.json -o sarif=drift.sarif`,
		SilenceErrors: true, SilenceUsage: true, DisableSuggestions: true,
		Args: subcommandOnly, PersistentPreRunE: refuseEmptyFlags, RunE: showHelp,
	}
	root.SetOut(stdout)
	root.SetFlagErrorFunc(explainFlag)
	root.AddCommand(newScan(), newAdopt(), newPreview(), newValues(), newReport(), newRules(), newVersion(root))
	// Cobra's own command would answer an unknown shell with its help and exit code 0.
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Args, completion.RunE = subcommandOnly, showHelp
	}
	return root
}

func showHelp(cmd *cobra.Command, _ []string) error { return cmd.Help() }

func subcommandOnly(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	cmd.SuggestionsMinimumDistance = 2
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %q?", args[0], near[0])
	}
	return fmt.Errorf("unknown command %q; see `%s --help`", args[0], cmd.CommandPath())
}

func explainFlag(cmd *cobra.Command, err error) error {
	if strings.Contains(err.Error(), `"--context"`) {
		return errors.New("--context takes a number of lines; name a cluster with --kube-context")
	}
	return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
}

// refuseEmptyFlags keeps a shell variable that is not set from changing what is scanned, or against what.
func refuseEmptyFlags(cmd *cobra.Command, _ []string) error {
	for _, name := range []string{"from", "kubeconfig", "kube-context", "cluster-name", "baseline", "selector", "desired", "finding", "audit-log", "cluster"} {
		values, err := cmd.Flags().GetStringArray(name)
		if flag := cmd.Flag(name); err != nil && flag != nil {
			values = []string{flag.Value.String()}
		}
		if cmd.Flags().Changed(name) && (len(values) == 0 || slices.Contains(values, "")) {
			return fmt.Errorf("--%s is empty; give it a value, or leave it out", name)
		}
	}
	return nil
}

// takes checks the number of arguments, and names them as the usage line does. A negative most sets no bound.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || (most >= 0 && len(args) > most) {
			return fmt.Errorf("wrong number of arguments; the usage is `%s`", cmd.UseLine())
		}
		return nil
	}
}

// say writes one line to standard error. What it quotes may come from a cluster or a file.
func say(cmd *cobra.Command, format string, args ...any) {
	cmd.PrintErrln("driftscan: " + terminal.Escape(fmt.Sprintf(format, args...)))
}

func warn(cmd *cobra.Command, format string, args ...any) { say(cmd, "warning: "+format, args...) }

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func wantsColor(w io.Writer) bool { return isTerminal(w) && os.Getenv("NO_COLOR") == "" }
