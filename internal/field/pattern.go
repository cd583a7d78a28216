package field

import (
	"slices"
	"strconv"
)

// Pattern names a set of paths. [ParsePattern] gives the syntax.
type Pattern struct {
	source   string
	segments []segment
}

// String returns the pattern as it was written.
func (p Pattern) String() string {
	return p.source
}

// MarshalText returns the pattern as it was written, which is how it enters the digest of a set of rules.
func (p Pattern) MarshalText() ([]byte, error) {
	return []byte(p.source), nil
}

// LastKey returns the plain map key in which the pattern ends, or "" if it ends in anything else: a wildcard, a list
// item, a quoted key or a step of a pointer. It serves to index patterns.
func (p Pattern) LastKey() string {
	return p.segments[len(p.segments)-1].literal
}

// Patterns is a list of alternatives. None matches the empty path.
type Patterns []Pattern

// Match reports whether any pattern names exactly this path.
func (ps Patterns) Match(path Path) bool {
	return ps.matchAny(path, false)
}

// Cover reports whether any pattern names this path, or a field that the path lies inside.
func (ps Patterns) Cover(path Path) bool {
	return ps.matchAny(path, true)
}

// Name reports whether any pattern matches exactly this path, and would not match just anything in its last step's place.
func (ps Patterns) Name(path Path) bool {
	if len(path) == 0 {
		return false
	}
	anything := Step{IsItem: path.Last().IsItem, Key: "\x00", Index: -1}
	for _, term := range path.Last().Selector {
		anything.Selector = append(anything.Selector, Term{Key: term.Key, Value: "\x00"})
	}
	other := path.Parent().With(anything)
	return slices.ContainsFunc(ps, func(p Pattern) bool {
		return matchSegments(p.segments, path, false) && !matchSegments(p.segments, other, false)
	})
}

func (ps Patterns) matchAny(path Path, orInside bool) bool {
	if len(path) == 0 {
		return false
	}
	for i := range ps {
		if matchSegments(ps[i].segments, path, orInside) {
			return true
		}
	}
	return false
}

// matchSegments reports whether the segments match the whole path, or with orInside its beginning. It is the usual
// backtracking for wildcards: a ** first takes no step, and after each mismatch the latest ** takes one more.
func matchSegments(segments []segment, path Path, orInside bool) bool {
	var (
		nextSegment, nextStep int

		wildSegment = -1 // the latest **
		wildEnd     int  // the first step that it has not taken
	)

	for nextStep < len(path) {
		hasSegment := nextSegment < len(segments)
		switch {
		case !hasSegment && orInside:
			return true
		case hasSegment && segments[nextSegment].anyDepth:
			wildSegment = nextSegment
			wildEnd = nextStep
			nextSegment++
		case hasSegment && segments[nextSegment].matches(&path[nextStep]):
			nextSegment++
			nextStep++
		case wildSegment >= 0:
			wildEnd++
			nextSegment = wildSegment + 1
			nextStep = wildEnd
		default:
			return false
		}
	}

	// The path is used up, so only a ** can still match.
	for nextSegment < len(segments) && segments[nextSegment].anyDepth {
		nextSegment++
	}
	return nextSegment == len(segments)
}

// segment is the part of a pattern that matches one step.
type segment struct {
	// anyDepth is set for **, which matches any number of steps.
	anyDepth bool

	// key matches a step into a map. If it is nil, none matches.
	key matcher
	// literal is the only key that matches, if the segment is a plain key.
	literal string

	// A step into a list is matched by terms if there are any, and otherwise by index. If that is nil, none matches.
	terms []termPattern
	index matcher
	// occurrence is the N of #N: which of the items with the same keys is meant, from 1. It is 0 for any of them.
	occurrence int
}

// termPattern matches one Term of a list item.
type termPattern struct {
	key   string
	value matcher
}

// matches reports whether the segment matches a step. A list item may have more keys than the segment asks for.
func (s *segment) matches(step *Step) bool {
	switch {
	case !step.IsItem:
		return s.key != nil && s.key(step.Key)
	case len(s.terms) == 0:
		return s.index != nil && s.index(strconv.Itoa(step.Index))
	case s.occurrence > 0 && s.occurrence != step.Repeat+1:
		return false
	}

	for _, want := range s.terms {
		fits := func(t Term) bool { return t.Key == want.key && want.value(t.Value) }
		if !slices.ContainsFunc(step.Selector, fits) {
			return false
		}
	}
	return true
}
