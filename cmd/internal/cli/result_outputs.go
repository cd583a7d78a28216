package cli

import (
	"encoding/json"
	"io"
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

// writeResult writes a result to every output. parseOutputs has made sure that the result has their formats.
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
