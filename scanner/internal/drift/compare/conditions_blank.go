package compare

import (
	"encoding/base64"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
)

// This file holds the conditions on what a chart leaves blank for others to fill.

// isPlaceholder reports whether the manifest leaves a field out or blank. For a new key of a Secret, all of the Secret's
// declared keys must be blank.
func (c *comparison) isPlaceholder(change diff.Change) bool {
	if c.object.Resource.Kind == "Secret" && change.Type == report.TypeAdded {
		return c.declaresNoData()
	}
	return isBlank(change.Expected)
}

// isDeclaredBlank reports whether the manifest has a field as blank text, or has it or the nearest map around it as {}.
// A key of a Secret or ConfigMap must be declared blank itself, or be new in an object that declares no data.
func (c *comparison) isDeclaredBlank(change diff.Change) bool {
	if c.isDataKey(change.Path) {
		return isBlank(change.Expected) && (change.Type == report.TypeChanged || c.declaresNoData())
	}

	// An added item has no place in the manifest, so the search begins at its list.
	path := change.Path.Declared()
	if len(path) > 0 && path.Last().IsItem && change.Type == report.TypeAdded {
		path = path.Parent()
	}

	// The innermost value on the path that the manifest has decides.
	for ; len(path) > 0; path = path.Parent() {
		value, isPresent := path.Lookup(c.declaredAsWritten())
		if fields, isMap := value.(map[string]any); isMap {
			return len(fields) == 0 && c.isEmptyMapBlank(path)
		}
		if isPresent {
			return value != nil && isBlank(value)
		}
	}
	return false
}

// isEmptyMapBlank reports whether {} at a path leaves a field for others to fill, and has no meaning of its own.
func (c *comparison) isEmptyMapBlank(path field.Path) bool {
	// An empty selector selects everything.
	key := path.Last().Key
	if strings.HasSuffix(strings.ToLower(key), "selector") && key != "nodeSelector" {
		return false
	}

	// Charts leave labels and annotations empty as a matter of course.
	if slices.ContainsFunc(path, func(step field.Step) bool { return step.Key == "metadata" }) {
		return false
	}

	s := c.shape.At(path)
	return !s.IsBuiltin() || s.EmptyIsAbsent()
}

// isNamedByAnnotation reports whether an annotation in the manifest lists a key of a Secret or ConfigMap that is new or
// declared blank. That is how a chart asks a controller to generate a password. Helm's own annotations do not count.
func (c *comparison) isNamedByAnnotation(change diff.Change) bool {
	if !c.isDataKey(change.Path) || !isBlank(change.Expected) {
		return false
	}

	for key, value := range field.Get[map[string]any](c.declaredAsWritten(), "metadata", "annotations") {
		isForController := strings.Contains(key, "/") && !strings.Contains(key, "helm.sh/")
		list, _ := value.(string)
		names := strings.Split(strings.ReplaceAll(list, " ", ""), ",")
		if isForController && slices.Contains(names, change.Path.Last().Key) {
			return true
		}
	}
	return false
}

var (
	// asksToFill matches the key of an annotation by which a chart has a controller fill an object.
	asksToFill = regexp.MustCompile(`(?i)/.*(?:generat|inject-|random|replicat.*from|reflects|sync.*from)|generat.*/`)
	// recordsFill matches the key of one that such a controller leaves behind.
	recordsFill = regexp.MustCompile(`(?i)/.*(?:generat|injected|replicated|reflected|synced|last-?sync|rotat|hash|certificate|issuer|expir)`)
)

// isAnnotatedAsFilled reports whether the manifest has an annotation that asks a controller to fill the object, or the live
// object has gained one that says that a controller did.
func (c *comparison) isAnnotatedAsFilled(change diff.Change) bool {
	for key := range field.Get[map[string]any](c.live, "metadata", "annotations") {
		value, isDeclared := c.object.Annotations[key]
		if (isDeclared && value != "false" && asksToFill.MatchString(key)) || (!isDeclared && recordsFill.MatchString(key)) {
			return true
		}
	}
	return c.isNamedByAnnotation(change)
}

// dataFields are the maps in which a normalised Secret or ConfigMap has its keys.
var dataFields = []string{"data", "binaryData"}

// isDataKey reports whether the object is a Secret or ConfigMap, and the path leads to one of its keys.
func (c *comparison) isDataKey(path field.Path) bool {
	return isSecretOrConfigMap(c.object.Resource) && leadsToDataKey(path)
}

// leadsToDataKey reports whether a path is data.KEY or binaryData.KEY, in an object of any kind.
func leadsToDataKey(path field.Path) bool {
	return len(path) == 2 && slices.Contains(dataFields, path[0].Key)
}

func isSecretOrConfigMap(resource report.Resource) bool {
	return resource.Group() == "" && (resource.Kind == "Secret" || resource.Kind == "ConfigMap")
}

// declaresNoData reports whether every key that a Secret or ConfigMap declares is blank.
func (c *comparison) declaresNoData() bool {
	for _, name := range dataFields {
		for _, value := range field.Get[map[string]any](c.declared, name) {
			if !isBlank(value) {
				return false
			}
		}
	}
	return true
}

// isBlank reports whether a value is nil, "", white space in base64, or a JSON object with nothing in it. Charts put an
// encoded line break where a certificate is to come, and the server demands JSON of a registry's Secret.
func isBlank(value any) bool {
	text, isText := value.(string)
	if !isText {
		return value == nil
	}

	decoded, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return isEmptyJSONObject([]byte(text))
	}
	return strings.TrimSpace(string(decoded)) == "" || isEmptyJSONObject(decoded)
}

// isEmptyJSONObject reports whether a text is {}, or a JSON object of nothing else, such as {"auths": {}}.
func isEmptyJSONObject(text []byte) bool {
	const maxBytes = 200 // a longer text is no placeholder, and can be large

	var sections map[string]map[string]json.RawMessage
	if len(text) > maxBytes || json.Unmarshal(text, &sections) != nil || sections == nil {
		return false
	}
	for _, section := range sections {
		if section == nil || len(section) > 0 {
			return false
		}
	}
	return true
}
