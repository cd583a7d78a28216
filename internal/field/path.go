// Package field names places inside a Kubernetes object, and matches them against the patterns that rules use.
package field

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Step leads into a map by Key, or into a list when IsItem is set.
type Step struct {
	Key    string
	IsItem bool
	// Index is the item's place in the live list, and DeclaredIndex in the manifest's. An item that only one side
	// has holds that side's place in both.
	Index, DeclaredIndex int
	// Selector identifies an item by its keys. It is empty in a list without keys.
	Selector []Term
	// Repeat counts the earlier items with the same Selector.
	Repeat int
}

// Term is one key of a list item, with its value.
type Term struct{ Key, Value string }

// Path leads from the top of an object to one of its fields.
type Path []Step

// Keys returns the path through the given map keys.
func Keys(keys ...string) Path {
	path := make(Path, len(keys))
	for i, key := range keys {
		path[i].Key = key
	}
	return path
}

// Item returns the step to a list's item whose keys are not known. Each of its plain fields may be one, so the step is
// for matching, and never for showing.
func Item(index int, item any) Step {
	step := Step{IsItem: true, Index: index, DeclaredIndex: index}
	fields, _ := item.(map[string]any)
	for key, value := range fields {
		switch value.(type) {
		case string, int64:
			step.Selector = append(step.Selector, Term{key, fmt.Sprint(value)})
		}
	}
	return step
}

// With returns a longer path that shares no memory with p.
func (p Path) With(step Step) Path { return append(slices.Clip(p), step) }

// Last returns the final step of a path that is not empty.
func (p Path) Last() Step { return p[len(p)-1] }

// Parent returns a path that is not empty without its final step.
func (p Path) Parent() Path { return p[:len(p)-1] }

// Holds reports whether another path is this one, or leads on from it. An item goes by its keys, if both paths give them.
func (p Path) Holds(other Path) bool {
	return len(p) <= len(other) && slices.EqualFunc(p, other[:len(p)], func(a, b Step) bool {
		if len(a.Selector) > 0 && len(b.Selector) > 0 {
			return a.label() == b.label()
		}
		return a.Key == b.Key && a.IsItem == b.IsItem && a.DeclaredIndex == b.DeclaredIndex
	})
}

// Overlaps reports whether either path holds the other.
func (p Path) Overlaps(other Path) bool { return p.Holds(other) || other.Holds(p) }

// Declared returns the same path as it runs through the manifest.
func (p Path) Declared() Path {
	declared := slices.Clone(p)
	for i := range declared {
		declared[i].Index = declared[i].DeclaredIndex
	}
	return declared
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// Pointer returns the path as an RFC 6901 JSON Pointer.
func (p Path) Pointer() string {
	var out strings.Builder
	for _, step := range p {
		out.WriteByte('/')
		out.WriteString(pointerEscapes.Replace(step.token()))
	}
	return out.String()
}

func (s Step) token() string {
	if s.IsItem {
		return strconv.Itoa(s.Index)
	}
	return s.Key
}

var (
	plainKey   = regexp.MustCompile(`^[\w-]+$`)
	plainValue = regexp.MustCompile(`^[\w./:@-]+$`)
)

// String returns the form that reports print and ParsePattern reads, such as spec.containers[name=web].image.
func (p Path) String() string {
	var out strings.Builder
	for i, step := range p {
		switch {
		case step.IsItem:
			out.WriteString("[" + step.label() + "]")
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

func (s Step) label() string {
	if len(s.Selector) == 0 {
		return strconv.Itoa(s.Index)
	}
	var terms []string
	for _, term := range s.Selector {
		if !plainValue.MatchString(term.Value) {
			term.Value = strconv.Quote(term.Value)
		}
		terms = append(terms, term.Key+"="+term.Value)
	}
	if s.Repeat > 0 {
		terms = append(terms, "#"+strconv.Itoa(s.Repeat+1))
	}
	return strings.Join(terms, ",")
}

// Lookup returns the value that the path leads to.
func (p Path) Lookup(value any) (any, bool) {
	for _, step := range p {
		found := false
		switch parent := value.(type) {
		case map[string]any:
			value, found = parent[step.Key]
			found = found && !step.IsItem
		case []any:
			if found = step.IsItem && step.Index < len(parent); found {
				value = parent[step.Index]
			}
		}
		if !found {
			return nil, false
		}
	}
	return value, true
}

// Get returns the value of type T under the given keys, or T's zero.
func Get[T any](value any, keys ...string) T {
	for _, key := range keys {
		fields, _ := value.(map[string]any)
		value = fields[key]
	}
	typed, _ := value.(T)
	return typed
}

// Walk visits everything inside value, which stands at p, parents first and in a fixed order. The path given to visit
// is valid only during the call.
func (p Path) Walk(value any, visit func(Path, any)) { slices.Clip(p).walk(value, visit) }

func (p Path) walk(value any, visit func(Path, any)) {
	enter := func(step Step, child any) {
		path := append(p, step) //nolint:gocritic // siblings may share memory; see Walk
		visit(path, child)
		path.walk(child, visit)
	}
	switch parent := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(parent)) {
			enter(Step{Key: key}, parent[key])
		}
	case []any:
		for i, item := range parent {
			enter(Item(i, item), item)
		}
	}
}
