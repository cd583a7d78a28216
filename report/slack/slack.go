// Package slack writes what a team must hear of a run, as a message for an incoming webhook of Slack or of any chat that
// takes the same JSON. If there is no message, all is well.
//
// A message names fields and authors, but holds no value and mentions nobody. It lists only the first few lines of each
// kind. The package sends nothing.
package slack

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/view"
)

const (
	// maxBytes keeps a message under the 4,000 characters at which Slack splits one.
	maxBytes     = 3900
	maxLines     = 8
	maxLineRunes = 400
)

// Options say what else is worth a message, and where it leads. The zero value is ready to use.
type Options struct {
	// Link is the address of the whole report, or of the job that keeps it.
	Link string
	// FailOn is the least severity that fails the run, if any does. With report.Info, info findings are news too.
	FailOn report.Severity
	// FailAfter is the age at which a known finding at or above FailOn is overdue. With nil, none ever is.
	FailAfter *time.Duration
}

// Write is [Options.Write] with no options.
func Write(w io.Writer, r *report.Report) error {
	return Options{}.Write(w, r)
}

// Write writes a report's message as JSON. It writes nothing if all is well: no finding above info is new, changed, resolved,
// critical or overdue, and every error is acknowledged. Without a baseline, every finding counts as new.
func (o Options) Write(w io.Writer, r *report.Report) error {
	news, standing := o.open(r)
	describe := newDescriber(r)
	sections := withLines(
		section{"New or changed", describe.findings(news)},
		section{"Still standing", describe.findings(standing)},
		section{"Not checked", notChecked(r)},
		section{"Resolved", describe.findings(o.resolved(r))},
	)
	outcome, verdict := view.Verdict(r)
	if len(sections) == 0 && outcome != view.Incomplete {
		return nil
	}

	next := ""
	if open := slices.Concat(news, standing); len(open) > 0 {
		next = "\nTo see the first with its fix: " + codeSpan(view.Rescan(r, open[0].ReleaseKey()))
	}
	return o.encode(w, heading(view.Clusters(r), verdict), sections, next)
}

// WriteFailure writes the message for a run that failed. subjects name what it was to check, and host is where its log is. The
// reason has a line for each cause, and is shown as it is: the caller must have masked it.
func (o Options) WriteFailure(w io.Writer, subjects []string, host, reason string) error {
	why := section{title: "Errors"}
	for line := range strings.Lines(reason) {
		why.lines = append(why.lines, codeSpan(strings.TrimSpace(line)))
	}

	next := ""
	if host != "" {
		next = "\nIt ran on " + codeSpan(host) + "."
	}
	return o.encode(w, heading(subjects, "The run failed, so drift may go unseen"), []section{why}, next)
}

func heading(subjects []string, sentence string) string {
	if len(subjects) == 0 {
		return "*driftscan*: " + sentence + "."
	}
	return "*driftscan* " + codeSpan(display.JoinFirst(subjects, maxLines)) + ": " + sentence + "."
}

// encode writes the body of a request to an incoming webhook. The sections share the room that the rest leaves.
func (o Options) encode(w io.Writer, heading string, sections []section, next string) error {
	if o.Link != "" {
		next += "\nReport: <" + linkEscaper.Replace(o.Link) + ">"
	}

	text := bytes.NewBufferString(heading)
	for i, s := range sections {
		text.WriteString(s.fit((maxBytes - text.Len() - len(next)) / (len(sections) - i)))
	}
	return json.NewEncoder(w).Encode(map[string]string{"text": text.String() + next})
}

// section is a title over some lines, which are escaped already.
type section struct {
	title string
	lines []string
}

func withLines(sections ...section) (kept []section) {
	for _, s := range sections {
		if len(s.lines) > 0 {
			kept = append(kept, s)
		}
	}
	return kept
}

// fit returns the title with a count, and the first lines that fit into some bytes.
func (s section) fit(room int) string {
	const bullet = "\n• "
	text := fmt.Sprintf("\n*%s: %d*", s.title, len(s.lines))
	for i, line := range s.lines {
		more := fmt.Sprintf("%sand %d more", bullet, len(s.lines)-i)
		if i == maxLines || len(text+bullet+line+more) > room {
			return text + more
		}
		text += bullet + line
	}
	return text
}

var (
	// markup escapes what Slack reads as a link or a mention, and replaces the backtick, which would end a code span.
	markup      = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "'")
	linkEscaper = strings.NewReplacer("&", "&amp;", "<", "%3C", ">", "%3E", "|", "%7C", " ", "%20")
	// mention matches an "@" that other chats take for one. That inside a user's or a context's name is none.
	mention = regexp.MustCompile(`\B@|@((?i:all|channel|everyone|here)\b)`)
)

// codeSpan returns text from a report as a code span, in which it has no formatting.
func codeSpan(text string) string {
	shown := view.Clip(display.Escape(text), maxLineRunes)
	return "`" + markup.Replace(mention.ReplaceAllString(shown, "＠$1")) + "`"
}
