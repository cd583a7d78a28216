package slack

import (
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/view"
)

// open returns, worst first, the findings that are new or changed, and the known ones that are critical or overdue.
func (o Options) open(r *report.Report) (news, standing []*report.Finding) {
	isOverdue := map[string]bool{}
	if o.FailAfter != nil {
		for _, f := range r.Overdue(o.FailOn, *o.FailAfter) {
			isOverdue[f.ID] = true
		}
	}

	for _, f := range view.WorstFirst(r.Findings) {
		switch {
		case o.passesOver(f):
		case !f.Baseline.IsKnown():
			news = append(news, f)
		case f.Severity == report.Critical || isOverdue[f.ID]:
			standing = append(standing, f)
		}
	}
	return news, standing
}

func (o Options) resolved(r *report.Report) []*report.Finding {
	return slices.DeleteFunc(view.WorstFirst(r.Resolved), o.passesOver)
}

func (o Options) passesOver(f *report.Finding) bool {
	return f.Severity == report.Info && o.FailOn != report.Info
}

// describer words the findings of one report.
type describer struct {
	names view.Names
	// hidesFields is set for an unmasked report, since a field's keys can be secrets.
	hidesFields bool
}

func newDescriber(r *report.Report) describer {
	return describer{names: view.NewNames(r), hidesFields: r.Unmasked}
}

// findings returns a line for each finding. Those that no section has room for are only counted, and so are left empty.
func (d describer) findings(findings []*report.Finding) []string {
	lines := make([]string, len(findings))
	for i, f := range findings[:min(len(findings), maxLines)] {
		lines[i] = codeSpan(d.finding(f))
	}
	return lines
}

// finding names a finding by its id, severity, check, release, object and field, and says who made it. Each part is cut by
// itself, so that a long one cannot push out the author.
func (d describer) finding(f *report.Finding) string {
	const maxName, maxField = 75, 130
	text := fmt.Sprintf("%s %s %s in %s", d.names.ID(f), f.Severity, f.Check, view.Clip(d.names.Releases(f), maxName))
	if f.Resource != nil {
		text += ", " + view.Clip(f.Resource.Kind+" "+f.Resource.Name, maxName)
	}
	if field := view.Field(f); field != "" && !d.hidesFields {
		text += ": " + view.Clip(field, maxField)
	}

	switch writer, author := f.Writer(), view.Author(f); {
	case writer != "":
		text += ", written by " + writer + ": change it there"
	case author != "":
		text += ", by " + author
	}
	if ending := view.Ending(f); ending != "" {
		text += "; " + ending
	} else if f.Baseline.IsKnown() && f.ResolvedAt.IsZero() {
		text += "; " + view.Novelty(f)
	}
	return text
}

// notChecked returns the place and the code of each error, and what to do. It leaves out the message, which can quote the server.
func notChecked(r *report.Report) []string {
	open, _ := view.Failures(r)
	var lines []string
	for _, failure := range open {
		line := codeSpan(failure.Where+": "+string(failure.Code)) + " " + remedies[failure.Code]
		i := slices.IndexFunc(r.Clusters, func(c report.Cluster) bool { return c.Name == failure.Errors[0].Cluster })
		if failure.Code == report.CodeNoRelease && i >= 0 && view.FilterNote(r.Clusters[i].Scope) != "" {
			line += " " + codeSpan(view.FilterNote(r.Clusters[i].Scope))
		}
		lines = append(lines, line)
	}
	return lines
}

var remedies = map[report.Code]string{
	report.CodeUnreachable:     "Check the way to the API server.",
	report.CodeUnauthorized:    "Renew the scan's credentials.",
	report.CodeForbidden:       "Grant the scan get and list on what its report names.",
	report.CodeUnavailable:     "Check the API server and its APIServices, and scan again.",
	report.CodeTimeout:         "Raise --timeout, or see why the API server is slow.",
	report.CodeInterrupted:     "A signal stopped the scan: run it again.",
	report.CodeDamagedRecord:   "The report says why Helm's record cannot be read.",
	report.CodeNotChecked:      "The report says what the scan lacked.",
	report.CodeVersionGone:     "Upgrade the release to an API version that is served.",
	report.CodeReleaseChanging: "Scan again once the deploy has ended.",
	report.CodeShardMissing:    "Read the log of the shard that wrote no report.",
	report.CodeNoRelease:       "No release was found: check the context and the filters.",
	report.CodeInternal:        "Please report this as a bug of driftscan.",
}
