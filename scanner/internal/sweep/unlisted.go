package sweep

import (
	"context"
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// addUnlistedFindings gives each unlisted object's finding to its release. It returns the findings and notes about the
// orphans: the objects whose release has no record. targets holds what the attached ones act on.
func (s *sweep) addUnlistedFindings(ctx context.Context, targets map[report.ObjectKey]*report.Resource) compare.Result {
	var result compare.Result
	orphans := map[object.Owner][]markedObject{}
	for owner, objects := range s.index.groupUnlisted(s.search.all()) {
		o := s.index.byMarkers[owner]
		switch {
		case o != nil && o.wasRead():
			comparer := s.comparerOf(o)
			for _, marked := range objects {
				related := compare.Related{Namesake: o.likelyOriginalOf(marked.Named()), Target: targets[marked.Key()]}
				o.add(comparer.Unlisted(marked.Named(), marked.Object, related))
			}
		case o != nil:
			// The release's manifest could not be read, which its error says.
		case s.Cluster.Scope.Includes(owner.Likely()):
			orphans[owner] = objects
		default:
			why := "belong to a release of namespace " + owner.TargetNamespace + ", which was not scanned"
			result.Notes = append(result.Notes, storedElsewhere(owner, why))
		}
	}

	result.Notes = append(result.Notes, s.dropStoredElsewhere(ctx, orphans)...)
	for owner, objects := range orphans {
		release := policy.Object{Cluster: s.Cluster.Name, Release: owner.Likely()}
		comparer := s.WithoutRecord(release, s.NewMasker(release), compare.Lookups{})
		for _, marked := range objects {
			result.Add(comparer.Unlisted(marked.Named(), marked.Object, compare.Related{Target: targets[marked.Key()]}))
		}
	}
	return result
}

// likelyOriginalOf returns the declared object that an unlisted one may be a copy of, or nil. That is one whose name is
// the unlisted object's, or a part of it between hyphens. The same kind counts first, then the longer name.
func (o *outcome) likelyOriginalOf(unlisted report.Resource) *report.Resource {
	sortKey := func(r report.Resource) string {
		return fmt.Sprintf("%t %04d %s", r.Kind == unlisted.Kind, len(r.Name), r)
	}

	var best *report.Resource
	for key, ref := range o.declared {
		if !strings.Contains("-"+unlisted.Name+"-", "-"+key.Name+"-") {
			continue
		}
		candidate := ref.Resource.Object(key.Namespace, key.Name)
		if best == nil || sortKey(candidate) > sortKey(*best) {
			best = &candidate
		}
	}
	return best
}

// storedElsewhere returns the note on marked objects whose release's records lie outside the scan.
func storedElsewhere(owner object.Owner, why string) report.Note {
	message := fmt.Sprintf("Objects marked as part of release %s %s.", owner, why)
	return report.Note{Topic: report.TopicStoredElsewhere, Namespace: owner.TargetNamespace, Message: message}
}

// dropStoredElsewhere takes out the orphans whose release is, or may be, stored where the scan did not look, and returns
// the notes that say so.
func (s *sweep) dropStoredElsewhere(ctx context.Context, orphans map[object.Owner][]markedObject) []report.Note {
	scope := s.Cluster.Scope
	sawAllRecords := len(scope.Namespaces)+len(scope.ExcludeNamespaces)+len(s.Store.Gaps()) == 0
	if len(orphans) == 0 || sawAllRecords {
		return nil
	}

	var names []string
	for owner := range orphans {
		names = append(names, owner.Name)
	}
	stored, err := s.Store.Locate(ctx, names)
	if err != nil && !source.IsWithheld(err) {
		s.fail(report.Error{}, fmt.Errorf("the releases of some unlisted objects could not be looked for: %w", err))
	}

	var notes []report.Note
	for owner := range orphans {
		switch {
		case stored[owner] != "":
			why := "belong to a release stored in namespace " + stored[owner] + "; scan that namespace to check them"
			notes = append(notes, storedElsewhere(owner, why))
		case err != nil:
			why := "have no record in scope, and its record may be elsewhere: " + err.Error()
			notes = append(notes, storedElsewhere(owner, why), report.Note{
				Topic:     report.TopicUnlisted,
				Namespace: owner.TargetNamespace,
				Message:   fmt.Sprintf("Objects without a release in namespace %s were not reported as unlisted.", owner.TargetNamespace),
			})
		default:
			continue
		}
		delete(orphans, owner)
	}
	return notes
}
