package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/scanner"
)

// This file tells chat that a run has failed, so that its silence means that all is well. A run that gets as far as a
// report needs none of it: that report's message says what was not checked.

// step is a part of a command that Cobra calls.
type step = func(*cobra.Command, []string) error

// patience is how long a run may take to end after a signal, before chat is told that it has not. Kubernetes kills it after 30 s.
const patience = 10 * time.Second

// errStuck is what chat is then told.
var errStuck = errors.New("it was told to stop, and has not ended; something that it reads or writes does not answer")

// announceFailures has chat told of any failure that follows the reading of cmd's flags. subjects names what the run is to check.
func (f *deliveryFlags) announceFailures(cmd *cobra.Command, subjects func() []string) {
	n := notice{flags: f, subjects: subjects, patience: patience}
	if cmd.Args != nil {
		cmd.Args = n.around(cmd.Args)
	}
	cmd.PersistentPreRunE = n.around(refuseEmptyFlags)
	cmd.RunE = n.around(cmd.RunE)
}

// notice is the message on a failure of one command.
type notice struct {
	flags    *deliveryFlags
	subjects func() []string
	patience time.Duration
}

// around returns a step that sends the notice if the given one fails, panics, or outlasts a signal.
func (n notice) around(do step) step {
	return func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		ended := make(chan struct{})
		defer context.AfterFunc(ctx, func() {
			select {
			case <-ended:
			case <-time.After(n.patience):
				_ = n.send(ctx, errStuck) // standard error may be what does not answer
			}
		})()

		err := parallel.Guard(func() error { return do(cmd, args) })
		close(ended)
		if _, didItsWork := errors.AsType[exitCode](err); err == nil || didItsWork {
			return err
		}
		if untold := n.send(ctx, err); untold != nil {
			return fmt.Errorf("%s; %w", err.Error(), untold)
		}
		return err
	}
}

// send tells every chat of a failure, even once ctx has ended. It passes over a value of --send that is invalid, and a chat
// that has just refused the report.
func (n notice) send(ctx context.Context, failure error) error {
	var untold []error
	for i, value := range n.flags.receivers {
		to, err := parseReceiver(i, value)
		if err != nil || !to.format.isChat || errors.Is(failure, undeliveredError(to.label)) {
			continue
		}

		host, _ := os.Hostname()                 // the message can do without
		options, _ := n.flags.chatOptions(false) // and without a link that is invalid
		var body bytes.Buffer
		_ = options.WriteFailure(&body, n.subjects(), host, forChat(failure)) // memory can always be written
		if err := to.post(context.WithoutCancel(ctx), body.Bytes()); err != nil {
			untold = append(untold, fmt.Errorf("%s was not told: %w", to.label, err))
		}
	}
	return errors.Join(untold...)
}

// address matches a URL, and captures its scheme and its host. The rest of one can be a credential.
var address = regexp.MustCompile(`(\w+://)(?:\S*@)?([\w.:\[\]-]*[\w\]])?(?:[^\s"]*[^\s":])?`)

// forChat returns an error's text with more hidden than a log needs, since a chat has more readers. An error can quote a
// server, a file or an argument.
func forChat(failure error) string {
	var lines []string
	for line := range strings.Lines(failure.Error()) {
		lines = append(lines, scanner.MaskError(address.ReplaceAllString(line, "$1$2")))
	}
	return strings.Join(lines, "\n")
}
