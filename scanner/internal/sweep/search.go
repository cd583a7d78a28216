package sweep

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/argocd"
)

// The files search*.go find the live objects that no release declares, and keep a record of where they looked. They make no
// finding, and look only in the places that they are given.

// place is a kind in one namespace, or in all.
type place struct {
	Kind      schema.GroupVersionKind
	Namespace string
}

// markedObject is an object with a release's markers that no controller owns.
type markedObject struct {
	source.Ref
	Owner object.Owner
	// GenerateName is set if the server named the object.
	GenerateName string
	// Object has only the labels, the annotations that Helm reads, and the managedFields.
	Object object.Object
}

// search is the search of one cluster. It is safe for concurrent use.
type search struct {
	// index says which marked objects are worth keeping. Most are declared, and holding them all would take memory in
	// proportion to the cluster.
	index *releaseIndex
	// attached is shown every object that is listed. It can be nil.
	attached *attachedSearch
	// applications is shown them too, and keeps those with Argo CD's marks.
	applications *argocd.Store

	fetcher source.Fetcher

	mutex  sync.Mutex
	found  map[report.ObjectKey]markedObject
	visits map[visitKey]visit
}

// newSearch returns a search that has looked nowhere yet.
func newSearch(from source.Source, concurrency int) *search {
	return &search{
		fetcher:      source.Fetcher{Source: from, Concurrency: concurrency},
		applications: new(argocd.Store),
		found:        map[report.ObjectKey]markedObject{},
		visits:       map[visitKey]visit{},
	}
}

// useIndex tells the search what the releases hold. No search may be under way.
func (u *search) useIndex(index *releaseIndex) {
	u.index = index
	if u.attached != nil {
		u.attached.index = index
	}
}

// searchIn lists each of the places that has not been searched yet, and records how that ended, even after ctx has.
func (u *search) searchIn(ctx context.Context, places []place) {
	parallel.Each(u.fetcher.Concurrency, len(places), func(i int) {
		place := places[i]
		resource, err := u.fetcher.Source.Resolve(ctx, place.Kind)
		if err != nil {
			u.recordUnresolved(place, err)
			return
		}
		if !resource.Namespaced {
			place.Namespace = metav1.NamespaceAll
		}
		if !u.reserve(resource, place.Namespace) {
			return
		}

		err = parallel.Guard(func() error { return u.list(ctx, resource, place.Namespace) })
		u.record(resource, place.Namespace, err)
	})
}

// list considers every object of a kind in a namespace. There is no selector, since an object can have a release's
// annotations under any labels.
func (u *search) list(ctx context.Context, resource source.Resource, namespace string) error {
	query := source.Query{Namespace: namespace}
	if !u.attached.needsContent(resource) {
		return u.fetcher.Source.ListMetadata(ctx, resource, query, func(page []metav1.ObjectMeta) {
			for i := range page {
				u.consider(resource, &page[i])
			}
		})
	}

	var malformed error
	err := u.fetcher.Source.List(ctx, resource, query, func(items [][]byte) {
		for _, item := range items {
			malformed = cmp.Or(malformed, u.considerJSON(resource, item))
		}
	})
	return cmp.Or(err, malformed)
}

// join shares a Fetcher's lists of the kinds whose objects are small. One list of them in full costs less than a list of
// Helm's and another of everyone's metadata. Others' Secrets, in particular, are never read.
func (u *search) join(resource source.Resource, namespace string) (other func([]byte), done func(error)) {
	isSmall := slices.Contains(source.Common, resource) && resource != source.Secrets && resource != source.ConfigMaps
	if !isSmall || !u.reserve(resource, namespace) {
		return nil, nil
	}

	var malformed error
	other = func(item []byte) { malformed = cmp.Or(malformed, u.considerJSON(resource, item)) }
	done = func(err error) { u.record(resource, namespace, cmp.Or(err, malformed)) }
	return other, done
}

