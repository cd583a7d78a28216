package rules

import (
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
)

// This file reads single values. It takes what people plainly mean, and refuses what could never match.

func newGlob(source string) (policy.Glob, error) {
	compiled, err := policy.NewGlob(source)
	if err != nil {
		return compiled, fmt.Errorf("bad glob %q: %w", source, err)
	}
	return compiled, nil
}

func newLowerGlob(source string) (policy.Glob, error) { return newGlob(strings.ToLower(source)) }

var (
	braces    = regexp.MustCompile(`\{[^{}]*\}`)
	plainWord = regexp.MustCompile(`^[a-z0-9]+$`)
)

// nameGlob is for names that Kubernetes keeps in lower case, and free of slashes, commas and spaces.
func nameGlob(advice string) func(string) (policy.Glob, error) {
	return func(source string) (policy.Glob, error) {
		if strings.ContainsAny(braces.ReplaceAllString(source, ""), "/, ") {
			return policy.Glob{}, fmt.Errorf("%q can never match; %s, and several as a list", source, advice)
		}
		return newLowerGlob(source)
	}
}

// parseOrigin reads the manifest as the origin that a report leaves out.
func parseOrigin(text string) (report.Origin, error) {
	origin, err := oneOf("origin", "manifest", report.OriginCRDs, report.OriginHook)(text)
	if origin == "manifest" {
		origin = ""
	}
	return origin, err
}

var groupGlob = nameGlob("give the group without its version")

// mirrorGlob also takes a registry with a slash at its end.
func mirrorGlob(source string) (policy.Glob, error) { return newGlob(strings.TrimSuffix(source, "/")) }

// kindGlob also takes a plural, as kubectl does.
func kindGlob(source string) (policy.Glob, error) {
	word := strings.ToLower(source)
	if stem, plural := strings.CutSuffix(word, "s"); plural && plainWord.MatchString(word) {
		source = fmt.Sprintf("{%s,%s,%s,%sy}", word, stem, strings.TrimSuffix(word, "es"), strings.TrimSuffix(word, "ies"))
	}
	return nameGlob("give a kind alone")(source)
}

// valueGlob takes True for true, as YAML does.
func valueGlob(source string) (policy.Glob, error) {
	if lower := strings.ToLower(source); lower != source && (lower == "true" || lower == "false") {
		source = "{" + source + "," + lower + "}"
	}
	return newGlob(source)
}

var dottedKey = regexp.MustCompile(`^((?:.*\.)?(?:data|binaryData|labels|annotations|matchLabels|nodeSelector))\.([^\[\]"]+\.[^\[\]"]+)$`)

// fieldsInto also reads data.app.yaml as data["app.yaml"].
func (p *parser) fieldsInto(target *field.Patterns) func(*yaml.Node) {
	return func(n *yaml.Node) {
		listInto(p, target, field.ParsePattern)(n)
		for _, pattern := range *target {
			if parts := dottedKey.FindStringSubmatch(pattern.String()); parts != nil && !p.builtin {
				if quoted, err := field.ParsePattern(fmt.Sprintf("%s[%q]", parts[1], parts[2])); err == nil {
					*target = append(*target, quoted)
				}
			}
		}
	}
}
