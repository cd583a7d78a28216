package sweep

import (
	"context"
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/search"
	"github.com/driftscan/driftscan/scanner/internal/source"
)

// judgeUnlisted gives each unlisted object's finding to its release, and returns what it finds about the objects whose
// release has no record.
func (s *sweep) judgeUnlisted(ctx context.Context) (result compare.Result) {
	owners := s.newOwners()
	orphans := map[report.ReleaseRef][]search.Marked{}
	for owner, objects := range owners.unlisted(s.unlisted.Found()) {
		switch o := owners.releases[owner]; {
		case o != nil && o.wasRead():
			o.add(o.unlistedFindings(objects))
		case o != nil:
			// Its error says that nothing is known of it.
		case s.Cluster.Scope.Includes(owner):
			orphans[owner] = objects
		default:
			result.Notes = append(result.Notes, elsewhere(owner, "belong to a release of namespace "+owner.Namespace+", which was not scanned"))
		}
	}

	result.Notes = append(result.Notes, s.dropStoredElsewhere(ctx, orphans)...)
	for owner, objects := range orphans {
		unrecorded := &declared.Release{Entry: report.Release{Cluster: s.Cluster.Name, Namespace: owner.Namespace, Name: owner.Name}}
		o := outcome{Release: compare.Release{Settings: s.Settings, Release: unrecorded}}
		result.Add(o.unlistedFindings(objects))
	}
	return result
}

func (o *outcome) unlistedFindings(objects []search.Marked) (result compare.Result) {
	for _, marked := range objects {
		resource := marked.Resource.Object(marked.Namespace, marked.Name)
		result.Add(o.Unlisted(resource, marked.Object, o.namesakeOf(resource)))
	}
	return result
}

func elsewhere(owner report.ReleaseRef, why string) report.Note {
	message := fmt.Sprintf("Objects marked as part of release %s %s.", owner, why)
	return report.Note{Topic: report.TopicStoredElsewhere, Namespace: owner.Namespace, Message: message}
}

// dropStoredElsewhere takes out the orphans whose release is, or may be, stored where the scan did not look, and returns
// the notes that say so.
func (s *sweep) dropStoredElsewhere(ctx context.Context, orphans map[report.ReleaseRef][]search.Marked) (notes []report.Note) {
	scope := s.Cluster.Scope
	sawAllRecords := len(scope.Namespaces)+len(scope.ExcludeNamespaces)+len(s.store.Gaps()) == 0
	if len(orphans) == 0 || sawAllRecords {
		return nil
	}
	var names []string
	for owner := range orphans {
		names = append(names, owner.Name)
	}
	stored, err := s.store.Locate(ctx, names)
	if err != nil && !source.IsWithheld(err) {
		s.fail(report.Error{}, fmt.Errorf("the releases of some unlisted objects could not be looked for: %w", err))
	}

	for owner := range orphans {
		switch {
		case stored[owner] != "":
			notes = append(notes, elsewhere(owner, "belong to a release stored in namespace "+stored[owner]+"; scan that namespace to check them"))
		case err != nil:
			notes = append(notes, elsewhere(owner, "have no record in scope, and its record may be elsewhere: "+err.Error()), report.Note{
				Topic:     report.TopicUnlisted,
				Namespace: owner.Namespace,
				Message:   fmt.Sprintf("Objects without a release in namespace %s were not reported as unlisted.", owner.Namespace),
			})
		default:
			continue
		}
		delete(orphans, owner)
	}
	return notes
}

// searchGaps returns the notes on where the search did not look, and records an error for each place where it failed.
func (s *sweep) searchGaps() []report.Note {
	gaps := s.unlisted.Gaps()
	for _, gap := range gaps {
		if source.IsWithheld(gap.Err) || s.hasErrorFor(gap) {
			continue
		}
		failure := report.Error{Topic: report.TopicUnlisted, Namespace: gap.Namespace}
		cause := fmt.Errorf("the search for unlisted objects is not complete: %w", gap.Err)
		s.fail(failure, cause)

		// A report ties that error to the releases of its namespace, and does not know of the others that reach into it.
		for ref, o := range s.outcomes {
			if gap.Namespace != "" && gap.Namespace != o.Entry.TargetNamespace && o.declaresIn(gap.Namespace) {
				failure.Release = &ref
				s.fail(failure, cause)
			}
		}
	}
	return search.Notes(gaps)
}

// hasErrorFor reports whether the outage behind a gap is already an error of some declared object. A rule can
// acknowledge that one, as for an API that is known to be down, and could not acknowledge a second of the whole cluster.
// That does not hold for a common kind, which is searched on behalf of every release.
func (s *sweep) hasErrorFor(gap search.Gap) bool {
	if slices.Contains(source.Common, gap.Resource) {
		return false
	}
	isSame := func(e report.Error) bool {
		return e.Resource != nil && e.Resource.Kind == gap.Resource.Kind.Kind && e.Code == source.CodeOf(gap.Err) &&
			(gap.Namespace == "" || gap.Namespace == e.Resource.Namespace)
	}
	for _, o := range s.outcomes {
		if slices.ContainsFunc(o.errors, isSame) {
			return true
		}
	}
	return false
}
