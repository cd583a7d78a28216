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
	for i, step := range p {
		switch {
		case step.IsItem:
			out.WriteString("[" + step.itemLabel() + "]")
		case !plainKey.MatchString(step.Key):
			out.WriteString("[" + strconv.Quote(step.Key) + "]")
		case i == 0:
			out.WriteString(step.Key)
		default:
			out.WriteString("." + step.Key)
		}
	}
	return out.String()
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
