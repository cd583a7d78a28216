package shape

import (
	"maps"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
)

// Unknown is a field that a shape does not have.
type Unknown struct {
	Path  field.Path
	Value any
}

// Prune returns what a server with this shape would store of a value declared at path, or nil for nothing. It also returns
// the fields that the server would drop. It does not change the value.
func (s *Shape) Prune(path field.Path, value any) (kept any, dropped []Unknown) {
	for _, step := range path {
		switch {
		case step.IsItem:
			s = s.Item()
		case s.drops(step.Key):
			return nil, []Unknown{{Path: path, Value: value}}
		default:
			s = s.Field(step.Key)
		}
	}

	kept = s.prune(path, value, &dropped)
	return kept, dropped
}

// drops reports whether the server drops a field of this name.
func (s *Shape) drops(key string) bool {
	if s == nil || !s.dropsUnknown {
		return false
	}
	_, isKnown := s.fields[key]
	return !isKnown
}

// prune returns what is kept of a value that has this shape and stands at path. It appends the rest to dropped.
func (s *Shape) prune(path field.Path, value any, dropped *[]Unknown) any {
	switch typed := value.(type) {
	case map[string]any:
		return s.pruneFields(path, typed, dropped)
	case []any:
		kept := make([]any, len(typed))
		for i, item := range typed {
			kept[i] = s.Item().prune(path.With(field.Step{IsItem: true, Index: i, DeclaredIndex: i}), item, dropped)
		}
		return kept
	default:
		return value
	}
}

// pruneFields is prune for a map. One that loses all of its fields is gone too, unless it is an item of a list.
func (s *Shape) pruneFields(path field.Path, fields map[string]any, dropped *[]Unknown) any {
	kept := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		at := path.With(field.Step{Key: key})
		if s.drops(key) {
			*dropped = append(*dropped, Unknown{Path: at, Value: fields[key]})
			continue
		}
		if inner := s.Field(key).prune(at, fields[key], dropped); inner != nil {
			kept[key] = inner
		}
	}

	hasLostAll := len(kept) == 0 && len(fields) > 0
	if hasLostAll && !path.Last().IsItem {
		return nil
	}
	return kept
}
