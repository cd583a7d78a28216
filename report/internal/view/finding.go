package view

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
)

// Subject names what a finding is about: an object, a release, or a part of the release that has a fix of its own.
func Subject(f *report.Finding) string {
	switch {
	case f.Resource != nil:
		return f.Resource.String()
	case f.IsWithin(report.FieldValues):
		return "Values of release " + f.Release.String()
	case f.IsWithin(report.FieldChart):
		return "Chart of release " + f.Release.String()
	case f.IsWithin(report.FieldSuspended):
		return "Suspension of release " + f.Release.String()
	case isOverride(f):
		return f.Controller.Resource.String()
	default:
		return "Release " + f.Release.String()
	}
}

// isOverride reports whether a finding is about what a person wrote into a HelmRelease or an Application.
func isOverride(f *report.Finding) bool {
	return f.Resource == nil && f.Controller != nil && f.IsWithin(report.FieldSpec)
}

// isAboutState reports whether a finding's field only names a state of its release, so that its message says all.
func isAboutState(f *report.Finding) bool {
	states := []string{report.FieldSuspended, report.FieldRevision, report.FieldRecord, report.FieldSync}
	return f.IsAboutPresence() || (f.Type == report.TypeRelease && slices.Contains(states, f.Field))
}

// Field returns the field to show for a finding, or "" if its message says better what it is about.
func Field(f *report.Finding) string {
	if isAboutState(f) || f.IsRecordRewritten() {
		return ""
	}
	return f.Field
}

// Source returns a finding's file and line, or "".
func Source(f *report.Finding) string {
	if f.Source == nil {
		return ""
	}
	return f.Source.String()
}

// Keys joins a finding's changed keys. Those of a definition are long and only examples, so they are cut.
func Keys(f *report.Finding) string {
	const maxForDefinition = 320
	keys := strings.Join(f.ChangedKeys, ", ")
	if isOtherDefinition(f) {
		return Clip(keys, maxForDefinition)
	}
	return keys
}

// maxEffects is how many effects are shown to people.
const maxEffects = 3

// Effects returns a line for each of the worst effects that a difference from the desired state has.
func Effects(f *report.Finding) []string {
	var lines []string
	for i, effect := range f.Effects {
		if i == maxEffects {
			return append(lines, "and more, which the JSON report lists")
		}
		lines = append(lines, fmt.Sprintf("%s (%s, %s)", effect, effect.Check, effect.Severity))
	}
	return lines
}

// Values returns the expected and the actual value of a finding, each on one line. It reports false if there are none to
// show. That includes a finding with a diff, which is shown in their place.
func Values(f *report.Finding) (expected, actual string, ok bool) {
	hasValues := len(f.Expected) > 0 || len(f.Actual) > 0
	if !hasValues || f.Diff != "" || isAboutState(f) {
		return "", "", false
	}
	if f.ExpectedUnknown || (isOverride(f) && len(f.Expected) == 0) {
		return "(not known)", oneLine(f.Actual), true
	}
	return oneLine(f.Expected), oneLine(f.Actual), true
}

// notSet stands for the side that an added or removed field lacks. It cannot be taken for JSON.
const notSet = "(not set)"

// oneLine returns a value as compact JSON, since a saved report has its values indented.
func oneLine(value json.RawMessage) string {
	if len(value) == 0 {
		return notSet
	}

	var compact bytes.Buffer
	if json.Compact(&compact, value) != nil {
		return string(value)
	}
	return compact.String()
}

// Novelty says how a finding relates to the baseline. It returns "" if there was none.
func Novelty(f *report.Finding) string {
	switch f.Baseline {
	case report.Changed:
		return "changed again" + firstSeenClause(f)
	case report.Unchanged:
		return "unchanged" + firstSeenClause(f)
	case report.Stale:
		return "stale: not checked this time" + firstSeenClause(f)
	default:
		return string(f.Baseline)
	}
}

// firstSeenClause returns the day on which a finding was first seen, to put at the end of a phrase, or "" if not known.
func firstSeenClause(f *report.Finding) string {
	if f.FirstSeen.IsZero() {
		return ""
	}
	return ", first seen " + f.FirstSeen.UTC().Format(time.DateOnly)
}

// maxCovered is how many of the findings that a fix covers are named.
const maxCovered = 6

// Covers joins the first few of the findings that a fix covers, and counts the rest.
func Covers(names []string) string {
	return display.JoinFirst(names, maxCovered)
}

// Waiver returns a rule's reason, followed by the rule's name and expiry. It returns "" for nil.
func Waiver(w *report.Waiver) string {
	if w == nil {
		return ""
	}
	if w.Expires == "" {
		return fmt.Sprintf("%s (rule %s)", w.Reason, w.Rule)
	}
	return fmt.Sprintf("%s (rule %s, until %s)", w.Reason, w.Rule, w.Expires)
}
