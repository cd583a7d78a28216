package adopt

import (
	"fmt"
)

// This file scores a key against a field. The right key is often empty or unset, so its name is the main evidence, and is
// matched loosely, word by word. A score only decides what is tried first. A bad one costs renderings or misses an answer,
// and never gives a wrong one.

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

// textOf returns a scalar as text, and "" for nil.
func textOf(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}
