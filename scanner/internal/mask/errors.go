package mask

import (
	"regexp"
	"strings"
)

// urlWithQuery matches a URL that has a query or a fragment, and captures the part before that.
// Example: `https://host/values.yaml?x=1#y`.
var urlWithQuery = regexp.MustCompile(`(\b[a-z][a-z0-9+.-]*://[^\s?#"]*)[?#][^\s"]*[^\s":,]`)

// Error returns the message of an error without the password or the query of any URL. A query can be a credential
// under any name, and is no help in finding a cause.
func Error(message string) string {
	return hideURLCredentials(urlWithQuery.ReplaceAllString(message, "$1"))
}

// Failure returns the description of a failed revision, masked, on one line and cut to a length. Under Strict it returns
// "", since a chart's or a webhook's words can hold anything.
func (m *Masker) Failure(description string) string {
	const maxRunes = 400

	if m.Mode == Strict {
		return ""
	}

	text := strings.Join(strings.Fields(description), " ")
	if m.Mode.Hides() {
		text = m.Text(Error(hideRefusedValues(text)))
	}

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

	// jsonContext matches the text around a fault in JSON, which older servers quote.
	// Example: `error found in #10 byte of ...|"a":1}|...`.
	// https://github.com/json-iterator/go/blob/v1.1.12/iter.go
	jsonContext = regexp.MustCompile(`(?s)(error found in #\d+ byte of ).*`)

	// wrongType matches a value that a server-side apply could not take. It runs to the end, since the value can be a map.
	// Example: `expected list, got &{map[a:b]}`.
	// https://github.com/kubernetes-sigs/structured-merge-diff/blob/v6.4.2/typed/helpers.go
	wrongType = regexp.MustCompile(`(expected [^,]{1,40}, got ).*`)

	// mentionsSecret matches an error about a Secret. Examples: `Secret "db" is invalid`, `.stringData.port`.
	mentionsSecret = regexp.MustCompile(`\bSecret\b|\bstringData\b`)

	// shortScalar matches a short value that is no map or list, and has no escapes. Examples: `"Always"`, `-1`.
	shortScalar = regexp.MustCompile(`^"?[^"{\[\\]{0,64}"?$`)
)

// hideRefusedValues hides the values that an error of the API server quotes. A short scalar stays, since it helps to find
// the cause, unless the error is about a Secret.
func hideRefusedValues(text string) string {
	isAboutSecret := mentionsSecret.MatchString(text)

	text = jsonContext.ReplaceAllString(text, "${1}"+redacted)
	text = wrongType.ReplaceAllString(text, "${1}"+redacted)
	return refusedValue.ReplaceAllStringFunc(text, func(match string) string {
		groups := refusedValue.FindStringSubmatch(match)
		if isAboutSecret || !shortScalar.MatchString(groups[2]) {
			return groups[1] + redacted
		}
		return match
	})
}
