package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"strings"
	"sync"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
)

// exitCode is the outcome of a command that did its work. A command returns it as its error, and Run prints nothing
// for it.
type exitCode int //nolint:errname // it travels as an error, but is none

// The exit codes. exitCodesHelp explains them to users.
//
//nolint:errname // as above
const (
	exitClean exitCode = iota
	exitFailed
	exitDrift
	exitIncomplete
)

func (c exitCode) Error() string {
	return fmt.Sprintf("exit code %d", int(c))
}

const exitCodesHelp = `Exit codes:
  0  complete, with nothing at or above --fail-on
  1  no report: bad usage, no cluster could be read, an output could not be written or sent, or a history would be lost
  2  complete, with findings at or above --fail-on
  3  incomplete: the report is written, but something could not be checked, or no release was found`

// silenceLibraries turns off the logs of the libraries. It does so once, since klog's logger has no lock.
var silenceLibraries = sync.OnceFunc(func() {
	// client-go logs on its own, in a form that would break into our messages.
	klog.SetLogger(logr.Discard())
	// Helm's SDK logs warnings that quote values, which can be secrets. See coalesceTablesFullKey in
	// https://github.com/helm/helm/blob/v3.22.1/pkg/chartutil/coalesce.go.
	log.SetOutput(io.Discard)
})

// Run runs the command that args name, and returns the exit code. args does not include the program's name.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	silenceLibraries()

	root := newRoot(stdout)
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetErr(stderr)

	err := root.ExecuteContext(ctx)
	if err == nil {
		return int(exitClean)
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	printError(root, err)
	return int(exitFailed)
}

// printError writes an error to standard error, with a line for each error that it joins. It says nothing if the only
// error is a closed pipe: whoever pipes the output into head knows that it was cut short.
func printError(cmd *cobra.Command, err error) {
	isJoined := strings.Contains(err.Error(), "\n")
	if errors.Is(err, syscall.EPIPE) && !isJoined {
		return
	}

	for line := range strings.Lines(err.Error()) {
		say(cmd, "%s", strings.TrimSpace(line))
	}
}

func newRoot(stdout io.Writer) *cobra.Command {
	root := &cobra.Command{
		Use:   "driftscan",
		Short: "Find what differs between Helm's releases and the cluster",
		Long: `driftscan compares the manifest of every Helm release with the live objects, field by field, and says what
differs, who changed it and how much it matters. It also compares releases with what helmfile, Terraform, Flux or
Argo CD should have deployed. It only reads: get and list are all that it needs.`,
		Example: `  driftscan scan
  driftscan scan -o json=drift.json -o sarif=drift.sarif`,

		// Run prints every error itself.
		SilenceErrors:      true,
		SilenceUsage:       true,
		DisableSuggestions: true,

		Args:              subcommandOnly,
		PersistentPreRunE: refuseEmptyFlags,
		RunE:              showHelp,
	}
	root.SetOut(stdout)
	root.SetFlagErrorFunc(adviseOnFlagError)
	root.AddCommand(newScan(), newAdopt(), newPreview(), newValues(), newReport(), newRules(), newVersion(root))
	for _, cmd := range root.Commands() {
		if commonFlags[cmd.Name()] != "" {
			cmd.SetUsageFunc(groupedUsage)
		}
	}

	// Cobra's own completion command cannot be run, so it answers an unknown shell with its help and exit code 0. See
	// Command.execute in https://github.com/spf13/cobra/blob/v1.10.2/command.go.
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Args = subcommandOnly
		completion.RunE = showHelp
	}
	return root
}
