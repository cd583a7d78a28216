package policy

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/field"
)

// Relation says how the objects of one kind refer to other objects, as an Ingress does to a Service. An object that no
// release declares is attached to the release whose object it refers to. The built-in relations are in
// rules/attachments.yaml.
type Relation struct {
	// Kind is the kind of the referring objects, which a scan lists.
	Kind schema.GroupVersionKind
	// Field is where such an object names the other. If To is Pod, it holds a label selector instead.
	Field field.Patterns
	// To is the kind that is meant where a reference gives none.
	To string
	// Has, if set, is a field without which the object has no effect, and so refers to nothing.
	Has field.Patterns
	// AnyNamespace says that the object can be in another namespace than the one that it refers to.
	AnyNamespace bool
}

// Reference identifies what an object refers to: one object by its Name, or pods by a Selector.
type Reference struct {
	Kind, Namespace, Name string
	Selector              map[string]any
	// Path is where the referring object holds the reference.
	Path field.Path
}

// Relations returns the relations of all attachments rules.
func (s *Set) Relations() []*Relation {
	var relations []*Relation
	for _, r := range s.sections[SectionAttachments] {
		relations = append(relations, r.Relation)
	}
	return relations
}

// References returns what an object of the relation's kind refers to. namespace is the object's own, which is meant
// where a reference gives none. An empty selector selects a whole namespace and no release in particular, so it is
// left out.
func (r *Relation) References(fields map[string]any, namespace string) []Reference {
	if len(r.Has) > 0 && len(findFields(fields, r.Has)) == 0 {
		return nil
	}

	var references []Reference
	for _, found := range findFields(fields, r.Field) {
		reference := Reference{Kind: r.To, Namespace: namespace, Path: found.path}
		if r.To == "Pod" {
			reference.Selector, _ = found.value.(map[string]any)
		} else {
			reference.fillFrom(found.value)
		}

		if reference.Name != "" || len(reference.Selector) > 0 {
			references = append(references, reference)
		}
	}
	return references
}

// fillFrom overwrites the parts of r that a field's value gives. The value is a name, or a map with a name and perhaps a
// kind and a namespace.
func (r *Reference) fillFrom(value any) {
	name, _ := value.(string)
	r.Name = cmp.Or(name, field.Get[string](value, "name"), r.Name)
	r.Kind = cmp.Or(field.Get[string](value, "kind"), r.Kind)
	r.Namespace = cmp.Or(field.Get[string](value, "namespace"), r.Namespace)

	// A binding can also name a ServiceAccount as the User system:serviceaccount:NAMESPACE:NAME. See MakeUsername in
	// https://github.com/kubernetes/apiserver/blob/v0.37.1/pkg/authentication/serviceaccount/util.go.
	account, isAccount := strings.CutPrefix(r.Name, "system:serviceaccount:")
	if r.Kind == "User" && isAccount {
		r.Kind = "ServiceAccount"
		r.Namespace, r.Name, _ = strings.Cut(account, ":")
	}
}
