package mask

import (
	"slices"
	"unicode"
)

const (
	// prefixBytes is how many of its first bytes a word is indexed by. No word may be shorter.
	prefixBytes = 3
	// pieceBytes is the length of the pieces that a longer word is cut into. It bounds the work at each place of a text.
	pieceBytes = 64
	// minInsideWord is the length below which only a whole word matches, so that "admin" does not cut "administrator".
	minInsideWord = 8
)

// finder finds many words in one pass over a text.
type finder struct {
	words map[string]bool
	// lengths holds, for each prefix, the lengths of the words that begin with it.
	lengths map[string][]int
}

// newFinder returns a finder of the given words, each of which has at least prefixBytes.
func newFinder(words []string) finder {
	f := finder{words: map[string]bool{}, lengths: map[string][]int{}}
	for _, word := range words {
		for start := 0; start < len(word); start += pieceBytes {
			// The last piece overlaps the one before it, so that it is no shorter.
			end := min(start+pieceBytes, len(word))
			f.add(word[max(0, end-pieceBytes):end])
		}
	}
	return f
}

func (f finder) add(word string) {
	f.words[word] = true

	prefix := word[:prefixBytes]
	if !slices.Contains(f.lengths[prefix], len(word)) {
		f.lengths[prefix] = append(f.lengths[prefix], len(word))
	}
}

// spans returns every place where a text holds one of the words. The places can overlap.
func (f finder) spans(text string) []span {
	if len(f.words) == 0 {
		return nil
	}

	var spans []span
	for start := 0; start+prefixBytes <= len(text); start++ {
		for _, length := range f.lengths[text[start:start+prefixBytes]] {
			end := start + length
			if end > len(text) || !f.words[text[start:end]] {
				continue
			}
			if length >= minInsideWord || (isWordBoundary(text, start) && isWordBoundary(text, end)) {
				spans = append(spans, span{start, end})
			}
		}
	}
	return spans
}

// isWordBoundary reports whether an offset lies anywhere but between two letters.
func isWordBoundary(text string, offset int) bool {
	if offset <= 0 || offset >= len(text) {
		return true
	}
	return !unicode.IsLetter(rune(text[offset-1])) || !unicode.IsLetter(rune(text[offset]))
}
