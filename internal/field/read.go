package field

import (
	"strconv"
	"strings"
)

// This file reads a path back from the two forms in which a report holds it.

// Parse returns the path that [Path.String] printed as a text, and which prints as that text again. The text does not tell
// where an item with keys stands, so the path is not for a Lookup. A text that is no such form becomes a single key.
func Parse(printed string) Path {
	path := readSteps(printed)
	if path.String() != printed {
		return Keys(printed)
	}

	for i, step := range path {
		switch {
		case step.IsPositional():
			path[i].DeclaredIndex = step.Index
		case step.IsItem:
			path[i].DeclaredIndex = -1 // so that it is never the same as an item that is named by its position
		}
	}
	return path
}

// ParsePointer returns the path of a JSON Pointer, for comparing with another such path. A pointer does not say which of
// its steps are items. Keys that are numbers are rare, so each number is taken for one, as is "-", the end of a list.
// Every step has its token as its Key, and none has an Index.
func ParsePointer(pointer string) Path {
	var path Path
	for _, token := range Tokens(pointer) {
		_, err := strconv.Atoi(token)
		path = append(path, Step{Key: token, IsItem: err == nil || token == "-"})
	}
	return path
}

// Reread returns the whole path of a finding, or nil if its two forms do not fit together. It needs both: only the printed
// form has the keys of list items, and only the pointer has their indexes. A report does not hold DeclaredIndex, which
// stays 0.
func Reread(printed, pointer string) Path {
	path := readSteps(printed)
	tokens := Tokens(pointer)
	if len(tokens) == 0 || len(tokens) > len(path) {
		return nil
	}

	for i, token := range tokens {
		if path[i].IsItem {
			path[i].Index, _ = strconv.Atoi(token)
		} else {
			path[i].Key = token
		}
	}
	return path[:len(tokens)]
}

// readSteps returns the steps of a printed path, as far as they can be read.
func readSteps(printed string) Path {
	var path Path
	for text, rest, ok := cutStep("." + printed); ok; text, rest, ok = cutStep(rest) {
		inside, isBracketed := cutBrackets(text)
		switch {
		case !isBracketed:
			path = append(path, Step{Key: text})
		case strings.HasPrefix(inside, `"`):
			path = append(path, Step{Key: unquote(inside)})
		default:
			path = append(path, readItem(inside))
		}
	}
	return path
}

// readItem returns the step to a list item, from the label between its brackets.
func readItem(label string) Step {
	terms, occurrence, err := parseSelector(label)
	if err != nil {
		index, _ := strconv.Atoi(label)
		return Step{IsItem: true, Index: index}
	}

	for i, term := range terms {
		terms[i].Value = unquote(term.Value)
	}
	return Step{IsItem: true, Selector: terms, Repeat: max(0, occurrence-1)}
}

// unquote returns the content of a Go string, and any other text as it is.
func unquote(text string) string {
	if unquoted, err := strconv.Unquote(text); err == nil {
		return unquoted
	}
	return text
}
