package field

import (
	"strconv"
	"strings"
)

// Reread returns the path of a finding that was read from a report, or nil if its two forms do not fit together. It
// needs both: only the printed form has the keys of list items, and only the pointer has their indexes. A report does
// not hold DeclaredIndex, which stays 0.
func Reread(printed, pointer string) Path {
	var path Path
	rest := "." + printed
	for _, token := range Tokens(pointer) {
		text, after, ok := cutStep(rest)
		if !ok {
			return nil
		}
		rest = after

		inside, isBracketed := cutBrackets(text)
		if isBracketed && !strings.HasPrefix(inside, `"`) {
			path = append(path, rereadItem(inside, token))
		} else {
			path = append(path, Step{Key: token})
		}
	}
	return path
}

// rereadItem returns the step to a list item, from the label between its brackets and from its index.
func rereadItem(label, index string) Step {
	step := Step{IsItem: true}
	step.Index, _ = strconv.Atoi(index)

	terms, occurrence, err := parseSelector(label)
	if err != nil {
		return step // the label is an index
	}
	for i, term := range terms {
		if unquoted, err := strconv.Unquote(term.Value); err == nil {
			terms[i].Value = unquoted
		}
	}
	step.Selector = terms
	step.Repeat = max(0, occurrence-1)
	return step
}
