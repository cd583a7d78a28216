package html

import (
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/view"
)

// gap is one error or note, with what it bears on. The plain HTML joins the gaps of one cause over many releases; the
// scripts show these in its place once a filter leaves only some.
type gap struct {
	// List is the id of the element that shows the gap.
	List string `json:"list"`
	// Of is set for a gap of one release. Otherwise Cluster and Namespace narrow the gap, where they are set.
	Of        *int   `json:"of,omitempty"`
	Cluster   string `json:"cluster,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Where     string `json:"where,omitempty"`
	Code      string `json:"code,omitempty"`
	Message   string `json:"message"`
	Waiver    string `json:"waiver,omitempty"`
}

// The lists of gaps.
const (
	errorList        = "errors"
	acknowledgedList = "acknowledged"
	noteList         = "notes"
)

func gaps(r *report.Report, releases *releaseTable) []gap {
	return slices.Concat(errorGaps(r, releases), scopeGaps(r), releaseGaps(r, releases))
}

func errorGaps(r *report.Report, releases *releaseTable) (rows []gap) {
	names := view.NewNames(r)
	for _, e := range r.Errors {
		row := gap{
			List:      errorList,
			Cluster:   show(e.Cluster),
			Namespace: show(e.Namespace),
			Where:     show(names.Error(e)),
			Code:      show(e.Code),
			Message:   show(e.Message),
			Waiver:    show(view.Waiver(e.Acknowledged)),
		}
		if e.Acknowledged != nil {
			row.List = acknowledgedList
		}
		if e.Release != nil {
			row.Of = new(releases.indexOf(e.Cluster, *e.Release, nil))
		}
		rows = append(rows, row)
	}
	return rows
}

// scopeGaps returns the notes on each scan as a whole, and on the rules.
func scopeGaps(r *report.Report) (rows []gap) {
	for _, c := range r.Clusters {
		add := func(namespace, message string) {
			rows = append(rows, gap{
				List: noteList, Cluster: show(c.Name), Namespace: show(namespace), Where: show("cluster " + c.Name), Message: show(message),
			})
		}

		// A report of the filters alone has the one note that words them.
		filters := c.Scope
		filters.Notes = nil
		for _, message := range view.Notes(&report.Report{Clusters: []report.Cluster{{Scope: filters}}}) {
			add("", message)
		}
		for _, note := range c.Scope.Notes {
			add(note.Namespace, note.Message)
		}
	}

	for _, message := range view.Notes(&report.Report{Rules: r.Rules}) {
		rows = append(rows, gap{List: noteList, Message: show(message)})
	}
	return rows
}

// releaseGaps returns a note on each release that was not read, and on each part of one that was not compared.
func releaseGaps(r *report.Report, releases *releaseTable) (rows []gap) {
	names := view.NewNames(r)
	add := func(about report.Release, message string) {
		rows = append(rows, gap{
			List:    noteList,
			Of:      new(releases.indexOf(about.Cluster, about.Ref(), nil)),
			Where:   show(names.Release(about.Cluster, about.Ref())),
			Message: show(message),
		})
	}

	for _, scanned := range r.Releases {
		if scanned.Coverage == nil {
			continue
		}
		for _, s := range scanned.Coverage.Skipped {
			add(scanned, fmt.Sprintf("Not compared, since %s: %s.", s.Reason, s.What))
		}
	}
	for _, earlier := range r.Unscanned {
		add(earlier, "This scan did not read the release. The last that did was on "+view.Time(earlier.LastScanned)+".")
	}
	return rows
}
