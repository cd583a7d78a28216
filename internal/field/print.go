package field

import (
	"regexp"
	"strconv"
	"strings"
)

// The map keys and the selector values that are printed without quotes.
var (
	plainKey   = regexp.MustCompile(`^[\w-]+$`)
	plainValue = regexp.MustCompile(`^[\w./:@-]+$`)
)

// String returns the form that reports print and [ParsePattern] reads, such as spec.containers[name=web].image.
func (p Path) String() string {
	var out strings.Builder
	for _, step := range p {
		out.WriteString(step.printed())
	}
	return strings.TrimPrefix(out.String(), ".")
}

// Place returns a text that stays the same when an item on the path moves within its list. Stored checksums hash it, so its
// form is fixed: that of String, without the numbers of repeated keys, and with "]" for an item that has no keys.
func (p Path) Place() string {
	var out strings.Builder
	for _, step := range p {
		step.Repeat = 0
		if step.IsPositional() {
			out.WriteString("]")
		} else {
			out.WriteString(step.printed())
		}
	}
	return strings.TrimPrefix(out.String(), ".")
}

// PatternText returns the source of the pattern that matches the path and no other, except that the text unknown stands
// for anything in a map's key. It need only escape stars, which String prints only inside quotes.
func (p Path) PatternText(unknown string) string {
	var out strings.Builder
	for _, step := range p {
		text := strings.ReplaceAll(step.printed(), "*", `\*`)
		if !step.IsItem {
			text = strings.NewReplacer(unknown+unknown, "*", unknown, "*").Replace(text)
		}
		out.WriteString(text)
	}
	return strings.TrimPrefix(out.String(), ".")
}

// printed returns a step as it follows another.
func (s Step) printed() string {
	switch {
	case s.IsItem:
		return "[" + s.itemLabel() + "]"
	case plainKey.MatchString(s.Key):
		return "." + s.Key
	default:
		return "[" + strconv.Quote(s.Key) + "]"
	}
}

// itemLabel returns what is printed between a list item's brackets: its keys, as in port=53,protocol=UDP, or its index
// if it has none. The second item with the same keys ends in #2, and so on.
func (s Step) itemLabel() string {
	if len(s.Selector) == 0 {
		return strconv.Itoa(s.Index)
	}

	var terms []string
	for _, term := range s.Selector {
		value := term.Value
		if !plainValue.MatchString(value) {
			value = strconv.Quote(value)
		}
		terms = append(terms, term.Key+"="+value)
	}
	if s.Repeat > 0 {
		terms = append(terms, "#"+strconv.Itoa(s.Repeat+1))
	}
	return strings.Join(terms, ",")
}
