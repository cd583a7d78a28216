// Package audit names the users behind a report's findings, from the API server's audit log.
//
// [Attribute] streams the log once. For each finding it keeps an attribution: the window of time in which the change was
// made (window.go), and the writes to the object within it, each classified by its effect on the finding (effect.go).
// At the end it names the one user who can have made the change, or all the candidates (candidates.go). Events may come
// in any order, and memory grows with the findings and their users, not with the log.
//
// The answer is only as complete as the log. If the edit has rotated out of it, and someone else has since written to the
// object with the same tool, that person is named.
package audit

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/driftscan/driftscan/report"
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

// Attribute sets the user, or else the candidates, of each current finding in a report of one cluster. Call it after
// ApplyBaseline, with the same baseline, which may be nil. Each path is a file, a folder, or - for stdin.
func Attribute(ctx context.Context, r, baseline *report.Report, stdin io.Reader, paths []string) (Coverage, error) {
	if slices.ContainsFunc(r.Clusters, func(c report.Cluster) bool { return c.Name != r.Clusters[0].Name }) {
		return Coverage{}, fmt.Errorf("an audit log is that of one cluster, and the report has %d; "+
			"scan each with its own log, and merge the reports", len(r.Clusters))
	}

	attributions := newAttributions(r, baseline)
	logs := reader{stdin: stdin, onWrite: newIndex(attributions).dispatch}
	for _, path := range paths {
		if err := logs.read(ctx, path); err != nil {
			return logs.Coverage, err
		}
	}

	for _, a := range attributions {
		a.updateFinding()
	}
	return logs.Coverage, nil
}
