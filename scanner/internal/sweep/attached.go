package sweep

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/search"
	"github.com/driftscan/driftscan/scanner/internal/source"
)

// workload is an object of a release that is or makes pods.
type workload struct {
	resource report.Resource
	labels   labels.Set
}

// holdings is the search.Releases of the releases as they have been read so far.
type holdings struct {
	owners
	// byNamespace holds the releases that have an object in a namespace. Those with a cluster-scoped one are under "".
	byNamespace map[string][]*outcome
}

func (s *sweep) newHoldings(w owners) holdings {
	h := holdings{owners: w, byNamespace: map[string][]*outcome{}}
	for _, o := range s.outcomes {
		for key := range o.declared {
			if list := h.byNamespace[key.Namespace]; len(list) == 0 || list[len(list)-1] != o {
				h.byNamespace[key.Namespace] = append(list, o)
			}
		}
	}
	return h
}

// Declares implements search.Releases.
func (h holdings) Declares(key object.Key) bool { return h.declared[key] }

// Named implements search.Releases. A reference seldom gives the API group, so that does not count.
func (h holdings) Named(kind, namespace, name string) (found []search.Declared) {
	for _, o := range slices.Concat(h.byNamespace[namespace], h.byNamespace[""]) {
		for key, ref := range o.declared {
			if key.Name == name && key.Kind == kind && (key.Namespace == namespace || key.Namespace == "") && ref.Name != "" {
				found = append(found, search.Declared{Release: o.Entry.Ref(), Resource: ref.Resource.Object(key.Namespace, name)})
			}
		}
	}
	return found
}

// Selected implements search.Releases.
func (h holdings) Selected(namespace string, selector labels.Selector) (found []search.Declared) {
	for _, o := range h.byNamespace[namespace] {
		for _, w := range o.workloads {
			if w.resource.Namespace == namespace && selector.Matches(w.labels) {
				found = append(found, search.Declared{Release: o.Entry.Ref(), Resource: w.resource})
			}
		}
	}
	return found
}

// searchOtherNamespaces completes a narrowed search with the kinds that can act on a release from any namespace.
func (s *sweep) searchOtherNamespaces(ctx context.Context) {
	if s.searchesAllNamespaces || s.unlisted.Attached == nil || len(s.outcomes) == 0 {
		return
	}
	for _, gap := range s.unlisted.SearchEverywhere(ctx) {
		cause := fmt.Errorf("objects of kind %s in other namespaces, which can act on a release too, were not searched: %w", gap.Resource.Kind.Kind, gap.Err)
		if source.IsWithheld(gap.Err) {
			s.notes = append(s.notes, report.Note{Topic: report.TopicAttached, Kinds: []string{gap.Resource.Kind.Kind}, Message: source.Sentence(cause)})
		} else {
			s.fail(report.Error{Topic: report.TopicUnlisted}, cause)
		}
	}
}

// judgeAttached gives each attached object's finding to the release that it acts on.
func (s *sweep) judgeAttached() {
	declared := s.newOwners().declared
	for _, a := range s.unlisted.Attached.Found() {
		o := s.outcomes[a.To.Release]
		resource := a.Resource.Object(a.Namespace, a.Name)
		if o == nil || !o.wasRead() || declared[a.Key()] {
			continue
		}
		// A later pass can have found that the release no longer has the object.
		if _, isStillDeclared := o.declared[source.KeyOf(a.To.Resource)]; isStillDeclared {
			o.add(o.Attached(resource, a.Object, a.To.Resource, a.Path))
		}
	}
}

// noteLateReleases says of each release that only a later pass has read that the search was over by then.
func (s *sweep) noteLateReleases(pass, earlier outcomes) {
	for ref, o := range pass {
		if s.unlisted.Attached != nil && (earlier[ref] == nil || !earlier[ref].wasRead()) {
			o.Skip(report.Skipped{What: "attached objects", Reason: "the release was first seen after the search for them", HidesAll: true})
		}
	}
}
