package mask

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
)

// This file masks the messages of Helm, of a chart, of the API server and of parsers, any of which can quote a value.

// urlWithQuery matches a URL that has a query or a fragment, and captures the part before that.
// Example: `https://host/values.yaml?x=1#y`.
var urlWithQuery = regexp.MustCompile(`(\b[a-z][a-z0-9+.-]*://[^\s?#"]*)[?#][^\s"]*[^\s":,]`)

// quotations match where a message quotes its input. What did not parse cannot be told from a secret. The first group is
// what stands before the input, and the second, if any, what follows.
var quotations = []*regexp.Regexp{
	// The parsers of YAML: `invalid map key: INPUT`.
	regexp.MustCompile(`(invalid map key: |unknown anchor |cannot decode !!\w+ |unsupported map key of type|document separator: ).*`),
	// The parser of --set: `key "INPUT" has no value`.
	regexp.MustCompile(`(key )(?:map )?".*"( has no value.*)`),
	// An older server, around a fault in JSON: `error found in #10 byte of ...|INPUT|...`.
	// https://github.com/json-iterator/go/blob/v1.1.12/iter.go
	regexp.MustCompile(`(error found in #\d+ byte of ).*`),
	// A server-side apply: `expected list, got &{INPUT}`.
	// https://github.com/kubernetes-sigs/structured-merge-diff/blob/v6.4.2/typed/helpers.go
	regexp.MustCompile(`(expected [^,]{1,40}, got )(?:[^a-z]|map\[|\w+\{).*`),
}

// Error returns another program's message on one line, masked. files are the paths that the user gave, which stay whole.
// The view is nil where no release is known yet.
//
// It does not go by names: in "password: is required", what follows the name is the cause and no secret. A URL loses its
// password and its query in every mode, since they are no help in finding a cause.
func (v *View) Error(message string, files ...string) string {
	if v != nil && v.Mode.Hides() {
		hidden := newFinder(v.hiddenInSides(message))
		message = redact(message, append(hidden.spans(message), v.known.spans(message)...))
	}

	message = strings.Join(strings.Fields(message), " ")
	message = hideURLCredentials(urlWithQuery.ReplaceAllString(message, "$1"))
	if v != nil && !v.Mode.Hides() {
		return message
	}

	for _, quotation := range quotations {
		message = quotation.ReplaceAllString(message, "${1}"+redacted+"${2}")
	}
	isPublic := func(run string) bool {
		isInPath := func(file string) bool { return !strings.Contains(file, "://") && strings.Contains(file, run) }
		return slices.ContainsFunc(files, isInPath) || (v != nil && v.known.isInName(run))
	}
	return hideOddTokens(redact(message, announcedSpans(message)), isPublic)
}

// Error is [View.Error] for a message about no release.
func Error(message string, files ...string) string { return (*View)(nil).Error(message, files...) }

// hiddenInSides returns the keys and texts of the view's object that a message quotes, and that the object's own diff would
// hide. A message has them as they are, or with Go's escapes.
func (v *View) hiddenInSides(message string) (hidden []string) {
	for _, side := range v.sides {
		field.Path{}.Walk(side, func(path field.Path, value any) {
			if key := path.Last().Key; len(key) >= minCopyBytes && strings.Contains(message, key) {
				if shown, _ := v.Path(side, path); shown.Last().Key != key {
					hidden = append(hidden, key)
				}
			}

			text, _ := value.(string)
			quoted := strconv.Quote(text)
			for _, form := range []string{text, quoted[1 : len(quoted)-1]} {
				if len(form) < minCopyBytes || !strings.Contains(message, form) {
					continue
				}
				if _, isMasked := v.Value(side, path, text); isMasked {
					hidden = append(hidden, form)
				}
			}
		})
	}
	return hidden
}

// Failure returns the description of a failed revision, masked and cut to a length. Under Strict it returns "", since a
// chart's or a webhook's words can hold anything.
func (v *View) Failure(description string) string {
	const maxRunes = 400

	if v.isStrict() {
		return ""
	}

	text := strings.Join(strings.Fields(description), " ")
	if v.Mode.Hides() {
		// The values that were refused are not at hand, so names count too.
		text = v.In(OnlySecrets).Text(hideRefusedValues(text))
	}
	text = v.Error(text)

	if runes := []rune(text); len(runes) > maxRunes {
		return string(runes[:maxRunes]) + "…"
	}
	return text
}

// Helm stores the API server's error in a failed revision's description, and that error quotes what was refused.
var (
	// refusedValue captures the label of a validation error, and the value that follows it. That can be a whole object: a
	// failed patch is quoted with all of the live one. Examples: `Invalid value: "a b"`, `Duplicate value: {"name":"a"}`.
	// https://github.com/kubernetes/apimachinery/blob/v0.37.1/pkg/util/validation/field/errors.go
	refusedValue = regexp.MustCompile(
		`((?:Invalid|Unsupported|Duplicate) value: )("(?:[^"\\]|\\.)*"|\S*[{\[].*[}\]]|[^\s:]+)`)

	// mentionsSecret matches an error about a Secret. Examples: `Secret "db" is invalid`, `.stringData.port`.
	mentionsSecret = regexp.MustCompile(`\bSecret\b|\bstringData\b`)

	// shortScalar matches a short value that is no map or list, and has no escapes. Examples: `"Always"`, `-1`.
	shortScalar = regexp.MustCompile(`^"?[^"{\[\\]{0,64}"?$`)
)

// hideRefusedValues hides the values that an error of the API server quotes. A short scalar stays, since it helps to find
// the cause, unless the error is about a Secret.
func hideRefusedValues(text string) string {
	isAboutSecret := mentionsSecret.MatchString(text)
	return refusedValue.ReplaceAllStringFunc(text, func(match string) string {
		groups := refusedValue.FindStringSubmatch(match)
		if isAboutSecret || !shortScalar.MatchString(groups[2]) {
			return groups[1] + redacted
		}
		return match
	})
}
