package policy

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
)

// Set is the rules in force. It never changes, and is safe for concurrent use.
type Set struct {
	all      []*Rule
	warnings []string

	// sections holds every rule but the built-in defaults, in the order of all.
	sections map[Section][]*Rule
	// builtinDefaults holds those by the key in which their field ends, or under "" if that is no plain key. They are
	// looked up for every live field that the manifest leaves out.
	builtinDefaults map[string][]*Rule
}

// NewSet returns the set of the given rules. Their order is their precedence, and the user's must come first.
func NewSet(rules []*Rule, warnings []string) *Set {
	s := &Set{
		all:             rules,
		warnings:        warnings,
		sections:        map[Section][]*Rule{},
		builtinDefaults: map[string][]*Rule{},
	}

	for _, r := range rules {
		if r.Section == SectionDefaults && r.Builtin {
			for _, pattern := range r.Match.Field {
				key := pattern.LastKey()
				s.builtinDefaults[key] = append(s.builtinDefaults[key], r)
			}
		} else {
			s.sections[r.Section] = append(s.sections[r.Section], r)
		}
	}
	return s
}

// All returns every rule, in the order given to NewSet. The caller must not change them.
func (s *Set) All() []*Rule {
	return s.all
}

// Warnings returns the warnings from when the rules were read, such as that one has expired.
func (s *Set) Warnings() []string {
	return s.warnings
}

// Digest returns a hash of what the rules say, as sha256:HEX. It does not depend on the files and lines at which they
// stand, or on how the YAML is laid out.
func (s *Set) Digest() string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(s.all) // values were checked to be JSON when they were read
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

// IsApplier reports whether a field manager is Helm, or a program that embeds it.
func (s *Set) IsApplier(manager string) bool {
	return s.listsManager(SectionAppliers, manager)
}

// IsTool reports whether a field manager is a tool that people drive, such as kubectl.
func (s *Set) IsTool(manager string) bool {
	return s.listsManager(SectionTools, manager)
}

func (s *Set) listsManager(section Section, manager string) bool {
	return slices.ContainsFunc(s.sections[section], func(r *Rule) bool { return r.Match.Manager.match(manager) })
}

// firstRule returns the first rule of a section that fits, or nil. It records in used every rule of the user's that
// fits, and not only the first, so that one that merely overlaps with another is not reported as unused.
func (s *Set) firstRule(section Section, used Usage, fits func(*Rule) bool) *Rule {
	var first *Rule
	for _, r := range s.sections[section] {
		if first != nil && r.Builtin {
			break // the rest are all built in
		}
		if !fits(r) {
			continue
		}

		used.add(r)
		if first == nil {
			first = r
		}
	}
	return first
}
