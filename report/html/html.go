// Package html writes a report as one page that needs no other file and no network.
//
// The verdict, the scans and the gaps are plain HTML. Everything else is data, which the scripts filter and show a
// screenful at a time.
package html

import (
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/driftscan/driftscan/internal/terminal"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/view"
)

// maxTitled is how many clusters the page's title names.
const maxTitled = 3

// page is what page.html is filled with.
type page struct {
	*report.Report
	assets
	Outcome            view.Outcome
	Verdict            string
	Tally, Notes       []string
	Where              string
	Scans              []scan
	Open, Acknowledged []view.Failure
	// Groups stands in for the findings where scripts are blocked.
	Groups []view.Group
	Data   data
}

// scan says when a cluster was read.
type scan struct {
	Cluster, Time string
	IsIncomplete  bool
}

// Write writes the page.
func Write(w io.Writer, r *report.Report) error {
	// html/template keeps text from being mark-up, and "show" keeps it from hiding or reordering its neighbours.
	functions := template.FuncMap{"show": terminal.Escape, "time": view.Time, "waiver": view.Waiver}
	t, err := template.New("page").Funcs(functions).Parse(layout)
	if err != nil {
		return err
	}
	inlined, err := readAssets()
	if err != nil {
		return err
	}

	p := page{
		Report: r,
		assets: inlined,
		Tally:  view.Tally(r),
		Notes:  notes(r),
		Where:  where(r),
		Scans:  scans(r),
		Groups: view.Groups(r),
		Data:   newData(r),
	}
	p.Outcome, p.Verdict = view.Verdict(r)
	p.Open, p.Acknowledged = view.Failures(r)
	return t.Execute(w, p)
}

// where names the clusters, or counts them if they are many.
func where(r *report.Report) string {
	names := view.Clusters(r)
	if len(names) == 0 || len(names) > maxTitled {
		return view.Count(len(names), "cluster")
	}
	return strings.Join(names, ", ")
}

// scans returns the time of each cluster's scan. A cluster that was scanned in parts has each of their times.
func scans(r *report.Report) (all []scan) {
	seen := map[scan]bool{}
	for _, c := range r.Clusters {
		s := scan{Cluster: c.Name, Time: view.Time(c.ScannedAt), IsIncomplete: c.Aborted || !c.Complete}
		if !seen[s] {
			all = append(all, s)
		}
		seen[s] = true
	}
	return all
}

// notes returns those of every format, and one on the releases that only the baseline knows.
func notes(r *report.Report) []string {
	all := view.Notes(r)
	if len(r.Unscanned) > 0 {
		all = append(all, fmt.Sprintf("This scan did not read %s that an earlier one did.", view.Count(len(r.Unscanned), "release")))
	}
	return all
}
