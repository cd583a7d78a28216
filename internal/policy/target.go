package policy

import (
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

// Targeter selects a sibling that names the subject's object as its target, and so asks a controller to write to it.
type Targeter struct {
	Group, Kind Globs
	// Field is where the sibling names its target.
	Field field.Patterns
	// Has is a field that the sibling must set: to one of Value, if that is given.
	Has   field.Patterns
	Value Globs
	// Keys is where the sibling lists the keys that it writes. If it lists any, the subject must be one of them.
	Keys field.Patterns
	// Min and Max bound the subject's value. Of each, the first that the sibling sets counts.
	Min, Max []Bound
}

// Bound is the number that a sibling holds in Field, or else Number if there is no Field.
type Bound struct {
	Field  field.Patterns
	Number int64
}

func (t *Targeter) matches(s *Subject) bool {
	return s.Siblings != nil && slices.ContainsFunc(s.Siblings(), func(sibling Sibling) bool {
		return admitsKind(t.Group, t.Kind, sibling.Resource) && t.names(sibling, s.Resource) &&
			t.isSetIn(sibling) && t.allowsKey(sibling, s.Path) && t.allowsNumber(sibling, s.Value)
	})
}

// names reports whether the sibling refers to an object: by its name alone, or by a map with a name, and perhaps a kind
// and a namespace. A map without a name stands for the sibling's own, if its kind is named after the object's, as
// ExternalSecret is.
func (t *Targeter) names(sibling Sibling, object report.Resource) bool {
	return slices.ContainsFunc(find(sibling.Fields, t.Field), func(f found) bool {
		reference := Reference{Kind: object.Kind, Namespace: sibling.Resource.Namespace}
		if _, isMap := f.value.(map[string]any); isMap && strings.Contains(sibling.Resource.Kind, object.Kind) {
			reference.Name = sibling.Resource.Name
		}
		reference.read(f.value)
		return reference.Name == object.Name && strings.EqualFold(reference.Kind, object.Kind) && reference.Namespace == object.Namespace
	})
}

func (t *Targeter) isSetIn(sibling Sibling) bool {
	return len(t.Has) == 0 || slices.ContainsFunc(find(sibling.Fields, t.Has), func(f found) bool { return t.Value.admitScalar(f.value) })
}

// allowsKey reads a key from a list's values as well as from a map's keys.
func (t *Targeter) allowsKey(sibling Sibling, path field.Path) bool {
	listed := find(sibling.Fields, t.Keys)
	return len(listed) == 0 || (len(path) > 0 && slices.ContainsFunc(listed, func(f found) bool {
		return f.value == path.Last().Key || f.path.Last().Key == path.Last().Key
	}))
}

func (t *Targeter) allowsNumber(sibling Sibling, value any) bool {
	number, isNumber := value.(int64)
	least, hasLeast := sibling.bound(t.Min)
	most, hasMost := sibling.bound(t.Max)
	return (!hasLeast || (isNumber && number >= least)) && (!hasMost || (isNumber && number <= most))
}

// bound returns the first of the bounds that the sibling sets. An annotation holds its number as text.
func (s Sibling) bound(bounds []Bound) (number int64, isSet bool) {
	for _, b := range bounds {
		if len(b.Field) == 0 {
			return b.Number, true
		}
		for _, f := range find(s.Fields, b.Field) {
			text, _ := scalarText(f.value)
			if number, err := strconv.ParseInt(text, 10, 64); err == nil {
				return number, true
			}
		}
	}
	return 0, false
}
