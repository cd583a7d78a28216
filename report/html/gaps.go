package html

import (
	"slices"
	"strconv"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/view"
)

// gap is the row of one error or note. The plain HTML lists gaps too, but joins those with one cause across releases. The
// scripts show these rows in place of that list once a filter hides some of them.
type gap struct {
	// List is the id of the element that shows the gap.
	List string `json:"list"`
	// Cause is the same for the gaps that the plain HTML joins into one entry.
	Cause string `json:"cause"`
	// Of is set for a gap of one release. Otherwise Cluster and Namespace narrow the gap, where they are set.
	Of        *int   `json:"of,omitempty"`
	Cluster   string `json:"cluster,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Where     string `json:"where,omitempty"`
	Code      string `json:"code,omitempty"`
	Message   string `json:"message"`
	Waiver    string `json:"waiver,omitempty"`
}

// The ids of the lists of gaps in page.html.
const (
	errorList        = "errors"
	acknowledgedList = "acknowledged"
	noteList         = "notes"
)

func gaps(r *report.Report, releases *releaseTable) []gap {
	return slices.Concat(errorGaps(r, releases), scopeGaps(r), releaseGaps(r, releases))
}

func errorGaps(r *report.Report, releases *releaseTable) []gap {
	var rows []gap
	names := view.NewNames(r)
	open, acknowledged := view.Failures(r)
	for cause, failure := range slices.Concat(open, acknowledged) {
		for _, e := range failure.Errors {
			row := gap{
				List:      errorList,
				Cause:     strconv.Itoa(cause),
				Cluster:   escape(e.Cluster),
				Namespace: escape(e.Namespace),
				Where:     escape(names.Error(e)),
				Code:      escape(e.Code),
				Message:   escape(e.Message),
				Waiver:    escape(view.Waiver(e.Acknowledged)),
			}
			if e.Acknowledged != nil {
				row.List = acknowledgedList
			}
			if e.Release != nil {
				row.Of = new(releases.indexOf(e.ReleaseKey(), nil))
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// scopeGaps returns the notes on each scan as a whole, and on the rules.
func scopeGaps(r *report.Report) []gap {
	var rows []gap
	for _, c := range r.Clusters {
		add := func(namespace, message string) {
			rows = append(rows, gap{
				List:      noteList,
				Cause:     escape(message),
				Cluster:   escape(c.Name),
				Namespace: escape(namespace),
				Where:     escape("cluster " + c.Name),
				Message:   escape(message),
			})
		}

		if message := view.FilterNote(c.Scope); message != "" {
			add("", message)
		}
		for _, note := range c.Scope.Notes {
			add(note.Namespace, note.Message)
		}
	}

	for _, message := range view.UnusedRuleNotes(r.Rules) {
		rows = append(rows, gap{List: noteList, Cause: escape(message), Message: escape(message)})
	}
	return rows
}

// releaseGaps returns a note on each release that was not read, and on each part of one that was not compared.
func releaseGaps(r *report.Report, releases *releaseTable) []gap {
	var rows []gap
	names := view.NewNames(r)
	add := func(about report.Release, cause, message string) {
		rows = append(rows, gap{
			List:    noteList,
			Cause:   escape(cause),
			Of:      new(releases.indexOf(about.Key(), nil)),
			Where:   escape(names.Release(about.Cluster, about.Ref())),
			Message: escape(message),
		})
	}

	for _, scanned := range r.Releases {
		if scanned.Coverage == nil {
			continue
		}
		for _, s := range scanned.Coverage.Skipped {
			add(scanned, s.Reason, view.SkippedNote(s.Reason, s.What))
		}
	}
	for _, earlier := range r.Unscanned {
		add(earlier, notScanned, "This scan did not read the release. The last that did was on "+view.Time(earlier.LastScanned)+".")
	}
	return rows
}
