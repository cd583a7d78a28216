package guess

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

// This file has two ways to score a key against a field. Both compare names, and values as textOf writes them. They
// weigh those differently because they answer different questions:
//
//   - Chart.Guesses asks which of a chart's hundreds of keys could give a field. The right key is often empty or unset, so
//     its name is the main evidence, and is matched loosely, word by word.
//   - LikelySources asks which of the few values that the user gave has set a field. That value mostly shows in the field,
//     so a name counts only if it is the same. A scan has one small budget of renderings for all the fields of a release,
//     which loose matches would use up, and it reports the first candidate that it proves.
//
// A score only decides what is tried first. A bad one costs renderings or misses an answer, and never gives a wrong one.

// The scores of Chart.Guesses.
const (
	// sameNameScore is for two names with the same words, relatedNameScore for a name that has all the words of the other,
	// and sharedWordScore for names with any word in common.
	sameNameScore    = 8
	relatedNameScore = 6
	sharedWordScore  = 2
	// sameValueScore is for a key that holds what the chart renders in the field.
	sameValueScore = 8
	// mentionedScore is for a key whose whole path stands in the object's template. One whose last name does gets half.
	mentionedScore = 6
	// unlikelyPenalty is for a way of using values that few charts have.
	unlikelyPenalty = 6
	// otherChartPenalty is for a key of a chart or subchart that does not render the object.
	otherChartPenalty = 20
)

// nameScore rates how alike two names are, given their words.
func nameScore(a, b []string) int {
	shared := countShared(a, b)
	switch {
	case shared == 0:
		return 0
	case shared == len(a) && shared == len(b):
		return sameNameScore
	case shared == len(a) || shared == len(b):
		return relatedNameScore
	default:
		return sharedWordScore
	}
}

// Leaf is a string, number or boolean in the values that a user gave.
type Leaf struct {
	Path  field.Path
	Value any
	// Text is the value as a field would show it, without space around it.
	Text string
}

// NewLeaf returns the leaf for a value. It keeps a copy of the path.
func NewLeaf(path field.Path, value any) *Leaf {
	return &Leaf{Path: slices.Clone(path), Value: value, Text: strings.TrimSpace(textOf(values.Plain(value)))}
}

// LikelySources returns the leaves that have a field's name or whose value shows in the field, the likeliest first. texts
// holds the text of each scalar in the field.
func LikelySources(leaves []*Leaf, name string, texts []string) []*Leaf {
	score := func(leaf *Leaf) int { return sourceScore(leaf, name, texts) }

	likely := slices.DeleteFunc(slices.Clone(leaves), func(leaf *Leaf) bool { return score(leaf) == 0 })
	slices.SortStableFunc(likely, func(a, b *Leaf) int { return score(b) - score(a) })
	return likely
}

// sourceScore rates how likely a leaf is to have set a field. The same name counts as much as the same value, and a value
// that is only a part of the field's counts half.
func sourceScore(leaf *Leaf, name string, texts []string) int {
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

// textOf returns a scalar as text, and "" for nil.
func textOf(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}
