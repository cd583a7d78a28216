package fix

import (
	"slices"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
)

// cautionFor returns the warning for a fix that overwrites a Secret's data, or "" if it overwrites none that was changed in
// the cluster. The fix is one of a finding's object or, with rollsBack, of its whole release.
func (a *releaseAdvisor) cautionFor(f *report.Finding, rollsBack bool) string {
	var secrets []string
	for _, other := range a.open {
		if holdsOnlyCopy(other) && (rollsBack || (f.Resource != nil && *other.Resource == *f.Resource)) {
			secrets = append(secrets, other.Resource.String())
		}
	}
	if len(secrets) == 0 {
		return ""
	}

	return "The live value in " + display.JoinFirst(slices.Compact(secrets), 3) + " may be a rotation, and its only copy: save it."
}

// holdsOnlyCopy reports whether a finding is a value in a Secret's data that Helm did not put there.
func holdsOnlyCopy(f *report.Finding) bool {
	isSecret := f.Resource != nil && f.Resource.Kind == "Secret" && f.Resource.Group() == ""
	isLiveValue := f.Type == report.TypeChanged || f.Type == report.TypeAdded
	return isSecret && isLiveValue && field.Keys("data").Contains(field.ParsePointer(f.Path)) && f.Cause != report.CauseHelm
}
