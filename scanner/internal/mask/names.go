package mask

import (
	"regexp"
	"strings"
)

// isSecretName reports whether a rule takes a name for that of a credential.
func (m *Masker) isSecretName(name string) bool {
	const maxNameBytes = 320 // a little over the longest key of a label
	if name == "" || len(name) > maxNameBytes {
		return false
	}
	secret, known := m.names[name]
	if !known {
		if m.names == nil {
			m.names = map[string]bool{}
		}
		secret = m.Rules.IsSecretName(m.Object, name)
		m.names[name] = secret
	}
	return secret
}

// isSecretPair reports whether a map is a name with a value, as a variable is, and the name is that of a credential.
func (m *Masker) isSecretPair(fields map[string]any) bool {
	const maxFields = 16
	if len(fields) > maxFields {
		return false
	}
	for key, value := range fields {
		if name, isText := value.(string); isText && isNameKey(key) && m.isSecretName(name) {
			return true
		}
	}
	return false
}

// isNameKey and isValueKey know the two halves of such a pair: name and value, parameterKey and parameterValue, or
// a JSON patch's path and value.
func isNameKey(key string) bool {
	return hasSuffix(key, "name", "key", "header", "param", "parameter") || key == "path"
}

func isValueKey(key string) bool {
	return hasSuffix(key, "value", "values") || key == "val" || key == "default"
}

func hasSuffix(key string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.EqualFold(key[max(0, len(key)-len(suffix)):], suffix) {
			return true
		}
	}
	return false
}

func isFlag(item any) bool {
	text, _ := item.(string)
	return strings.HasPrefix(text, "--")
}

func (m *Masker) isSecretFlag(item any) bool {
	text, _ := item.(string)
	return strings.HasPrefix(text, "-") && !strings.ContainsAny(text, "= ") && m.isSecretName(text)
}

var (
	longRun = regexp.MustCompile(`[A-Za-z0-9+]{10,}`)
	// mixes matches where a letter meets a digit, and a run of capitals meets a small letter.
	mixes = regexp.MustCompile(`[A-Za-z][0-9]|[0-9][A-Za-z]|[A-Z]{2}[a-z][A-Z]`)
)

// looksRandom reports whether a key or a name has a part that no person would have chosen as one.
func looksRandom(name string) bool {
	const minMixes = 3
	const timestampDigits = 14
	for _, run := range longRun.FindAllString(name, -1) {
		if len(mixes.FindAllString(run, minMixes)) == minMixes || (isNumber(run) && len(run) > timestampDigits) {
			return true
		}
	}
	return false
}
