// Package slack writes what a night has changed as a message for an incoming webhook of Slack, or of any chat that takes
// its form. The message holds no value, field or user, and mentions nobody.
package slack

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/terminal"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/view"
)

// With these bounds a message stays under the 4,000 characters at which Slack splits one.
const (
	maxLines     = 8
	maxLineRunes = 140
)

// Write writes the message. On a quiet night it writes nothing: no finding above info is new, changed or resolved, and
// every error is acknowledged. Without a baseline each finding is new.
func Write(w io.Writer, r *report.Report) error {
	names := view.NewNames(r)
	var fresh, resolved, unchecked []string
	for _, f := range view.WorstFirst(r.Findings) {
		if f.Severity != report.Info && f.Baseline != report.Unchanged && f.Baseline != report.Stale {
			fresh = append(fresh, describe(f, names))
		}
	}
	for _, f := range view.WorstFirst(r.Resolved) {
		if f.Severity != report.Info {
			resolved = append(resolved, describe(f, names))
		}
	}
	// An error's message can quote the server.
	open, _ := view.Failures(r)
	for _, failure := range open {
		unchecked = append(unchecked, failure.Where+": "+string(failure.Code))
	}
	if len(fresh)+len(resolved)+len(unchecked) == 0 {
		return nil
	}

	_, verdict := view.Verdict(r)
	text := "*driftscan* " + plain(strings.Join(view.Clusters(r), ", ")) + ": " + verdict + "." +
		section("New or changed", fresh) + section("Resolved", resolved) + section("Not checked", unchecked)
	return json.NewEncoder(w).Encode(struct {
		Text string `json:"text"`
	}{text})
}

func describe(f *report.Finding, names view.Names) string {
	text := fmt.Sprintf("%s %s in %s", f.Severity, f.Check, names.Release(f.Cluster, f.Release))
	if f.Resource != nil {
		text += ", " + f.Resource.Kind + " " + f.Resource.Name
	}
	return text
}

func section(title string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	shown := []string{fmt.Sprintf("\n*%s: %d*", title, len(lines))}
	distinct := slices.Compact(lines)
	for _, line := range distinct[:min(len(distinct), maxLines)] {
		shown = append(shown, plain(line))
	}
	if len(distinct) > maxLines {
		shown = append(shown, "and more, which the report lists")
	}
	return strings.Join(shown, "\n• ")
}

// markup escapes what Slack reads as a link or a mention. Other chats take a bare @ for one, and a backtick would end the
// code span.
var markup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "＠", "`", "'")

// plain returns a text in a code span, where it has no formatting.
func plain(text string) string {
	return "`" + markup.Replace(view.Clip(terminal.Escape(text), maxLineRunes)) + "`"
}
