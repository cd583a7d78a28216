package sweep

import (
	"context"
	"fmt"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/source"
)

// searchOtherNamespaces completes a narrowed search with the kinds that can act on a release from any namespace.
func (s *sweep) searchOtherNamespaces(ctx context.Context) {
	if s.searchesAllNamespaces || s.unlisted.Attached == nil || len(s.outcomes) == 0 {
		return
	}
	for _, gap := range s.unlisted.SearchEverywhere(ctx) {
		kind := gap.Resource.Kind.Kind
		cause := fmt.Errorf("objects of kind %s in other namespaces, which can act on a release too, were not searched: %w",
			kind, gap.Err)
		if source.IsWithheld(gap.Err) {
			s.notes = append(s.notes, report.Note{Topic: report.TopicAttached, Kinds: []string{kind}, Message: source.Sentence(cause)})
		} else {
			s.fail(report.Error{Topic: report.TopicUnlisted}, cause)
		}
	}
}

// addAttachedFindings gives each attached object's finding to the release that it acts on.
func (s *sweep) addAttachedFindings() {
	for _, a := range s.unlisted.Attached.Found() {
		o := s.outcomes[a.To.Release]
		resource := a.Resource.Object(a.Namespace, a.Name)
		if o == nil || !o.wasRead() || s.index.Declares(a.Key()) {
			continue
		}

		// A later pass can have found that the release no longer has the object.
		if _, isStillDeclared := o.declared[source.KeyOf(a.To.Resource)]; isStillDeclared {
			o.add(o.Attached(resource, a.Object, a.To.Resource, a.Path))
		}
	}
}

// noteLateReleases records in the coverage of some releases that their attached objects were not sought. These are the
// releases that only a later pass could read, when the search was over.
func (s *sweep) noteLateReleases(pass, earlier outcomes) {
	for ref, o := range pass {
		if s.unlisted.Attached != nil && (earlier[ref] == nil || !earlier[ref].wasRead()) {
			o.Skip(report.Skipped{
				What:     "attached objects",
				Reason:   "the release was first seen after the search for them",
				HidesAll: true,
			})
		}
	}
}
