package mask

import (
	"regexp"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

// This file decides which places in an object are secret as a whole, whatever they hold.

// IsSecret reports whether the whole value at path in root is hidden as a secret, as opposed to parts of it.
func (v *View) IsSecret(root any, path field.Path) bool {
	isSecret, _ := v.locate(root, path)
	return isSecret && v.Mode.Hides()
}

// IsSecretField reports whether a rule marks the field itself as secret. It does not look at the mode.
func (v *View) IsSecretField(path field.Path) bool { return v.rules.IsSecretField(v.object, path) }

// locate follows a path from root. It returns whether any step enters something secret, and the shape at the path's end.
func (v *View) locate(root any, path field.Path) (bool, *shape.Shape) {
	isSecret := false
	parent := root
	s := v.shape
	for i := range path {
		isSecret = v.isSecretAfter(path[:i+1], parent, s, isSecret)

		step := path[i : i+1]
		parent, _ = step.Lookup(parent)
		s = s.At(step)
	}
	return isSecret, s
}

// isSecretAfter reports whether the last step of path ends in something secret. The step is taken from parent, which has
// the shape s. inSecret says that parent is secret.
func (v *View) isSecretAfter(path field.Path, parent any, s *shape.Shape, inSecret bool) bool {
	if (v.isSecretObject() && !isPublicPartOfSecret(path)) || v.IsSecretField(path) {
		return true
	}
	isSecret := inSecret || v.entersSecret(path, parent, s)
	return isSecret && !isPartOfReference(path, field.Get[map[string]any](parent))
}

// entersSecret reports whether a name or a type makes the last step of path secret. The first case that applies decides.
func (v *View) entersSecret(path field.Path, parent any, s *shape.Shape) bool {
	step := path.Last()
	switch {
	case step.IsItem:
		items, _ := parent.([]any)
		return v.followsSecretFlag(items, step.Index)
	case v.isSchemaProperty(path):
		// A schema only describes a credential. It can hold one only as its default, which is the next case.
		return false
	case isPropertyDefault(path):
		return v.isSecretName(path.Parent().Last().Key)
	case v.isValueOfSecretPair(step.Key, parent, s):
		return true
	case len(path) > 1 && isSecretByType(field.Get[map[string]any](parent), step.Key):
		return true
	case s.Names(step.Key):
		// The key is a field of a Kubernetes type, such as a volume's `secret`, and no name that a user chose.
		return false
	case len(path) > 1 && isLabelMap(path.Parent().Last().Key, s):
		return secretLabel.MatchString(step.Key) && v.isSecretName(step.Key)
	default:
		return v.isSecretName(step.Key)
	}
}

// isSecretObject reports whether the view's object is a Kubernetes Secret.
func (v *View) isSecretObject() bool { return isSecret(v.object.Resource) }

func isSecret(resource report.Resource) bool {
	return resource.Kind == "Secret" && resource.Group() == ""
}

// isPublicPartOfSecret reports whether a path in a Secret may be shown. It lists what is public rather than what is
// secret, so that a misspelt stringData is hidden too.
func isPublicPartOfSecret(path field.Path) bool {
	if path[0].Key != "metadata" {
		return slices.Contains([]string{"apiVersion", "kind", "type", "immutable"}, path[0].Key)
	}
	if len(path) == 1 {
		return true
	}
	return slices.Contains([]string{"name", "namespace", "labels", "finalizers", "ownerReferences"}, path[1].Key)
}

// isSecretByType reports whether a map says what it is, and a key of that type holds a secret. The map can be a Secret
// inside another object or a chart's values, or a JSON web key.
func isSecretByType(fields map[string]any, key string) bool {
	switch key {
	case "data", "stringData":
		return fields["kind"] == "Secret"
	case "k", "d", "p", "q", "dp", "dq", "qi", "oth":
		return fields["kty"] != nil
	default:
		return false
	}
}

// followsSecretFlag reports whether the item at index is the value of a flag such as --password in the item before it.
func (v *View) followsSecretFlag(items []any, index int) bool {
	if index <= 0 || index > len(items) {
		return false
	}
	return v.isSecretFlag(items[index-1]) && !isLongFlag(items[min(index, len(items)-1)])
}

// isSchemaProperty reports whether a path ends at a property in the schema of a CustomResourceDefinition.
func (v *View) isSchemaProperty(path field.Path) bool {
	if v.object.Resource.Kind != "CustomResourceDefinition" {
		return false
	}
	return len(path) > 2 && path[0].Key == "spec" && path.Parent().Last().Key == "properties"
}

// isPropertyDefault reports whether a path ends in properties.NAME.default.
func isPropertyDefault(path field.Path) bool {
	return path.Last().Key == "default" && len(path) > 2 && path[len(path)-3].Key == "properties"
}

// isValueOfSecretPair reports whether a key holds the value in a map such as {name: DB_PASSWORD, value: x}.
func (v *View) isValueOfSecretPair(key string, parent any, s *shape.Shape) bool {
	// In a Kubernetes type, {key: a, values: [b]} is a selector, and its values are those of labels.
	if key == "values" && s.IsBuiltin() {
		return false
	}
	if key == "value" && v.secretVariables != nil && v.secretVariables()[field.Get[string](parent, "name")] {
		return true // it has taken the place of a secretKeyRef
	}
	return isValueKey(key) && v.isSecretPair(field.Get[map[string]any](parent))
}

// secretLabel matches the few keys under which even a label is taken for a credential.
// Examples: `db-password`, `example.com/api-key`.
var secretLabel = regexp.MustCompile(`(?i)(?:passw(?:or)?d|passphrase|api[-_.]?key|token)$`)

// isLabelMap reports whether the map under a key holds labels. Objects are found by those, and they are seldom credentials.
func isLabelMap(key string, s *shape.Shape) bool {
	switch key {
	case "labels", "matchLabels", "nodeSelector":
		return true
	case "selector":
		return s.IsBuiltin()
	default:
		return false
	}
}
