package sweep

import (
	"encoding/json"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// releaseObject is an object of a release.
type releaseObject struct {
	Release  report.ReleaseRef
	Resource report.Resource
}

// attachedObject is an object that no release declares, and that refers to those of some releases.
type attachedObject struct {
	source.Ref
	// Object has only the metadata of a Secret.
	Object object.Object
	// Ways holds each way in which it does, since some can turn out to have no effect.
	Ways []attachment
}

// attachment is a reference to a release's object, by the field at Path.
type attachment struct {
	To       *releaseObject
	Path     field.Path
	Relation *policy.Relation
}

// attachedSearch picks the attached objects out of the lists of a search. It is safe for concurrent use, and a nil one picks none.
type attachedSearch struct {
	Relations []*policy.Relation
	index     *releaseIndex

	mutex sync.Mutex
	found map[report.ObjectKey]attachedObject
}

// relationsOf returns the relations that the objects of a kind can have.
func (a *attachedSearch) relationsOf(kind schema.GroupVersionKind) []*policy.Relation {
	if a == nil {
		return nil
	}

	var relations []*policy.Relation
	for _, r := range a.Relations {
		if r.Kind.GroupKind() == kind.GroupKind() {
			relations = append(relations, r)
		}
	}
	return relations
}

// needsContent reports whether the metadata of a kind's objects is not enough. Others' Secrets are never read.
func (a *attachedSearch) needsContent(resource source.Resource) bool {
	return resource.Kind != source.Secrets.Kind && len(a.relationsOf(resource.Kind)) > 0
}

// considerSecret is consider for the metadata of a Secret.
func (a *attachedSearch) considerSecret(resource source.Resource, meta *metav1.ObjectMeta) {
	ref := source.Ref{Resource: resource, Namespace: meta.Namespace, Name: meta.Name}
	if a == nil || len(meta.Annotations) == 0 || a.index.declares(ref.Key()) {
		return
	}
	// Metadata is flat, and fails to encode only for broken managedFields, which no server holds.
	item, _ := json.Marshal(metav1.PartialObjectMetadata{ObjectMeta: *meta})
	_ = a.consider(resource, item)
}

// consider keeps an object that refers to a release, even one with Helm's markers: anyone can write those.
func (a *attachedSearch) consider(resource source.Resource, item []byte) error {
	relations := a.relationsOf(resource.Kind)
	if len(relations) == 0 {
		return nil
	}

	ref := source.RefOf(resource, item)
	if a.index.declares(ref.Key()) {
		return nil
	}

	live, err := object.Decode(item)
	if err != nil {
		return source.Errorf(report.CodeUnavailable, "%s %s cannot be read", resource.Kind.Kind, ref.Name)
	}
	if live.IsBeingDeleted() {
		return nil
	}

	found := attachedObject{Ref: ref, Object: live}
	for _, relation := range relations {
		for _, reference := range relation.References(live.Fields, ref.Namespace) {
			for _, target := range a.resolve(reference) {
				found.Ways = append(found.Ways, attachment{To: target, Path: reference.Path, Relation: relation})
			}
		}
	}
	if len(found.Ways) > 0 {
		a.keep(found)
	}
	return nil
}

// resolve returns the declared objects that a reference names or selects.
func (a *attachedSearch) resolve(reference policy.Reference) []*releaseObject {
	if reference.IsToAll {
		return a.index.firstOfEach(reference.Kind, reference.Namespace)
	}
	if reference.Selector == nil {
		return a.index.named(reference)
	}
	if selector, isParticular := selectorOf(reference.Selector); isParticular {
		return a.index.selected(reference.Namespace, selector)
	}
	return nil
}

// controllersLabels are on pods and not in their templates. `kubectl expose pod` copies them into a selector.
var controllersLabels = []string{
	"pod-template-hash", "controller-revision-hash", "pod-template-generation",
	"statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index",
}

// selectorOf reads a label selector, or a Service's plain map. isParticular is false for the empty one, which is for a
// whole namespace and so attached to no release, and for one that asks only for labels that no template shows.
func selectorOf(fields map[string]any) (selector labels.Selector, isParticular bool) {
	if fields["matchLabels"] == nil && fields["matchExpressions"] == nil {
		fields = map[string]any{"matchLabels": fields}
	}

	var given metav1.LabelSelector
	if runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &given) != nil {
		return nil, false
	}
	for _, label := range controllersLabels {
		delete(given.MatchLabels, label)
	}
	given.MatchExpressions = slices.DeleteFunc(given.MatchExpressions, func(r metav1.LabelSelectorRequirement) bool {
		needsLabel := r.Operator == metav1.LabelSelectorOpIn || r.Operator == metav1.LabelSelectorOpExists
		return needsLabel && slices.Contains(controllersLabels, r.Key)
	})

	selector, err := metav1.LabelSelectorAsSelector(&given)
	return selector, err == nil && !selector.Empty()
}

// keep records an object. One that is listed again, as in all namespaces after its own, keeps the ways that were found before.
func (a *attachedSearch) keep(found attachedObject) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.found == nil {
		a.found = map[report.ObjectKey]attachedObject{}
	}
	found.Ways = append(found.Ways, a.found[found.Key()].Ways...)
	a.found[found.Key()] = found
}
