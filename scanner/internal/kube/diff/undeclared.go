package diff

import (
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

// withoutDefaults returns a copy of an undeclared value that lacks all that the API server would have filled in. It
// also reports whether anything remains.
func (d Differ) withoutDefaults(u Undeclared) (any, bool) {
	if d.IsDefault != nil && d.IsDefault(u) {
		return nil, false
	}

	rest := d.withoutInnerDefaults(u.Path, u.Shape, u.Value)
	if u.Path.Last().IsItem {
		// Somebody added the item, even if the server filled in all its fields.
		return rest, true
	}

	schemaDefault := u.Shape.Default()
	if schemaDefault != nil && isSavedFormOf(d.withoutInnerDefaults(u.Path, u.Shape, schemaDefault), rest, u.Shape) {
		return nil, false
	}

	// A value that is still empty after normalising has a meaning, as `emptyDir: {}` does. One that was emptied here
	// held only defaults.
	wasEmptied := isEmpty(rest) && !isEmpty(u.Value)
	return rest, !wasEmptied || !u.Shape.IsBuiltin()
}

// isSavedFormOf reports whether a live value is a schema's default, as it is or as an operator's Go type spells it.
func isSavedFormOf(schemaDefault, live any, s *shape.Shape) bool {
	w := walker{}
	w.compareValues(field.Keys("default"), s, schemaDefault, live)
	return !slices.ContainsFunc(w.changes, func(c Change) bool {
		return c.Type != report.TypeChanged || !shape.IsReformatted(c.Expected, c.Actual)
	})
}

// withoutInnerDefaults returns a copy of a map or list that lacks the defaults inside it. It returns a scalar as it is.
func (d Differ) withoutInnerDefaults(path field.Path, s *shape.Shape, value any) any {
	switch typed := value.(type) {
	case map[string]any:
		rest := map[string]any{}
		for key, inner := range typed {
			u := Undeclared{Path: append(path, field.Step{Key: key}), Value: inner, Shape: s.Field(key), Parent: typed}
			if kept, remains := d.withoutDefaults(u); remains {
				rest[key] = kept
			}
		}
		return rest

	case []any:
		rest := []any{}
		for i, step := range stepsTo(s, typed, keysOf(s, typed)) {
			u := Undeclared{Path: append(path, step), Value: typed[i], Shape: s.Item()}
			if kept, remains := d.withoutDefaults(u); remains {
				rest = append(rest, kept)
			}
		}
		return rest

	default:
		return value
	}
}
