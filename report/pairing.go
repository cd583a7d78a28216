package report

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftscan/driftscan/internal/digest"
)

// pairing says which of a baseline's findings each of tonight's is.
//
// An id hashes the field, and an item of a list without keys is named by its position. So the id alone would call a
// finding resolved when another item is put in front of it, and take that item for it.
type pairing struct {
	baseline []Finding
	earlier  map[*Finding]*Finding
	isPaired map[*Finding]bool
	// takenIDs holds the baseline's ids and those given out since. ownIDs holds those that tonight's findings came with.
	takenIDs, ownIDs map[string]bool
	// byObject holds tonight's findings.
	byObject map[string][]*Finding
}

func pairFindings(baseline, tonight []Finding) *pairing {
	p := &pairing{
		baseline: baseline,
		earlier:  map[*Finding]*Finding{},
		isPaired: map[*Finding]bool{},
		takenIDs: map[string]bool{},
		ownIDs:   map[string]bool{},
		byObject: map[string][]*Finding{},
	}
	for _, f := range baseline {
		p.takenIDs[f.ID] = true
	}

	// The same place and values come first, then the same values at another position, then other values in the same place.
	p.pairBy(tonight, func(f *Finding) string { return f.Identity() + valuesOf(f) })
	shifted := p.shiftedLists(tonight)
	p.pairBy(tonight, func(f *Finding) string { return identityAt(f, withoutPositions(f, shifted)) + valuesOf(f) })
	p.pairBy(tonight, (*Finding).Identity)

	for i := range tonight {
		f := &tonight[i]
		p.ownIDs[f.ID] = true
		p.byObject[objectOf(f)] = append(p.byObject[objectOf(f)], f)
	}
	return p
}

// pairBy pairs, in order, the findings that are still single and have the same mark.
func (p *pairing) pairBy(tonight []Finding, mark func(*Finding) string) {
	single := map[string][]*Finding{}
	for _, f := range p.gone() {
		key := mark(f)
		single[key] = append(single[key], f)
	}
	for i := range tonight {
		now := &tonight[i]
		if p.earlier[now] != nil {
			continue
		}
		if key := mark(now); len(single[key]) > 0 {
			before := single[key][0]
			single[key] = single[key][1:]
			p.earlier[now] = before
			p.isPaired[before] = true
		}
	}
}

// shiftedLists returns the lists whose items can stand elsewhere than in the baseline: those on which, or on one of whose
// items, either night has a finding that is still single. In any other list, another position is another item.
func (p *pairing) shiftedLists(tonight []Finding) map[string]bool {
	single := p.gone()
	for i := range tonight {
		if p.earlier[&tonight[i]] == nil {
			single = append(single, &tonight[i])
		}
	}

	shifted := map[string]bool{}
	for _, f := range single {
		shifted[listKey(f, lastItem.ReplaceAllString(f.Field, ""))] = true
	}
	return shifted
}

// gone returns the baseline's findings that have no counterpart.
func (p *pairing) gone() (findings []*Finding) {
	for i := range p.baseline {
		if f := &p.baseline[i]; !p.isPaired[f] {
			findings = append(findings, f)
		}
	}
	return findings
}

// freeID returns the id for a new finding: its own, unless that of a baseline's finding that has moved away from its
// place. The next night pairs it by its place and values, and so keeps the id.
func (p *pairing) freeID(f *Finding) string {
	id := f.ID
	for n := 2; p.takenIDs[id] || (id != f.ID && p.ownIDs[id]); n++ {
		id = identityAt(f, f.Field+"\x00"+strconv.Itoa(n))
	}
	p.takenIDs[id] = true
	return id
}

// overlap reports whether a finding that is gone lies inside one of tonight's, or around one. The same drift is then
// reported in another shape, as when many changed keys are folded into one finding, or unfolded again. Two findings that
// the baseline reported side by side do not count.
func (p *pairing) overlap(gone *Finding) (isInside, isAround bool) {
	for _, now := range p.byObject[objectOf(gone)] {
		if before := p.earlier[now]; before != nil && before.Baseline != Stale && gone.Baseline != Stale {
			continue
		}
		isInside = isInside || holds(now.Field, gone.Field)
		isAround = isAround || holds(gone.Field, now.Field)
	}
	return isInside, isAround
}

// holds reports whether one field lies inside another.
func holds(outer, inner string) bool {
	rest, found := strings.CutPrefix(inner, outer)
	return outer != "" && found && (strings.HasPrefix(rest, ".") || strings.HasPrefix(rest, "["))
}

// objectOf identifies the release and the object that a finding is about.
func objectOf(f *Finding) string {
	return (&Finding{Cluster: f.Cluster, Release: f.Release, Resource: f.Resource}).Identity()
}

// identityAt returns the id that a finding would have at another field.
func identityAt(f *Finding, field string) string {
	moved := *f
	moved.Field = field
	return moved.Identity()
}

var (
	// brackets matches each step of a printed field that stands in brackets.
	brackets = regexp.MustCompile(`\[(?:"(?:[^"\\]|\\.)*"|[^"\]])*\]`)
	// position matches the end of such a step if that is an item's index, or the number of a repeated key.
	position = regexp.MustCompile(`(^\[|,#)\d+\]$`)
	lastItem = regexp.MustCompile(brackets.String() + `$`)
)

// listKey identifies a list of a finding's object, wherever the items around it stand.
func listKey(f *Finding, list string) string {
	return objectOf(f) + brackets.ReplaceAllStringFunc(list, withoutPosition)
}

func withoutPosition(step string) string { return position.ReplaceAllString(step, "]") }

// withoutPositions returns a finding's field without its positions in the lists that have shifted.
func withoutPositions(f *Finding, shifted map[string]bool) string {
	field := f.Field
	for _, at := range slices.Backward(brackets.FindAllStringIndex(field, -1)) {
		list := field[:at[0]]
		if shifted[listKey(f, list)] {
			field = list + withoutPosition(field[at[0]:at[1]]) + field[at[1]:]
		}
	}
	return field
}

// maxPosition is how far down a list a finding is looked for by its id alone.
const maxPosition = 100

// isAmong reports whether a set of ids holds that of a finding, or the one that it would have further along a list.
func isAmong(ids map[string]bool, f *Finding) bool {
	for _, at := range brackets.FindAllStringIndex(f.Field, -1) {
		if _, err := strconv.Atoi(f.Field[at[0]+1 : at[1]-1]); err != nil || len(ids) == 0 {
			continue
		}
		for index := range maxPosition {
			if ids[identityAt(f, f.Field[:at[0]+1]+strconv.Itoa(index)+f.Field[at[1]-1:])] {
				return true
			}
		}
	}
	return ids[f.Identity()]
}

// valuesOf identifies a finding's values, also past where they were cut.
func valuesOf(f *Finding) string { return f.Digest + digest.Of(f.Expected, f.Actual) }
