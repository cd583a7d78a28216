package render

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/driftscan/driftscan/scanner/internal/manifest"
)

// Helm's SplitManifests cuts a template's output into documents, and its versions differ in the white space that they
// leave at a document's end. That changes the value of a block of text that stands last.
//
// Helm 3 trims every document:
// https://github.com/helm/helm/blob/v3.22.1/pkg/releaseutil/manifest.go
// Helm 4.2.0 trims all but the last document of a template:
// https://github.com/helm/helm/blob/v4.2.0/pkg/release/v1/util/manifest.go
// Helm 4.3 trims none:
// https://github.com/helm/helm/blob/v4.3.2/pkg/release/v1/util/manifest.go

// documentSeparator is the pattern at which Helm 4.3 splits.
var documentSeparator = regexp.MustCompile(`(?m)^---[ \t]*`)

// splitStyle says which of the two ways of Helm 4 a stored manifest shows.
type splitStyle int

const (
	// splitUnknown is treated as splitKeepsAll, with a warning where that matters.
	splitUnknown splitStyle = iota
	// splitKeepsLast is the way of Helm 4.2.0.
	splitKeepsLast
	// splitKeepsAll is the way of Helm 4.3.
	splitKeepsAll
)

// endings gives the documents that Helm 3's SDK has trimmed the white space back that Helm 4 leaves on them. A nil
// *endings changes nothing.
type endings struct {
	byDocument map[documentKey]ending
	style      splitStyle
	// warn can be nil.
	warn func(format string, args ...any)
}

// documentKey identifies a rendered document by its template and its trimmed text.
type documentKey struct{ template, trimmed string }

// ending is the white space after a document, and whether the document is the last of its template.
type ending struct {
	space  string
	isLast bool
}

// newEndings notes how each document ends in the templates' output. It returns nil for Helm 3.
func newEndings(helm4 *Helm4, files map[string]string) *endings {
	if helm4 == nil {
		return nil
	}

	e := &endings{byDocument: map[documentKey]ending{}, style: detectSplitStyle(helm4.Deployed), warn: helm4.Warn}
	for template, output := range files {
		documents := documentSeparator.Split(output, -1)
		for i, document := range documents {
			body := strings.TrimRightFunc(document, unicode.IsSpace)
			key := documentKey{template, strings.TrimSpace(body)}
			e.byDocument[key] = ending{space: document[len(body):], isLast: i == len(documents)-1}
		}
	}
	return e
}

// detectSplitStyle tells from a stored manifest how its Helm splits. Helm writes a line break after each document, so an
// untrimmed one ends in a blank line. Only a template with several documents shows a difference.
func detectSplitStyle(deployed string) splitStyle {
	documents := map[string]int{}
	untrimmed := map[string]int{}
	for _, document := range strings.Split(deployed, "---\n# Source: ")[1:] {
		template, _, _ := strings.Cut(document, "\n")
		documents[template]++
		if strings.HasSuffix(document, "\n\n") {
			untrimmed[template]++
		}
	}

	style := splitUnknown
	for template, count := range documents {
		if untrimmed[template] > 1 {
			return splitKeepsAll
		}
		if count > 1 {
			style = splitKeepsLast
		}
	}
	return style
}

// restore returns a trimmed document as Helm 4 stores it, followed by suffix, which is what Helm writes after it.
func (e *endings) restore(template, trimmed, suffix string) string {
	asTrimmed := trimmed + suffix
	if e == nil {
		return asTrimmed
	}

	end := e.byDocument[documentKey{template, trimmed}]
	if !end.isLast && e.style == splitKeepsLast {
		return asTrimmed
	}

	restored := trimmed + end.space + suffix
	isGuess := !end.isLast && e.style == splitUnknown
	if isGuess && e.warn != nil && !giveSameObjects(restored, asTrimmed) {
		e.warn("A text in %s ends in white space that Helm 4.3 keeps, as the preview does, and Helm 4.2.0 trims.", template)
	}
	return restored
}

// giveSameObjects reports whether two forms of a document, which differ only in their endings, parse to the same objects.
func giveSameObjects(a, b string) bool {
	// Only a block of text takes in the white space after it.
	if !strings.ContainsAny(a, "|>") {
		return true
	}

	first, _ := manifest.Parse(a) // an error is reported when the whole manifest is parsed
	second, _ := manifest.Parse(b)
	return slices.EqualFunc(first, second, func(x, y manifest.Object) bool { return bytes.Equal(x.JSON, y.JSON) })
}
