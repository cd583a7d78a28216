package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/cmd/internal/audit"
	"github.com/driftscan/driftscan/report"
)

// auditFlag is the value of --audit-log.
type auditFlag struct{ paths []string }

func (f *auditFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.paths, "audit-log", nil,
		"name the user of each change from the API server's audit log at this `path`: a file, a folder, or - for standard input (repeatable)")
}

// validate returns an error if a log does not exist, or if it and one of the command's other inputs are both standard
// input.
func (f *auditFlag) validate(others []input) error {
	for _, path := range f.paths {
		if path == "-" {
			if slices.ContainsFunc(others, func(in input) bool { return in.path == "-" }) {
				return errors.New("--audit-log and another input would both be read from standard input; give one of them a file")
			}
			continue
		}

		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("cannot read the audit log: %w", err)
		}
	}
	return nil
}

// attribute adds to a report's findings the users that the logs name. What it could not read becomes a warning, and a
// note in the report.
func (f *auditFlag) attribute(ctx context.Context, cmd *cobra.Command, r, baseline *report.Report) error {
	if len(f.paths) == 0 || len(r.Clusters) == 0 {
		return nil
	}

	var stdin io.Reader
	if slices.Contains(f.paths, "-") {
		stdin = cmd.InOrStdin()
	}
	read, err := audit.Attribute(ctx, r, baseline, stdin, f.paths)
	if err != nil {
		return err
	}

	var gaps []string
	if read.Events == 0 {
		gaps = append(gaps, "The audit log is empty, so it names no user.")
	}
	if read.Damaged > 0 {
		gaps = append(gaps, fmt.Sprintf("Lines of the audit log that are no event, and were skipped: %d.", read.Damaged))
	}
	if len(read.Unread) > 0 {
		gaps = append(gaps, fmt.Sprintf("Files among the audit logs that could not be read to their end: %d, such as %s.",
			len(read.Unread), read.Unread[0]))
	}

	scope := &r.Clusters[0].Scope // an audit log is that of one cluster
	for _, gap := range gaps {
		warn(cmd, "%s", gap)
		scope.Notes = append(scope.Notes, report.Note{Topic: report.TopicAuthors, Message: gap})
	}
	return nil
}
