package diff

import (
	"reflect"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/shape"
)

// withoutDefaults returns a copy of an undeclared value with all left out that the server would have filled in, and
// whether anything remains.
func (d Differ) withoutDefaults(u Undeclared) (any, bool) {
	s := u.Shape
	if d.IsDefault != nil && d.IsDefault(u) {
		return nil, false
	}
	bare := d.withoutInnerDefaults(u.Path, s, u.Value)
	if u.Path.Last().IsItem {
		return bare, true
	}
	if filled := s.Default(); filled != nil && reflect.DeepEqual(bare, d.withoutInnerDefaults(u.Path, s, filled)) {
		return nil, false
	}
	// What is still empty after normalising says something; what was emptied here does not.
	return bare, !s.IsBuiltin() || !isEmpty(bare) || isEmpty(u.Value)
}

func (d Differ) withoutInnerDefaults(path field.Path, s *shape.Shape, value any) any {
	switch typed := value.(type) {
	case map[string]any:
		bare := map[string]any{}
		for key, inner := range typed {
			u := Undeclared{Path: append(path, field.Step{Key: key}), Value: inner, Shape: s.Field(key), Parent: typed}
			if kept, remains := d.withoutDefaults(u); remains {
				bare[key] = kept
			}
		}
		return bare
	case []any:
		bare := []any{}
		for i, step := range label(s, typed, keysOf(s, typed)) {
			if kept, remains := d.withoutDefaults(Undeclared{Path: append(path, step), Value: typed[i], Shape: s.Item()}); remains {
				bare = append(bare, kept)
			}
		}
		return bare
	default:
		return value
	}
}

func isEmpty(value any) bool {
	fields, isMap := value.(map[string]any)
	items, isList := value.([]any)
	return (isMap || isList) && len(fields)+len(items) == 0
}
