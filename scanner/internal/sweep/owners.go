package sweep

import (
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/fetch"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/search"
)

// owners says whose a marked object is, by the releases as they have been read so far.
type owners struct {
	scope report.Scope
	// declared holds every object of every manifest. Such an object is never unlisted, whatever its markers say.
	declared map[object.Key]bool
	// releases is keyed by what the markers of each one's objects say.
	releases map[report.ReleaseRef]*outcome
}

func (s *sweep) newOwners() owners {
	w := owners{scope: s.Cluster.Scope, declared: map[object.Key]bool{}, releases: map[report.ReleaseRef]*outcome{}}
	for ref, o := range s.outcomes {
		for key := range o.declared {
			w.declared[key] = true
		}
		// Of two releases with the same markers, the one stored in its target namespace is the likelier owner.
		if owner := o.Owner(); w.releases[owner] == nil || owner == ref {
			w.releases[owner] = o
		}
	}
	return w
}

// keeps is the search.Filter for the objects that can lead to a finding or a note.
func (w owners) keeps(ref fetch.Ref, owner report.ReleaseRef) bool {
	switch {
	case w.declared[ref.Key()]:
		return false
	case w.releases[owner] != nil:
		return true
	case w.scope.Selector != "":
		// Without a record, a release has no labels to be selected by.
		return false
	default:
		return w.scope.Includes(owner) || w.isGuest(ref, owner)
	}
}

// isGuest reports whether an object lies in a namespace that was asked for, and belongs to a release of another.
func (w owners) isGuest(ref fetch.Ref, owner report.ReleaseRef) bool {
	return slices.Contains(w.scope.Namespaces, ref.Namespace) && w.scope.Includes(report.ReleaseRef{Namespace: ref.Namespace, Name: owner.Name})
}

// unlisted returns those of the found objects that are still worth keeping, by what their markers say.
func (w owners) unlisted(found []search.Marked) map[report.ReleaseRef][]search.Marked {
	byOwner := map[report.ReleaseRef][]search.Marked{}
	for _, marked := range found {
		release := w.releases[marked.Owner]
		isExpected := release != nil && release.Expects(marked.Resource.Object(marked.Namespace, marked.Name), marked.GenerateName)
		if w.keeps(marked.Ref, marked.Owner) && !isExpected {
			byOwner[marked.Owner] = append(byOwner[marked.Owner], marked)
		}
	}
	return byOwner
}

// leftBy returns the objects that Helm may have removed or left behind when it changed some releases: those found with
// their markers, and those that they declared before. It leaves out what is declared now.
func (w owners) leftBy(releases []report.ReleaseRef, before outcomes, found []search.Marked) (refs []fetch.Ref) {
	moved := map[report.ReleaseRef]bool{}
	for _, ref := range releases {
		moved[ref] = true
	}
	for owner, o := range w.releases {
		moved[owner] = moved[owner] || moved[o.Entry.Ref()]
	}

	for _, o := range before {
		moved[o.Owner()] = true
		for _, ref := range o.declared {
			if ref.Name != "" {
				refs = append(refs, ref)
			}
		}
	}
	for _, marked := range found {
		if moved[marked.Owner] {
			refs = append(refs, marked.Ref)
		}
	}
	return slices.DeleteFunc(refs, func(ref fetch.Ref) bool { return w.declared[ref.Key()] })
}
