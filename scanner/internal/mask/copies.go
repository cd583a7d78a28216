package mask

import (
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"html"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

const (
	// A secret below minCopyBytes cannot be told from other text, unless it stands in quotes.
	minCopyBytes = 4
	// One below minInsideWord counts only as a whole word, so that "admin" does not cut "administrator" in two.
	minInsideWord = 8
	// A line of a longer secret counts on its own from minLineBytes, since a template may indent it.
	minLineBytes = 12
)

// Copies finds known secrets in other text, as they are and in the encodings that templates apply. It is safe for
// concurrent use, and a nil Copies knows none.
type Copies struct {
	finder func() finder
	// more holds further secrets.
	more *Copies
}

// NewCopies returns a finder for the given secrets.
func NewCopies(secrets []string) *Copies { return LazyCopies(func() []string { return secrets }) }

// LazyCopies is NewCopies for secrets that are asked for only when there is a text to look into.
func LazyCopies(secrets func() []string) *Copies {
	return &Copies{finder: sync.OnceValue(func() finder { return newFinder(spellingsOf(secrets())) })}
}

// With returns a finder of the secrets of both.
func (c *Copies) With(more *Copies) *Copies { return &Copies{finder: c.finder, more: more} }

func spellingsOf(secrets []string) (spellings []string) {
	for _, secret := range secrets {
		trimmed := strings.TrimSpace(secret)
		switch {
		case trimmed == "" || isSwitch(trimmed):
		case len(trimmed) < minCopyBytes:
			spellings = append(spellings, `"`+trimmed+`"`, `'`+trimmed+`'`)
		default:
			quoted, _ := json.Marshal(trimmed) // a string always encodes
			goQuoted := strconv.Quote(trimmed)
			spellings = append(spellings, goQuoted[1:len(goQuoted)-1], strings.ReplaceAll(trimmed, "'", "''"),
				strings.ReplaceAll(url.QueryEscape(trimmed), "+", "%20"), html.EscapeString(trimmed))

			// These are the digests that a template can take.
			short, usual, long := sha1.Sum([]byte(secret)), sha256.Sum256([]byte(secret)), sha512.Sum512([]byte(secret))
			spellings = append(spellings, trimmed, string(quoted[1:len(quoted)-1]), url.QueryEscape(trimmed), url.PathEscape(trimmed),
				base64.StdEncoding.EncodeToString([]byte(secret)),
				hex.EncodeToString(short[:]), hex.EncodeToString(usual[:]), hex.EncodeToString(long[:]))
			for line := range strings.Lines(trimmed) {
				if line = strings.TrimSpace(line); len(line) >= minLineBytes {
					spellings = append(spellings, line)
				}
			}
		}
	}
	return spellings
}

// Hide returns the text without the secrets, and with as many lines as it had.
func (c *Copies) Hide(text string) string { return cover(text, c.spans(text)) }

func (c *Copies) spans(text string) []span {
	if c == nil || len(text) < prefixBytes {
		return nil
	}
	return append(c.finder().spans(text), c.more.spans(text)...)
}

// finder finds many words in one pass over a text. It files them by their first bytes, and then by their lengths.
type finder struct {
	lengths map[string][]int
	words   map[string]bool
}

const (
	prefixBytes = 3
	// A longer word is filed as overlapping pieces of this length, which bounds the work at each place of a text.
	pieceBytes = 64
)

// newFinder takes words of at least prefixBytes.
func newFinder(words []string) finder {
	f := finder{lengths: map[string][]int{}, words: map[string]bool{}}
	for _, word := range words {
		for start := 0; start < len(word); start += pieceBytes {
			end := min(start+pieceBytes, len(word))
			piece := word[max(0, end-pieceBytes):end]
			f.words[piece] = true
			if prefix := piece[:prefixBytes]; !slices.Contains(f.lengths[prefix], len(piece)) {
				f.lengths[prefix] = append(f.lengths[prefix], len(piece))
			}
		}
	}
	return f
}

func (f finder) spans(text string) (spans []span) {
	for start := 0; start+prefixBytes <= len(text) && len(f.words) > 0; start++ {
		for _, length := range f.lengths[text[start:start+prefixBytes]] {
			end := start + length
			if end > len(text) || !f.words[text[start:end]] {
				continue
			}
			if length >= minInsideWord || (!joins(text, start) && !joins(text, end)) {
				spans = append(spans, span{start, end})
			}
		}
	}
	return spans
}

// joins reports whether a word runs across the place before text[at].
func joins(text string, at int) bool {
	return at > 0 && at < len(text) && unicode.IsLetter(rune(text[at-1])) && unicode.IsLetter(rune(text[at]))
}
