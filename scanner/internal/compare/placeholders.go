package compare

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
)

// This file reads from the manifest what the chart leaves for others to fill.

// asWritten returns the declared object before it was normalised, which takes out what is empty.
func (c *comparison) asWritten() map[string]any {
	if c.written == nil {
		decoded, _ := c.declaration.Decode() // it has been decoded before
		c.written = decoded.Fields
	}
	return c.written
}

// isWrittenInManifest reports whether the manifest has a field, even if only as null or empty.
func (c *comparison) isWrittenInManifest(path field.Path) bool {
	_, isPresent := path.Declared().Lookup(c.asWritten())
	return isPresent
}

// isPlaceholder reports whether the manifest leaves a field out or blank. For a new key of a Secret, all its keys must be.
func (c *comparison) isPlaceholder(change diff.Change) bool {
	if c.object.Resource.Kind == "Secret" && change.Type == report.TypeAdded {
		return c.hasNoData()
	}
	return isBlank(change.Expected)
}

// isDeclaredBlank reports whether the manifest declares a field as blank text, or it or a map around it as {}. In a
// Secret or ConfigMap, a key is blank itself, or new where there is no data.
func (c *comparison) isDeclaredBlank(change diff.Change) bool {
	if c.isDataKey(change.Path) {
		return isBlank(change.Expected) && (change.Type == report.TypeChanged || c.hasNoData())
	}

	// An added item has no place in the manifest, so the search begins at its list.
	path := change.Path.Declared()
	if len(path) > 0 && path.Last().IsItem && change.Type == report.TypeAdded {
		path = path.Parent()
	}
	for ; len(path) > 0; path = path.Parent() {
		value, isPresent := path.Lookup(c.asWritten())
		if fields, isMap := value.(map[string]any); isMap {
			// An empty selector is no blank: it selects everything.
			s := c.differ.Shape.At(path)
			isSelector := strings.HasSuffix(strings.ToLower(path.Last().Key), "selector") && path.Last().Key != "nodeSelector"
			return len(fields) == 0 && (s.EmptyIsAbsent() || !s.IsBuiltin()) && !isSelector && !isMetadata(path)
		}
		if isPresent {
			return value != nil && isBlank(value)
		}
	}
	return false
}

// isMetadata reports whether a path leads into labels or annotations, which charts leave empty as a matter of course.
func isMetadata(path field.Path) bool {
	return slices.ContainsFunc(path, func(step field.Step) bool { return step.Key == "metadata" })
}

// isDataKey reports whether a path leads to a key of a Secret or ConfigMap.
func (c *comparison) isDataKey(path field.Path) bool {
	return holdsData(c.object.Resource) && len(path) == 2 && (path[0].Key == "data" || path[0].Key == "binaryData")
}

func holdsData(resource report.Resource) bool {
	return resource.Group() == "" && (resource.Kind == "Secret" || resource.Kind == "ConfigMap")
}

// hasNoData reports whether every key that a Secret or ConfigMap declares is blank.
func (c *comparison) hasNoData() bool {
	for _, key := range []string{"data", "binaryData"} {
		for value := range maps.Values(field.Get[map[string]any](c.declared, key)) {
			if !isBlank(value) {
				return false
			}
		}
	}
	return true
}

// isBlank also knows the line break in base64 that charts put where a certificate is to come.
func isBlank(value any) bool {
	text, isText := value.(string)
	decoded, err := base64.StdEncoding.DecodeString(text)
	return value == nil || (isText && err == nil && strings.TrimSpace(string(decoded)) == "")
}

// isNamedByAnnotation reports whether an annotation in the manifest lists a new key of a Secret or ConfigMap, as those
// do that ask for a password to be generated. Helm's own markers are not in the manifest, and do not count.
func (c *comparison) isNamedByAnnotation(change diff.Change) bool {
	if !c.isDataKey(change.Path) || !isBlank(change.Expected) {
		return false
	}
	for key, value := range field.Get[map[string]any](c.asWritten(), "metadata", "annotations") {
		list, _ := value.(string)
		names := strings.Split(strings.ReplaceAll(list, " ", ""), ",")
		if strings.Contains(key, "/") && !strings.Contains(key, "helm.sh/") && slices.Contains(names, change.Path.Last().Key) {
			return true
		}
	}
	return false
}
