package yamltext

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"go.yaml.in/yaml/v3"
)

// Rewrite returns the edits that make a document hold after in place of before, which is what it holds now. All else
// stays: comments, order, quoting and line ends. Document 0 of a text that has none is appended.
func (t *Text) Rewrite(document int, before, after map[string]any) []udiff.Edit {
	// With a last line break, there is a place after every line.
	r := rewriter{Text: *t, style: t.style()}
	if t.content != "" && !strings.HasSuffix(t.content, "\n") {
		r.content += r.newline
	}

	switch {
	case len(before)+len(after) == 0:
	case document >= len(t.Documents) || isAbsent(t.Documents[document].Content[0]):
		r.insert(r.documentEnd(document), r.block(after, 0))
	default:
		r.value(slot{node: t.Documents[document].Content[0], isRoot: true}, before, after)
	}
	return r.within(len(t.content))
}

// isAbsent reports whether a node is the null that stands where nothing is written.
func isAbsent(node *yaml.Node) bool { return node.Tag == "!!null" && node.Value == "" }

type rewriter struct {
	Text
	style
	edits []udiff.Edit
}

// slot is where a value stands: under a key, as an item, or as a whole document.
type slot struct {
	key, node      *yaml.Node
	isRoot, inFlow bool
}

func (r *rewriter) edit(start, end int, text string) {
	r.edits = append(r.edits, udiff.Edit{Start: start, End: end, New: text})
}

func (r *rewriter) insert(at int, text string) {
	if text != "" {
		r.edit(at, at, text)
	}
}

// within moves the edits that lie past a text's last line, which has no break, to its end.
func (r *rewriter) within(length int) []udiff.Edit {
	for i := range r.edits {
		e := &r.edits[i]
		if e.Start > length {
			// A block of text would lose its own last line break.
			if !strings.Contains(e.New, " |") {
				e.New = strings.TrimSuffix(e.New, r.newline)
			}
			e.New = r.newline + e.New
		}
		e.Start = min(e.Start, length)
		e.End = min(e.End, length)
	}
	return r.edits
}

// value edits inside a map or list that stays one, and replaces anything else.
func (r *rewriter) value(s slot, before, after any) {
	fields, _ := after.(map[string]any)
	items, _ := after.([]any)
	oldFields, _ := before.(map[string]any)
	oldItems, _ := before.([]any)

	switch {
	case reflect.DeepEqual(before, after):
	case s.node.Kind == yaml.MappingNode && len(oldFields) > 0 && (len(fields) > 0 || s.isRoot):
		r.mapping(s, oldFields, fields)
	case s.node.Kind == yaml.SequenceNode && len(oldItems) > 0 && len(items) > 0:
		r.sequence(s.node, oldItems, items)
	default:
		r.replace(s, after)
	}
}

// mapping edits a map's own keys in place. A key that is new, or that came through a merge key, is added at the end.
func (r *rewriter) mapping(s slot, before, after map[string]any) {
	node := s.node
	var entries []span
	for i := 0; i < len(node.Content); i += 2 {
		name := node.Content[i].Value
		_, had := before[name]
		_, has := after[name]
		entries = append(entries, span{start: r.Offset(node.Content[i]), end: r.End(node.Content[i+1]), isRemoved: had && !has})
	}
	keepsNone := !slices.ContainsFunc(entries, func(e span) bool { return !e.isRemoved })
	if keepsNone && (isFlow(node) || !r.beginsLine(entries[0].start)) {
		r.replace(s, after)
		return
	}

	added := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		old, had := before[name]
		switch i := ownEntry(node, name); {
		case i >= 0:
			r.value(slot{key: node.Content[i], node: node.Content[i+1], inFlow: isFlow(node)}, old, after[name])
		case !had || !reflect.DeepEqual(old, after[name]):
			added[name] = after[name]
		}
	}
	r.remove(entries, isFlow(node))
	if len(added) > 0 {
		r.add(entries, len(entries), added, isFlow(node))
	}
}

