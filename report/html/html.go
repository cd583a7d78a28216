// Package html writes a report as one HTML page that needs no other file and no network.
//
// The verdict, the scans, the errors and the notes are plain HTML. Everything else is embedded as data, which the page's
// script filters and shows a part at a time, so the findings need JavaScript. Where a CI server blocks scripts in its
// artifacts, the file must be downloaded. Printing lays out every row that the filters let through.
//
// The filters only hide rows: the file of [Write] always holds the whole report. To give a team only its own part, use
// [report.Report.Narrow] first. The layout is for people, and may change.
package html

import (
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/view"
)

// maxTitleClusters is how many clusters the page's title names.
const maxTitleClusters = 3

// page is what the template page.html is filled with.
type page struct {
	*report.Report
	assets

	Outcome view.Outcome
	Verdict string
	Counts  []string
	// ClusterNames names the scanned clusters, or counts them if they are many.
	ClusterNames string
	Scans        []scan

	// OpenErrors make the report incomplete, and AcknowledgedErrors do not.
	OpenErrors         []view.Failure
	AcknowledgedErrors []view.Failure
	Notes              []string

	// Groups lists the releases with findings, for a browser that blocks scripts.
	Groups []view.Group
	Data   data
}

// scan says when a cluster was read.
type scan struct {
	Cluster, Time string
	IsIncomplete  bool
}

// Write writes the report as an HTML page.
func Write(w io.Writer, r *report.Report) error {
	// html/template keeps text from being mark-up, and "escape" keeps it from hiding or reordering its neighbours.
	functions := template.FuncMap{"escape": display.Escape, "time": view.Time, "waiver": view.Waiver}
	t, err := template.New("page").Funcs(functions).Parse(layout)
	if err != nil {
		return err
	}

	inlined, err := readAssets()
	if err != nil {
		return err
	}

	p := page{
		Report:       r,
		assets:       inlined,
		Counts:       view.Counts(r),
		ClusterNames: clusterNames(r),
		Scans:        scans(r),
		Notes:        notes(r),
		Groups:       view.Groups(r),
		Data:         newData(r),
	}
	p.Outcome, p.Verdict = view.Verdict(r)
	p.OpenErrors, p.AcknowledgedErrors = view.Failures(r)
	return t.Execute(w, p)
}

// clusterNames names the clusters, or counts them if they are many.
func clusterNames(r *report.Report) string {
	names := view.Clusters(r)
	if len(names) == 0 || len(names) > maxTitleClusters {
		return view.Count(len(names), "cluster")
	}
	return strings.Join(names, ", ")
}

// scans returns the time of each cluster's scan. A cluster that was scanned in parts has each of their times.
func scans(r *report.Report) []scan {
	var all []scan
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

// notes returns the notes that every format has, and one that counts the releases which only the baseline knows. The
// page has room for every kind that a note names, so it withholds the list by which view.Notes would cut them.
func notes(r *report.Report) []string {
	uncut := *r
	uncut.Clusters = slices.Clone(r.Clusters)
	for i := range uncut.Clusters {
		scope := &uncut.Clusters[i].Scope
		scope.Notes = slices.Clone(scope.Notes)
		for j := range scope.Notes {
			scope.Notes[j].Kinds = nil
		}
	}

	all := view.Notes(&uncut)
	if len(r.Unscanned) > 0 {
		unscanned := view.Count(len(r.Unscanned), "release")
		all = append(all, fmt.Sprintf("This scan did not read %s that an earlier one did.", unscanned))
	}
	return all
}
