package owners

import (
	"iter"
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/driftscan/driftscan/internal/field"
)

// Of returns the entries that own the field at a path, or anything inside it, the latest first. depth is then len(path).
// object is the live object: managedFields name a list's item by its content, and a path names it by its position.
//
// An atomic list or map is owned only as a whole. For a field inside one, Of returns the owners of the whole, and depth
// is the length of the shorter path that leads to it. For a field that nobody owns, depth is 0.
func (t Table) Of(path field.Path, object map[string]any) (entries []*Entry, depth int) {
	var ofWhole []*Entry
	for _, e := range t {
		owned := e.ownedDepth(path, object)
		switch {
		case owned == len(path):
			entries = append(entries, e)
		case owned > 0:
			ofWhole = append(ofWhole, e)
			depth = max(depth, owned)
		}
	}

	if len(entries) > 0 {
		return entries, len(path)
	}
	return ofWhole, depth
}

// ownedDepth returns how many steps of the path lead to something that the entry owns in whole or in part, or 0.
func (e *Entry) ownedDepth(path field.Path, object map[string]any) int {
	set, _ := e.Fields() // an unreadable entry owns what could be read

	var current any = object
	for i := range path {
		current, _ = path[i : i+1].Lookup(current)
		element := elementFor(set, path[i], current)

		inner, hasChildren := set.Children.Get(element)
		switch {
		case hasChildren:
			set = inner
		case set.Members.Has(element):
			return i + 1
		default:
			return 0
		}
	}
	return len(path)
}

// elementFor translates one step of a path, which leads to content, into the form that the set uses. A list's item goes
// by the same keys as the set's other items, or by its whole value if they have none.
func elementFor(set *fieldpath.Set, step field.Step, content any) fieldpath.PathElement {
	if !step.IsItem {
		return fieldpath.PathElement{FieldName: &step.Key}
	}

	sample := firstKeys(set.Children.All())
	if sample == nil {
		sample = firstKeys(set.Members.All())
	}
	if sample == nil {
		whole := value.NewValueInterface(content)
		return fieldpath.PathElement{Value: &whole}
	}

	keys := slices.Clone(*sample)
	for i := range keys {
		keys[i].Value = value.NewValueInterface(field.Get[any](content, keys[i].Name))
	}
	return fieldpath.PathElement{Key: &keys}
}

// firstKeys returns the keys of the first of a list's items, or nil if there is no item or it has no keys.
func firstKeys(items iter.Seq[fieldpath.PathElement]) *value.FieldList {
	for item := range items {
		return item.Key
	}
	return nil
}
