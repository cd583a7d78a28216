package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
)

// This file writes the results of the commands preview and values, which are no reports and have formats of their own.

var (
	valuesFormats  = []string{"text", "json"}
	previewFormats = []string{"summary", "markdown", "text", "json"}
)

// textResult is a result that has valuesFormats.
type textResult interface {
	Text(color bool) string
}

// previewResult is a result that has previewFormats: the preview of one release, or of many.
type previewResult interface {
	textResult
	Summary(color bool) string
	Markdown() string
}

// parseResultOutputs is parseOutputs for a command that has the given formats.
func parseResultOutputs(values, formats []string, holdsSecrets bool) ([]output, error) {
	var chosen, asReports []string
	for _, value := range values {
		name, _, _ := strings.Cut(value, "=")
		format := strings.ToLower(name)
		if !slices.Contains(formats, format) {
			return nil, fmt.Errorf("unknown format %q; give -o FORMAT or -o FORMAT=FILE, with %s", name, joinWithOr(formats))
		}
		// A report has no summary, which goes wherever a text can.
		if format == "summary" {
			value = "text" + value[len(name):]
		}
		chosen = append(chosen, format)
		asReports = append(asReports, value)
	}

	outputs, err := parseOutputs(asReports, holdsSecrets)
	for i := range outputs {
		outputs[i].format = chosen[i]
	}
	return outputs, err
}

// joinWithOr lists two or more words as "a, b or c".
func joinWithOr(words []string) string {
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " or " + words[last]
}

// writeResult writes a result to every output. parseResultOutputs has made sure that the result has their formats.
func writeResult(stdout io.Writer, outputs []output, result textResult) error {
	return writeAll(outputs, func(o output) error {
		return o.write(stdout, func(w io.Writer) error { return renderResult(w, o.format, result) })
	})
}

func renderResult(w io.Writer, format string, result textResult) error {
	var text string
	switch format {
	case "json":
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(result)
	case "summary":
		text = result.(previewResult).Summary(wantsColor(w))
	case "markdown":
		text = result.(previewResult).Markdown()
	default:
		text = result.Text(wantsColor(w))
	}

	_, err := io.WriteString(w, text)
	return err
}
