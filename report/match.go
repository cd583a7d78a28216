package report

import (
	"slices"
	"strconv"

	"github.com/driftscan/driftscan/internal/field"
)

// matching says which finding of the baseline each current finding continues.
//
// Comparing ids is not enough. An id hashes the field, and an item of a list without keys is named by its position. So
// when a new item is put in front of a drifted one, the ids alone would take the new item for the old finding.
type matching struct {
	baseline []Finding
	current  []Finding
	// earlier maps a current finding to the baseline's, and isMatched holds the baseline's findings that are in it.
	earlier   map[*Finding]*Finding
	isMatched map[*Finding]bool
	// takenIDs holds the baseline's ids, and those that freeID has given out.
	takenIDs map[string]bool
	// currentIDs holds the ids that the current findings came with.
	currentIDs      map[string]bool
	currentByObject map[ReleaseObject][]*Finding
	// paths caches the current findings' fields, since overlap compares each with many.
	paths map[*Finding]field.Path
}

// matchFindings matches each current finding with at most one of the baseline's. The result points into both slices.
func matchFindings(baseline, current []Finding) *matching {
	m := &matching{
		baseline:        baseline,
		current:         current,
		earlier:         map[*Finding]*Finding{},
		isMatched:       map[*Finding]bool{},
		takenIDs:        map[string]bool{},
		currentIDs:      map[string]bool{},
		paths:           map[*Finding]field.Path{},
		currentByObject: map[ReleaseObject][]*Finding{},
	}
	for _, f := range baseline {
		m.takenIDs[f.ID] = true
	}
	for i := range current {
		f := &current[i]
		object := f.ReleaseObject()
		m.currentIDs[f.ID] = true
		m.currentByObject[object] = append(m.currentByObject[object], f)
	}

	haveSameValues := func(before, now *Finding) bool {
		same, _ := compareValues(before, now)
		return same
	}
	always := func(_, _ *Finding) bool { return true }
	place := func(f *Finding) string { return identityAt(f, withKeysAlike(f).String()) }

	// First, the same values in the same place. Hidden keys can have got other numbers.
	m.matchBy((*Finding).Identity, haveSameValues)
	m.matchBy(place, haveSameValues)

	// Then the same values at another position of a list.
	shifted := m.shiftedLists()
	m.matchBy(func(f *Finding) string { return identityAt(f, withoutPositions(f, shifted).String()) }, haveSameValues)

	// The real values tell an item or a key that is hidden in only one of the two, wherever it has moved.
	m.matchBy(func(f *Finding) string { return identityAt(f, "") }, func(before, now *Finding) bool {
		if before.Checksum != "" {
			return before.Checksum == now.Real.ChecksumLike(before.Checksum)
		}
		return now.Redacted && before.Real != nil && now.Real != nil && before.Real.Is(now.Real)
	})

	// Last, other values in the same place. Where only one of the two hides a key, their ids are still the same.
	m.matchBy((*Finding).Identity, always)
	m.matchBy(func(f *Finding) string { return f.ID }, func(before, now *Finding) bool { return before.Redacted || now.Redacted })
	m.matchBy(place, always)
	m.matchBy(func(f *Finding) string {
		untyped := *f
		untyped.Type = ""
		return untyped.Identity()
	}, isRemovalRetold)
	return m
}

// matchBy matches, in order, the findings that are still unmatched, have the same key, and belong together.
func (m *matching) matchBy(keyOf func(*Finding) string, belongTogether func(before, now *Finding) bool) {
	candidates := map[string][]*Finding{}
	for _, before := range m.unmatched() {
		key := keyOf(before)
		candidates[key] = append(candidates[key], before)
	}

	for _, now := range m.unmatchedCurrent() {
		key := keyOf(now)
		i := slices.IndexFunc(candidates[key], func(before *Finding) bool { return belongTogether(before, now) })
		if i < 0 {
			continue
		}

		before := candidates[key][i]
		candidates[key] = slices.Delete(candidates[key], i, i+1)
		m.earlier[now] = before
		m.isMatched[before] = true
	}
}

// shiftedLists returns the lists whose items may have moved since the baseline. Those are the lists with an unmatched
// finding on the list itself or on a whole item. In any other list, another position is another item.
func (m *matching) shiftedLists() map[listKey]bool {
	shifted := map[listKey]bool{}
	for _, f := range append(m.unmatched(), m.unmatchedCurrent()...) {
		list := f.path()
		if len(list) > 0 && list.Last().IsItem {
			list = list.Parent()
		}
		shifted[newListKey(f, list)] = true
	}
	return shifted
}

// unmatched returns the baseline's findings that no current finding continues.
func (m *matching) unmatched() []*Finding {
	var findings []*Finding
	for i := range m.baseline {
		if f := &m.baseline[i]; !m.isMatched[f] {
			findings = append(findings, f)
		}
	}
	return findings
}

// unmatchedCurrent returns the current findings that continue none of the baseline's.
func (m *matching) unmatchedCurrent() []*Finding {
	var findings []*Finding
	for i := range m.current {
		if f := &m.current[i]; m.earlier[f] == nil {
			findings = append(findings, f)
		}
	}
	return findings
}

// freeID returns the id for a new finding. That is its own, unless a finding that has moved away from the same place
// still holds it. A substitute is stable too, since the next scan matches the finding by its place and values.
func (m *matching) freeID(f *Finding) string {
	isFree := func(id string) bool {
		belongsToAnother := id != f.ID && m.currentIDs[id]
		return !m.takenIDs[id] && !belongsToAnother
	}

	id := f.ID
	for n := 2; !isFree(id); n++ {
		id = identityAt(f, f.Field+"\x00"+strconv.Itoa(n))
	}
	m.takenIDs[id] = true
	return id
}

// overlap reports whether the drift of an unmatched finding is now reported in another shape. It is folded if its field
// lies inside that of a current finding, as when many changed keys become one finding. It is split if a current
// finding lies inside it.
func (m *matching) overlap(gone *Finding) (isFolded, isSplit bool) {
	path := gone.path()
	for _, now := range m.currentByObject[gone.ReleaseObject()] {
		// Two findings that the baseline's own scan reported side by side are different drift.
		before := m.earlier[now]
		if before != nil && before.Baseline != Stale && gone.Baseline != Stale {
			continue
		}

		isFolded = isFolded || encloses(m.pathOf(now), path)
		isSplit = isSplit || encloses(path, m.pathOf(now))
	}
	return isFolded, isSplit
}

func (m *matching) pathOf(now *Finding) field.Path {
	if m.paths[now] == nil {
		m.paths[now] = now.path()
	}
	return m.paths[now]
}
