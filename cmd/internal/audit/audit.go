// Package audit names the users behind a report's findings and events, from the API server's audit log.
//
// [Attribute] streams the log once (stream.go), in whatever form it comes (forms.go). For each finding it keeps an
// attribution: the window of time in which the change was made (window.go), and the writes to the object within it, each
// classified by its effect on the finding (effect.go). At the end it names the one user who can have made the change, or all the
// candidates (candidates.go). Events may come in any order, and memory grows with the findings and their users, not with the log.
//
// One user is named only if the log covers the whole window (extent.go). Otherwise the edit may be missing from it, and
// even a single writer is only a candidate. All times are the API server's.
//
// A person among the candidates takes the finding's excuse back (excuses.go), whoever owns the field now (setters.go).
package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/rules"
)

// Coverage says how much of the logs could be read.
type Coverage struct {
	// Events counts the events, whether or not they concern a finding.
	Events int
	// Damaged counts the lines, or the items of a batch, that could not be read, such as an event that a cloud has cut short.
	Damaged int
	// Unread names the files in a folder that are damaged or are not logs, each with the reason.
	Unread []string
	// Clusters is set if the logs name their clusters, and nothing tells which is the report's. They then name no user.
	Clusters []string

	// recognised counts what is no whole event, and yet shows a file to be a log.
	recognised int
	// salvaged counts the damaged events that still tell what was done to which resource.
	salvaged int
}

// Attribute sets the user, or else the candidates, of each current finding in a report of one cluster, and revokes the
// excuses of people's edits. It also sets the users of events and deploys. Call it after ApplyBaseline, with the same baseline,
// which may be nil.
//
// If it fails, or ctx ends first, it leaves the report as it was.
func Attribute(ctx context.Context, r, baseline *report.Report, set *rules.Set, logs Logs) (Coverage, error) {
	if slices.ContainsFunc(r.Clusters, func(c report.Cluster) bool { return c.Name != r.Clusters[0].Name }) {
		return Coverage{}, fmt.Errorf("an audit log is that of one cluster, and the report has %d; "+
			"scan each with its own log, and merge the reports", len(r.Clusters))
	}

	baseline = cmp.Or(baseline, &report.Report{})
	attributions := newAttributions(r, baseline, set)
	byPlace, deeds := newIndex(attributions), newDeeds(r, baseline)

	read := &reader{Logs: logs, picker: picker{scan: r.Clusters[0], fits: map[cluster]fit{}}}
	read.onWrite = func(e *event) {
		byPlace.dispatch(e)
		deeds.dispatch(e)
	}
	read.picker.onSwitch = func() {
		for _, a := range attributions {
			a.evidence = evidence{}
		}
		deeds.forget()
		read.extent = extent{}
	}

	// The reading has a goroutine of its own, since a pipe can block it for any time. It reads only copies of the findings.
	done := make(chan error, 1)
	go func() { done <- read.readAll(ctx) }()
	select {
	case <-ctx.Done():
		return Coverage{}, ctx.Err()
	case err := <-done:
		if read.Clusters = read.picker.undecided(); err != nil || read.Clusters != nil {
			return read.Coverage, err
		}
	}

	logged := read.extent.stretches()
	for _, a := range attributions {
		a.updateFinding(logged, read.Damaged > read.salvaged || len(read.Unread) > 0)
	}
	deeds.nameUsers(logged)
	r.Settle()
	return read.Coverage, nil
}