// sequence leaves alone the items that both lists begin and end with, and pairs those in between.
func (r *rewriter) sequence(node *yaml.Node, before, after []any) {
	first := 0
	for first < min(len(before), len(after)) && reflect.DeepEqual(before[first], after[first]) {
		first++
	}
	for min(len(before), len(after)) > first && reflect.DeepEqual(before[len(before)-1], after[len(after)-1]) {
		before = before[:len(before)-1]
		after = after[:len(after)-1]
	}

	var entries []span
	for i, item := range node.Content {
		entry := span{start: r.Offset(item), end: r.End(item), isRemoved: i >= len(after) && i < len(before)}
		if !isFlow(node) {
			entry.start = r.dash(item)
		}
		entries = append(entries, entry)
		if i < min(len(before), len(after)) {
			r.value(slot{node: item, inFlow: isFlow(node)}, before[i], after[i])
		}
	}
	r.remove(entries, isFlow(node))
	if len(after) > len(before) {
		r.add(entries, len(before), after[len(before):], isFlow(node))
	}
}

// span is the text of a map's entry or of a list's item.
type span struct {
	start, end int
	isRemoved  bool
}

// remove takes out whole lines where it can, and otherwise an entry with the separator beside it.
func (r *rewriter) remove(entries []span, inFlow bool) {
	for i, e := range entries {
		isFollowed := slices.ContainsFunc(entries[i+1:], func(later span) bool { return !later.isRemoved })
		switch {
		case !e.isRemoved:
		case !inFlow && r.beginsLine(entries[0].start):
			r.edit(r.lineStart(e.start), r.nextLine(e.end), "")
		case isFollowed:
			r.edit(e.start, entries[i+1].start, "")
		default:
			r.edit(entries[i-1].end, e.end, "")
		}
	}
}

// add puts the entries of a map or list before the entry at an index, or at the end.
func (r *rewriter) add(entries []span, index int, added any, inFlow bool) {
	first := entries[0].start
	if !inFlow {
		at := r.lineStart(first)
		if index > 0 {
			at = r.nextLine(entries[index-1].end)
		}
		r.insert(at, r.block(added, r.column(first)))
		return
	}

	text := r.inline(added, 0)
	text = text[1 : len(text)-1]
	if index == 0 {
		r.insert(first, text+", ")
	} else {
		r.insert(entries[index-1].end, ", "+text)
	}
}

// replace writes a whole value anew. Its anchor stays, and so does a comment after it.
func (r *rewriter) replace(s slot, value any) {
	node := s.node
	start := r.Offset(node)
	end := r.End(node)
	head, body := r.spell(s, value)

	// What stands between a key and its value goes with the value, unless both the old and the new are on the key's line.
	switch name := anchor.FindString(r.content[start:]); {
	case node.Anchor != "":
		start += len(name)
		head = strings.TrimRight(" "+head, " ")
	case s.key != nil && (head == "" || isAbsent(node) || node.Line > s.key.Line):
		keyEnd := r.End(s.key)
		start = keyEnd + strings.IndexByte(r.content[keyEnd:], ':') + 1
		head = strings.TrimRight(" "+head, " ")
	case isAbsent(node):
		head = " " + head
	}
	r.edit(start, end, head)
	r.insert(r.nextLine(end), body)
}

// spell returns a value's part on the line of its key or dash, and the lines after that.
func (r *rewriter) spell(s slot, value any) (head, body string) {
	quotes := s.node.Style & (yaml.DoubleQuotedStyle | yaml.SingleQuotedStyle)
	text, isText := value.(string)
	isQuotedLine := quotes != 0 && isText && !strings.Contains(text, "\n")
	if s.inFlow || isQuotedLine || (isFlow(s.node) && len(s.node.Content) > 0) {
		return r.inline(value, quotes), ""
	}

	var lines, lead string
	switch {
	case s.isRoot:
		lines = r.block(value, 0)
	case s.key != nil:
		lines = r.block(map[string]any{"key": value}, r.column(r.Offset(s.key)))
		lead = "key:"
	default:
		lines = r.block([]any{value}, r.column(r.dash(s.node)))
		lead = "-"
	}
	head, body, _ = strings.Cut(lines, r.newline)
	return strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(head), lead)), body
}
