package yamltext

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"go.yaml.in/yaml/v3"
)

// Item is one item of a long list, which can be edited and read again at a cost that the other items do not add to.
type Item struct {
	// Text has the whole content, and one document: a map with only the list, which has only this item.
	*Text
	// Start and End are the offsets of the whole lines that belong to the item, up to the next item or the end of the document.
	Start, End int

	node *yaml.Node
	// next is the Start of the next item, or 0.
	next int
}

// Items returns the items of the list under a key of a document. ok is false unless the list is written out there, and no two items
// share a line.
func (t *Text) Items(document int, name string) (items []Item, ok bool) {
	root := t.Documents[document].Content[0]
	key, list := ownEntry(root, name)
	if key == nil || list.Kind != yaml.SequenceNode || list.Anchor != "" || root.Anchor != "" {
		return nil, false
	}
	with := func(parent *yaml.Node, content ...*yaml.Node) *yaml.Node {
		copied := *parent
		copied.Content = content
		return &copied
	}

	for i, node := range list.Content {
		start := t.Offset(node)
		if !isFlow(list) {
			start = t.dashOffset(node)
		}
		start = t.lineStart(start)
		if i > 0 {
			if t.End(list.Content[i-1]) > start {
				return nil, false
			}
			items[i-1].End, items[i-1].next = start, start
		}

		alone := *t
		alone.Documents = []*yaml.Node{with(t.Documents[document], with(root, key, with(list, node)))}
		items = append(items, Item{Text: &alone, Start: start, End: t.documentEnd(document), node: node})
	}
	return items, true
}

// IsSelfContained reports whether the item is a map without anchors, so that an edit of it reaches nothing else.
func (i Item) IsSelfContained() bool {
	hasAnchor := false
	walkWritten(i.node, func(node *yaml.Node) { hasAnchor = hasAnchor || node.Anchor != "" })
	return i.node.Kind == yaml.MappingNode && !hasAnchor
}

// Last returns the offset after the item's value, or for one that another follows, its End.
func (i Item) Last() int { return max(i.Text.End(i.node), i.next) }

// Edited returns the item's lines after some edits.
func (i Item) Edited(edits []udiff.Edit) (string, error) { return i.edited(i.Start, i.End, edits) }

func (t *Text) edited(start, end int, edits []udiff.Edit) (string, error) {
	edits = slices.Clone(edits)
	for i := range edits {
		edits[i].Start -= start
		edits[i].End -= start
	}
	return udiff.Apply(t.content[start:end], edits)
}

// Reparse returns the node of a self-contained item after some edits. Its aliases stand for what they did, and its lines mean nothing.
func (i Item) Reparse(edits []udiff.Edit) (*yaml.Node, error) {
	start, end := i.Offset(i.node), i.Text.End(i.node)
	if !isFlow(i.node) {
		// A block of text can keep the empty lines after it.
		for end = i.nextLine(end); end < i.End && strings.TrimSpace(i.content[end:i.nextLine(end)]) == ""; {
			end = i.nextLine(end)
		}
	}
	for _, edit := range edits {
		end = max(end, edit.End)
	}
	text, err := i.edited(start, end, edits)
	if err != nil {
		return nil, err
	}

	// The parser needs each anchor, for which a stand-in will do.
	var standIns []string
	anchored := map[string]*yaml.Node{}
	walkWritten(i.node, func(node *yaml.Node) {
		if node.Kind == yaml.AliasNode {
			anchored[node.Value], standIns = node.Alias, append(standIns, "&"+node.Value+" 0")
		}
	})
	indent := strings.Repeat(" ", max(1, i.node.Column-1))
	excerpt := fmt.Appendf(nil, "anchors: [%s]\nitem:\n%s%s", strings.Join(standIns, ", "), indent, text)
	var document yaml.Node
	if err := yaml.Unmarshal(excerpt, &document); err != nil {
		return nil, fmt.Errorf("is not valid YAML%s", Near(err))
	}

	_, item := ownEntry(Resolve(&document), "item")
	walkWritten(item, func(node *yaml.Node) {
		if node.Kind == yaml.AliasNode {
			node.Alias = anchored[node.Value]
		}
	})
	return item, nil
}

// walkWritten visits a node and all under it, without following aliases.
func walkWritten(node *yaml.Node, visit func(*yaml.Node)) {
	visit(node)
	for _, child := range node.Content {
		walkWritten(child, visit)
	}
}