// considerJSON is consider for an object in full, which can be nil. It also shows the object to the search for attached ones.
func (u *search) considerJSON(resource source.Resource, item []byte) error {
	if item != nil && u.attached.needsContent(resource) {
		if err := u.attached.consider(resource, item); err != nil {
			return err
		}
	}
	if !bytes.Contains(item, []byte(object.ReleaseNameAnnotation)) && !bytes.Contains(item, []byte(argocd.Mark)) {
		return nil
	}

	var live metav1.PartialObjectMetadata
	if json.Unmarshal(item, &live) != nil {
		return source.Errorf(report.CodeUnavailable, "the metadata of %s %s cannot be read", resource.Kind.Kind, source.RefOf(resource, item).Name)
	}
	u.consider(resource, &live.ObjectMeta)
	return nil
}

// observeJSON shows the Applications an object that Helm declares, which no search need come across.
func observeJSON(applications *argocd.Store, ref source.Ref, item []byte, deployedAt time.Time) {
	var live metav1.PartialObjectMetadata
	if bytes.Contains(item, []byte(argocd.Mark)) && json.Unmarshal(item, &live) == nil {
		applications.ObserveHelms(ref.Key(), &live.ObjectMeta, deployedAt)
	}
}

// consider keeps an object if it is marked, and the filter wants it.
func (u *search) consider(resource source.Resource, meta *metav1.ObjectMeta) {
	if resource.Kind == source.Secrets.Kind {
		u.attached.considerSecret(resource, meta)
	}

	ref := source.Ref{Resource: resource, Namespace: meta.Namespace, Name: meta.Name}
	u.applications.Observe(ref.Key(), meta)
	owner := object.Owner{
		TargetNamespace: meta.Annotations[object.ReleaseNamespaceAnnotation],
		Name:            meta.Annotations[object.ReleaseNameAnnotation],
	}
	isOwnedOrDeleted := metav1.GetControllerOfNoCopy(meta) != nil || meta.DeletionTimestamp != nil
	if owner.Name == "" || isOwnedOrDeleted || !u.index.mayBeUnlisted(ref, owner) {
		return
	}

	// Markers that name no possible release are not Helm's, and on a Secret they could be anything.
	if len(validation.IsDNS1123Subdomain(owner.Name))+len(validation.IsDNS1123Label(owner.TargetNamespace)) > 0 {
		return
	}

	marked := markedObject{Ref: ref, Owner: owner, GenerateName: meta.GenerateName, Object: trimMetadata(meta)}
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.found[ref.Key()] = marked
}

// trimMetadata returns the metadata that a finding needs. It leaves out other annotations, which can be large.
func trimMetadata(meta *metav1.ObjectMeta) object.Object {
	kept := metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{
		Labels:        meta.Labels,
		Annotations:   map[string]string{},
		ManagedFields: meta.ManagedFields,
	}}
	for _, key := range []string{object.ReleaseNameAnnotation, object.ReleaseNamespaceAnnotation, object.ResourcePolicyAnnotation} {
		kept.Annotations[key] = meta.Annotations[key]
	}

	// Neither step fails but for broken managedFields, and the object is then one without an author.
	encoded, _ := json.Marshal(kept)
	decoded, _ := object.Decode(encoded)
	return decoded
}

// recheck reads some objects again by name, in place of what was found of them. After Helm has changed a release, that
// shows what it removed and what it left behind, without another search of every kind.
func (u *search) recheck(ctx context.Context, refs []source.Ref) {
	wanted := source.Wanted{}
	for _, ref := range refs {
		u.drop(ref)

		// The change may have removed the kind itself.
		_, err := u.fetcher.Source.Resolve(ctx, ref.Resource.Kind)
		switch {
		case err == nil:
			wanted[ref] = 0
		case !errors.Is(err, source.ErrNotFound):
			u.record(ref.Resource, ref.Namespace, err)
		}
	}

	u.fetcher.Fetch(ctx, wanted, func(ref source.Ref, answer source.Answer) {
		if err := cmp.Or(answer.Err, u.considerJSON(ref.Resource, answer.JSON)); err != nil {
			u.record(ref.Resource, ref.Namespace, err)
		}
	})
}

// drop forgets an object that was found.
func (u *search) drop(ref source.Ref) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	delete(u.found, ref.Key())
}

// all returns the objects that were kept, in no particular order.
func (u *search) all() []markedObject {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	return slices.Collect(maps.Values(u.found))
}
