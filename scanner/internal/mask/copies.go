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
	"strconv"
	"strings"
	"sync"
)

const (
	// minCopyBytes is the length below which a secret cannot be told from other text, unless it stands in quotes.
	minCopyBytes = 4
	// minLineBytes is the length from which one line of a secret is sought on its own, since a template may indent it.
	minLineBytes = 12
)

// Copies finds known secrets in other text, as they are and in the encodings that templates apply. It is safe for
// concurrent use, and a nil Copies knows no secret.
type Copies struct {
	finder func() finder
	// more holds further secrets. It can be nil.
	more *Copies
}

// NewCopies returns a Copies that finds the given secrets.
func NewCopies(secrets []string) *Copies {
	return LazyCopies(func() []string { return secrets })
}

// LazyCopies is like NewCopies, but calls secrets only when there is a text to look into, and at most once.
func LazyCopies(secrets func() []string) *Copies {
	return &Copies{finder: sync.OnceValue(func() finder {
		var forms []string
		for _, secret := range secrets() {
			forms = append(forms, formsOf(secret)...)
		}
		return newFinder(forms)
	})}
}

// With returns a Copies that finds the secrets that c was made with, and all those of more. Calls do not chain: what an
// earlier With added to c is left out.
func (c *Copies) With(more *Copies) *Copies { return &Copies{finder: c.finder, more: more} }

// Hide returns the text without the secrets, and with as many lines as it had.
func (c *Copies) Hide(text string) string { return redact(text, c.spans(text)) }

// spans returns where a text holds any of the secrets.
func (c *Copies) spans(text string) []span {
	if c == nil || len(text) < prefixBytes {
		return nil
	}
	return append(c.finder().spans(text), c.more.spans(text)...)
}

// formsOf returns the forms in which a template can write a secret: plain, escaped, encoded, as a digest, or line by line.
func formsOf(secret string) []string {
	trimmed := strings.TrimSpace(secret)
	if trimmed == "" || isBoolean(trimmed) {
		return nil
	}
	if len(trimmed) < minCopyBytes {
		return []string{`"` + trimmed + `"`, `'` + trimmed + `'`}
	}

	jsonQuoted, _ := json.Marshal(trimmed) // a string always encodes
	goQuoted := strconv.Quote(trimmed)
	sum1 := sha1.Sum([]byte(secret))
	sum256 := sha256.Sum256([]byte(secret))
	sum512 := sha512.Sum512([]byte(secret))

	forms := []string{
		trimmed,
		string(jsonQuoted[1 : len(jsonQuoted)-1]),
		goQuoted[1 : len(goQuoted)-1],
		strings.ReplaceAll(trimmed, "'", "''"), // as in YAML's single quotes
		html.EscapeString(trimmed),
		url.QueryEscape(trimmed),
		strings.ReplaceAll(url.QueryEscape(trimmed), "+", "%20"),
		url.PathEscape(trimmed),
		base64.StdEncoding.EncodeToString([]byte(secret)),
		hex.EncodeToString(sum1[:]),
		hex.EncodeToString(sum256[:]),
		hex.EncodeToString(sum512[:]),
	}
	for line := range strings.Lines(trimmed) {
		line = strings.TrimSpace(line)
		if len(line) >= minLineBytes {
			forms = append(forms, line)
		}
	}
	return forms
}
