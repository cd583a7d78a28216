package field

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/gobwas/glob"
)

// ParsePattern reads a field as Path.String prints it, or a JSON Pointer. In both, * stands for one step or for any
// part of a key, and ** for any number of steps. The first form also takes {this,that} outside quotes, and \* for a
// literal star inside them.
func ParsePattern(source string) (Pattern, error) {
	if strings.HasPrefix(source, "$") {
		return Pattern{}, fmt.Errorf("bad field %q: this is no JSONPath; leave out the $", source)
	}
	parse := parseField
	if strings.HasPrefix(source, "/") {
		parse = parsePointer
	}
	segments, err := parse(source)
	if err != nil {
		return Pattern{}, fmt.Errorf("bad field %q: %w", source, err)
	}
	return Pattern{source: source, segments: segments}, nil
}

func parsePointer(source string) ([]segment, error) {
	var segments []segment
	for _, token := range Tokens(source) {
		if token == "" {
			return nil, errors.New("it has an empty step")
		}
		matcher := starsOnly(token)
		segments = append(segments, segment{anyDepth: token == "**", key: matcher, index: matcher})
	}
	return segments, nil
}

const (
	quoted   = `"(?:[^"\\]|\\.)*"`
	oneTerm  = `([\w.-]+)=(` + quoted + `|[^",\[\]]+)`
	brackets = `\[(?:` + quoted + `|[^"\[\]])*\]`
)

var (
	nextStep  = regexp.MustCompile(`^(?:\.?` + brackets + `|\.[^.\[\]"\s]+)`)
	quotedKey = regexp.MustCompile(`^` + quoted + `$`)
	position  = regexp.MustCompile(`^(\d+|\*)$`)
	selector  = regexp.MustCompile(`^` + oneTerm + `(?:,` + oneTerm + `)*(?:,#(\d+))?$`)
	term      = regexp.MustCompile(oneTerm)
)

func parseField(source string) ([]segment, error) {
	var segments []segment
	for rest := "." + strings.TrimPrefix(source, "."); rest != ""; {
		step := nextStep.FindString(rest)
		if step == "" {
			return nil, fmt.Errorf("cannot read it from %q on; write it as the report prints it", rest)
		}
		rest, step = rest[len(step):], strings.TrimPrefix(step, ".")
		parse := parseKey
		if step[0] == '[' {
			parse, step = parseBrackets, step[1:len(step)-1]
		}
		next, err := parse(step)
		if err != nil {
			return nil, err
		}
		segments = append(segments, next)
	}
	return segments, nil
}

func parseKey(text string) (segment, error) {
	switch {
	case text == "**":
		return segment{anyDepth: true}, nil
	case text == "*":
		return segment{key: starsOnly(text), index: starsOnly(text)}, nil
	case plainKey.MatchString(text):
		return segment{key: starsOnly(text), literal: text}, nil
	}
	compiled, err := glob.Compile(text)
	if err != nil {
		return segment{}, err
	}
	return segment{key: compiled.Match}, nil
}

func parseBrackets(text string) (segment, error) {
	if quotedKey.MatchString(text) {
		key, err := textMatcher(text)
		return segment{key: key}, err
	}
	if position.MatchString(text) {
		return segment{index: starsOnly(text)}, nil
	}
	terms, repeat, err := parseSelector(text)
	s := segment{repeat: repeat}
	for _, t := range terms {
		value, err := textMatcher(t.Value)
		if err != nil {
			return segment{}, err
		}
		s.terms = append(s.terms, termPattern{key: t.Key, value: value})
	}
	return s, err
}

// parseSelector returns the terms with their values as written, and 0 for a repeat that is not given.
func parseSelector(text string) (terms []Term, repeat int, err error) {
	parts := selector.FindStringSubmatch(text)
	if parts == nil {
		return nil, 0, fmt.Errorf(`[%s] is none of [0], [*], [name=web] and ["a.key"]; in brackets, only * is special`, text)
	}
	repeat, _ = strconv.Atoi(parts[len(parts)-1])
	for _, found := range term.FindAllStringSubmatch(text, -1) {
		terms = append(terms, Term{found[1], found[2]})
	}
	return terms, repeat, nil
}

var listEntry = regexp.MustCompile(`(?:` + brackets + `|\{[^{}]*\}|[^,\s])+`)

// SplitList splits fields that are set apart by commas or white space.
func SplitList(text string) []string { return listEntry.FindAllString(text, -1) }
