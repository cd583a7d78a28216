package object

import (
	"cmp"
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
func (t ManagedFields) Of(path field.Path, object map[string]any) (entries []*FieldsEntry, depth int) {
	var ofWhole []*FieldsEntry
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
func (e *FieldsEntry) ownedDepth(path field.Path, object map[string]any) int {
	set, _ := e.Fields() // an unreadable entry owns what could be read

	var current any = object
	for i := range path {
		current, _ = path[i : i+1].Lookup(current)
		element := e.elementFor(set, path[i], current)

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
func (e *FieldsEntry) elementFor(set *fieldpath.Set, step field.Step, content any) fieldpath.PathElement {
	if !step.IsItem {
		return fieldpath.PathElement{FieldName: &step.Key}
	}

	sample := e.sampleKeys(set)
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

// sampleKeys returns the keys of one of a list's items, or nil if its items have none.
//
// It visits every item, because the library's iterators go on after they are told to stop, which makes a range loop with
// a break panic. So it remembers its answer, or many look-ups in one long list would take quadratic time.
func (e *FieldsEntry) sampleKeys(list *fieldpath.Set) *value.FieldList {
	sample, isKnown := e.samples[list]
	if isKnown {
		return sample
	}

	keepFirst := func(item fieldpath.PathElement) { sample = cmp.Or(sample, item.Key) }
	list.Children.Iterate(keepFirst)
	list.Members.Iterate(keepFirst)

	e.samples[list] = sample
	return sample
}
