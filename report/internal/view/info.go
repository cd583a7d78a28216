package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/report"
)

// FoldInfo returns one line for each author of info findings, starting with the one who has most.
func FoldInfo(r *report.Report) List {
	byAuthor := map[string][]*report.Finding{}
	for i := range r.Findings {
		if f := &r.Findings[i]; f.Severity == report.Info {
			author := infoAuthor(f)
			byAuthor[author] = append(byAuthor[author], f)
		}
	}
	authors := slices.SortedFunc(maps.Keys(byAuthor), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(byAuthor[b]), len(byAuthor[a])), cmp.Compare(a, b))
	})

	names := NewNames(r)
	return listOf("Info, and no drift (--show-info lists each)", authors, func(author string) Line {
		summary := summarise(byAuthor[author], names)
		if slices.ContainsFunc(byAuthor[author], func(f *report.Finding) bool { return strings.HasSuffix(f.Message, report.SharedFieldWarning) }) {
			summary += ". An edit is live already. " + report.SharedFieldWarning
		}
		return line("%s:", author).saying(summary)
	})
}

// summarise counts some info findings, and names their releases and the rules or checks that made them info.
func summarise(findings []*report.Finding, names Names) string {
	var releases, rules []string
	for _, f := range findings {
		for _, key := range f.ReleaseKeys() {
			releases = append(releases, names.Release(key.Cluster, key.Release))
		}
		if f.ExcusedBy != nil {
			rules = append(rules, f.ExcusedBy.Rule)
		} else {
			rules = append(rules, f.Check)
		}
	}
	return fmt.Sprintf("%s in %s (%s)", Count(len(findings), "finding"), joinFewDistinct(releases), joinFewDistinct(rules))
}

// infoAuthor returns the author under whom an info finding is counted. For a change by admission that is not the field
// manager: the server records ownership before admission, so the field is still Helm's.
func infoAuthor(f *report.Finding) string {
	switch {
	case f.Moved == report.SideDesired:
		return awaitsDeploy
	case f.IsAgainstDesired():
		return "the desired state"
	case len(f.AdmittedBy) > 0:
		return joinFewDistinct(f.AdmittedBy)
	case f.ChangedBy != nil && f.Cause != report.CauseAdmission && f.Cause != report.CauseHelm:
		return f.ChangedBy.Manager
	case f.Cause == report.CauseUnknown, f.Cause == "":
		return "no recorded author"
	default:
		return causeWords[f.Cause]
	}
}
