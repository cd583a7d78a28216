package view

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/driftscan/driftscan/report"
)

// Subject names the object that a finding is about.
func Subject(f *report.Finding) string {
	switch {
	case f.Resource != nil:
		return f.Resource.String()
	case f.IsWithin(report.FieldValues):
		return "Values of release " + f.Release.String()
	case f.IsWithin(report.FieldChart):
		return "Chart of release " + f.Release.String()
	default:
		return "Release " + f.Release.String()
	}
}

// Field returns a finding's field, or "" if only its message says what it is about.
func Field(f *report.Finding) string {
	if f.IsAboutPresence() || f.IsRecordRewritten() {
		return ""
	}
	return f.Field
}

// Headline is the field, or the message of a finding that has none.
func Headline(f *report.Finding) string { return cmp.Or(Field(f), f.Message) }

// Source returns a finding's file and line, or "".
func Source(f *report.Finding) string {
	if f.Source == nil {
		return ""
	}
	return f.Source.String()
}

// maxEffects is how many effects are shown to people.
const maxEffects = 3

// Effects says what a difference in a release's values or chart does, worst first.
func Effects(f *report.Finding) (lines []string) {
	for i, effect := range f.Effects {
		if i == maxEffects {
			return append(lines, "and more, which the JSON report lists")
		}
		lines = append(lines, fmt.Sprintf("%s (%s, %s)", effect, effect.Check, effect.Severity))
	}
	return lines
}

// Remark returns the message of such a difference that has no effects, since only that says why.
func Remark(f *report.Finding) string {
	if len(f.Effects) > 0 || !f.IsAgainstDesired() || f.IsAboutPresence() {
		return ""
	}
	return f.Message
}

// Value returns a value as one line of JSON, or "" for an absent one. A saved report has its values indented.
func Value(raw json.RawMessage) string {
	var compact bytes.Buffer
	if json.Compact(&compact, raw) != nil {
		return string(raw)
	}
	return compact.String()
}

// Sides returns both values of a finding about a field. One that has a diff has none, since the diff stands for them.
func Sides(f *report.Finding) (expected, actual string, ok bool) {
	if f.Diff != "" || f.IsAboutPresence() || (len(f.Expected) == 0 && len(f.Actual) == 0) {
		return "", "", false
	}
	return cmp.Or(Value(f.Expected), Absent), cmp.Or(Value(f.Actual), Absent), true
}

// Absent stands for the side that an added or removed field lacks. No JSON value reads like it.
const Absent = "(not set)"

// Author says who made a change, when, and what kind of actor that is. It is empty where that does not apply.
func Author(f *report.Finding) string {
	switch {
	case f.ChangedBy != nil && f.ChangedBy.User != "":
		return user(f)
	case len(f.Candidates) > 0:
		return "one of " + strings.Join(f.Candidates, ", ") + " (the audit log cannot tell which)"
	case f.IsAgainstDesired() && f.ChangedBy == nil:
		return ""
	case f.IsAgainstDesired():
		// It may be git that has moved, so the deployment is not named as the cause.
		return "last deployed with " + f.ChangedBy.Manager + ", " + Time(f.ChangedBy.Time)
	case f.ChangedBy == nil:
		return unnamedActors[f.Cause]
	}
	who := f.ChangedBy.Manager
	if f.Cause != "" {
		who += " (" + string(f.Cause) + ")"
	}
	if !f.ChangedBy.Time.IsZero() {
		who += ", " + Time(f.ChangedBy.Time)
	}
	return who
}

// user is Author for a change that an audit log names the user of.
func user(f *report.Finding) string {
	by := f.ChangedBy
	who := by.User
	if f.IsAgainstDesired() {
		who = "last deployed by " + who
	}
	if by.Impersonator != "" {
		who += " (impersonated by " + by.Impersonator + ")"
	}
	if by.Manager != "" {
		who += " with " + by.Manager
	}
	if !by.Time.IsZero() {
		who += ", " + Time(by.Time)
	}
	return who
}

var unnamedActors = map[report.Cause]string{
	report.CauseManual:     "a person",
	report.CauseController: "a controller",
	report.CauseHelm:       "another revision of the release",
	report.CauseAdmission:  "an admission webhook or a server default",
	report.CauseUnknown:    "unknown",
}

// Novelty says how a finding relates to the baseline, if there is one.
func Novelty(f *report.Finding) string {
	since := ""
	if !f.FirstSeen.IsZero() {
		since = ", first seen " + f.FirstSeen.UTC().Format(time.DateOnly)
	}
	switch f.Baseline {
	case report.Changed:
		return "changed again" + since
	case report.Unchanged:
		return "unchanged" + since
	case report.Stale:
		return "stale: not checked this time" + since
	default:
		return string(f.Baseline)
	}
}

// maxCovered is how many of the findings that a fix covers are named.
const maxCovered = 6

// Covers says which findings a fix puts right, if they are several.
func Covers(names []string) string {
	if len(names) <= maxCovered {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:maxCovered], ", "), len(names)-maxCovered)
}

// Acceptance gives the rule that accepts a finding, and since when the drift has stood if that is known.
func Acceptance(f *report.Finding) string {
	if f.FirstSeen.IsZero() {
		return Waiver(f.IgnoredBy)
	}
	return Waiver(f.IgnoredBy) + ", first seen " + f.FirstSeen.UTC().Format(time.DateOnly)
}

// Waiver gives the rule that accepts a finding or an error, and its reason.
func Waiver(w *report.Waiver) string {
	if w == nil {
		return ""
	}
	if w.Expires == "" {
		return fmt.Sprintf("%s (rule %s)", w.Reason, w.Rule)
	}
	return fmt.Sprintf("%s (rule %s, until %s)", w.Reason, w.Rule, w.Expires)
}

// Time is in UTC, so that one report reads the same everywhere.
func Time(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

// Clip cuts s to at most limit characters, and marks the cut.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	if runes := []rune(s); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return s
}
