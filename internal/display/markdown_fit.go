package display

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// MaxCommentBytes is the size to which a comment is kept. GitHub refuses one of more than 65,536 characters, and the
// rest leaves a workflow room for a line of its own.
// https://github.com/telia-oss/github-pr-resource/issues/259
const MaxCommentBytes = 65000

// MarkdownPart is a piece of Markdown that is shown whole or not at all.
type MarkdownPart struct {
	// Rank is lower for what is more important. It does not change the order of the parts.
	Rank int
	// MarkdownSection can be nil.
	Section *MarkdownSection
	Text    string
}

// MarkdownSection is the Markdown around some adjacent parts. It is shown only if one of them is.
type MarkdownSection struct {
	// Parent is the section that this one lies in, or nil.
	Parent          *MarkdownSection
	Heading, Ending string
}

// FitMarkdown joins the most important parts that fit into room bytes, and counts the others. A part that is too large keeps out
// all that are less important, but not a smaller one of its own rank.
func FitMarkdown(parts []MarkdownPart, room int) (text string, omitted int) {
	var byRank []*MarkdownPart
	for i := range parts {
		byRank = append(byRank, &parts[i])
	}
	slices.SortStableFunc(byRank, func(a, b *MarkdownPart) int { return cmp.Compare(a.Rank, b.Rank) })

	fits := map[*MarkdownPart]bool{}
	isShown := map[*MarkdownSection]bool{}
	var tooLarge *MarkdownPart
	for _, part := range byRank {
		if tooLarge != nil && part.Rank > tooLarge.Rank {
			break
		}

		size := len(part.Text)
		for s := part.Section; s != nil && !isShown[s]; s = s.Parent {
			size += len(s.Heading) + len(s.Ending)
		}
		if size > room {
			tooLarge = part
			continue
		}

		room -= size
		fits[part] = true
		for s := part.Section; s != nil; s = s.Parent {
			isShown[s] = true
		}
	}

	var doc document
	for i := range parts {
		if fits[&parts[i]] {
			doc.enter(parts[i].Section)
			doc.WriteString(parts[i].Text)
		}
	}
	doc.enter(nil)
	return doc.String(), len(parts) - len(fits)
}

// document is a text that is being written, inside the section current.
type document struct {
	strings.Builder
	current *MarkdownSection
}

// enter ends the open sections that another does not lie in, and begins those that it does.
func (d *document) enter(section *MarkdownSection) {
	for ; !d.current.holds(section); d.current = d.current.Parent {
		d.WriteString(d.current.Ending)
	}
	if d.current != section {
		d.enter(section.Parent)
		d.WriteString(section.Heading)
		d.current = section
	}
}

// holds reports whether inner is s, or lies in it. nil stands for the whole document.
func (s *MarkdownSection) holds(inner *MarkdownSection) bool {
	return inner == s || (inner != nil && s.holds(inner.Parent))
}

// MarkdownList returns a bulleted list of as many items as fit into about room bytes. One more line counts the rest, and ends in
// afterCount. format returns an item as Markdown.
func MarkdownList[T any](items []T, format func(T) string, room int, afterCount string) string {
	var list strings.Builder
	for i, item := range items {
		text := format(item)
		if list.Len()+len(text) > room {
			fmt.Fprintf(&list, "- … and %d more%s\n", len(items)-i, afterCount)
			break
		}
		list.WriteString("- " + text + "\n")
	}
	return list.String() + "\n"
}

// maxFoldBytes keeps one long text from crowding out the rest of a comment.
const maxFoldBytes = 16000

// Fold returns the first lines of a text as a block of code that is collapsed under a title. Without text it returns only
// the title. The title is HTML, and is not escaped.
func (e MarkdownEscaper) Fold(title, language, text string) string {
	if text == "" {
		return "<p>" + title + "</p>\n\n"
	}

	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	var shown []string
	size := 0
	for i, line := range lines {
		if size > maxFoldBytes {
			shown = append(shown, fmt.Sprintf("… and %d more lines", len(lines)-i))
			break
		}
		escaped := e.Line(line)
		shown = append(shown, escaped)
		size += len(escaped) + len("\n")
	}
	return fmt.Sprintf("<details><summary>%s</summary>\n\n%s\n</details>\n\n", title, CodeBlock("", language, shown))
}
