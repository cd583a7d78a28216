package render

import (
	"bytes"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
)

// The versions of Helm 4 differ in the white space that they leave at a document's end. That changes the value of a block of
// text that stands last.
//
// Helm 4.3, which is linked, trims no document:
// https://github.com/helm/helm/blob/v4.3.2/pkg/release/v1/util/manifest.go
// Helm 4.2.0 trims all but the last document of a template:
// https://github.com/helm/helm/blob/v4.2.0/pkg/release/v1/util/manifest.go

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

// trimAsDeployed trims the documents and hooks that the user's version of Helm 4 trims, in place. files holds the output of
// the templates that they were cut from.
func (h *Helm4) trimAsDeployed(files map[string]string, documents []document, hooks []helmstore.Hook) {
	style := detectSplitStyle(h.Deployed)

	// suffix is what Helm writes after the document.
	asStored := func(template, text, suffix string) string {
		trimmed := strings.TrimSpace(text)
		isLast := strings.HasSuffix(files[template], text)
		switch {
		case isLast:
		case style == splitKeepsLast:
			return trimmed
		case style == splitUnknown && h.Warn != nil && !giveSameObjects(text+suffix, trimmed+suffix):
			h.Warn("A text in %s ends in white space that Helm 4.3 keeps, as the preview does, and Helm 4.2.0 trims.", template)
		}
		return text
	}

	for i, d := range documents {
		documents[i].text = asStored(d.template, d.text, "\n")
	}
	for i, hook := range hooks {
		hooks[i].Manifest = asStored(hook.Path, hook.Manifest, "")
	}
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

// giveSameObjects reports whether two forms of a document, which differ only in their endings, parse to the same objects.
func giveSameObjects(a, b string) bool {
	// Only a block of text takes in the white space after it.
	if !strings.ContainsAny(a, "|>") {
		return true
	}

	first, _ := object.ParseManifest(a) // an error is reported when the whole manifest is parsed
	second, _ := object.ParseManifest(b)
	return slices.EqualFunc(first, second, func(x, y object.Encoded) bool { return bytes.Equal(x.JSON, y.JSON) })
}
