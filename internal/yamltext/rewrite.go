package yamltext

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"go.yaml.in/yaml/v3"
)

// Rewrite returns the edits that change a document's values from before, which it must hold now, to after. All else stays:
// comments, order, quoting and line ends. If the text has no document, give 0, and the values are appended.
func (t *Text) Rewrite(document int, before, after map[string]any) []udiff.Edit {
	r := rewriter{Text: *t, style: t.ownStyle()}
	// The rewriter's copy always ends in a line break, so that there is a place to insert at after every line.
	if t.content != "" && !strings.HasSuffix(t.content, "\n") {
		r.content += r.newline
	}

	switch {
	case len(before) == 0 && len(after) == 0:
		// A nil map and an empty one are the same here.
	case document >= len(t.Documents) || isAbsent(t.Documents[document].Content[0]):
		r.insert(r.documentEnd(document), r.formatBlock(after, 0))
	default:
		r.rewriteValue(slot{node: t.Documents[document].Content[0], isRoot: true}, before, after)
	}

	r.clampEdits(len(t.content))
	return r.edits
}

// Avoiding returns the same text, in which Rewrite adds keys where a patch need not quote a withheld line, if there is such a place.
// isWithheld takes an offset in the line.
func (t *Text) Avoiding(isWithheld func(offset int) bool) *Text {
	avoiding := *t
	avoiding.isWithheld = isWithheld
	return &avoiding
}

// isAbsent reports whether a node is the null that stands where nothing is written, as in `key:`.
func isAbsent(node *yaml.Node) bool { return node.Tag == "!!null" && node.Value == "" }

// rewriter collects the edits of one Rewrite. This file decides what changes, and edits.go how that is written.
type rewriter struct {
	Text
	style
	edits []udiff.Edit
}

// slot is a value's node, and where it stands: under a key, as an item of a list, or as a whole document.
type slot struct {
	node *yaml.Node
	// key is nil unless the value stands in a map.
	key    *yaml.Node
	isRoot bool
	// inFlow says that the map or list around the value is written in brackets.
	inFlow bool
}

// rewriteValue edits inside a map or list that stays one, and replaces any other value as a whole.
func (r *rewriter) rewriteValue(s slot, before, after any) {
	if reflect.DeepEqual(before, after) {
		return
	}

	oldFields, _ := before.(map[string]any)
	newFields, _ := after.(map[string]any)
	oldItems, _ := before.([]any)
	newItems, _ := after.([]any)

	// A nested map that loses all its keys must be written as {}, but a document can simply be left without any.
	staysMap := len(oldFields) > 0 && (len(newFields) > 0 || s.isRoot)
	staysList := len(oldItems) > 0 && len(newItems) > 0

	switch {
	case s.node.Kind == yaml.MappingNode && staysMap:
		r.rewriteMap(s, oldFields, newFields)
	case s.node.Kind == yaml.SequenceNode && staysList:
		r.rewriteList(s.node, oldItems, newItems)
	default:
		r.replaceValue(s, after)
	}
}

// rewriteMap edits a map's own keys in place. A key that is new, or whose old value came through a merge key, is added at
// placeForKeys.
func (r *rewriter) rewriteMap(s slot, before, after map[string]any) {
	node := s.node
	inFlow := isFlow(node)

	var entries []entry
	for pair := range slices.Chunk(node.Content, 2) {
		_, wasSet := before[pair[0].Value]
		_, isSet := after[pair[0].Value]
		entries = append(entries, entry{start: r.Offset(pair[0]), end: r.End(pair[1]), isRemoved: wasSet && !isSet})
	}
	// Entries that share their line with a bracket or a dash cannot all be taken out one by one.
	if !keepsAny(entries) && !r.hasOwnLines(entries, inFlow) {
		r.replaceValue(s, after)
		return
	}

	added := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		old, wasSet := before[name]
		key, value := ownEntry(node, name)
		switch {
		case key != nil:
			r.rewriteValue(slot{node: value, key: key, inFlow: inFlow}, old, after[name])
		case !wasSet || !reflect.DeepEqual(old, after[name]):
			added[name] = after[name]
		}
	}

	r.removeEntries(entries, inFlow)
	if len(added) > 0 {
		r.addEntries(entries, r.placeForKeys(entries, inFlow), added, inFlow)
	}
}

// placeForKeys returns the index that a map's new keys get: the last at which a patch can be anchored, or else the end. Git places
// new lines by the line that follows them, or at the end of a file by the one before.
func (r *rewriter) placeForKeys(entries []entry, inFlow bool) int {
	if r.isWithheld == nil || inFlow {
		return len(entries)
	}
	for index := len(entries); index > 0 || (index == 0 && r.hasOwnLines(entries, inFlow)); index-- {
		if !r.isWithheld(min(r.lineFor(entries, index), len(r.content)-1)) {
			return index
		}
	}
	return len(entries)
}

// rewriteList leaves alone the items that both lists begin and end with, and pairs those in between by position. The items
// that are left over are removed or added.
func (r *rewriter) rewriteList(node *yaml.Node, before, after []any) {
	before, after = withoutCommonEnd(before, after)
	inFlow := isFlow(node)

	var entries []entry
	for i, item := range node.Content {
		e := entry{start: r.Offset(item), end: r.End(item), isRemoved: i >= len(after) && i < len(before)}
		if !inFlow {
			e.start = r.dashOffset(item)
		}
		entries = append(entries, e)

		if i < min(len(before), len(after)) {
			r.rewriteValue(slot{node: item, inFlow: inFlow}, before[i], after[i])
		}
	}

	r.removeEntries(entries, inFlow)
	if len(after) > len(before) {
		r.addEntries(entries, len(before), after[len(before):], inFlow)
	}
}

// withoutCommonEnd cuts off the items that both lists end with, but none of those that both begin with.
func withoutCommonEnd(a, b []any) ([]any, []any) {
	common := 0
	for common < min(len(a), len(b)) && reflect.DeepEqual(a[common], b[common]) {
		common++
	}

	for min(len(a), len(b)) > common && reflect.DeepEqual(a[len(a)-1], b[len(b)-1]) {
		a = a[:len(a)-1]
		b = b[:len(b)-1]
	}
	return a, b
}
