package field

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gobwas/glob"
)

// ParsePattern reads a field as [Path.String] prints it, or as a JSON Pointer. Both forms take these wildcards:
//
//	spec.*         any one step
//	spec.host*     any part of a key
//	spec.**        any number of steps, or none
//
// The printed form also takes:
//
//	spec.{min,max}       either key, outside brackets
//	ports[*]             any item of a list
//	env[name=OTEL_*]     the items with such a key, whatever their other keys
//	data["\*.conf"]      a literal star, inside quotes
func ParsePattern(source string) (Pattern, error) {
	if strings.HasPrefix(source, "$") {
		return Pattern{}, fmt.Errorf("bad field %q: this is no JSONPath; leave out the $", source)
	}

	pattern := Pattern{source: source}
	if pattern.isPointer() {
		return pattern.appendSteps(source)
	}
	return pattern.appendSteps("." + strings.TrimPrefix(source, "."))
}

// dottedKey captures a field whose keys often have dots, and the two or more unbracketed steps that follow it.
var dottedKey = regexp.MustCompile(
	`^((?:.*\.)?(?:data|binaryData|labels|annotations|matchLabels|nodeSelector))\.([^\[\]"]+\.[^\[\]"]+)$`)

// ParseAsDottedKey reads data.app.yaml as data["app.yaml"]. It returns false for a field that is not of that form.
func ParseAsDottedKey(source string) (Pattern, bool) {
	groups := dottedKey.FindStringSubmatch(source)
	if groups == nil {
		return Pattern{}, false
	}

	pattern, err := ParsePattern(fmt.Sprintf("%s[%q]", groups[1], groups[2]))
	return pattern, err == nil
}

// MustParse returns the patterns for constants in the code. It panics if one is malformed.
func MustParse(sources ...string) Patterns {
	patterns := make(Patterns, len(sources))
	for i, source := range sources {
		pattern, err := ParsePattern(source)
		if err != nil {
			panic(err)
		}
		patterns[i] = pattern
	}
	return patterns
}

// Extend returns the pattern for a field inside those that p names. relative is written in the same form as p, without a
// leading dot or slash.
func (p Pattern) Extend(relative string) (Pattern, error) {
	steps := "." + relative
	if p.isPointer() {
		steps = "/" + relative
	}
	p.source += steps
	return p.appendSteps(steps)
}

func (p Pattern) isPointer() bool {
	return strings.HasPrefix(p.source, "/")
}

// appendSteps returns p with a segment for each step of a text, which is the end of p's source and starts with a dot or
// a slash.
func (p Pattern) appendSteps(text string) (Pattern, error) {
	parse := parsePrinted
	if p.isPointer() {
		parse = parsePointer
	}

	segments, err := parse(text)
	if err != nil {
		return Pattern{}, fmt.Errorf("bad field %q: %w", p.source, err)
	}
	p.segments = slices.Concat(p.segments, segments)
	return p, nil
}

// parsePointer reads the steps of a JSON Pointer. Each can match a map's key as well as a list's index.
func parsePointer(pointer string) ([]segment, error) {
	var segments []segment
	for _, token := range Tokens(pointer) {
		if token == "" {
			return nil, errors.New("it has an empty step")
		}
		match := wildcard(token)
		segments = append(segments, segment{anyDepth: token == "**", key: match, index: match})
	}
	return segments, nil
}

// parsePrinted reads the steps of the printed form, the first of which has a dot in front too.
func parsePrinted(text string) ([]segment, error) {
	var segments []segment
	for text != "" {
		step, rest, ok := cutStep(text)
		if !ok {
			return nil, fmt.Errorf("cannot read it from %q on; write it as the report prints it", text)
		}

		next, err := parseStep(step)
		if err != nil {
			return nil, err
		}
		segments = append(segments, next)
		text = rest
	}
	return segments, nil
}

func parseStep(step string) (segment, error) {
	inside, isBracketed := cutBrackets(step)
	switch {
	case !isBracketed:
		return parseKey(step)
	case quotedKey.MatchString(inside):
		key, err := quotableWildcard(inside)
		return segment{key: key}, err
	case indexOrStar.MatchString(inside):
		return segment{index: wildcard(inside)}, nil
	default:
		return parseItemKeys(inside)
	}
}

// parseKey reads a step outside brackets, which is a glob.
func parseKey(text string) (segment, error) {
	switch {
	case text == "**":
		return segment{anyDepth: true}, nil
	case text == "*":
		return segment{key: wildcard(text), index: wildcard(text)}, nil
	case plainKey.MatchString(text):
		return segment{key: wildcard(text), literal: text}, nil
	}

	compiled, err := glob.Compile(text)
	if err != nil {
		return segment{}, err
	}
	return segment{key: compiled.Match}, nil
}

// parseItemKeys reads a step that selects list items by their keys, such as name=web.
func parseItemKeys(text string) (segment, error) {
	terms, occurrence, err := parseSelector(text)
	if err != nil {
		return segment{}, err
	}

	item := segment{occurrence: occurrence}
	for _, term := range terms {
		value, err := quotableWildcard(term.Value)
		if err != nil {
			return segment{}, err
		}
		item.terms = append(item.terms, termPattern{key: term.Key, value: value})
	}
	return item, nil
}
