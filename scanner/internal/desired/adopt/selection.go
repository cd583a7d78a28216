package adopt

import (
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/placeholder"
	"github.com/driftscan/driftscan/report"
)

// selection says which findings of one release are to be adopted, and which must not be.
//
// An info finding that is not named is in neither map, unless something forbids it. It is not sought, but a change that
// adopts another finding may adopt it too.
type selection struct {
	// outcomes has one for each finding that the user is told about, in the findings' order.
	outcomes []*Outcome
	// wanted holds, by id, those of the outcomes for which a change is sought.
	wanted map[string]*Outcome
	// excluded holds the ids of the findings that no change may adopt, even as a side effect.
	excluded map[string]bool
}

// selectFindings selects among the findings of one release: those that are named, or if none are, all above info. hasEntry
// says that the release was compared with an entry of the desired state.
func selectFindings(findings []report.Finding, named []string, hasEntry bool) selection {
	s := selection{wanted: map[string]*Outcome{}, excluded: map[string]bool{}}
	for _, f := range findings {
		isNamed := slices.Contains(named, f.ID)
		isInfo := f.Severity == report.Info
		concernsGit := hasEntry || f.IsAboutPresence()
		isSelectedByDefault := len(named) == 0 && !isInfo && concernsGit
		reason := whyNotAdoptable(&f, isNamed, hasEntry)

		if !isNamed && !isSelectedByDefault {
			s.excluded[f.ID] = reason != "" || !isInfo
			continue
		}

		outcome := &Outcome{Finding: f, Remark: reason}
		s.outcomes = append(s.outcomes, outcome)
		s.excluded[f.ID] = reason != ""
		if reason == "" {
			s.wanted[f.ID] = outcome
		}
	}
	return s
}

// whyNotAdoptable returns the reason why no change is even sought for a finding, or "" if there is none.
func whyNotAdoptable(f *report.Finding, isNamed, hasEntry bool) string {
	switch {
	case f.IsAboutPresence():
		return "no value says whether a release is installed; edit its entry"
	case !hasEntry:
		return "the release was not compared with an entry of the desired state"
	case f.Type == report.TypeRelease && f.IsWithin(report.FieldChart):
		return "it is in the chart, and not in the values; commit that chart or version"
	case f.Type == report.TypeRelease && f.Field == "":
		return "it is the state of the release"
	case f.Type == report.TypeUnlisted || f.Type == report.TypeAttached:
		return "the release does not declare the object; add it to the chart"
	case f.Resource != nil && f.Resource.Origin == report.OriginCRDs:
		return "no value reaches the crds folder"
	case f.Check == "ownership-changed" && f.Writer() != "":
		return "it was " + f.WhereConfigured()
	case f.Check == "ownership-changed":
		return "Helm sets its markers itself; deploy the release again"
	case isMasked(f):
		return errMasked.Error()
	case f.Severity == report.Critical && !isNamed:
		return "it is critical; if it is wanted, name it with --finding " + f.ID
	default:
		return ""
	}
}

// isMasked reports whether the changed part of a finding is masked. A text whose secrets are all in unchanged lines is not.
func isMasked(f *report.Finding) bool {
	if !f.Redacted {
		return false
	}
	if f.Diff == "" {
		return true
	}

	for line := range strings.Lines(f.Diff) {
		isUnchanged := strings.HasPrefix(line, " ")
		// An ellipsis stands for something that was cut from the diff, and may have been masked.
		hidesSomething := placeholder.In(line) || strings.Contains(line, "…")
		if hidesSomething && !isUnchanged {
			return true
		}
	}
	return false
}
