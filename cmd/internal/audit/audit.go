// Package audit names the users behind a report's findings, from the API server's audit log.
//
// [Attribute] streams the log once. For each finding it keeps an attribution: the window of time in which the change was
// made (window.go), and the writes to the object within it, each classified by its effect on the finding (effect.go).
// At the end it names the one user who can have made the change, or all the candidates (candidates.go). Events may come
// in any order, and memory grows with the findings and their users, not with the log.
//
// One user is named only if the log covers the whole window (extent.go). Otherwise the edit may be missing from it, and
// even a single writer is only a candidate. All times are the API server's.
//
// A person among the candidates takes the finding's excuse back (excuses.go), whoever owns the field now (setters.go).
package audit

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/rules"
)

// Coverage says how much of the logs could be read.
type Coverage struct {
	// Events counts the lines that are events, whether or not they concern a finding.
	Events int
	// Damaged counts the other lines, such as the last one of a file that is still being written.
	Damaged int
	// Unread names the files in a folder that are damaged or are not logs, each with the reason.
	Unread []string
}

// Attribute sets the user, or else the candidates, of each current finding in a report of one cluster, and revokes the
// excuses of people's edits. Call it after ApplyBaseline, with the same baseline, which may be nil. Each path is a file,
// a folder, or - for stdin.
//
// If it fails, or ctx ends first, it leaves the report as it was.
func Attribute(ctx context.Context, r, baseline *report.Report, set *rules.Set, stdin io.Reader, paths []string) (Coverage, error) {
	if slices.ContainsFunc(r.Clusters, func(c report.Cluster) bool { return c.Name != r.Clusters[0].Name }) {
		return Coverage{}, fmt.Errorf("an audit log is that of one cluster, and the report has %d; "+
			"scan each with its own log, and merge the reports", len(r.Clusters))
	}

	attributions := newAttributions(r, baseline, set)
	logs := reader{stdin: stdin, onWrite: newIndex(attributions).dispatch}

	// The reading has a goroutine of its own, since a pipe can block it for any time. It reads only copies of the findings.
	done := make(chan error, 1)
	go func() { done <- logs.readAll(ctx, paths) }()
	select {
	case <-ctx.Done():
		return Coverage{}, ctx.Err()
	case err := <-done:
		if err != nil {
			return logs.Coverage, err
		}
	}

	for _, a := range attributions {
		a.updateFinding(logs.extent.covers)
	}
	r.Settle()
	return logs.Coverage, nil
}
