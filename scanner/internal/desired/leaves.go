package desired

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// valueLeaf is a string, number or boolean in the values that a user gave.
type valueLeaf struct {
	Path  field.Path
	Value any
	// Text is the value as a field would show it, without space around it.
	Text string
}

// newLeaf returns the leaf for a value. It keeps a copy of the path.
func newLeaf(path field.Path, value any) *valueLeaf {
	return &valueLeaf{Path: slices.Clone(path), Value: value, Text: strings.TrimSpace(fmt.Sprint(values.Plain(value)))}
}

// likelySources returns the leaves that have a field's name or whose value shows in the field, the likeliest first. texts
// holds the text of each scalar in the field. A name counts only if it is the same, since loose matches would use up the
// few renderings that a release gets.
func likelySources(leaves []*valueLeaf, name string, texts []string) []*valueLeaf {
	score := func(leaf *valueLeaf) int { return sourceScore(leaf, name, texts) }

	likely := slices.DeleteFunc(slices.Clone(leaves), func(leaf *valueLeaf) bool { return score(leaf) == 0 })
	slices.SortStableFunc(likely, func(a, b *valueLeaf) int { return score(b) - score(a) })
	return likely
}

// sourceScore rates how likely a leaf is to have set a field. The same name counts as much as the same value, and a value
// that is only a part of the field's counts half.
func sourceScore(leaf *valueLeaf, name string, texts []string) int {
	score := 0
	if slices.Contains(texts, leaf.Text) {
		score++
	}

	containsLeaf := func(text string) bool { return strings.Contains(text, leaf.Text) }
	if leaf.Text != "" && slices.ContainsFunc(texts, containsLeaf) {
		score++
	}

	if name != "" && strings.EqualFold(leaf.Path.Last().Key, name) {
		score += 2
	}
	return score
}
