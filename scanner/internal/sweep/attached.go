package sweep

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/evidence"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// searchOtherNamespaces completes a narrowed search with the kinds that can act on a release from any namespace.
func (s *sweep) searchOtherNamespaces(ctx context.Context) {
	if s.searchesAllNamespaces || s.search.attached == nil || len(s.outcomes) == 0 {
		return
	}
	for _, gap := range s.search.searchEverywhere(ctx) {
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

// attachments returns, for each object and each release that it acts on, the first way in which it does. They are in no
// particular order.
func (s *sweep) attachments(ctx context.Context) []attachment {
	if s.search.attached == nil {
		return nil
	}

	var all []attachment
	for key, ways := range s.search.attached.found {
		o := s.outcomes[key.release]
		if o == nil || !o.wasRead() || s.index.declares(key.object) {
			continue
		}

		i := slices.IndexFunc(ways, func(a attachment) bool {
			// A later pass can have found that the release no longer has the object.
			_, isStillDeclared := o.declared[a.To.Resource.Key()]
			link := evidence.Link{Relation: a.Relation, From: a.Ref, Fields: a.Object.Fields, To: a.To.Resource}
			return isStillDeclared && o.evidence.HasEffect(ctx, link, o)
		})
		if i >= 0 {
			all = append(all, ways[i])
		}
	}
	return all
}

// targetsOf returns, for each attached object, one of the objects that it acts on. It picks the same one in every scan.
func targetsOf(attachments []attachment) map[report.ObjectKey]*report.Resource {
	targets := map[report.ObjectKey]*report.Resource{}
	for _, a := range attachments {
		if known := targets[a.Key()]; known == nil || a.To.Resource.String() < known.String() {
			targets[a.Key()] = &a.To.Resource
		}
	}
	return targets
}

// addAttachedFindings gives each attached object's finding to the release that it acts on.
func (s *sweep) addAttachedFindings(attachments []attachment) {
	for _, a := range attachments {
		o := s.outcomes[a.To.Release]
		o.add(s.comparerOf(o).Attached(a.Named(), a.Object, a.To.Resource, a.Path))
	}
}

// noteLateReleases records in the coverage of some releases that their attached objects were not sought. These are the
// releases of which a later pass, when the search was over, read something that an object could act on.
func (s *sweep) noteLateReleases(pass, earlier outcomes) {
	if s.search.attached == nil {
		return
	}

	for ref, o := range pass {
		before := earlier[ref]
		switch {
		case before == nil || !before.wasRead():
			o.attachedGap = "the release was first seen after the search for them"
		case o.hasTargetsBeyond(before):
			o.attachedGap = "the release got new objects or pod labels after the search for them"
		default:
			o.attachedGap = before.attachedGap
		}

		if o.attachedGap != "" {
			o.Skip(report.Skipped{What: "attached objects", Reason: o.attachedGap, HidesAll: true})
		}
	}
}

// hasTargetsBeyond reports whether a release has an object, or labels on its pods, that an earlier reading lacked.
func (o *outcome) hasTargetsBeyond(earlier *outcome) bool {
	for key := range o.declared {
		if _, wasDeclared := earlier.declared[key]; !wasDeclared {
			return true
		}
	}

	earlierLabels := map[report.Resource]labels.Set{}
	for _, w := range earlier.workloads {
		earlierLabels[w.resource] = w.podLabels
	}
	return slices.ContainsFunc(o.workloads, func(w workload) bool { return !labels.Equals(w.podLabels, earlierLabels[w.resource]) })
}
