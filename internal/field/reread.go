package field

import (
	"strconv"
	"strings"
)

var pointerUnescapes = strings.NewReplacer("~1", "/", "~0", "~")

// Tokens returns the steps of a JSON Pointer, unescaped.
func Tokens(pointer string) []string {
	tokens := strings.Split(pointer, "/")[1:]
	for i := range tokens {
		tokens[i] = pointerUnescapes.Replace(tokens[i])
	}
	return tokens
}

// Reread returns the path that a report gives as a field and a pointer, or nil if the two do not fit together.
func Reread(printed, pointer string) Path {
	var path Path
	rest := "." + printed
	for _, token := range Tokens(pointer) {
		text := nextStep.FindString(rest)
		if text == "" {
			return nil
		}
		rest, text = rest[len(text):], strings.TrimPrefix(text, ".")
		step := Step{Key: token}
		if text[0] == '[' && text[1] != '"' {
			step = Step{IsItem: true}
			step.Index, _ = strconv.Atoi(token)
			step.Selector, step.Repeat, _ = parseSelector(text[1 : len(text)-1]) // a position has none
			step.Repeat = max(0, step.Repeat-1)
			for i, term := range step.Selector {
				if unquoted, err := strconv.Unquote(term.Value); err == nil {
					step.Selector[i].Value = unquoted
				}
			}
		}
		path = append(path, step)
	}
	return path
}
