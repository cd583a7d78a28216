package report

import "github.com/driftscan/driftscan/internal/display"

// IsAutomatic reports whether the cause is a controller or admission. No fix undoes what those wrote.
func (c Cause) IsAutomatic() bool { return c == CauseController || c == CauseAdmission }

// Writer names the controller, or the webhooks and policies, behind a finding. It returns "" if its cause is neither, or if
// an audit log gives it to a person.
func (f *Finding) Writer() string {
	const maxNamed = 2
	switch manager := f.Author().Manager; {
	case !f.Cause.IsAutomatic() || f.RevokedExcuse != nil:
		return ""
	case f.Cause == CauseController && manager != "":
		// Any unknown field manager has this cause, and so it may be a person's script.
		return "the program " + manager
	case f.Cause == CauseController:
		return "a controller"
	case len(f.AdmittedBy) > 0:
		return display.JoinFirst(f.AdmittedBy, maxNamed)
	default:
		return "an admission webhook or a server default"
	}
}

// WhereConfigured names the [Finding.Writer], and says where to change what it writes. It returns "" if there is none.
func (f *Finding) WhereConfigured() string {
	switch writer := f.Writer(); {
	case writer == "":
		return ""
	case f.Cause == CauseController && f.Author().Manager != "":
		return "written by " + writer + "; change it in its settings or inputs, or by hand if it ran once"
	case f.Cause == CauseController:
		return "written by " + writer + "; change it in that controller's settings, or in the resource that drives it"
	case len(f.AdmittedBy) > 0:
		return "written at admission, through " + writer + "; change it there, or in the policy behind it"
	default:
		return "written by " + writer + "; change it in the cluster's admission settings, or declare it in the chart"
	}
}
