package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	// maxComparedBytes bounds the cost of the edit distance, since the word comes from a user's file.
	maxComparedBytes = 100
	// maxListedChoices is the most that a message lists. Only the ids of rules and checks are more.
	maxListedChoices = 30
)

// hint returns the end of a message about an unknown word: the nearest choice, or all of them if none is near.
func hint[T ~string](word string, choices []T) string {
	compared := strings.ToLower(word[:min(len(word), maxComparedBytes)])
	distance := func(choice T) int {
		return levenshtein.ComputeDistance(compared, strings.ToLower(string(choice)))
	}
	nearest := slices.MinFunc(choices, func(a, b T) int { return distance(a) - distance(b) })

	isTypo := distance(nearest) <= max(2, len(word)/3)
	isPart := len(word) > 3 && strings.Contains(string(nearest), word)
	if isTypo || isPart {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	if len(choices) > maxListedChoices {
		return "`driftscan rules list` shows them all"
	}

	var names []string
	for _, choice := range choices {
		names = append(names, string(choice))
	}
	return "choose from " + strings.Join(names, ", ")
}
