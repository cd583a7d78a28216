package report

import (
	"fmt"
	"slices"
	"strings"
)

// Source is a place in the desired state: a line of a file, or else a Terraform resource.
type Source struct {
	// File is relative to the scan's working directory, and uses forward slashes.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Address is the resource's, such as helm_release.app["cart"].
	Address string `json:"address,omitempty"`
}

// String returns the address, or the line as file:line.
func (s Source) String() string {
	if s.Address != "" {
		return s.Address
	}
	return fmt.Sprintf("%s:%d", s.File, s.Line)
}

// Side is one of the two that a finding against the desired state compares.
type Side string

// The sides.
const (
	// SideRelease has moved if Helm was used to change the release, as with a --set or a rollback.
	SideRelease Side = "release"
	// SideDesired has moved if the desired state has a change that is not deployed yet.
	SideDesired Side = "desired"
)

// SharedFieldWarning says what follows under server-side apply once an edit is in the desired state. A deploy that agrees
// with the edit takes the field from nobody, even when forced.
const SharedFieldWarning = "Helm then shares the field with whoever edited it, so the next change of it will conflict: " +
	"deploy that one with --force-conflicts (in helmfile, forceConflicts: true)."

// MayConflict reports whether [SharedFieldWarning] holds for a release. Flux forces every conflict.
func (r Release) MayConflict() bool { return r.ServerSide && r.Deployer != Flux }

// IsWithin reports whether the source is a resource at an address, or below it.
func (s Source) IsWithin(address string) bool {
	rest, hasPrefix := strings.CutPrefix(s.Address, address)
	return hasPrefix && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// Effect is a field that the chart renders differently because a release differs from its desired state. Field is empty
// if a whole object is added or removed.
type Effect struct {
	Resource Resource `json:"resource"`
	Type     Type     `json:"type"`
	Field    string   `json:"field,omitempty"`
	Check    string   `json:"check"`
	Severity Severity `json:"severity"`
}

// String describes the effect as a phrase without a subject, such as "adds Service shop/web".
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

// The Field of a finding against the desired state is one of these, or starts with one.
const (
	// FieldValues says that the release's values differ.
	FieldValues = "values"
	// FieldChart says that its chart differs.
	FieldChart = "chart"
	// FieldInstalled says that a desired release is not installed.
	FieldInstalled = "installed"
	// FieldDeclared says that an installed release is not wanted by the desired state.
	FieldDeclared = "declared"
)

// IsAgainstDesired reports whether a finding compares Helm's record with the desired state, and not with the cluster.
func (f *Finding) IsAgainstDesired() bool {
	desiredFields := []string{FieldValues, FieldChart, FieldInstalled, FieldDeclared}
	return f.Type == TypeRelease && slices.ContainsFunc(desiredFields, f.IsWithin)
}

// IsAboutPresence reports whether a finding says that a release should be installed and is not, or the reverse.
func (f *Finding) IsAboutPresence() bool {
	return f.Type == TypeRelease && (f.Field == FieldInstalled || f.Field == FieldDeclared)
}
