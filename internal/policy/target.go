package policy

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
)

// Sibling is another object of a subject's release, as the manifest declares it.
type Sibling struct {
	Resource report.Resource
	Fields   map[string]any
}

// TargetMatch is a rule's `targetOf` key. It matches a subject whose object some sibling names as its target, as an
// ExternalSecret names a Secret. The release itself has then asked a controller to write to that object.
type TargetMatch struct {
	// Group and Kind select the sibling.
	Group, Kind Globs
	// Field is where the sibling names its target.
	Field field.Patterns
	// Has is a field that the sibling must set. If Value is given, the field must match that too.
	Has   field.Patterns
	Value Globs
	// Keys is where the sibling lists the keys that it writes. If it lists any, the subject's field must be one of them.
	Keys field.Patterns
	// Min and Max bound the subject's value. In each list, the first bound that the sibling sets counts.
	Min, Max []Bound
}

// Bound is the number that a sibling holds in Field, or the fixed Number if there is no Field.
type Bound struct {
	Field  field.Patterns
	Number int64
}

func (t *TargetMatch) matches(s *Subject) bool {
	if s.Siblings == nil {
		return false
	}

	return slices.ContainsFunc(s.Siblings(), func(sibling Sibling) bool {
		if !matchesGroupKind(t.Group, t.Kind, &sibling.Resource) || !t.targets(sibling, s.Resource) {
			return false
		}
		return t.hasRequiredField(sibling) && t.allowsKey(sibling, s.Path) && t.allowsNumber(sibling, s.Value)
	})
}

// targets reports whether the sibling's Field refers to an object: by its name alone, or by a map with a name and
// perhaps a kind and a namespace. The map can also spell those for the object's kind, as secretName and secretNamespace.
func (t *TargetMatch) targets(sibling Sibling, object report.Resource) bool {
	return slices.ContainsFunc(findFields(sibling.Fields, t.Field), func(found fieldValue) bool {
		target := Reference{Kind: object.Kind, Namespace: sibling.Resource.Namespace}

		// A map without a name stands for the sibling's own name, but only if the sibling's kind or the map's key is named
		// after the object's kind, as ExternalSecret is after Secret.
		_, isMap := found.value.(map[string]any)
		if isMap && (strings.Contains(sibling.Resource.Kind, object.Kind) || strings.EqualFold(found.path.Last().Key, object.Kind)) {
			target.Name = sibling.Resource.Name
		}
		target.fillFrom(found.value)

		prefix := strings.ToLower(object.Kind[:1]) + object.Kind[1:]
		target.Name = cmp.Or(field.Get[string](found.value, prefix+"Name"), target.Name)
		target.Namespace = cmp.Or(field.Get[string](found.value, prefix+"Namespace"), target.Namespace)

		return target.Name == object.Name && strings.EqualFold(target.Kind, object.Kind) && target.Namespace == object.Namespace
	})
}

// hasRequiredField applies Has and Value.
func (t *TargetMatch) hasRequiredField(sibling Sibling) bool {
	if len(t.Has) == 0 {
		return true
	}
	return slices.ContainsFunc(findFields(sibling.Fields, t.Has), func(found fieldValue) bool {
		return t.Value.allowScalar(found.value)
	})
}

// allowsKey reports whether the path ends in a key that the sibling writes, or the sibling lists no keys. It can list
// them as values, or as the keys of a map.
func (t *TargetMatch) allowsKey(sibling Sibling, path field.Path) bool {
	listed := findFields(sibling.Fields, t.Keys)
	if len(listed) == 0 {
		return true
	}
	if len(path) == 0 {
		return false
	}

	key := path.Last().Key
	return slices.ContainsFunc(listed, func(found fieldValue) bool {
		return found.value == key || found.path.Last().Key == key
	})
}

// allowsNumber reports whether a value lies within the sibling's bounds. If there is any bound, it must be an integer.
func (t *TargetMatch) allowsNumber(sibling Sibling, value any) bool {
	number, isNumber := value.(int64)
	if least, isSet := sibling.firstBound(t.Min); isSet && (!isNumber || number < least) {
		return false
	}
	if most, isSet := sibling.firstBound(t.Max); isSet && (!isNumber || number > most) {
		return false
	}
	return true
}

// firstBound returns the first of the bounds that is fixed or that the sibling sets, and whether there is one. A number
// can be given as text, as in an annotation.
func (s Sibling) firstBound(bounds []Bound) (int64, bool) {
	for _, bound := range bounds {
		if len(bound.Field) == 0 {
			return bound.Number, true
		}

		for _, found := range findFields(s.Fields, bound.Field) {
			text, _ := ScalarText(found.value)
			if number, err := strconv.ParseInt(text, 10, 64); err == nil {
				return number, true
			}
		}
	}
	return 0, false
}
