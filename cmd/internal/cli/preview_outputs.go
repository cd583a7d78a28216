package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// parseTextOrJSON is parseOutputs for the commands that have only those two formats.
func parseTextOrJSON(values []string, holdsSecrets bool) ([]output, error) {
	for _, value := range values {
		if format, _, _ := strings.Cut(value, "="); !strings.EqualFold(format, "text") && !strings.EqualFold(format, "json") {
			return nil, fmt.Errorf("unknown format %q; give -o FORMAT or -o FORMAT=FILE, with text or json", format)
		}
	}
	return parseOutputs(values, holdsSecrets)
}

func writeTextOrJSON(stdout io.Writer, outputs []output, found interface{ Text(color bool) string }) error {
	return writeAll(outputs, func(o output) error {
		render := func(w io.Writer) error {
			if o.format == "text" {
				_, err := io.WriteString(w, found.Text(wantsColor(w)))
				return err
			}
			encoder := json.NewEncoder(w)
			encoder.SetEscapeHTML(false)
			encoder.SetIndent("", "  ")
			return encoder.Encode(found)
		}
		if o.path == "" {
			return render(stdout)
		}
		return o.save(o.path, render)
	})
}
