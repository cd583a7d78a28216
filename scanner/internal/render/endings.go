package render

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/driftscan/driftscan/scanner/internal/manifest"
)

// Helm 3 trims every document. Helm 4.2.0 keeps the white space after a file's last document, and 4.3 that after each.
// It counts where a document ends in a block of text.

var separator = regexp.MustCompile(`(?m)^---[ \t]*`)

// endings gives back to the documents that Helm 3's SDK has trimmed what Helm 4 leaves on them. A nil one changes nothing.
type endings struct {
	of map[document]ending
	// trimsInside says that only a file's last document keeps its ending, and isGuess that no manifest showed which.
	trimsInside, isGuess bool
	warn                 func(format string, args ...any)
}

type document struct{ template, trimmed string }

type ending struct {
	space  string
	isLast bool
}

func (h *Helm4) endings(files map[string]string) *endings {
	if h == nil {
		return nil
	}
	e := &endings{of: map[document]ending{}, warn: h.Warn}
	e.trimsInside, e.isGuess = howItSplits(h.Deployed)
	for name, content := range files {
		parts := separator.Split(content, -1)
		for i, part := range parts {
			body := strings.TrimRightFunc(part, unicode.IsSpace)
			e.of[document{name, strings.TrimSpace(body)}] = ending{space: part[len(body):], isLast: i == len(parts)-1}
		}
	}
	return e
}

// howItSplits tells from a stored manifest whether its Helm trims the documents inside a file. One that does leaves a
// blank line after at most one document of each template.
func howItSplits(deployed string) (trimsInside, isGuess bool) {
	all := map[string]int{}
	untrimmed := map[string]int{}
	for _, part := range strings.Split(deployed, "---\n# Source: ")[1:] {
		template, _, _ := strings.Cut(part, "\n")
		all[template]++
		if strings.HasSuffix(part, "\n\n") {
			untrimmed[template]++
		}
	}

	for template, count := range all {
		if untrimmed[template] > 1 {
			return false, false
		}
		trimsInside = trimsInside || count > 1
	}
	return trimsInside, !trimsInside
}

// restore returns a document as Helm 4 stores it. suffix is what Helm then writes after it.
func (e *endings) restore(template, trimmed, suffix string) string {
	if e == nil {
		return trimmed + suffix
	}
	end := e.of[document{template, trimmed}]
	if !end.isLast && e.trimsInside {
		return trimmed + suffix
	}

	whole := trimmed + end.space + suffix
	if !end.isLast && e.isGuess && e.warn != nil && !meanTheSame(whole, trimmed+suffix) {
		e.warn("A text in %s ends in white space that Helm 4.3 keeps, as the preview does, and Helm 4.2.0 trims.", template)
	}
	return whole
}

func meanTheSame(a, b string) bool {
	if !strings.ContainsAny(a, "|>") {
		return true
	}
	first, _ := manifest.Parse(a) // the whole manifest's error is reported
	second, _ := manifest.Parse(b)
	return slices.EqualFunc(first, second, func(x, y manifest.Object) bool { return bytes.Equal(x.JSON, y.JSON) })
}
