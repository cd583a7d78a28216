package mask

import (
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
)

// This file tells, without rendering a chart, which values it may put into a Secret. In doubt it names too many.

var (
	secretKind    = regexp.MustCompile(`kind["']?: *["']?Secret\b`)
	documentStart = regexp.MustCompile(`(?m)^---`)
	// controlLine matches a line that begins with an action, which can reach into the next document.
	controlLine = regexp.MustCompile(`(?m)^\s*\{\{.*`)
	// condition matches an action that only tests something. Example: `{{- if .Values.enabled }}`.
	condition = regexp.MustCompile(`\{\{-?\s*(?:else\s+)?if\s[^}]*`)
	// definition and inclusion capture the name of a named template. Examples: `define "app.name"`, `include "app.name"`.
	definition = regexp.MustCompile(`\bdefine\s+"([^"]+)"`)
	inclusion  = regexp.MustCompile(`\b(?:include|template)\s+"([^"]+)"`)
	// valueRead captures the keys that a template reads. Examples: `.Values.a.b`, `.Values`, `.Values "a"` after index.
	valueRead = regexp.MustCompile(`\.Values((?:\.\w+)*(?: "[^"]+")*)`)
	keyOfRead = regexp.MustCompile(`\.(\w+)|"([^"]+)"`)
)

// DeclaresSecret reports whether the text of a template has a Secret.
func DeclaresSecret(template string) bool { return secretKind.MatchString(template) }

// ReadBySecrets returns the keys under which a revision's templates of Secrets read values.
func ReadBySecrets(revision *helmstore.Revision) []field.Path {
	var templates []string
	for _, template := range revision.Chart.Templates {
		templates = append(templates, string(template.Data))
	}
	return keysReadBy(textsOfSecrets(templates))
}

// ReadBySecretsOf is ReadBySecrets for a chart with its subcharts.
func ReadBySecretsOf(c *chart.Chart) []field.Path {
	var templates []string
	for _, template := range c.Templates {
		templates = append(templates, string(template.Data))
	}
	keys := keysReadBy(textsOfSecrets(templates))

	for _, subchart := range c.Dependencies() {
		names := []string{subchart.Name()}
		for _, dependency := range c.Metadata.Dependencies {
			if dependency.Name == subchart.Name() && dependency.Alias != "" {
				names = append(names, dependency.Alias)
			}
		}
		for _, key := range ReadBySecretsOf(subchart) {
			for _, name := range names {
				keys = append(keys, slices.Concat(field.Keys(name), key))
			}
		}
	}
	return keys
}

// SubchartsWithSecrets returns the keys of the subcharts that have made any of some Secrets. A record lacks their templates,
// so without the chart each of their values may go into one.
func SubchartsWithSecrets(objects []declared.Object) (keys []field.Path) {
	for _, o := range objects {
		_, inSubchart, isInSubchart := strings.Cut(o.Template, "charts/")
		if o.IsSecret() && isInSubchart {
			name, _, _ := strings.Cut(inSubchart, "/")
			keys = append(keys, field.Keys(name))
		}
	}
	return keys
}

// keysReadBy returns the keys that some templates read, other than to test them.
func keysReadBy(texts []string) (keys []field.Path) {
	for _, text := range texts {
		for _, read := range valueRead.FindAllStringSubmatch(condition.ReplaceAllString(text, ""), -1) {
			var key field.Path
			for _, step := range keyOfRead.FindAllStringSubmatch(read[1], -1) {
				key = append(key, field.Step{Key: step[1] + step[2]})
			}
			keys = append(keys, key)
		}
	}
	return keys
}

// textsOfSecrets returns the parts of some templates that write Secrets, and the named templates that those include.
func textsOfSecrets(templates []string) (texts []string) {
	named := map[string]string{}
	for _, text := range templates {
		bodies := definition.Split(text, -1)[1:]
		for i, match := range definition.FindAllStringSubmatch(text, -1) {
			named[match[1]] += bodies[i]
		}

		if !DeclaresSecret(text) {
			continue
		}
		for _, document := range documentStart.Split(text, -1) {
			if DeclaresSecret(document) {
				texts = append(texts, document)
			} else {
				texts = append(texts, controlLine.FindAllString(document, -1)...)
			}
		}
	}

	for i := 0; i < len(texts); i++ {
		for _, match := range inclusion.FindAllStringSubmatch(texts[i], -1) {
			texts = append(texts, named[match[1]])
			delete(named, match[1])
		}
	}
	return texts
}
