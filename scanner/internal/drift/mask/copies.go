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
)

const (
	// minCopyBytes is the length below which a secret cannot be told from other text, unless it stands in quotes.
	minCopyBytes = 4
	// minLineBytes is the length from which one line of a secret is sought on its own, since a template may indent it.
	minLineBytes = 12
)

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
