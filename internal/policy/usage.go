package policy

import (
	"slices"
	"sync"
)

// Usage records which of the user's rules matched during a scan. Its copies share the record. The zero value records
// nothing, and is for callers that never ask.
type Usage struct {
	ids *sync.Map
}

// NewUsage returns an empty Usage that is safe for concurrent use.
func NewUsage() Usage {
	return Usage{ids: &sync.Map{}}
}

func (u Usage) add(r *Rule) {
	if u.ids != nil && !r.Builtin {
		u.ids.Store(r.ID, true)
	}
}

// Has reports whether the user's rule with this id matched. u must come from NewUsage.
func (u Usage) Has(id string) bool {
	_, matched := u.ids.Load(id)
	return matched
}

// sectionsExpectedToMatch holds the sections whose rules accept something or change its severity. The others describe a
// site, and are no less true when a scan finds nothing for them.
var sectionsExpectedToMatch = []Section{SectionIgnore, SectionExcuse, SectionDefaults, SectionSeverity, SectionAcknowledge}

// Unused returns the ids of the user's ignore, excuse, defaults, severity and acknowledge rules that matched nothing.
func (s *Set) Unused(used Usage) []string {
	var unused []string
	for _, r := range s.all {
		if !r.Builtin && !used.Has(r.ID) && slices.Contains(sectionsExpectedToMatch, r.Section) {
			unused = append(unused, r.ID)
		}
	}
	// A default with several values is a rule for each, under one id.
	return slices.Compact(unused)
}
