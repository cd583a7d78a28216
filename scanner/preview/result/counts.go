package result

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// counts returns the sentences that sum up a preview. They hold no text from a chart or a cluster, so they need no escape.
func (v *Preview) counts() string {
	text := "Objects: " + cmp.Or(v.objectCounts(), "no change") + "."
	switch {
	case v.LeftAlone:
		text = "Not deployed, so nothing changes." + unlessEmpty(" But ", ifSynced(v), ".")
	case len(v.Drift) > 0:
		text += " Drift: " + v.driftCounts() + "."
	}
	if v.IsRefused() {
		text += " Helm would refuse this."
	}
	if !v.Complete {
		text += " The preview is incomplete."
	}
	return text
}

func (v *Preview) objectCounts() string {
	words := lines(v.Objects, func(o Object) string { return strings.ReplaceAll(string(o.Action), "-", " ") })
	words = append(words, slices.Repeat([]string{"suppressed"}, v.Suppressed)...)
	return tally(words, "added", "changed", "renamed", "adopted", "removed", "left behind", "suppressed")
}

func (v *Preview) driftCounts() string {
	words := lines(v.Drift, func(d Drift) string { return d.Fate.words() })
	return tally(words, Overwritten.words(), Kept.words(), Conflict.words())
}

// counts returns the sentences that sum up all previews. Like those of one preview, they need no escape.
func (all *Previews) counts() string {
	releases := all.releaseCounts()
	if releases == "" {
		return "Releases: none to deploy."
	}

	text := "Releases: " + releases + "."
	if slices.ContainsFunc(all.Releases, (*Preview).Overwrites) {
		text += " Drift is overwritten."
	}
	text += unlessEmpty(" For a release that is left alone, ", ifSynced(all.Releases...), ".")
	if !all.Complete {
		text += " The preview is incomplete."
	}
	return text
}

func (all *Previews) releaseCounts() string {
	words := slices.Repeat([]string{"without a preview"}, len(all.Failures))
	for _, v := range all.Releases {
		switch {
		case v.IsRefused():
			words = append(words, "refused")
		case v.Changes():
			words = append(words, "changed")
		default:
			words = append(words, "unchanged")
		}
	}
	return tally(words, "refused", "changed", "unchanged", "without a preview")
}

// tally counts words in the given order, as in "2 added, 1 removed". It leaves out a count of zero.
func tally(words []string, order ...string) string {
	var parts []string
	for _, word := range order {
		if n := len(slices.DeleteFunc(slices.Clone(words), func(w string) bool { return w != word })); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, word))
		}
	}
	return strings.Join(parts, ", ")
}
