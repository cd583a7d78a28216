package yamltext

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"go.yaml.in/yaml/v3"
)

// entry is where a map's key with its value, or a list's item, stands in the text.
type entry struct {
	start, end int
	isRemoved  bool
}

// keepsAny reports whether any of the entries stays.
func keepsAny(entries []entry) bool {
	return slices.ContainsFunc(entries, func(e entry) bool { return !e.isRemoved })
}

// hasOwnLines reports whether the entries of a map or list share no line with a bracket, or with a dash before them.
func (r *rewriter) hasOwnLines(entries []entry, inFlow bool) bool {
	return !inFlow && r.beginsLine(entries[0].start)
}

// edit puts a text in place of the bytes from start up to end.
func (r *rewriter) edit(start, end int, text string) {
	r.edits = append(r.edits, udiff.Edit{Start: start, End: end, New: text})
}

func (r *rewriter) insert(offset int, text string) {
	if text != "" {
		r.edit(offset, offset, text)
	}
}

// removeEntries takes out the entries that are marked: as whole lines where it can, and otherwise each with one of the
// separators beside it.
func (r *rewriter) removeEntries(entries []entry, inFlow bool) {
	for i, e := range entries {
		if !e.isRemoved {
			continue
		}

		switch {
		case r.hasOwnLines(entries, inFlow):
			r.edit(r.lineStart(e.start), r.nextLine(e.end), "")
		case keepsAny(entries[i+1:]):
			r.edit(e.start, entries[i+1].start, "")
		default:
			r.edit(entries[i-1].end, e.end, "")
		}
	}
}

// addEntries inserts the entries of added, which is a map or a list, so that the first of them gets the given index.
func (r *rewriter) addEntries(entries []entry, index int, added any, inFlow bool) {
	first := entries[0].start

	if inFlow {
		text := withoutBrackets(r.formatInline(added, 0))
		if index == 0 {
			r.insert(first, text+", ")
		} else {
			r.insert(entries[index-1].end, ", "+text)
		}
		return
	}

	r.insert(r.lineFor(entries, index), r.formatBlock(added, r.column(first)))
}

// lineFor returns the offset of the line at which a new entry of a block gets an index.
func (r *rewriter) lineFor(entries []entry, index int) int {
	if index == 0 {
		return r.lineStart(entries[0].start)
	}
	return r.nextLine(entries[index-1].end)
}

// replaceValue writes a whole value anew. Its anchor stays, and so does a comment after it.
func (r *rewriter) replaceValue(s slot, value any) {
	node := s.node
	start := r.Offset(node)
	end := r.End(node)
	head, body := r.formatValue(s, value)

	switch {
	case node.Anchor != "":
		start += len(anchor.FindString(r.content[start:]))
		head = withLeadingSpace(head)
	case s.key != nil && (head == "" || !beginsOnKeyLine(s)):
		// The old or the new value begins below the key, so all that follows the colon is replaced.
		keyEnd := r.End(s.key)
		start = keyEnd + strings.IndexByte(r.content[keyEnd:], ':') + 1
		head = withLeadingSpace(head)
	case isAbsent(node):
		head = " " + head
	}

	r.edit(start, end, head)
	r.insert(r.nextLine(end), body)
}

// beginsOnKeyLine reports whether a map's value is written, and begins on the line of its key.
func beginsOnKeyLine(s slot) bool { return !isAbsent(s.node) && s.node.Line <= s.key.Line }

// withLeadingSpace returns a text with a space before it and none after it. An empty text stays empty.
func withLeadingSpace(text string) string { return strings.TrimRight(" "+text, " ") }

// formatValue returns the text of a value for a slot: head goes on the line of its key or dash, and body holds the lines
// after that. The value keeps the quotes or brackets of the one that it replaces.
func (r *rewriter) formatValue(s slot, value any) (head, body string) {
	quotes := s.node.Style & (yaml.DoubleQuotedStyle | yaml.SingleQuotedStyle)
	text, isText := value.(string)
	keepsQuotes := quotes != 0 && isText && !strings.Contains(text, "\n")
	// An empty {} or [] is only a placeholder, and says nothing of the author's style.
	keepsBrackets := isFlow(s.node) && len(s.node.Content) > 0
	if s.inFlow || keepsQuotes || keepsBrackets {
		return r.formatInline(value, quotes), ""
	}

	// The value is encoded under a stand-in key or dash, so that the library indents it. The stand-in is then cut off.
	var lines, standIn string
	switch {
	case s.isRoot:
		lines = r.formatBlock(value, 0)
	case s.key != nil:
		lines = r.formatBlock(map[string]any{"key": value}, r.column(r.Offset(s.key)))
		standIn = "key:"
	default:
		lines = r.formatBlock([]any{value}, r.column(r.dashOffset(s.node)))
		standIn = "-"
	}

	firstLine, body, _ := strings.Cut(lines, r.newline)
	head = strings.TrimPrefix(strings.TrimSpace(firstLine), standIn)
	return strings.TrimSpace(head), body
}

// clampEdits fits the edits to the original text of that length, which may lack the last line break that Rewrite added to
// its copy. What was inserted after that break gets a break before it, in place of the one at its end.
func (r *rewriter) clampEdits(length int) {
	for i := range r.edits {
		e := &r.edits[i]
		if e.Start > length {
			// In a block of text, the last line break is a part of the value.
			if !strings.Contains(e.New, " |") {
				e.New = strings.TrimSuffix(e.New, r.newline)
			}
			e.New = r.newline + e.New
		}

		e.Start = min(e.Start, length)
		e.End = min(e.End, length)
	}
}
