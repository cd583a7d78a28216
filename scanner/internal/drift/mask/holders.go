package mask

import (
	"index/suffixarray"
	"slices"
	"sort"
)

// Holders tells which of many releases knows a secret in a text, without asking each. It is not safe for concurrent use.
type Holders struct {
	views  []*View
	copies finder
	// first maps each word of the finder to the index of the first view that knows it.
	first map[string]int
	// inDoubt holds the first view, if any, that could not read a Secret. Any text can be a copy of that.
	inDoubt []int

	// contents indexes what the Secrets of all views hold, and ends has the offset after those of each.
	contents *suffixarray.Index
	ends     []int
	// takers caches takerOf.
	takers map[string][]int
}

// NewHolders indexes what some views of values know by now.
func NewHolders(views []*View) Holders {
	h := Holders{views: views, copies: newFinder(nil), first: map[string]int{}, takers: map[string][]int{}}
	for i, view := range slices.Backward(views) {
		for known := view.known; known != nil; known = known.parent {
			answers := known.ask()
			referred, isComplete := answers.referred()
			if !isComplete {
				h.inDoubt = []int{i}
			}
			for _, own := range []finder{answers.copies(), referred} {
				for word := range own.words {
					h.copies.add(word)
					h.first[word] = i
				}
			}
		}
	}

	var contents []byte
	for _, view := range views {
		for _, content := range view.known.masker.recorded.ask().fromSecrets {
			contents = append(append(contents, content...), '\n')
		}
		h.ends = append(h.ends, len(contents))
	}
	h.contents = suffixarray.New(contents)
	return h
}

// Of returns the index of a view for each secret that a text holds, and for each line of it that is part of a Secret.
func (h Holders) Of(text string) []int {
	holders := slices.Clone(h.inDoubt)
	for _, at := range h.copies.spans(text) {
		holders = append(holders, h.first[text[at.start:at.end]])
	}
	for _, line := range linesOf(text) {
		holders = append(holders, h.takerOf(line)...)
	}
	slices.Sort(holders)
	return slices.Compact(holders)
}

// takerOf returns one view, if there is any, whose release has a line in a Secret and in no other object.
func (h Holders) takerOf(line string) []int {
	if taker, isKnown := h.takers[line]; isKnown {
		return taker
	}
	h.takers[line] = nil
	offsets, asked := h.contents.Lookup([]byte(line), -1), -1
	slices.Sort(offsets)
	for _, offset := range offsets {
		if i := sort.SearchInts(h.ends, offset+1); i != asked {
			if asked = i; h.views[i].goesIntoSecret(line) {
				h.takers[line] = []int{i}
				break
			}
		}
	}
	return h.takers[line]
}
