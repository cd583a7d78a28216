package sweep

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// releaseIndex finds the release that a live object belongs to or acts on, among the releases read so far. Each pass
// builds a new one once it has read its manifests.
type releaseIndex struct {
	scope report.Scope
	all   []*outcome
	// declared holds every object of every release. Such an object is never unlisted, whatever its markers say.
	declared  map[report.ObjectKey]bool
	byMarkers map[object.Owner]*outcome

	// These are built when an object first refers to something.
	byKind parallel.Memo[string, *kindIndex]
	// byPodLabel holds the workloads under each label of their pods, and under the empty one.
	byPodLabel func() map[podLabel][]selectable
}

// kindIndex holds the declared objects of one kind.
type kindIndex struct {
	byName map[types.NamespacedName][]*releaseObject
	// first holds each release's first object, by name, in each namespace, and under "" in any.
	first map[string][]*releaseObject
}

type podLabel struct{ namespace, key, value string }

// selectable is a workload as a selector sees it.
type selectable struct {
	object    *releaseObject
	podLabels labels.Set
}

func newReleaseIndex(scope report.Scope, releases outcomes) *releaseIndex {
	index := &releaseIndex{
		scope:     scope,
		all:       slices.Collect(maps.Values(releases)),
		declared:  map[report.ObjectKey]bool{},
		byMarkers: map[object.Owner]*outcome{},
	}
	index.byPodLabel = sync.OnceValue(index.indexPodLabels)

	for ref, o := range releases {
		for _, key := range o.superseded {
			index.declared[key] = true
		}
		for key := range o.declared {
			index.declared[key] = true
		}

		// Of two releases with the same markers, the one stored in its target namespace is the likelier owner.
		if owner := o.Owner(); index.byMarkers[owner] == nil || owner.Likely() == ref {
			index.byMarkers[owner] = o
		}
	}
	return index
}

// declares reports whether any release declares an object.
func (x *releaseIndex) declares(key report.ObjectKey) bool {
	return x.declared[key]
}

// ofKind returns the index of a kind's objects, in any API group.
func (x *releaseIndex) ofKind(kind string) *kindIndex {
	index, _ := x.byKind.Get(kind, func() (*kindIndex, error) {
		index := &kindIndex{byName: map[types.NamespacedName][]*releaseObject{}, first: map[string][]*releaseObject{}}
		for _, o := range x.all {
			var objects []*releaseObject
			for key, ref := range o.declared {
				if isResolved := ref.Name != ""; key.Kind == kind && isResolved {
					objects = append(objects, &releaseObject{Release: o.Entry.Ref(), Resource: ref.Resource.Object(key.Namespace, key.Name)})
				}
			}
			index.addRelease(objects)
		}
		return index, nil
	})
	return index
}

// addRelease adds the objects of one release.
func (k *kindIndex) addRelease(objects []*releaseObject) {
	slices.SortFunc(objects, func(a, b *releaseObject) int {
		return cmp.Or(cmp.Compare(a.Resource.Name, b.Resource.Name), cmp.Compare(a.Resource.Namespace, b.Resource.Namespace))
	})
	for _, o := range objects {
		name := types.NamespacedName{Namespace: o.Resource.Namespace, Name: o.Resource.Name}
		k.byName[name] = append(k.byName[name], o)
		for _, namespace := range []string{name.Namespace, ""} {
			if listed := k.first[namespace]; len(listed) == 0 || listed[len(listed)-1].Release != o.Release {
				k.first[namespace] = append(listed, o)
			}
		}
	}
}

// named returns the objects of a reference's name, in its namespace or in none.
func (x *releaseIndex) named(to policy.Reference) []*releaseObject {
	byName := x.ofKind(to.Kind).byName
	found := slices.Concat(byName[types.NamespacedName{Namespace: to.Namespace, Name: to.Name}], byName[types.NamespacedName{Name: to.Name}])
	return slices.DeleteFunc(found, func(o *releaseObject) bool { return !isInGroup(o.Resource.Key(), to.Group) })
}

// isInGroup reports whether an object is in an API group, by its present or an earlier name. nil stands for any.
func isInGroup(key report.ObjectKey, group *string) bool {
	return group == nil || key.Group == source.CurrentGroup(schema.GroupVersionKind{Group: *group, Version: "v1", Kind: key.Kind})
}

