package adopt

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/placeholder"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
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
	// committed holds the ids of the differences whose desired value may be a commit that is not deployed yet. It is empty if
	// findings were named.
	committed []string
}

// selectFindings selects among the findings of one release: those that are named, or if none are, all above info. release
// is nil unless it was compared with an entry of the desired state. doubtOfFiles is [desired.Release.DoubtOfFiles].
func selectFindings(findings []report.Finding, named []string, release *desired.Release, doubtOfFiles string) selection {
	s := selection{wanted: map[string]*Outcome{}, excluded: map[string]bool{}}
	for _, f := range findings {
		isNamed := slices.Contains(named, f.ID)
		isInfo := f.Severity == report.Info
		concernsGit := release != nil || f.IsAboutPresence()
		isSelectedByDefault := len(named) == 0 && (!isInfo || f.Moved == report.SideDesired) && concernsGit
		if len(named) == 0 && f.IsAgainstDesired() && f.Moved != report.SideRelease {
			s.committed = append(s.committed, f.ID)
		}
		reason := whyNotAdoptable(&f, isNamed, release, doubtOfFiles)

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
func whyNotAdoptable(f *report.Finding, isNamed bool, release *desired.Release, doubtOfFiles string) string {
	switch {
	case f.IsAboutPresence():
		return "no value says whether a release is installed; edit its entry"
	case release == nil:
		return "the release was not compared with an entry of the desired state"
	case f.Type == report.TypeRelease && f.IsWithin(report.FieldChart) && f.Moved == report.SideDesired:
		return "the desired chart has changed, and waits for a deploy"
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
	case isNamed:
		return ""
	case f.AlreadyLive:
		return "the desired state has what is live; deploy it"
	case f.Moved == report.SideDesired:
		return "the desired state has changed, and waits for a deploy; to take that back, name it with --finding " + f.ID
	}

	var doubt string
	switch {
	case doubtOfFiles != "":
		doubt = doubtOfFiles
	case f.Severity == report.Critical:
		doubt = "it is critical"
	case release.WhyEffectIsUnknown(f.ID) != nil:
		doubt = describeUnknownEffect(release, f.ID)
	case f.IsAgainstDesired() && f.Moved == "":
		doubt = "it is not known which side moved, and a patch may undo a commit"
	default:
		return ""
	}
	return doubt + "; if it is wanted, name it with --finding " + f.ID
}

// describeUnknownEffect returns the remark on a difference that could not be rendered, or "" if it could.
func describeUnknownEffect(release *desired.Release, id string) string {
	if err := release.WhyEffectIsUnknown(id); err != nil {
		return fmt.Sprintf("what it does is not known, and may be critical (%v)", err)
	}
	return ""
}

// checkKeepsCommits returns an error if a change to the values, for the drift with an id, would take back what may be a commit.
func (a *adopter) checkKeepsCommits(before, after values.Table, id string) error {
	for _, change := range (values.Differ{}).Compare(values.Plain(before), values.Plain(after)) {
		for _, other := range a.committed {
			if path := a.release.ValuePaths[other]; path != nil && path.Overlaps(change.Path) {
				return errors.New("the desired state has another change of that value; to replace it, name this with --finding " + id)
			}
		}
	}
	return nil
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
