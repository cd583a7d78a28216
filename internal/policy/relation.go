package policy

import (
	"cmp"
	"slices"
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
	// OnlyIf, if set, holds the states in which the object has an effect. It must be in one.
	OnlyIf []State

	// The rest cannot be told from the object alone, so References leaves it to the caller.

	// FieldSelector, if set, is one that the object must match. The server evaluates it, so it can be about a Secret's content.
	FieldSelector string
	// NeedsGrant says that a reference to another namespace has an effect only if a ReferenceGrant there allows it.
	NeedsGrant bool
	// RoleAllows, if set, says that the object is a binding, whose role must allow one of these. Only then can Field name a
	// group of ServiceAccounts.
	RoleAllows []Access
	// UsualRoles are taken to allow none of that if they cannot be read.
	UsualRoles Globs
}

// State is a test of an object's fields.
type State struct {
	// Has, if set, is a field that the object must have.
	Has field.Patterns
	// Field, if the object has it, must have one of the values in Value.
	Field field.Patterns
	Value Globs
}

func (s State) holdsFor(fields map[string]any) bool {
	found := findFields(fields, s.Field)
	hasValue := len(found) == 0 || slices.ContainsFunc(found, func(f fieldValue) bool { return s.Value.allowScalar(f.value) })
	return hasValue && (len(s.Has) == 0 || len(findFields(fields, s.Has)) > 0)
}

// IsUsualRole reports whether a role's name is among UsualRoles.
func (r *Relation) IsUsualRole(name string) bool { return r.UsualRoles.match(name) }

// Reference identifies what an object refers to: one object by its Name, pods by a Selector, or all of a kind.
type Reference struct {
	Kind, Namespace, Name string
	// Group is the API group. It is nil if the reference gives none, and any will then do.
	Group    *string
	Selector map[string]any
	// IsToAll says that every object of the kind is meant: in Namespace, or in all if that is empty.
	IsToAll bool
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
	holds := func(s State) bool { return s.holdsFor(fields) }
	if !holds(State{Has: r.Has}) || (len(r.OnlyIf) > 0 && !slices.ContainsFunc(r.OnlyIf, holds)) {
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
		if len(r.RoleAllows) > 0 {
			reference.expandGroup()
		}

		if reference.Name != "" || reference.IsToAll || len(reference.Selector) > 0 {
			references = append(references, reference)
		}
	}
	return references
}

// fillFrom overwrites the parts of r that a field's value gives. The value is a name, or a map with a name and perhaps a
// kind, a namespace, and a group or an apiVersion.
func (r *Reference) fillFrom(value any) {
	name, _ := value.(string)
	r.Name = cmp.Or(name, field.Get[string](value, "name"), r.Name)
	r.Kind = cmp.Or(field.Get[string](value, "kind"), r.Kind)
	r.Namespace = cmp.Or(field.Get[string](value, "namespace"), r.Namespace)

	fields, _ := value.(map[string]any)
	if group, isGiven := fields["group"].(string); isGiven {
		// Some gateways take "core" for the core group too.
		if group == "core" {
			group = ""
		}
		r.Group = &group
	} else if group, _, hasGroup := strings.Cut(field.Get[string](value, "apiVersion"), "/"); hasGroup {
		r.Group = &group
	}

	// A binding can also name a ServiceAccount as the User system:serviceaccount:NAMESPACE:NAME. See MakeUsername in
	// https://github.com/kubernetes/apiserver/blob/v0.37.1/pkg/authentication/serviceaccount/util.go.
	account, isAccount := strings.CutPrefix(r.Name, "system:serviceaccount:")
	if r.Kind == "User" && isAccount {
		r.Kind = "ServiceAccount"
		r.Namespace, r.Name, _ = strings.Cut(account, ":")
	}
}

// expandGroup turns a reference to a group that ServiceAccounts are in into one to those accounts. See MakeGroupNames in
// https://github.com/kubernetes/apiserver/blob/v0.37.1/pkg/authentication/serviceaccount/util.go.
func (r *Reference) expandGroup() {
	namespace, isOfNamespace := strings.CutPrefix(r.Name, "system:serviceaccounts:")
	switch {
	case r.Kind != "Group":
	case r.Name == "system:serviceaccounts" || r.Name == "system:authenticated":
		*r = Reference{Kind: "ServiceAccount", IsToAll: true, Path: r.Path}
	case isOfNamespace && namespace != "":
		*r = Reference{Kind: "ServiceAccount", Namespace: namespace, IsToAll: true, Path: r.Path}
	}
}
