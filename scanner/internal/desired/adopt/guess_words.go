package adopt

import (
	"regexp"
	"slices"
	"strings"
)

var wordPattern = regexp.MustCompile(`[A-Z]+[a-z0-9]*|[a-z0-9]+`)

// synonyms maps the words that charts use to those of Kubernetes.
var synonyms = map[string]string{
	"argument":      "arg",
	"autoscaling":   "autoscaler",
	"conf":          "config",
	"configuration": "config",
	"environment":   "env",
	"flag":          "arg",
	"hpa":           "autoscaler",
	"pdb":           "disruption",
	"persistence":   "persistent",
	"rbac":          "role",
	"repo":          "repository",
	"sa":            "account",
	"sidecar":       "container",
	"sts":           "statefulset",
	"svc":           "service",
	"variable":      "env",
}

// fillers are words that say nothing of what a key is for.
var fillers = []string{
	"extra", "additional", "count", "var", "enabled", "enable", "create", "spec", "metadata", "yaml", "template",
}

// splitWords returns the distinct words of a name such as podAnnotations or LOG_LEVEL, normalised and without fillers.
func splitWords(name string) []string {
	var words []string
	for _, word := range wordPattern.FindAllString(name, -1) {
		word = normalizeWord(word)
		if !slices.Contains(fillers, word) && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// normalizeWord returns a word in lower case and in the singular, or its synonym if it has one.
func normalizeWord(word string) string {
	word = strings.ToLower(word)
	if len(word) > 3 && !strings.HasSuffix(word, "ss") {
		word = strings.TrimSuffix(word, "s")
	}
	if synonym, ok := synonyms[word]; ok {
		return synonym
	}
	return word
}

// countShared returns how many of some words are among the others.
func countShared(words, others []string) int {
	count := 0
	for _, word := range words {
		if slices.Contains(others, word) {
			count++
		}
	}
	return count
}
