// Package html writes a report as one page that needs no other file and no network.
package html

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/terminal"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/view"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

type page struct {
	*report.Report
	view.Names
	Outcome            view.Outcome
	Verdict            string
	Tally, Notes       []string
	Where              string
	Open, Acknowledged []view.Failure
	Severities         []report.Severity
	Namespaces         []namespace
	Data               data
	Policy             string
	Style              template.CSS
	Script             template.JS
}

// namespace counts the findings of the releases stored in one, in the order of report.Severities.
type namespace struct {
	Name   string
	Counts []int
}

// Write writes the page. The overview is plain HTML; the findings are data that a script shows a screenful at a time.
func Write(w io.Writer, r *report.Report) error {
	// html/template keeps text from being mark-up, and "show" keeps it from hiding or reordering its neighbours.
	t, err := template.New("page").Funcs(template.FuncMap{
		"show": terminal.Escape, "time": view.Time, "waiver": view.Waiver,
	}).Parse(layout)
	if err != nil {
		return err
	}
	// A browser hashes what it has parsed, in which there is no CR, whatever a checkout did to these files.
	style, script := strings.ReplaceAll(style, "\r", ""), strings.ReplaceAll(script, "\r", "")
	p := page{
		Report: r, Names: view.NewNames(r), Tally: view.Tally(r), Notes: view.Notes(r), Where: where(r),
		Severities: report.Severities(), Namespaces: namespaces(r), Data: newData(r),
		Policy: fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; style-src %s; script-src %s", source(style), source(script)),
		Style:  template.CSS(style), Script: template.JS(script), //nolint:gosec // embedded files, not input
	}
	p.Outcome, p.Verdict = view.Verdict(r)
	p.Open, p.Acknowledged = view.Failures(r)
	return t.Execute(w, p)
}

func source(inline string) string {
	sum := sha256.Sum256([]byte(inline))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func where(r *report.Report) string {
	names := view.Clusters(r)
	if len(names) == 0 || len(names) > 3 {
		return view.Count(len(names), "cluster")
	}
	return strings.Join(names, ", ")
}

func namespaces(r *report.Report) []namespace {
	severities := report.Severities()
	counts := map[string][]int{}
	for _, f := range r.Findings {
		if counts[f.Release.Namespace] == nil {
			counts[f.Release.Namespace] = make([]int, len(severities))
		}
		counts[f.Release.Namespace][slices.Index(severities, f.Severity)]++
	}
	var rows []namespace
	for name, row := range counts {
		rows = append(rows, namespace{name, row})
	}
	slices.SortFunc(rows, func(a, b namespace) int {
		return cmp.Or(slices.Compare(b.Counts, a.Counts), cmp.Compare(a.Name, b.Name))
	})
	return rows
}
