// Package audit names the users behind a report's findings, from the API server's audit log. It streams the log, and
// holds no more of it than a few times for each finding and user.
//
// It can only be as complete as the log. If the edit has rotated out of it, and someone else has since written to the
// object with the same tool, that person is named.
package audit

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/driftscan/driftscan/report"
)

// Coverage says what was read of a log.
type Coverage struct {
	// Damaged counts the lines that are no event, as the last one of a file that is still being written.
	Events, Damaged int
	// Unread names the files of a folder that are damaged or no log, each with the reason.
	Unread []string
}

// Attribute sets the user, or else the candidates, of each current finding of a report on one cluster. It follows
// ApplyBaseline, whose baseline it is given; that can be nil. A path is a file, a folder, or - for stdin.
func Attribute(ctx context.Context, r, baseline *report.Report, stdin io.Reader, paths []string) (Coverage, error) {
	if slices.ContainsFunc(r.Clusters, func(c report.Cluster) bool { return c.Name != r.Clusters[0].Name }) {
		return Coverage{}, fmt.Errorf("an audit log is that of one cluster, and the report has %d; scan each with its own log, and merge the reports", len(r.Clusters))
	}

	inquiries := newInquiries(r, baseline)
	log := reader{stdin: stdin, handle: func(e *event) {
		for _, i := range inquiries.about(e) {
			i.consider(e)
		}
	}}
	for _, path := range paths {
		if err := log.read(ctx, path); err != nil {
			return log.Coverage, err
		}
	}

	for _, all := range inquiries {
		for _, i := range all {
			i.conclude()
		}
	}
	return log.Coverage, nil
}
