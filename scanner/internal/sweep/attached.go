package sweep

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/drift/evidence"
)

// attachedObjects returns the objects that act on a release, in no particular order. Each has, for each of its releases, the
// first way in which it does.
func (s *sweep) attachedObjects(ctx context.Context) []attachedObject {
	if s.search.attached == nil {
		return nil
	}

	var all []attachedObject
	for key, found := range s.search.attached.found {
		if s.index.declares(key) {
			continue
		}

		actsOn := map[report.ReleaseRef]bool{}
		found.Ways = slices.DeleteFunc(found.Ways, func(way attachment) bool {
			o := s.outcomes[way.To.Release]
			if o == nil || actsOn[way.To.Release] {
				return true
			}
			// A later pass can have found that the release no longer has the object.
			_, isStillDeclared := o.declared[way.To.Resource.Key()]
			link := evidence.Link{Relation: way.Relation, From: found.Ref, Fields: found.Object.Fields, To: way.To.Resource}
			actsOn[way.To.Release] = isStillDeclared && o.evidence.HasEffect(ctx, link, o)
			return !actsOn[way.To.Release]
		})
		if len(found.Ways) > 0 {
			all = append(all, found)
		}
	}
	return all
}

// targetsOf returns, for each attached object, one of the objects that it acts on. It picks the same one in every scan.
func targetsOf(attached []attachedObject) map[report.ObjectKey]*report.Resource {
	targets := map[report.ObjectKey]*report.Resource{}
	for _, a := range attached {
		first := slices.MinFunc(a.Ways, func(a, b attachment) int { return cmp.Compare(a.To.Resource.String(), b.To.Resource.String()) })
		targets[a.Key()] = &first.To.Resource
	}
	return targets
}

// attachedFindings judges each attached object for each release that it acts on, since a rule can name one. The releases
// that fare alike share a finding.
func (s *sweep) attachedFindings(attached []attachedObject) (total compare.Result) {
	comparers := map[report.ReleaseRef]*compare.Comparer{}
	for _, a := range attached {
		undeclared := compare.NewUndeclared(a.Named(), a.Object)
		result := compare.Result{Findings: make([]report.Finding, 0, len(a.Ways))}
		for _, way := range a.Ways {
			release := way.To.Release
			if comparers[release] == nil {
				comparers[release] = s.comparerOf(s.outcomes[release])
			}
			result.Add(comparers[release].Attached(undeclared, way.To.Resource, way.Path))
		}
		result.JoinReleases()
		total.Add(result)
	}
	return total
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
