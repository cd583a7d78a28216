package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
)

// The formats of the commands whose result is no report.
var (
	valuesFormats  = []string{"text", "json"}
	previewFormats = []string{"summary", "markdown", "text", "json"}
)

// alternatives lists words as "a, b or c".
func alternatives(words []string) string {
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " or " + words[last]
}

// parseResultOutputs is parseOutputs for a command that has the given formats.
func parseResultOutputs(values, formats []string, holdsSecrets bool) ([]output, error) {
	var chosen, asReports []string
	for _, value := range values {
		name, _, _ := strings.Cut(value, "=")
		format := strings.ToLower(name)
		if !slices.Contains(formats, format) {
			return nil, fmt.Errorf("unknown format %q; give -o FORMAT or -o FORMAT=FILE, with %s", name, alternatives(formats))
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

// printable is the result of preview or of values.
type printable interface{ Text(color bool) string }

// previewResult is the preview of one release or of many.
type previewResult interface {
	printable
	Summary(color bool) string
	Markdown() string
}

// writeResult writes a result in each format, which parseResultOutputs has held to those that it has.
func writeResult(stdout io.Writer, outputs []output, found printable) error {
	return writeAll(outputs, func(o output) error {
		render := func(w io.Writer) error { return renderResult(w, o.format, found) }
		if o.path == "" {
			return render(stdout)
		}
		return o.save(o.path, render)
	})
}

func renderResult(w io.Writer, format string, found printable) error {
	var text string
	switch format {
	case "json":
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(found)
	case "summary":
		text = found.(previewResult).Summary(wantsColor(w))
	case "markdown":
		text = found.(previewResult).Markdown()
	default:
		text = found.Text(wantsColor(w))
	}
	_, err := io.WriteString(w, text)
	return err
}
