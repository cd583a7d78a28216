// Package shape knows what each field of an object is: a struct, a map, a list with keys, a quantity, and so on. With that
// it normalises objects, so that two ways to write one value compare as equal.
//
// A [Shape] comes from one of two sources. [Of] reads the Go type of a built-in kind. [FromOpenAPI] and [FromSchema] read
// the schema of any kind, from a server or from a CustomResourceDefinition. [Shape.Normalize] rewrites an object, and
// [Shape.Prune] says what a server would drop of it. [VerdictOnUpdate] and [IsRestricted] say which fields cannot change.
//
// Normalising walks the JSON beside the shape. A round trip through the Go type would lose the fields that are newer
// than the type. The package validates nothing, and does not know the defaults of built-in kinds: see package diff.
package shape

import (
	"slices"

	"github.com/driftscan/driftscan/internal/field"
)

// valueType says what a field holds.
type valueType uint8

const (
	typeUnknown valueType = iota
	// typeStruct has a fixed set of fields, and typeMap keys that a user chooses.
	typeStruct
	typeMap
	typeList
	typeString
	// typeScalar is an integer, a boolean or an IntOrString.
	typeScalar
	typeFloat
	typeQuantity
	typeDuration
	// typeBytes is written in base64.
	typeBytes
	typeTime
	// typeNeverCompared is for apiVersion, kind, status, and the metadata that the server keeps.
	typeNeverCompared
)

// Order says when the order of a list's items matters.
type Order uint8

const (
	// Ordered is for a list whose order always matters, and for one of which nothing is known.
	Ordered Order = iota
	// Unordered is for a list whose order never matters.
	Unordered
	// OrderedByReference is for environment variables, which can refer to earlier ones and override them.
	OrderedByReference
	// OrderedByController is for an Ingress's rules and paths. Kubernetes gives their order no meaning, but a controller
	// may where the path type leaves the matching to it.
	OrderedByController
)

// Shape describes an object or one of its fields. A nil Shape describes one of which nothing is known, and every method
// accepts it. Shapes do not change once built.
type Shape struct {
	valueType valueType
	// fields describes the fields of a struct, and elem the values of a map or the items of a list.
	fields map[string]*Shape
	elem   *Shape
	// required holds the fields without which a schema refuses the struct.
	required []string

	// isBuiltin is set where the shape comes from a Go type, whose rules for zero and empty values then hold.
	isBuiltin bool
	// isEmbedded is set where that Go type stands for a part of a custom resource.
	isEmbedded bool
	// zeroIsAbsent is set for a Go field that is no pointer: the server cannot tell its zero from its absence.
	zeroIsAbsent bool
	// storesZero is set for such a field that has no omitempty: the server stores its zero, and somebody owns that.
	storesZero bool
	// isFreeForm is set where a schema lets a custom resource hold fields that it does not name.
	isFreeForm bool
	// keepsEmpty is set where an empty value says something that an absent one does not.
	keepsEmpty bool
	// dropsUnknown is set where the server drops the fields that it does not know.
	dropsUnknown bool
	// roundsToMilli is set for quantities that the server rounds up to thousandths.
	roundsToMilli bool
	// convert does to a struct's fields what the server does when it receives them. It is nil for most structs.
	convert func(fields map[string]any)
	// defaultValue comes from a schema, never from a Go type.
	defaultValue any

	// These describe a list. isRuleList is set for RBAC and admission rules.
	keys       []string
	order      Order
	isRuleList bool
}

// Field returns the shape of what a struct or map holds under a key, or nil.
func (s *Shape) Field(key string) *Shape {
	if s == nil {
		return nil
	}
	if known := s.fields[key]; known != nil {
		return known
	}
	if s.valueType == typeMap {
		return s.elem
	}
	return nil
}

// Item returns the shape of a list's items, or nil.
func (s *Shape) Item() *Shape {
	if s == nil || s.valueType != typeList {
		return nil
	}
	return s.elem
}

// At returns the shape of what a path leads to, or nil.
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
func (s *Shape) IsEmbedded() bool { return s != nil && s.isEmbedded }

// IsStruct reports whether the shape is that of a Go struct, whose keys are fields and not names that a user chose.
func (s *Shape) IsStruct() bool { return s.IsBuiltin() && s.valueType == typeStruct }

// Keys returns the fields that identify a list's items. A key can have dots, as metadata.name does.
func (s *Shape) Keys() []string {
	if s == nil {
		return nil
	}
	return s.keys
}

// Order returns when the order of the list's items matters.
func (s *Shape) Order() Order {
	if s == nil {
		return Ordered
	}
	return s.order
}

// IsBuiltin reports whether the shape comes from one of Kubernetes' Go types.
func (s *Shape) IsBuiltin() bool { return s != nil && s.isBuiltin }

// Names reports whether key is a field of a built-in type, and so not a name that a user chose.
func (s *Shape) Names(key string) bool { return s.IsBuiltin() && s.fields[key] != nil }

// EmptyIsAbsent reports whether an empty map or list says no more than an absent one.
func (s *Shape) EmptyIsAbsent() bool { return s.IsBuiltin() && !s.keepsEmpty }

// StoresZero reports whether a value is a zero that the server keeps, such as a definition's `served: false`. Normalising
// removes it all the same, since the server also fills it in where a manifest says nothing.
func (s *Shape) StoresZero(value any) bool {
	return s != nil && s.storesZero && !s.isEmbedded && s.isZero(value)
}

// Requires reports whether a custom resource's schema refuses a struct that lacks a field. One with a default is filled in.
func (s *Shape) Requires(key string) bool {
	return s != nil && slices.Contains(s.required, key) && s.Field(key).Default() == nil
}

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
	case s.valueType == typeString || s.valueType == typeBytes:
		return ""
	case s.valueType == typeQuantity:
		return "0"
	case s.valueType == typeStruct:
		return map[string]any{}
	default:
		return nil
	}
}