// firstOfEach returns each release's first object of a kind, by name, in a namespace or in any.
func (x *releaseIndex) firstOfEach(kind, namespace string) []*releaseObject {
	return x.ofKind(kind).first[namespace]
}

func (x *releaseIndex) indexPodLabels() map[podLabel][]selectable {
	index := map[podLabel][]selectable{}
	for _, o := range x.all {
		for _, w := range o.workloads {
			entry := selectable{object: &releaseObject{Release: o.Entry.Ref(), Resource: w.resource}, podLabels: w.podLabels}
			all := podLabel{namespace: w.resource.Namespace}
			index[all] = append(index[all], entry)
			for key, value := range w.podLabels {
				label := podLabel{namespace: all.namespace, key: key, value: value}
				index[label] = append(index[label], entry)
			}
		}
	}
	return index
}

// selected returns the workloads of a namespace whose pods a selector matches. It tries only those with the rarest label
// that the selector requires.
func (x *releaseIndex) selected(namespace string, selector labels.Selector) []*releaseObject {
	index := x.byPodLabel()
	candidates := index[podLabel{namespace: namespace}]
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		value, isRequired := selector.RequiresExactMatch(requirement.Key())
		if labelled := index[podLabel{namespace, requirement.Key(), value}]; isRequired && len(labelled) < len(candidates) {
			candidates = labelled
		}
	}

	var found []*releaseObject
	for _, w := range candidates {
		if selector.Matches(w.podLabels) {
			found = append(found, w.object)
		}
	}
	return found
}

// mayBeUnlisted reports whether an object with a release's markers can lead to a finding or a note.
func (x *releaseIndex) mayBeUnlisted(ref source.Ref, owner object.Owner) bool {
	switch {
	case x.declared[ref.Key()]:
		return false
	case x.byMarkers[owner] != nil:
		return true
	case x.scope.Selector != "":
		// Without a record, a release has no labels to be selected by.
		return false
	case x.scope.Includes(owner.Likely()):
		return true
	}

	// The release is of another namespace, but the object may lie in one that was asked for.
	asIfLocal := report.ReleaseRef{Namespace: ref.Namespace, Name: owner.Name}
	return slices.Contains(x.scope.Namespaces, ref.Namespace) && x.scope.Includes(asIfLocal)
}

// groupUnlisted groups the objects that a search found by the release that their markers name. It leaves out those that
// a release has turned out to declare or to expect.
func (x *releaseIndex) groupUnlisted(found []markedObject) map[object.Owner][]markedObject {
	byOwner := map[object.Owner][]markedObject{}
	for _, marked := range found {
		release := x.byMarkers[marked.Owner]
		resource := marked.Named()
		isExpected := release != nil && release.Expects(resource, marked.GenerateName)
		if x.mayBeUnlisted(marked.Ref, marked.Owner) && !isExpected {
			byOwner[marked.Owner] = append(byOwner[marked.Owner], marked)
		}
	}
	return byOwner
}

// possibleLeftovers returns the objects that Helm may have removed or left behind when it changed some releases: those
// found with their markers, and those that they declared before. It leaves out what is declared now.
func (x *releaseIndex) possibleLeftovers(changed []report.ReleaseRef, before outcomes, found []markedObject) []source.Ref {
	// A release can go by the namespace of its records or by that of its objects.
	isChanged := map[report.ReleaseRef]bool{}
	for _, ref := range changed {
		isChanged[ref] = true
	}
	for owner, o := range x.byMarkers {
		isChanged[owner.Likely()] = isChanged[owner.Likely()] || isChanged[o.Entry.Ref()]
	}

	var refs []source.Ref
	for _, o := range before {
		isChanged[o.Owner().Likely()] = true
		for _, ref := range o.declared {
			if ref.Name != "" {
				refs = append(refs, ref)
			}
		}
	}
	for _, marked := range found {
		if isChanged[marked.Owner.Likely()] {
			refs = append(refs, marked.Ref)
		}
	}
	return slices.DeleteFunc(refs, func(ref source.Ref) bool { return x.declared[ref.Key()] })
}
