package policy

import (
	"slices"
	"sync"
)

// Usage remembers which of the user's rules matched during a scan. The zero value remembers nothing.
type Usage struct{ ids *sync.Map }

// NewUsage returns a Usage that is safe for concurrent use.
func NewUsage() Usage { return Usage{ids: &sync.Map{}} }

func (u Usage) add(r *Rule) {
	if u.ids != nil && !r.Builtin {
		u.ids.Store(r.ID, true)
	}
}

// Has reports whether the rule of that id matched.
func (u Usage) Has(id string) bool {
	_, matched := u.ids.Load(id)
	return matched
}

// Unused names the user's rules that accept or re-rank something, and matched nothing. The other sections describe a
// site, and are no less true on a quiet night.
func (s *Set) Unused(used Usage) []string {
	var unused []string
	for _, r := range s.all {
		if !r.Builtin && !used.Has(r.ID) && slices.Contains([]Section{Ignore, Excuse, Defaults, Severity, Acknowledge}, r.Section) {
			unused = append(unused, r.ID)
		}
	}
	return slices.Compact(unused)
}
