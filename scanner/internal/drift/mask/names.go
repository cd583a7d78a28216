package mask

import (
	"strings"
)

// hidesName reports whether the mode and the rules hide what stands under a name, such as dbPassword.
func (v *View) hidesName(name string) bool { return v.Mode.Hides() && v.isSecretName(name) }

// isSecretName reports whether a rule takes a name for that of a credential.
func (v *View) isSecretName(name string) bool {
	const maxNameBytes = 320 // a little over the longest key of a label
	if name == "" || len(name) > maxNameBytes {
		return false
	}
	if isSecret, isCached := v.secretNames[name]; isCached {
		return isSecret
	}

	isSecret := v.rules.IsSecretName(v.object, name)
	v.secretNames[name] = isSecret
	return isSecret
}

// isSecretPair reports whether a small map pairs the name of a credential with a value, as {name: DB_PASSWORD, value: x}.
func (v *View) isSecretPair(fields map[string]any) bool {
	const maxFields = 16
	if len(fields) > maxFields {
		return false
	}

	for key, value := range fields {
		name, isText := value.(string)
		if isText && isNameKey(key) && v.isSecretName(name) {
			return true
		}
	}
	return false
}

// isNameKey reports whether a key can hold the name in such a pair: name, parameterKey, or a JSON patch's path.
func isNameKey(key string) bool {
	return hasSuffixFold(key, "name", "key", "header", "param", "parameter") || key == "path"
}

// isValueKey reports whether a key can hold the value in such a pair: value, parameterValue, or default.
func isValueKey(key string) bool {
	return hasSuffixFold(key, "value", "values") || key == "val" || key == "default"
}

// hasSuffixFold reports whether a key ends in any of the suffixes, in upper or lower case.
func hasSuffixFold(key string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		end := key[max(0, len(key)-len(suffix)):]
		if strings.EqualFold(end, suffix) {
			return true
		}
	}
	return false
}

// isLongFlag reports whether a list's item begins with two dashes, and so is not the value of the flag before it.
func isLongFlag(item any) bool {
	text, _ := item.(string)
	return strings.HasPrefix(text, "--")
}

// isSecretFlag reports whether a list's item is a flag such as --password, with its value left to the next item.
func (v *View) isSecretFlag(item any) bool {
	text, _ := item.(string)
	return strings.HasPrefix(text, "-") && !strings.ContainsAny(text, "= ") && v.isSecretName(text)
}
