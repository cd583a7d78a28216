package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/display"
)

// RevokedExcuse is an excuse that matches a finding and does not hold, because an audit log gives the change to a person.
type RevokedExcuse struct {
	// Rule, Reason and Expires are those of the [Waiver].
	Rule    string `json:"rule"`
	Reason  string `json:"reason"`
	Expires string `json:"expires,omitempty"`
	// People names the users who made the change, or may have.
	People []string `json:"people"`
}

// String says in one sentence why the excuse does not hold.
func (e RevokedExcuse) String() string {
	const maxNamed = 3
	return "The rule " + e.Rule + " does not excuse it, since the audit log points to " + display.JoinFirst(e.People, maxNamed) + "."
}

// RevokeExcuse gives an excused finding the severity that it has without its excuse, and says why in its message. For
// a finding whose excuse is revoked already, it replaces the people. Call [Report.Settle] afterwards.
func (f *Finding) RevokeExcuse(severity Severity, people []string) {
	if f.ExcusedBy != nil && f.Baseline == Unchanged {
		f.Baseline = Changed // the baseline had it as info, so no run has failed for it
	}
	for i, a := range f.Releases {
		if f.ExcusedBy != nil && a.Baseline == Unchanged {
			f.Releases[i].Baseline = ""
		}
	}
	f.RestoreExcuse()
	if f.ExcusedBy == nil {
		return
	}

	was := f.ExcusedBy
	f.RevokedExcuse = &RevokedExcuse{Rule: was.Rule, Reason: was.Reason, Expires: was.Expires, People: slices.Clone(people)}
	f.Message += " " + f.RevokedExcuse.String()
	f.Severity = severity
	f.ExcusedBy, f.UnexcusedSeverity = nil, ""
}

// RestoreExcuse undoes [Finding.RevokeExcuse]. It leaves any other finding as it is.
func (f *Finding) RestoreExcuse() {
	if f.RevokedExcuse == nil {
		return
	}

	was := f.RevokedExcuse
	f.Message = strings.TrimSuffix(f.Message, " "+was.String())
	f.ExcusedBy = &Waiver{Rule: was.Rule, Reason: was.Reason, Expires: was.Expires}
	f.Severity, f.UnexcusedSeverity = Info, f.Severity
	f.RevokedExcuse = nil
}

// inheritRevocation revokes the excuse of a finding that had lost it in the baseline, while its values may still be the
// person's. The audit log that showed the edit may have been rotated since.
func (f *Finding) inheritRevocation(before *Finding) {
	if f.ExcusedBy == nil || before.RevokedExcuse == nil {
		return
	}
	if same, _ := compareValues(before, f); same {
		f.RevokeExcuse(cmp.Or(f.UnexcusedSeverity, before.Severity), before.RevokedExcuse.People)
	}
}
