package report

import (
	"fmt"
	"slices"
)

// Source is a line of a file. File is relative to the scan's working directory, and has slashes.
type Source struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (s Source) String() string { return fmt.Sprintf("%s:%d", s.File, s.Line) }

// Effect is a field that renders otherwise because of a difference from the desired state. It has no Field where a whole
// object comes or goes.
type Effect struct {
	Resource Resource `json:"resource"`
	Type     Type     `json:"type"`
	Field    string   `json:"field,omitempty"`
	Check    string   `json:"check"`
	Severity Severity `json:"severity"`
}

// String says what the effect is, in words that follow "It".
func (e Effect) String() string {
	switch {
	case e.Field != "":
		return fmt.Sprintf("changes %s of %s", e.Field, e.Resource)
	case e.Type == TypeAdded:
		return "adds " + e.Resource.String()
	default:
		return "removes " + e.Resource.String()
	}
}

// The fields of a finding against the desired state, or their first steps.
const (
	FieldValues    = "values"
	FieldChart     = "chart"
	FieldInstalled = "installed"
	FieldDeclared  = "declared"
)

// IsAgainstDesired reports whether a finding compares Helm's record with the desired state, and not with the cluster.
func (f *Finding) IsAgainstDesired() bool {
	return f.Type == TypeRelease && slices.ContainsFunc([]string{FieldValues, FieldChart, FieldInstalled, FieldDeclared}, f.IsWithin)
}

// IsAboutPresence reports whether a finding says that a release should be installed and is not, or the reverse.
func (f *Finding) IsAboutPresence() bool {
	return f.Type == TypeRelease && (f.Field == FieldInstalled || f.Field == FieldDeclared)
}

// IsWithin reports whether a finding is about a field, or about something inside it.
func (f *Finding) IsWithin(field string) bool { return f.Field == field || holds(field, f.Field) }

// comparedWithDesired reports whether a scan would have made a finding against the desired state again. release is nil
// if the scan did not find it.
func (s Scope) comparedWithDesired(f *Finding, release *Release) bool {
	switch {
	case f.Field == FieldInstalled:
		// Another team's file says nothing of the release.
		return release != nil || (len(s.Desired) > 0 && (f.Source == nil || slices.Contains(s.Desired, f.Source.File)))
	case release == nil:
		return true
	case f.Field == FieldDeclared:
		return len(s.Desired) > 0
	}

	coverage := orZero(release.Coverage)
	overlaps := func(field string) bool { return f.IsWithin(field) || holds(f.Field, field) }
	return coverage.Desired && !slices.ContainsFunc(coverage.Skipped, func(s Skipped) bool { return slices.ContainsFunc(s.Fields, overlaps) })
}
