package result

import (
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/scanner/preview/internal/comment"
)

// The ranks of a comment's parts. Where not all fit, the last go first.
const (
	rankSummary = iota
	rankObstacles
	rankDrift
	rankWarnings
	rankDiffs
)

// Markdown returns the preview as a comment on a pull request: a summary first, and the diffs folded. It is GitHub's
// flavour, fits the size of a comment there, and says what it left out for that.
func (v *Preview) Markdown() string {
	c := &comment.Comment{}
	c.Add(rankSummary, headline([]*Preview{v}, v.Complete)+v.tally()+"\n\n"+comment.Code(v.title())+"\n\n")
	v.addTo(c, "###")
	return c.String()
}

// Markdown is like that of one preview, and begins with a line for each release.
func (all *Previews) Markdown() string {
	notable := slices.DeleteFunc(slices.Clone(all.Releases), func(v *Preview) bool { return !v.isNotable() })
	var lines []string
	for _, v := range notable {
		icon, _ := verdict([]*Preview{v}, v.Complete)
		lines = append(lines, fmt.Sprintf("%s %s: %s", icon, comment.Code(v.Release.String()), v.tally()))
	}

	c := &comment.Comment{}
	c.Add(rankSummary, headline(all.Releases, all.Complete)+all.tally()+"\n\n"+comment.List(lines))
	c.Add(rankSummary, section("### No preview", all.failureMessages()))
	for _, v := range notable {
		c.Section("### " + comment.Code(v.title()) + "\n\n")
		v.addTo(c, "####")
	}
	c.Section("")
	c.Add(rankWarnings, section("### Notes", all.Notes))
	return c.String()
}

func headline(previews []*Preview, isComplete bool) string {
	icon, words := verdict(previews, isComplete)
	return fmt.Sprintf("## %s driftscan preview: %s\n\n", icon, words)
}

func verdict(previews []*Preview, isComplete bool) (icon, words string) {
	switch {
	case slices.ContainsFunc(previews, func(v *Preview) bool { return len(v.Refusals) > 0 }):
		return "❌", "Helm would refuse this"
	case !isComplete:
		return "⚠️", "incomplete"
	case slices.ContainsFunc(previews, (*Preview).Overwrites):
		return "⚠️", "drift is overwritten"
	case slices.ContainsFunc(previews, func(v *Preview) bool { return v.Changed }):
		return "📝", "there are changes"
	default:
		return "✅", "no change"
	}
}

// addTo adds all but the preview's summary, under headings of some level.
func (v *Preview) addTo(c *comment.Comment, level string) {
	var lost []string
	for _, d := range v.Drift {
		if d.Fate != Kept {
			lost = append(lost, fmt.Sprintf("%s: %s: %s", d.Fate.words(), d.Resource, d.describe()))
		}
	}
	c.Add(rankObstacles, section(level+" Helm would refuse this", v.refusalMessages()))
	c.Add(rankObstacles, section(level+" Not checked", v.errorMessages()))
	c.Add(rankDrift, section(level+" Drift that is not kept", lost))
	c.Add(rankWarnings, section(level+" Warnings", v.Warnings))

	if len(v.Values) > 0 {
		var p page
		p.changes(v.Values)
		c.Add(rankDiffs, comment.Fold(fmt.Sprintf("Values: %d changed", len(v.Values)), "text", p.String()))
	}
	for _, o := range v.Objects {
		var p page
		p.objectBody(o)
		c.Add(rankDiffs, comment.Fold(comment.Tag(o.name()+" "+o.outcome()), "diff", p.String()))
	}
	if len(v.Drift) > 0 {
		var p page
		p.driftBody(v.Drift)
		c.Add(rankDiffs, comment.Fold("All drift", "text", p.String()))
	}
}

// section returns a heading and a list of messages, or nothing if there are none. A message can quote the cluster.
func section(heading string, messages []string) string {
	if len(messages) == 0 {
		return ""
	}
	var items []string
	for _, message := range messages {
		items = append(items, comment.Code(message))
	}
	return heading + "\n\n" + comment.List(items)
}
