package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

const (
	// noPartner marks an item that only one side has.
	noPartner = -1
	// minSimilarity is the percentage of their leaves that two items must share to count as one item that was edited.
	minSimilarity = 50
	// maxSimilarityPairs bounds the search for similar items, the one step whose cost is quadratic.
	maxSimilarityPairs = 2500
)

// pairing says which item of a declared list is which item of the live list.
type pairing struct {
	differ    Differ
	path      field.Path
	itemShape *shape.Shape

	declared, live *side
}

// side is one of the two lists of a pairing. Its slices all have the same length.
type side struct {
	items []any
	steps []field.Step
	// partner holds each item's index in the other list, or noPartner.
	partner []int
}

// pairItems pairs the items of two lists. Each step takes what the steps before it left unpaired, so the surest
// evidence comes first.
func (d Differ) pairItems(path field.Path, s *shape.Shape, declared, live []any) *pairing {
	keys := keysOf(s, declared, live)
	p := &pairing{
		differ:    d,
		path:      path,
		itemShape: s.Item(),
		declared:  newSide(s, declared, keys),
		live:      newSide(s, live, keys),
	}
	if len(declared) == 0 || len(live) == 0 {
		return p
	}

	p.pairUniqueKeys()
	p.pairEqual(p.contentAt)
	p.pairEqual(keyAt)

	// A container or a variable with another name is another one. But the keys of a port or a rule can be edited.
	if slices.Equal(keys, nameOnly) {
		p.pairRenamed()
	} else {
		p.pairSimilar()
		p.pairReplaced(len(keys) > 0)
	}
	return p
}

func newSide(s *shape.Shape, items []any, keys []string) *side {
	return &side{
		items:   items,
		steps:   stepsTo(s, items, keys),
		partner: slices.Repeat([]int{noPartner}, len(items)),
	}
}

func (s *side) isPaired(i int) bool {
	return s.partner[i] != noPartner
}

