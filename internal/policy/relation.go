package policy

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/field"
)

// Relation is a way in which an object of some kind acts on an object of a release.
type Relation struct {
	Kind schema.GroupVersionKind
	// Field is where the object names the other, or holds a selector for pods if To is Pod.
	Field field.Patterns
	// To is the kind that is meant where a reference gives none.
	To string
	// Has is a field without which the object has no effect.
	Has field.Patterns
	// AnyNamespace says that the object can lie in another namespace than the one that it acts on.
	AnyNamespace bool
}

// Reference is what an object says of another, at Path. It has either a Name or a Selector.
type Reference struct {
	Kind, Namespace, Name string
	Selector              map[string]any
	Path                  field.Path
}

// Relations returns the relations by which objects are attached to releases.
func (s *Set) Relations() (all []*Relation) {
	for _, r := range s.sections[Attachments] {
		all = append(all, r.Relation)
	}
	return all
}

// References returns what an object of the relation's kind, in the given namespace, acts on.
func (r *Relation) References(fields map[string]any, namespace string) (references []Reference) {
	if len(r.Has) > 0 && len(find(fields, r.Has)) == 0 {
		return nil
	}
	for _, f := range find(fields, r.Field) {
		reference := Reference{Kind: r.To, Namespace: namespace, Path: f.path}
		if r.To == "Pod" {
			reference.Selector, _ = f.value.(map[string]any)
		} else {
			reference.read(f.value)
		}
		if reference.Name != "" || len(reference.Selector) > 0 {
			references = append(references, reference)
		}
	}
	return references
}

// read fills in what a value says: it is a name, or a map with a name and perhaps a kind and a namespace.
func (r *Reference) read(value any) {
	name, _ := value.(string)
	r.Name = cmp.Or(name, field.Get[string](value, "name"), r.Name)
	r.Kind = cmp.Or(field.Get[string](value, "kind"), r.Kind)
	r.Namespace = cmp.Or(field.Get[string](value, "namespace"), r.Namespace)

	// RBAC also knows a service account by the name of its user.
	account, isAccount := strings.CutPrefix(r.Name, "system:serviceaccount:")
	if r.Kind == "User" && isAccount {
		r.Kind = "ServiceAccount"
		r.Namespace, r.Name, _ = strings.Cut(account, ":")
	}
}

// found is a value of an object, with its place.
type found struct {
	path  field.Path
	value any
}

func find(fields map[string]any, patterns field.Patterns) (all []found) {
	if len(patterns) == 0 {
		return nil
	}
	field.Path{}.Walk(fields, func(path field.Path, value any) {
		if value != nil && patterns.Match(path) {
			all = append(all, found{slices.Clone(path), value})
		}
	})
	return all
}
