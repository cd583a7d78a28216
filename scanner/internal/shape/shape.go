// Package shape knows what each field of an object is, from the Go types of the built-in kinds or from a server's
// schema, and uses that to bring the many spellings of a value to one.
package shape

import "github.com/driftscan/driftscan/internal/field"

type kind uint8

const (
	untyped kind = iota
	structure
	dictionary
	list
	text
	scalar
	float
	quantity
	duration
	binary
	instant
	// neverCompared is status, and the metadata that the server keeps.
	neverCompared
)

// Order says when the order of a list's items matters.
type Order uint8

// Nothing is known of a list without a type, so its order is taken to matter.
const (
	Ordered Order = iota
	Unordered
	// OrderedByReference is for environment variables, which can refer to earlier ones and override them.
	OrderedByReference
	// OrderedByController is for an Ingress's rules and paths. Kubernetes gives their order no meaning, but a controller
	// may where the path type leaves the matching to it.
	OrderedByController
)

// Shape describes a field. A nil Shape is a field of which nothing is known. Shapes do not change once built.
type Shape struct {
	kind   kind
	fields map[string]*Shape
	elem   *Shape
	// goType is set where the shape comes from a Go type, whose rules for zero and empty values then hold.
	goType bool
	// embedded is set where that type stands for a part of a custom resource.
	embedded bool
	// holdsRules is set for a list of RBAC or admission rules.
	holdsRules bool
	// zeroIsAbsent is set for a Go field that is no pointer: the server cannot tell its zero from its absence.
	zeroIsAbsent bool
	// keepEmpty is set where an empty value says something that an absent one does not.
	keepEmpty bool
	// closed is set where the server drops the fields that it does not know.
	closed bool
	// toMilli is set for quantities that the server rounds up to thousandths.
	toMilli bool
	fold    func(fields map[string]any)

	keys         []string
	order        Order
	defaultValue any
}

// Field returns the shape of what a map holds under a key.
func (s *Shape) Field(key string) *Shape {
	if s == nil {
		return nil
	}
	if known := s.fields[key]; known != nil || s.kind != dictionary {
		return known
	}
	return s.elem
}

// Item returns the shape of a list's items.
func (s *Shape) Item() *Shape {
	if s == nil || s.kind != list {
		return nil
	}
	return s.elem
}

// At returns the shape of what a path leads to.
func (s *Shape) At(path field.Path) *Shape {
	for _, step := range path {
		if step.IsItem {
			s = s.Item()
		} else {
			s = s.Field(step.Key)
		}
	}
	return s
}

// IsEmbeddedAt reports whether a path leads into a pod that a custom resource embeds.
func (s *Shape) IsEmbeddedAt(path field.Path) bool {
	for depth := range path {
		if s.At(path[:depth+1]).IsEmbedded() {
			return true
		}
	}
	return false
}

// IsEmbedded reports whether the shape is that of a part of a pod in a custom resource.
func (s *Shape) IsEmbedded() bool { return s != nil && s.embedded }

// IsStruct reports whether the shape is that of a Go struct, whose keys are fields and not names that a user chose.
func (s *Shape) IsStruct() bool { return s.IsBuiltin() && s.kind == structure }

// Keys returns the fields that identify a list's items. A key can have dots, as metadata.name does.
func (s *Shape) Keys() []string {
	if s == nil {
		return nil
	}
	return s.keys
}

// Order says when the order of a list's items matters.
func (s *Shape) Order() Order {
	if s == nil {
		return Ordered
	}
	return s.order
}

// IsBuiltin reports whether the shape comes from one of Kubernetes' Go types.
func (s *Shape) IsBuiltin() bool { return s != nil && s.goType }

// Names reports whether key is a field of a built-in type, and so not a name that a user chose.
func (s *Shape) Names(key string) bool { return s.IsBuiltin() && s.fields[key] != nil }

// EmptyIsAbsent reports whether an empty map or list says no more than an absent one.
func (s *Shape) EmptyIsAbsent() bool { return s.IsBuiltin() && !s.keepEmpty }

// Default returns what a custom resource's schema fills in for a field that is left out, or nil.
func (s *Shape) Default() any {
	if s == nil {
		return nil
	}
	return s.defaultValue
}

// Blank returns what the server makes of a null that it stores in a map or list.
func (s *Shape) Blank() any {
	switch {
	case !s.IsBuiltin():
		return nil
	case s.kind == text || s.kind == binary:
		return ""
	case s.kind == quantity:
		return "0"
	case s.kind == structure:
		return map[string]any{}
	default:
		return nil
	}
}