// unpaired returns the indexes of the items that have no partner yet, in order.
func (s *side) unpaired() []int {
	var indexes []int
	for i := range s.items {
		if !s.isPaired(i) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// trait returns something about an item that its partner is expected to share. An empty trait says nothing.
type trait func(s *side, i int) string

// keyAt is the trait of an item's keys.
func keyAt(s *side, i int) string {
	return keyOf(s.steps[i])
}

// contentAt is the trait of all that an item holds, defaults aside.
func (p *pairing) contentAt(s *side, i int) string {
	return strings.Join(p.leavesAt(s, i), "\x00")
}

// groupBy returns the indexes of the unpaired items for each value of a trait.
func (s *side) groupBy(traitAt trait) map[string][]int {
	groups := map[string][]int{}
	for _, i := range s.unpaired() {
		value := traitAt(s, i)
		groups[value] = append(groups[value], i)
	}
	return groups
}

// pair makes partners of the declared item i and the live item j.
func (p *pairing) pair(i, j int) {
	p.declared.partner[i] = j
	p.live.partner[j] = i
}

// pairUniqueKeys pairs the items whose key stands once in each list. If each list has just one item, that needs no key.
func (p *pairing) pairUniqueKeys() {
	areSingle := len(p.declared.items) == 1 && len(p.live.items) == 1

	liveGroups := p.live.groupBy(keyAt)
	for key, declared := range p.declared.groupBy(keyAt) {
		live := liveGroups[key]
		if len(declared) == 1 && len(live) == 1 && (key != "" || areSingle) {
			p.pair(declared[0], live[0])
		}
	}
}

// pairEqual pairs the items that share a trait, in order. Where one list has more of them, those that kept their index
// go first, so that the item that was added or removed is the one left over.
func (p *pairing) pairEqual(traitAt trait) {
	liveGroups := p.live.groupBy(traitAt)
	for value, declared := range p.declared.groupBy(traitAt) {
		if value == "" {
			continue
		}

		live := liveGroups[value]
		if len(declared) != len(live) {
			p.pairSameIndexes(declared, live)
			declared = slices.DeleteFunc(declared, p.declared.isPaired)
			live = slices.DeleteFunc(live, p.live.isPaired)
		}

		for n := range min(len(declared), len(live)) {
			p.pair(declared[n], live[n])
		}
	}
}

// pairSameIndexes pairs the items at each index that is in both sorted lists of indexes.
func (p *pairing) pairSameIndexes(declared, live []int) {
	for _, i := range declared {
		if _, found := slices.BinarySearch(live, i); found {
			p.pair(i, i)
		}
	}
}

// pairSimilar pairs the items that share at least minSimilarity of their leaves, the most similar first.
func (p *pairing) pairSimilar() {
	declared := p.declared.unpaired()
	live := p.live.unpaired()
	if len(declared)*len(live) > maxSimilarityPairs {
		return
	}

	liveLeaves := map[int][]string{}
	for _, j := range live {
		liveLeaves[j] = p.leavesAt(p.live, j)
	}

	type candidate struct{ declared, live, percent int }
	var candidates []candidate
	for _, i := range declared {
		leaves := p.leavesAt(p.declared, i)
		for _, j := range live {
			if percent := similarity(leaves, liveLeaves[j]); percent >= minSimilarity {
				candidates = append(candidates, candidate{declared: i, live: j, percent: percent})
			}
		}
	}

	slices.SortStableFunc(candidates, func(a, b candidate) int { return b.percent - a.percent })
	for _, c := range candidates {
		if !p.declared.isPaired(c.declared) && !p.live.isPaired(c.live) {
			p.pair(c.declared, c.live)
		}
	}
}

// similarity returns the percentage of their leaves that two items share. Both lists are sorted, and neither is empty.
func similarity(a, b []string) int {
	common := 0
	for _, leaf := range a {
		if _, found := slices.BinarySearch(b, leaf); found {
			common++
		}
	}
	return 100 * 2 * common / (len(a) + len(b))
}

// pairReplaced takes a live item that stands where a lost one stood for an edit of it. In a list with keys, it does so
// only if they are the last two that are unpaired.
func (p *pairing) pairReplaced(hasKeys bool) {
	declared := p.declared.unpaired()
	live := p.live.unpaired()
	if !hasKeys || len(declared)+len(live) == 2 {
		p.pairSameIndexes(declared, live)
	}
}

// pairRenamed pairs the last two unpaired items if they have the same index and differ only by name. That makes a
// reference to another object, such as a pull secret, one change and not two.
func (p *pairing) pairRenamed() {
	declared := p.declared.unpaired()
	if len(declared) != 1 || !slices.Equal(declared, p.live.unpaired()) {
		return
	}
	i := declared[0]

	isName := func(leaf string) bool { return strings.HasPrefix(leaf, "/name=") }
	declaredRest := slices.DeleteFunc(p.leavesAt(p.declared, i), isName)
	liveRest := slices.DeleteFunc(p.leavesAt(p.live, i), isName)
	if slices.Equal(declaredRest, liveRest) {
		p.pair(i, i)
	}
}

// leavesAt returns what an item holds, defaults aside, as sorted lines such as /ports//containerPort=80.
func (p *pairing) leavesAt(s *side, i int) []string {
	item := p.differ.withoutInnerDefaults(append(p.path, s.steps[i]), p.itemShape, s.items[i])

	leaves := appendLeaves(nil, "", item)
	slices.Sort(leaves)
	return leaves
}

// appendLeaves appends a line for each scalar and each empty map or list in a value. The lines hold no indexes.
func appendLeaves(leaves []string, prefix string, value any) []string {
	if isEmpty(value) || !field.IsComposite(value) {
		return append(leaves, fmt.Sprintf("%s=%#v", prefix, value))
	}

	switch typed := value.(type) {
	case map[string]any:
		for key, inner := range typed {
			leaves = appendLeaves(leaves, prefix+"/"+key, inner)
		}
	case []any:
		for _, item := range typed {
			leaves = appendLeaves(leaves, prefix+"/", item)
		}
	}
	return leaves
}
