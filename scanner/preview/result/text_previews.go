package result

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/terminal"
)

// Text returns the previews for a person to read. A release of which there is nothing to say is only counted.
func (all *Previews) Text(color bool) string { return all.text(color, (*Preview).Text) }

// Summary is Text without any value or diff.
func (all *Previews) Summary(color bool) string { return all.text(color, (*Preview).Summary) }

func (all *Previews) text(color bool, show func(*Preview, bool) string) string {
	p := page{Painter: terminal.Painter{Color: color}}
	for _, v := range all.Releases {
		if v.isNotable() {
			p.WriteString("\n" + show(v, color))
		}
	}
	p.section("No preview", terminal.Red, all.failureMessages())
	p.section("Notes", terminal.Plain, all.Notes)
	p.heading("%s", all.tally())
	return strings.TrimPrefix(p.String(), "\n")
}

func (v *Preview) isNotable() bool {
	return v.Changed || len(v.Values)+len(v.Drift)+len(v.Refusals)+len(v.Warnings)+len(v.Errors) > 0
}

func (all *Previews) failureMessages() (messages []string) {
	for _, failure := range all.Failures {
		messages = append(messages, fmt.Sprintf("Release %s: %s.", failure.Release, strings.TrimSuffix(failure.Message, ".")))
	}
	return messages
}

// tally counts the releases, in words that are all its own.
func (all *Previews) tally() string {
	counts := map[string]int{"without a preview": len(all.Failures)}
	for _, v := range all.Releases {
		switch {
		case len(v.Refusals) > 0:
			counts["refused"]++
		case v.Changed:
			counts["changed"]++
		default:
			counts["unchanged"]++
		}
	}

	var parts []string
	for _, word := range []string{"refused", "changed", "unchanged", "without a preview"} {
		if counts[word] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[word], word))
		}
	}
	if len(parts) == 0 {
		return "Releases: none to deploy."
	}
	text := "Releases: " + strings.Join(parts, ", ") + "."
	if slices.ContainsFunc(all.Releases, (*Preview).Overwrites) {
		text += " Drift is overwritten."
	}
	if !all.Complete {
		text += " The preview is incomplete."
	}
	return text
}
