package mask

import (
	"regexp"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/shape"
)

// This file decides which places in an object are secret as a whole, whatever they hold.

// IsSecret reports whether the whole value at path in root is hidden as a secret, as opposed to parts of it.
func (m *Masker) IsSecret(root any, path field.Path) bool {
	isSecret, _ := m.locate(root, path)
	return isSecret && m.Mode.Hides()
}

// IsSecretField reports whether a rule marks the field itself as secret. It does not look at the mode.
func (m *Masker) IsSecretField(path field.Path) bool { return m.Rules.IsSecretField(m.Object, path) }

// locate follows a path from root. It returns whether any step enters something secret, and the shape at the path's end.
func (m *Masker) locate(root any, path field.Path) (bool, *shape.Shape) {
	isSecret := false
	parent := root
	s := m.Shape
	for i := range path {
		isSecret = isSecret || m.entersSecret(path[:i+1], parent, s)

		step := path[i : i+1]
		parent, _ = step.Lookup(parent)
		s = s.At(step)
	}
	return isSecret, s
}

// entersSecret reports whether the last step of path leads to something secret. The step is taken from parent, which has
// the shape s. The first case that applies decides.
func (m *Masker) entersSecret(path field.Path, parent any, s *shape.Shape) bool {
	step := path.Last()
	switch {
	case m.isSecretObject() && !isPublicPartOfSecret(path):
		return true
	case m.IsSecretField(path):
		return true
	case step.IsItem:
		items, _ := parent.([]any)
		return m.followsSecretFlag(items, step.Index)
	case m.isSchemaProperty(path):
		// A schema only describes a credential. It can hold one only as its default, which is the next case.
		return false
	case isPropertyDefault(path):
		return m.isSecretName(path.Parent().Last().Key)
	case m.isValueOfSecretPair(step.Key, parent, s):
		return true
	case len(path) > 1 && isSecretByType(field.Get[map[string]any](parent), step.Key):
		return true
	case s.Names(step.Key):
		// The key is a field of a Kubernetes type, such as a volume's `secret`, and no name that a user chose.
		return false
	case len(path) > 1 && isLabelMap(path.Parent().Last().Key, s):
		return secretLabel.MatchString(step.Key) && m.isSecretName(step.Key)
	default:
		return m.isSecretName(step.Key)
	}
}

// isSecretObject reports whether the masker's object is a Kubernetes Secret.
func (m *Masker) isSecretObject() bool {
	return m.Object.Resource.Kind == "Secret" && m.Object.Resource.Group() == ""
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
func (m *Masker) followsSecretFlag(items []any, index int) bool {
	if index <= 0 || index > len(items) {
		return false
	}
	return m.isSecretFlag(items[index-1]) && !isLongFlag(items[min(index, len(items)-1)])
}

// isSchemaProperty reports whether a path ends at a property in the schema of a CustomResourceDefinition.
func (m *Masker) isSchemaProperty(path field.Path) bool {
	if m.Object.Resource.Kind != "CustomResourceDefinition" {
		return false
	}
	return len(path) > 2 && path[0].Key == "spec" && path.Parent().Last().Key == "properties"
}

// isPropertyDefault reports whether a path ends in properties.NAME.default.
func isPropertyDefault(path field.Path) bool {
	return path.Last().Key == "default" && len(path) > 2 && path[len(path)-3].Key == "properties"
}

// isValueOfSecretPair reports whether a key holds the value in a map such as {name: DB_PASSWORD, value: x}.
func (m *Masker) isValueOfSecretPair(key string, parent any, s *shape.Shape) bool {
	// In a Kubernetes type, {key: a, values: [b]} is a selector, and its values are those of labels.
	if key == "values" && s.IsBuiltin() {
		return false
	}
	return isValueKey(key) && m.isSecretPair(field.Get[map[string]any](parent))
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
