package helmfile

import (
	"strings"
	"time"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// yaml11Booleans holds the words that are booleans in YAML 1.1, and text in YAML 1.2.
var yaml11Booleans = map[string]bool{"y": true, "yes": true, "on": true, "n": false, "no": false, "off": false}

// mergeEmbedded merges a layer of `helmfile build` into some values. It takes the deployed value wherever an embedded one
// differs from it only because of --embed-values.
//
// With that flag, helmfile reads a values file as YAML 1.2, in which `yes` is text and a date becomes a time. A sync leaves
// the file to Helm, which reads YAML 1.1. See LoadYAMLForEmbedding in
// https://github.com/helmfile/helmfile/blob/v1.5.2/pkg/state/state.go
func mergeEmbedded(before, embedded, deployed values.Table) values.Table {
	merged := values.Merge(before, embedded)
	field.Path{}.Walk(embedded, func(path field.Path, value any) {
		text, isText := value.(string)
		if !isText {
			return
		}

		deployedValue, _ := values.LookUpByName(path, deployed)
		if isEmbeddedFormOf(text, deployedValue) {
			merged = values.Set(merged, path, deployedValue)
		}
	})
	return merged
}

// isEmbeddedFormOf reports whether a text is what --embed-values makes of a boolean or a date that Helm read as deployed.
func isEmbeddedFormOf(text string, deployed any) bool {
	if boolean, isBoolean := yaml11Booleans[strings.ToLower(text)]; isBoolean {
		return deployed == boolean
	}

	date, err := time.Parse(time.DateOnly, field.Get[string](deployed))
	return err == nil && date.Format(time.RFC3339) == text
}
