package mask

import "strings"

// nameIndex finds whole words in the names of a release's objects and keys.
type nameIndex struct {
	// text holds all the names.
	text string
	// words holds each word of text, which spares most secrets a search of it.
	words map[string]bool
}

func newNameIndex(names []string) nameIndex {
	text := strings.Join(names, "\n")
	index := nameIndex{text: text, words: map[string]bool{}}
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		index.words[word] = true
	}
	return index
}

// contains reports whether a phrase stands in the names as whole words. shop-db does so in shop-db-0, but not in shop-dbx.
func (n nameIndex) contains(phrase string) bool {
	if phrase == "" {
		return false
	}
	for word := range strings.FieldsFuncSeq(phrase, isSeparator) {
		if !n.words[word] {
			return false
		}
	}

	for from := 0; ; {
		offset := strings.Index(n.text[from:], phrase)
		if offset < 0 {
			return false
		}

		start := from + offset
		end := start + len(phrase)
		beginsWord := start == 0 || isSeparator(rune(n.text[start-1]))
		endsWord := end == len(n.text) || isSeparator(rune(n.text[end]))
		if beginsWord && endsWord {
			return true
		}
		from = start + 1
	}
}

func isSeparator(r rune) bool { return strings.ContainsRune(" \n-./_", r) }
