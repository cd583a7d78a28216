package result

import (
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/internal/display"
)

// The ranks of a comment's parts, the most important first. If not all parts fit, those of the last rank are left out.
const (
	rankSummary = iota
	rankFailures
	rankDrift
	rankWarnings
	rankDiffs
)

// Markdown returns the preview as a pull-request comment in GitHub-flavoured Markdown: a summary, and then the diffs,
// collapsed. It fits the size of a comment on GitHub, and says how much it left out to do so.
func (v *Preview) Markdown() string {
	c := &comment{}
	c.add(rankSummary, headline([]*Preview{v}, v.Complete)+unlessEmpty("**", v.caution(), "**\n\n")+v.counts()+"\n"+limits(v)+"\n"+escaper.Code(v.title())+"\n\n")
	v.addTo(c, "###")
	return c.String()
}

// Markdown is like [Preview.Markdown], and begins with a line for each release about which there is anything to say.
func (all *Previews) Markdown() string {
	notable := all.notable()
	summary := headline(all.Releases, all.Complete) + all.counts() + "\n" + limits(all.Releases...) + "\n"
	if len(notable) > 0 {
		summary += display.MarkdownList(notable, (*Preview).listItem, maxListBytes, "")
	}

	c := &comment{}
	c.add(rankSummary, summary)
	c.addMessages(rankSummary, "### No preview", all.failureMessages())
	for _, v := range notable {
		c.section = &display.MarkdownSection{Heading: "### " + escaper.Code(v.title()) + "\n\n"}
		v.addTo(c, "####")
	}

	// The notes belong to no release.
	c.section = nil
	c.addMessages(rankWarnings, "### Notes", all.Notes)
	return c.String()
}

// listItem sums up one of several previews.
func (v *Preview) listItem() string {
	icon, _ := verdict([]*Preview{v}, v.Complete)
	return fmt.Sprintf("%s %s: %s", icon, escaper.Code(v.Release.String()), unlessEmpty("**", v.caution(), "** ")+v.counts())
}

// headline returns the heading of a comment.
func headline(previews []*Preview, isComplete bool) string {
	icon, words := verdict(previews, isComplete)
	return fmt.Sprintf("## %s driftscan preview: %s\n\n", icon, words)
}

// Verdict returns a few words for the worst that can be said of some previews.
func Verdict(previews []*Preview, isComplete bool) string {
	_, words := verdict(previews, isComplete)
	return words
}

// verdict returns an icon and a few words for the worst that can be said of some previews.
func verdict(previews []*Preview, isComplete bool) (icon, words string) {
	switch {
	case slices.ContainsFunc(previews, (*Preview).IsRefused):
		return "❌", "Helm would refuse this"
	case !isComplete:
		return "⚠️", "incomplete"
	case slices.ContainsFunc(previews, (*Preview).Overwrites):
		return "⚠️", "drift is overwritten"
	case slices.ContainsFunc(previews, (*Preview).Changes):
		icon, words = "📝", "there are changes"
	default:
		icon, words = "✅", "no change"
	}
	if harm := ifSynced(previews...); harm != "" {
		return "⚠️", words + ", but " + harm
	}
	return icon, words
}

// addTo adds all of the preview but its summary to a comment. level is the mark of its headings, such as "###".
func (v *Preview) addTo(c *comment, level string) {
	notKept := lines(v.driftNotKept(), func(d Drift) string { return d.Fate.words() + ": " + d.subject() + ": " + d.describe() })

	c.addMessages(rankFailures, level+" "+v.heading("Helm would refuse this"), v.refusalMessages())
	c.addMessages(rankFailures, level+" Not checked", v.errorMessages())
	c.addMessages(rankDrift, level+" "+v.heading("Drift that is not kept"), notKept)
	c.addMessages(rankWarnings, level+" Warnings", v.Warnings)
	if v.LeftAlone {
		return
	}

	if len(v.Values) > 0 {
		var p printer
		p.changes(v.Values)
		c.add(rankDiffs, escaper.Fold(fmt.Sprintf("Values: %d changed", len(v.Values)), "text", p.String()))
	}
	for _, o := range v.Objects {
		var p printer
		p.objectBody(o)
		c.add(rankDiffs, escaper.Fold(escaper.HTMLCode(o.describe()), "diff", p.String()))
	}
	if len(v.Drift) > 0 {
		var p printer
		p.drift(v.Drift)
		c.add(rankDiffs, escaper.Fold("All drift", "text", p.String()))
	}
}
