package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
)

// Names names releases, findings, events and errors as briefly as one report allows.
type Names struct {
	withCluster   bool
	idLength      int
	isApplication map[report.ReleaseKey]bool
}

// NewNames returns the Names for a report. They mention the cluster only if the report has several.
func NewNames(r *report.Report) Names {
	clusters := map[string]bool{}
	for _, c := range r.Clusters {
		clusters[c.Name] = true
	}
	for i := range r.Findings {
		clusters[r.Findings[i].Cluster] = true
	}

	for _, e := range r.Errors {
		clusters[e.Cluster] = true
	}
	delete(clusters, "")

	isApplication := map[report.ReleaseKey]bool{}
	for _, release := range r.Releases {
		isApplication[release.Key()] = IsApplication(release)
	}
	return Names{withCluster: len(clusters) > 1, idLength: r.ShortIDLength(), isApplication: isApplication}
}

// ID returns the start of a finding's id, which no other open finding of the report has.
func (n Names) ID(f *report.Finding) string {
	return f.ID[:min(len(f.ID), n.idLength)]
}

// Release returns namespace/name, after the cluster if that is needed.
func (n Names) Release(cluster string, release report.ReleaseRef) string {
	if n.withCluster {
		return cluster + ": " + release.String()
	}
	return release.String()
}

// Releases is Release for all the releases of a finding. It names a few, and counts the rest.
func (n Names) Releases(f *report.Finding) string {
	if n.withCluster {
		return f.Cluster + ": " + display.JoinFirst(releasesOf(f), maxNamed)
	}
	return display.JoinFirst(releasesOf(f), maxNamed)
}

func releasesOf(f *report.Finding) []string {
	var names []string
	for _, key := range f.ReleaseKeys() {
		names = append(names, key.Release.String())
	}
	return names
}

// Finding names a finding with its release and object, for a list that is not grouped.
func (n Names) Finding(f *report.Finding) string {
	what := cmp.Or(f.Field, string(f.Type))
	if f.Resource == nil && Field(f) == "" {
		what = f.Check
	}
	return strings.Join([]string{n.Releases(f), Subject(f), what}, " · ")
}

// Ended is Finding followed by what ended the finding.
func (n Names) Ended(f *report.Finding) string {
	return strings.TrimSuffix(n.Finding(f)+" · "+Ending(f), " · ")
}

// Ending says what became of a finding that has ended, or returns "".
func Ending(f *report.Finding) string {
	if f.Outcome == report.Overwritten {
		return "overwritten by a deploy"
	}
	return cmp.Or(string(f.Outcome), string(f.Resolution))
}

// Event says what was done to a release.
func (n Names) Event(e report.Event) string {
	what, revision := n.Deploy(e)
	text := n.Release(e.Cluster, e.Release) + " was " + what
	if revision != 0 {
		text += fmt.Sprintf(" (revision %d)", revision)
	}
	if e.User != "" {
		text += " by " + User(e.User, e.Impersonator)
	}
	return text + timeClause(e.Time) + n.Unlisted(e)
}

// Unlisted returns a clause on the revisions just before an event that have none, or "".
func (n Names) Unlisted(e report.Event) string {
	switch {
	case e.Skipped == 0 || n.isApplication[e.ReleaseKey()]:
		return ""
	case e.Skipped == 1:
		return fmt.Sprintf("; revision %d failed or was not read", e.Revision-1)
	default:
		return fmt.Sprintf("; revisions %d to %d failed or were not read", e.Revision-e.Skipped, e.Revision-1)
	}
}

// Deploy returns the type of an event in words, such as "rolled back", and the revision that Helm made in it, or 0.
func (n Names) Deploy(e report.Event) (what string, revision int) {
	what = strings.ReplaceAll(string(e.Type), "-", " ")
	switch {
	case e.Type == report.Uninstalled:
		return what, 0
	case !n.isApplication[e.ReleaseKey()]:
		return what, e.Revision
	case e.Type == report.Upgraded:
		return "synced", 0
	default:
		return what, 0
	}
}

// Error names what an error kept from being checked.
func (n Names) Error(e report.Error) string {
	where := "cluster " + e.Cluster
	switch {
	case e.Release != nil:
		where = n.Release(e.Cluster, *e.Release)
	case e.Cluster == "":
		where = "a share of the fleet"
	}
	if e.Resource != nil {
		where += " · " + e.Resource.String()
	}
	return where
}

// Clusters returns the names of the scanned clusters, each once.
func Clusters(r *report.Report) []string {
	var names []string
	for _, c := range r.Clusters {
		names = append(names, c.Name)
	}
	return slices.Compact(names)
}

// Scans returns a line for each cluster that says when it was scanned. A cluster with several scans gets the time of
// the first in the report.
func Scans(r *report.Report) []string {
	var lines []string
	clusters := Clusters(r)
	for _, name := range clusters {
		at := Time(r.Clusters[slices.IndexFunc(r.Clusters, func(c report.Cluster) bool { return c.Name == name })].ScannedAt)
		if len(clusters) == 1 {
			return []string{"Scanned " + at}
		}
		lines = append(lines, "Cluster "+name+", scanned "+at)
	}
	return lines
}
