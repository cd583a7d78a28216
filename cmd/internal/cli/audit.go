package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/cmd/internal/audit"
	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/rules"
)

// auditFlag is the value of --audit-log.
type auditFlag struct{ paths []string }

func (f *auditFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.paths, "audit-log", nil,
		"name the user of each change from the audit log at this `path`, also as EKS, AKS or GKE export it: a file, a folder, or - for standard input (repeatable)")
}

// validate returns an error if a log cannot be opened, or if it and one of the command's other inputs are both standard
// input.
func (f *auditFlag) validate(others []input) error {
	for _, path := range f.paths {
		if path == "-" {
			if slices.ContainsFunc(others, func(in input) bool { return in.path == "-" }) {
				return errors.New("--audit-log and another input would both be read from standard input; give one of them a file")
			}
			continue
		}

		if err := probeReadable(path); err != nil {
			return fmt.Errorf("cannot read the audit log: %w", err)
		}
	}
	return nil
}

// probeReadable returns an error if a file or folder cannot be opened. It leaves a pipe alone, whose writer would notice.
func probeReadable(path string) error {
	info, err := os.Stat(path)
	if err != nil || (!info.IsDir() && !info.Mode().IsRegular()) {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return file.Close()
}

// attribute adds to a report's findings the users that the logs name. What it could not read becomes a warning, and a
// note in the report. If the command's time ends first, the report gets an error in place of the users.
func (f *auditFlag) attribute(cmd *cobra.Command, r, baseline *report.Report, set *rules.Set) error {
	if len(f.paths) == 0 || len(r.Clusters) == 0 {
		return nil
	}

	line := showProgress(cmd, "Reading the audit log")
	logs := audit.Logs{Paths: f.paths, Watch: line.reading}
	if slices.Contains(f.paths, "-") {
		logs.Stdin = cmd.InOrStdin()
	}
	read, err := audit.Attribute(cmd.Context(), r, baseline, set, logs)
	line.end()
	if ended := cmd.Context().Err(); err != nil && ended != nil {
		addUnreadLogError(r, ended)
		return nil
	}
	if err != nil {
		return err
	}

	var gaps []string
	if read.Events+read.Damaged == 0 {
		gaps = append(gaps, "The audit log is empty, so it names no user.")
	}
	if len(read.Clusters) > 0 {
		gaps = append(gaps, fmt.Sprintf("The audit log is that of %s, and nothing tells that one of them is cluster %s, so it names no user. "+
			"Export only this cluster's log, or scan with its name as --cluster-name.", display.JoinFirst(read.Clusters, 3), r.Clusters[0].Name))
	}
	if read.Damaged > 0 {
		gaps = append(gaps, fmt.Sprintf("Lines of the audit log that could not be read: %d.", read.Damaged))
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

// addUnreadLogError marks a report as incomplete because its context ended while the audit log was read. If that has ended
// the scan already, the report says so, and needs no second error.
func addUnreadLogError(r *report.Report, ended error) {
	failure := report.Error{
		Code:    report.CodeInterrupted,
		Cluster: r.Clusters[0].Name,
		Topic:   report.TopicAuthors,
		Message: "The run was interrupted before the end of the audit log, so that names no user.",
	}
	if errors.Is(ended, context.DeadlineExceeded) {
		failure.Code = report.CodeTimeout
		failure.Message = "The time ran out before the end of the audit log, so that names no user. Raise --timeout."
	}

	if !r.Clusters[0].Aborted {
		r.Errors = append(r.Errors, failure)
		r.Settle()
	}
}
