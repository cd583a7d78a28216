// Package slack writes what has changed since a report's baseline, as a message for an incoming webhook of Slack or of
// any chat that takes the same JSON.
//
// The message holds no value, field or user, and mentions nobody. It lists only the first few changes of each kind.
// [Write] does not send it.
package slack

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/view"
)

// With these bounds a message stays under the 4,000 characters at which Slack splits one.
const (
	maxLines     = 8
	maxLineRunes = 140
)

// Write writes the message as JSON. It writes nothing if there is no news: no finding above info is new, changed or
// resolved, and every error is acknowledged. Without a baseline, every finding counts as new.
func Write(w io.Writer, r *report.Report) error {
	sections := section("New or changed", newOrChanged(r)) +
		section("Resolved", resolved(r)) +
		section("Not checked", notChecked(r))
	if sections == "" {
		return nil
	}

	_, verdict := view.Verdict(r)
	clusters := codeSpan(strings.Join(view.Clusters(r), ", "))
	return json.NewEncoder(w).Encode(message{Text: "*driftscan* " + clusters + ": " + verdict + "." + sections})
}

// message is the body of a request to an incoming webhook.
type message struct {
	Text string `json:"text"`
}

func newOrChanged(r *report.Report) []string {
	names := view.NewNames(r)
	var lines []string
	for _, f := range view.WorstFirst(r.Findings) {
		if f.Severity != report.Info && !f.Baseline.IsKnown() {
			lines = append(lines, describe(f, names))
		}
	}
	return lines
}

func resolved(r *report.Report) []string {
	names := view.NewNames(r)
	var lines []string
	for _, f := range view.WorstFirst(r.Resolved) {
		if f.Severity != report.Info {
			lines = append(lines, describe(f, names))
		}
	}
	return lines
}

// notChecked returns the place and the code of each error. It leaves out the message, which can quote the server.
func notChecked(r *report.Report) []string {
	open, _ := view.Failures(r)
	var lines []string
	for _, failure := range open {
		lines = append(lines, failure.Where+": "+string(failure.Code))
	}
	return lines
}

// describe names a finding by its severity, check, release and object, and says who wrote it if that decides what to do.
func describe(f *report.Finding, names view.Names) string {
	text := fmt.Sprintf("%s %s in %s", f.Severity, f.Check, names.Release(f.Cluster, f.Release))
	if f.Resource != nil {
		text += ", " + f.Resource.Kind + " " + f.Resource.Name
	}
	if writer := f.Writer(); writer != "" {
		text += ", written by " + writer + ": change it there"
	}
	if f.RevokedExcuse != nil {
		text += ", which the audit log gives to a person"
	}
	return text
}

// section returns a title with a count over the first few lines, or "" if there are none. Equal lines in a row, as for
// several fields of one object, are shown once.
func section(title string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}

	shown := []string{fmt.Sprintf("\n*%s: %d*", title, len(lines))}
	distinct := slices.Compact(lines)
	for _, line := range distinct[:min(len(distinct), maxLines)] {
		shown = append(shown, codeSpan(line))
	}
	if len(distinct) > maxLines {
		shown = append(shown, "and more, which the report lists")
	}
	return strings.Join(shown, "\n• ")
}

// markup escapes what Slack reads as a link or a mention. It also replaces "@", which is a mention in other chats, and
// the backtick, which would end a code span.
var markup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "＠", "`", "'")

// codeSpan returns text from a report as a code span, in which it has no formatting.
func codeSpan(text string) string {
	return "`" + markup.Replace(view.Clip(display.Escape(text), maxLineRunes)) + "`"
}
