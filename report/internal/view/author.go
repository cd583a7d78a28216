package view

import (
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/report"
)

// causeWords says who made a change when only its cause is known.
var causeWords = map[report.Cause]string{
	report.CauseManual:     "a person",
	report.CauseController: "a controller",
	report.CauseHelm:       "Helm or the chart",
	report.CauseAdmission:  "an admission webhook or a server default",
}

// Author says who made a change and when, as precisely as the finding tells. It returns "" if nothing is known.
func Author(f *report.Finding) string {
	switch {
	case f.Moved == report.SideDesired:
		return awaitsDeploy
	case f.ChangedBy != nil && f.ChangedBy.User != "":
		return describeUser(f)
	case len(f.Candidates) == 1:
		return "perhaps " + f.Candidates[0] + " (the audit log does not cover the whole time)"
	case len(f.Candidates) > 0:
		return "perhaps one of " + strings.Join(f.Candidates, ", ") + " (the audit log cannot tell)"
	case (f.IsAgainstDesired() || isAboutState(f) || (f.Resource == nil && f.Field == "")) && f.ChangedBy == nil:
		return ""
	case f.IsAgainstDesired():
		return f.ChangedBy.Manager + deployClause(f)
	case f.Cause == report.CauseAdmission:
		// The field manager is whoever sent the object, and not who changed it.
		return f.Writer()
	case f.ChangedBy == nil && isOtherDefinition(f):
		return "whatever installed it: another version of the chart, or another chart"
	case f.ChangedBy == nil:
		return causeWords[f.Cause]
	default:
		return describeManager(f)
	}
}

// awaitsDeploy stands for the author of a difference that the desired state has made.
const awaitsDeploy = "the desired state, which waits for a deploy"

// deployClause says in which revision, and when, the author of a difference from the desired state deployed it. Unless the
// release is known to have moved, that deploy need not be the cause.
func deployClause(f *report.Finding) string {
	when := timeClause(f.ChangedBy.Time)
	switch {
	case f.Revision == 0:
		return " in its last deploy" + when
	case f.Moved == report.SideRelease:
		return fmt.Sprintf(" in revision %d%s", f.Revision, when)
	default:
		return fmt.Sprintf(" in revision %d%s, unless the desired state changed", f.Revision, when)
	}
}

// isOtherDefinition reports whether a finding stands for all that differs in another version of a definition.
func isOtherDefinition(f *report.Finding) bool {
	return f.Resource != nil && f.Resource.Origin == report.OriginCRDs && f.Field == "spec" && f.Cause == report.CauseHelm
}

// Excuse says which rule lowered a finding to info, or why it does not. It returns "" if no such rule matches, or
// if the finding is shown by its message, which says so already.
func Excuse(f *report.Finding) string {
	if f.RevokedExcuse != nil && Field(f) != "" {
		return f.RevokedExcuse.String()
	}
	return Waiver(f.ExcusedBy)
}

// describeUser is Author for a change whose user an audit log has named.
func describeUser(f *report.Finding) string {
	author := f.ChangedBy
	text := User(author.User, author.Impersonator)
	switch {
	case author.Manager == "":
	case f.RevokedExcuse != nil:
		// The field may have passed to this manager after the edit.
		text += " (field manager " + author.Manager + ")"
	default:
		text += " with " + author.Manager
	}
	if f.IsAgainstDesired() {
		return text + deployClause(f)
	}
	return text + timeClause(author.Time)
}

// describeManager is Author for a change of which only the field manager is known.
func describeManager(f *report.Finding) string {
	text := f.ChangedBy.Manager
	isEvident := string(f.Cause) == text || (f.Cause == report.CauseManual && strings.HasPrefix(text, "kubectl"))
	if f.Cause != "" && !isEvident {
		text += " (" + string(f.Cause) + ")"
	}
	return text + timeClause(f.ChangedBy.Time)
}

// User names a user of an audit log, and whoever acted in that user's name.
func User(user, impersonator string) string {
	if impersonator == "" {
		return user
	}
	return user + " (impersonated by " + impersonator + ")"
}
