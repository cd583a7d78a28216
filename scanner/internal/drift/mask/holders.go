package mask

import "slices"

// Holders tells which of many releases knows a secret in a text, in one pass over the text.
type Holders struct {
	copies finder
	// first maps each word of the finder to the index of the first view that knows it.
	first map[string]int
	// inDoubt holds the first view, if any, that could not read a Secret. Any text can be a copy of that.
	inDoubt []int
}

// NewHolders indexes what some views know by now.
func NewHolders(views []*View) Holders {
	h := Holders{copies: newFinder(nil), first: map[string]int{}}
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
	return h
}

// Of returns the index of a view for each secret that a text holds.
func (h Holders) Of(text string) []int {
	holders := slices.Clone(h.inDoubt)
	for _, at := range h.copies.spans(text) {
		holders = append(holders, h.first[text[at.start:at.end]])
	}
	slices.Sort(holders)
	return slices.Compact(holders)
}
