package field

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// This file splits the printed form of a field into its pieces, for patterns and paths alike.

const (
	// quotedSyntax is a Go string: "a.b/c".
	quotedSyntax = `"(?:[^"\\]|\\.)*"`
	// termSyntax is name=web or name="a b". It captures the key and the value.
	termSyntax = `([\w.-]+)=(` + quotedSyntax + `|[^",\[\]]+)`
	// bracketsSyntax is a pair of brackets with its content, which can hold more brackets only inside quotes.
	bracketsSyntax = `\[(?:` + quotedSyntax + `|[^"\[\]])*\]`
)

var (
	// firstStep matches .key, [...] or .[...] at the start of a text.
	firstStep = regexp.MustCompile(`^(?:\.?` + bracketsSyntax + `|\.[^.\[\]"\s]+)`)

	// What can stand between brackets: "a.key"; 0 or *; and port=53,protocol=UDP,#2.
	quotedKey     = regexp.MustCompile(`^` + quotedSyntax + `$`)
	indexOrStar   = regexp.MustCompile(`^(\d+|\*)$`)
	wholeSelector = regexp.MustCompile(`^` + termSyntax + `(?:,` + termSyntax + `)*(?:,#(\d+))?$`)

	selectorTerm = regexp.MustCompile(termSyntax)
	listEntry    = regexp.MustCompile(`(?:` + bracketsSyntax + `|\{[^{}]*\}|[^,\s])+`)
)

// SplitList splits a list of fields at commas and white space, except inside brackets and braces.
func SplitList(text string) []string {
	return listEntry.FindAllString(text, -1)
}

// cutStep splits a text that starts with a dot or a bracket after its first step, which it returns without the dot.
func cutStep(text string) (step, rest string, ok bool) {
	found := firstStep.FindString(text)
	return strings.TrimPrefix(found, "."), text[len(found):], found != ""
}

// cutBrackets returns what stands between the brackets of a step from cutStep, and whether it has any.
func cutBrackets(step string) (inside string, ok bool) {
	if step[0] != '[' {
		return "", false
	}
	return step[1 : len(step)-1], true
}

// parseSelector reads a text such as port=53,protocol=UDP,#2. The terms' values keep their quotes. occurrence is the
// number after #, or 0 if there is none.
func parseSelector(text string) (terms []Term, occurrence int, err error) {
	groups := wholeSelector.FindStringSubmatch(text)
	if groups == nil {
		return nil, 0, fmt.Errorf(`[%s] is none of [0], [*], [name=web] and ["a.key"]; in brackets, only * is special`, text)
	}
	occurrence, _ = strconv.Atoi(groups[len(groups)-1])

	for _, found := range selectorTerm.FindAllStringSubmatch(text, -1) {
		terms = append(terms, Term{Key: found[1], Value: found[2]})
	}
	return terms, occurrence, nil
}
