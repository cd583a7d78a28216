package guess

import (
	"maps"
	"reflect"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

// structures guesses that a template copies a map or a list of the values, as with toYaml. It tries each map and list
// on the way to the field, the nearest first.
func (g *guesser) structures(root map[string]any, change diff.Change) {
	for depth := len(change.Path); depth > 0; depth-- {
		holder := change.Path[:depth]
		rest := change.Path[depth:]
		if holder.Last().IsItem || (len(rest) == 0 && isScalar(change.Value())) {
			continue
		}

		rendered, _ := holder.Declared().Lookup(root)
		named := words(holder.Last().Key)
		for _, k := range g.keys {
			score := likeness(k.words, named)
			if isPartOf(k.value, rendered) {
				score += sameValue
			}
			if score > 0 && !k.path.Last().IsItem {
				g.structure(k, rendered, rest, change, score-max(0, len(rest)-1))
			}
		}
	}
}

// structure guesses that one key is behind the map or list rendered, inside which rest leads to the change.
func (g *guesser) structure(k key, rendered any, rest field.Path, change diff.Change, score int) {
	text, isText := k.value.(string)
	own := k.value
	switch {
	case isText:
		// Some charts take YAML as a text, to pass it through tpl.
		own = nil
		if yaml.Unmarshal([]byte(text), &own) != nil || (own != nil && isScalar(own)) {
			return
		}
		score -= unlikely
	case own != nil && isScalar(own):
		return
	}

	add := func(base any, score int) {
		value, fits := apply(base, rendered, rest, change)
		if !fits {
			return
		}
		if isText && value != nil {
			written, _ := yaml.Marshal(value) // it came from JSON
			value = string(written)
		}
		g.add(k, value, score)
	}
	add(own, score)
	if _, isList := rendered.([]any); own == nil && (isList || isListChange(rest, change)) {
		add(values.Table{}, score-sharedWord)
	}

	// A key that is empty can stand for a preset, which a value then replaces as a whole.
	isInsideItem := slices.ContainsFunc(rest[:max(0, len(rest)-1)], func(step field.Step) bool { return step.IsItem })
	if rendered != nil && !isInsideItem {
		add(rendered, score-unlikely)
	}
}

func isListChange(rest field.Path, change diff.Change) bool {
	_, isList := change.Actual.([]any)
	return isList && len(rest) == 0
}

// isPartOf reports whether a map or list holds something, and all of that is in another.
func isPartOf(part, whole any) bool {
	switch typed := part.(type) {
	case values.Table:
		for name, inner := range typed {
			if rendered := field.Get[any](whole, name); !reflect.DeepEqual(inner, rendered) && !isPartOf(inner, rendered) {
				return false
			}
		}
		return len(typed) > 0
	case []any:
		return len(typed) > 0 && len(Without(typed, field.Get[[]any](whole))) == 0
	default:
		return false
	}
}

// apply returns a value with a change made at a path inside it. rendered is the value's counterpart in the object. fits
// is false if the value lacks what the path leads through.
func apply(base, rendered any, path field.Path, change diff.Change) (_ any, fits bool) {
	if len(path) == 0 {
		return applyHere(base, change)
	}
	step := path[0]
	inner, _ := path[:1].Declared().Lookup(rendered)
	table, isTable := base.(values.Table)

	switch {
	case step.IsItem && isTable:
		return applyToVariables(table, path, change)
	case step.IsItem:
		return applyToItem(field.Get[[]any](base), inner, path, change)
	case base != nil && !isTable:
		return nil, false
	}

	value, fits := apply(table[step.Key], inner, path[1:], change)
	table = values.Merge(table, nil)
	table[step.Key] = value
	if value == nil {
		delete(table, step.Key)
	}
	return table, fits
}

func applyHere(base any, change diff.Change) (_ any, fits bool) {
	table, isTable := base.(values.Table)
	items, isList := base.([]any)
	addedItems, addsItems := change.Actual.([]any)
	oldItems := field.Get[[]any](change.Expected)

	switch {
	case change.Type == report.TypeRemoved && isList:
		return Without(items, oldItems), true
	case change.Type == report.TypeRemoved:
		return nil, base != nil
	case addsItems && isTable:
		return withVariables(table, Without(addedItems, oldItems))
	case addsItems && !reflect.DeepEqual(items, oldItems):
		return slices.Concat(Without(items, Without(oldItems, addedItems)), Without(addedItems, oldItems)), true
	case isTable && !isScalar(change.Actual):
		return values.Merge(table, field.Get[values.Table](change.Actual)), true
	case isList && !addsItems:
		return nil, false
	default:
		return change.Actual, true
	}
}

// applyToItem is apply for a path that begins with an item, whose counterpart in the object is rendered.
func applyToItem(items []any, rendered any, path field.Path, change diff.Change) (_ any, fits bool) {
	step := path[0]
	if len(path) == 1 && change.Type == report.TypeAdded {
		// The live item goes before as many of the key's own as it can be: those are mostly the last of the list.
		return slices.Insert(slices.Clone(items), min(step.Index, len(items)), change.Actual), true
	}

	i := slices.IndexFunc(items, func(item any) bool {
		name := itemName(step)
		return reflect.DeepEqual(item, rendered) || isPartOf(item, rendered) || (name != "" && name == field.Get[string](item, "name"))
	})
	if i < 0 {
		return nil, false
	}
	items = slices.Clone(items)
	items[i], fits = apply(items[i], rendered, path[1:], change)
	if items[i] == nil {
		items = slices.Delete(items, i, i+1)
	}
	return items, fits
}

// applyToVariables is apply for a chart that takes a container's variables as a map from name to value.
func applyToVariables(table values.Table, path field.Path, change diff.Change) (_ any, fits bool) {
	name := itemName(path[0])
	_, isOwn := table[name]
	switch {
	case len(path) == 1 && change.Type == report.TypeAdded:
		return withVariables(table, []any{change.Actual})
	case len(path) == 1 && change.Type == report.TypeRemoved:
		rest := maps.Clone(table)
		delete(rest, name)
		return rest, isOwn
	default:
		return values.Merge(table, values.Table{name: change.Actual}), isOwn && path.Last().Key == "value"
	}
}

// withVariables adds named items to a map. One that has only a value becomes that, and any other the rest of its fields.
func withVariables(table values.Table, items []any) (_ any, fits bool) {
	table = values.Merge(table, nil)
	for _, item := range items {
		name := field.Get[string](item, "name")
		if name == "" {
			return nil, false
		}
		rest := values.Delete(field.Get[values.Table](item), field.Keys("name"))
		table[name] = rest
		if value, hasValue := rest["value"]; hasValue && len(rest) == 1 {
			table[name] = value
		}
	}
	return table, true
}
