package yamltext

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/field"
)

// Place says how far a path leads through a document.
type Place struct {
	// Head is the map's key or the list's item that the last step went to. Its line is that of the field.
	Head *yaml.Node
	// Value is the value there, with any alias followed.
	Value *yaml.Node
	// Depth counts the steps that were taken. It is less than the path's length if the document lacks the field.
	Depth int
}

// Find follows a path from a node as far as it leads, through aliases and merge keys too. If not even the first step can
// be taken, the place is the node itself.
func Find(node *yaml.Node, path field.Path) Place {
	place := Place{Head: Resolve(node), Value: Resolve(node)}
	for _, step := range path {
		var head, value *yaml.Node
		if step.IsItem {
			head = findItem(place.Value, step)
			value = head
		} else {
			head, value = findEntry(place.Value, step.Key)
		}

		if head == nil {
			break
		}
		place = Place{Head: head, Value: Resolve(value), Depth: place.Depth + 1}
	}
	return place
}

// Resolve returns the content of a document, the target of an alias, and any other node as it is.
func Resolve(node *yaml.Node) *yaml.Node {
	switch node.Kind {
	case yaml.DocumentNode:
		return Resolve(node.Content[0])
	case yaml.AliasNode:
		return node.Alias
	default:
		return node
	}
}

// ownEntry returns the key and value that a map itself has under a name, or nils. Of two equal keys the last counts, as it
// does for Helm.
func ownEntry(node *yaml.Node, name string) (key, value *yaml.Node) {
	if node.Kind != yaml.MappingNode {
		return nil, nil
	}
	for i := len(node.Content) - 2; i >= 0; i -= 2 {
		if node.Content[i].Value == name {
			return node.Content[i], node.Content[i+1]
		}
	}
	return nil, nil
}

// findEntry is like ownEntry, but also finds an entry that the map has from a merge key (<<).
func findEntry(node *yaml.Node, name string) (key, value *yaml.Node) {
	if key, value := ownEntry(node, name); key != nil {
		return key, value
	}
	_, merged := ownEntry(node, "<<")
	if merged == nil {
		return nil, nil
	}

	sources := []*yaml.Node{merged}
	if merged.Kind == yaml.SequenceNode {
		sources = merged.Content
	}
	for _, source := range sources {
		if key, value := findEntry(Resolve(source), name); key != nil {
			return key, value
		}
	}
	return nil, nil
}

// findItem returns the item of a list that a step selects, or nil. A step without a selector goes by position.
func findItem(node *yaml.Node, step field.Step) *yaml.Node {
	if node.Kind != yaml.SequenceNode {
		return nil
	}

	candidates := node.Content
	index := step.Index
	if len(step.Selector) > 0 {
		candidates = slices.DeleteFunc(slices.Clone(candidates), func(item *yaml.Node) bool {
			return !matchesSelector(item, step.Selector)
		})
		index = step.Repeat
	}

	if index >= len(candidates) {
		return nil
	}
	return candidates[index]
}

// matchesSelector reports whether an item has at least one of a selector's keys, and contradicts none. A key that the item
// leaves out can be a default, such as a port's protocol.
func matchesSelector(item *yaml.Node, selector []field.Term) bool {
	hasKey := false
	for _, term := range selector {
		_, value := findEntry(Resolve(item), term.Key)
		if value == nil {
			continue
		}
		if Resolve(value).Value != term.Value {
			return false
		}
		hasKey = true
	}
	return hasKey
}
