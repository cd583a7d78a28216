package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
)

// This file converts the single values of a rule. It accepts what people plainly mean, and refuses what could never
// match.

// oneOf returns a converter that accepts the given words in any case. what names them in its error.
func oneOf[T ~string](what string, words ...T) func(string) (T, error) {
	return func(text string) (T, error) {
		word := T(strings.ToLower(text))
		if !slices.Contains(words, word) {
			return "", fmt.Errorf("unknown %s %q; %s", what, text, hint(text, words))
		}
		return word, nil
	}
}

// parseOrigin reads a value of `origin`. A report gives no origin for an object of the manifest, so that becomes "".
func parseOrigin(text string) (report.Origin, error) {
	origin, err := oneOf("origin", "manifest", report.OriginCRDs, report.OriginHook)(text)
	if origin == "manifest" {
		origin = ""
	}
	return origin, err
}

// plainGlob compiles a glob as it was written.
func plainGlob(source string) (policy.Glob, error) {
	compiled, err := policy.NewGlob(source)
	if err != nil {
		return compiled, fmt.Errorf("bad glob %q: %w", source, err)
	}
	return compiled, nil
}

// lowerGlob compiles a glob in lower case.
func lowerGlob(source string) (policy.Glob, error) {
	return plainGlob(strings.ToLower(source))
}

// mirrorGlob compiles a glob for a registry, which may end in a slash.
func mirrorGlob(source string) (policy.Glob, error) {
	return plainGlob(strings.TrimSuffix(source, "/"))
}

// valueGlob compiles a glob for a field's value. True and FALSE also match the booleans, as they would mean in YAML.
func valueGlob(source string) (policy.Glob, error) {
	lower := strings.ToLower(source)
	isBoolean := lower == "true" || lower == "false"
	if isBoolean && lower != source {
		source = "{" + source + "," + lower + "}"
	}
	return plainGlob(source)
}

func namespaceGlob(source string) (policy.Glob, error) {
	return nameGlob(source, "give a namespace alone")
}

func releaseGlob(source string) (policy.Glob, error) {
	return nameGlob(source, "give the release's name alone, its namespace under namespace")
}

func groupGlob(source string) (policy.Glob, error) {
	return nameGlob(source, "give the group without its version")
}

var plainWord = regexp.MustCompile(`^[a-z0-9]+$`)

// kindGlob compiles a glob for a kind, which may be in the plural, as for kubectl. There is no server to ask for the
// singular, so a word that ends in s matches itself and each singular that it could have.
func kindGlob(source string) (policy.Glob, error) {
	word := strings.ToLower(source)
	if strings.HasSuffix(word, "s") && plainWord.MatchString(word) {
		forms := []string{
			word,                                  // endpoints
			strings.TrimSuffix(word, "s"),         // deployments
			strings.TrimSuffix(word, "es"),        // ingresses
			strings.TrimSuffix(word, "ies") + "y", // networkpolicies
		}
		source = "{" + strings.Join(forms, ",") + "}"
	}
	return nameGlob(source, "give a kind alone")
}

var braces = regexp.MustCompile(`\{[^{}]*\}`)

// nameGlob compiles a glob for a name that is matched in lower case, and never has a slash, a comma or a space. It
// refuses a glob with one of those outside braces, such as shop/web or apps/v1, and gives the advice.
func nameGlob(source, advice string) (policy.Glob, error) {
	if strings.ContainsAny(braces.ReplaceAllString(source, ""), "/, ") {
		return policy.Glob{}, fmt.Errorf("%q can never match; %s, and several as a list", source, advice)
	}
	return lowerGlob(source)
}

// fieldsInto returns a reader that stores field patterns in target. Users tend to write data.app.yaml for
// data["app.yaml"], so such a field of theirs stands for both readings.
func (p *parser) fieldsInto(target *field.Patterns) valueReader {
	return func(n *yaml.Node) {
		var secondReadings field.Patterns
		parse := func(source string) (field.Pattern, error) {
			if pattern, ok := field.ParseAsDottedKey(source); ok && !p.builtin {
				secondReadings = append(secondReadings, pattern)
			}
			return field.ParsePattern(source)
		}

		listInto(p, target, parse)(n)
		*target = append(*target, secondReadings...)
	}
}
