package field

import (
	"strconv"
	"strings"
)

var (
	pointerEscapes   = strings.NewReplacer("~", "~0", "/", "~1")
	pointerUnescapes = strings.NewReplacer("~1", "/", "~0", "~")
)

// Pointer returns the path as an RFC 6901 JSON Pointer into the live object.
func (p Path) Pointer() string {
	var out strings.Builder
	for _, step := range p {
		out.WriteByte('/')
		if step.IsItem {
			out.WriteString(strconv.Itoa(step.Index))
		} else {
			out.WriteString(pointerEscapes.Replace(step.Key))
		}
	}
	return out.String()
}

// Tokens returns the steps of a JSON Pointer, unescaped. A pointer does not say whether a number is a key or an index.
func Tokens(pointer string) []string {
	tokens := strings.Split(pointer, "/")[1:]
	for i := range tokens {
		tokens[i] = pointerUnescapes.Replace(tokens[i])
	}
	return tokens
}
