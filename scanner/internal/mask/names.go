package mask

import (
	"regexp"
	"strings"
)

// HidesName reports whether the mode and the rules hide what stands under a name, such as dbPassword.
func (m *Masker) HidesName(name string) bool { return m.Mode.Hides() && m.isSecretName(name) }

// isSecretName reports whether a rule takes a name for that of a credential.
func (m *Masker) isSecretName(name string) bool {
	const maxNameBytes = 320 // a little over the longest key of a label
	if name == "" || len(name) > maxNameBytes {
		return false
	}
	if isSecret, isCached := m.secretNames[name]; isCached {
		return isSecret
	}

	if m.secretNames == nil {
		m.secretNames = map[string]bool{}
	}
	isSecret := m.Rules.IsSecretName(m.Object, name)
	m.secretNames[name] = isSecret
	return isSecret
}

// isSecretPair reports whether a small map pairs the name of a credential with a value, as {name: DB_PASSWORD, value: x}.
func (m *Masker) isSecretPair(fields map[string]any) bool {
	const maxFields = 16
	if len(fields) > maxFields {
		return false
	}

	for key, value := range fields {
		name, isText := value.(string)
		if isText && isNameKey(key) && m.isSecretName(name) {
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
func (m *Masker) isSecretFlag(item any) bool {
	text, _ := item.(string)
	return strings.HasPrefix(text, "-") && !strings.ContainsAny(text, "= ") && m.isSecretName(text)
}

var (
	// longRun matches ten or more letters and digits without a separator. Example: `x7Kq2mP9vL`.
	longRun = regexp.MustCompile(`[A-Za-z0-9+]{10,}`)
	// oddTransition matches a letter beside a digit, or a lone small letter among capitals. Examples: `x7`, `2m`, `QWeR`.
	oddTransition = regexp.MustCompile(`[A-Za-z][0-9]|[0-9][A-Za-z]|[A-Z]{2}[a-z][A-Z]`)
)

// looksRandom reports whether a name has a part that no person would have chosen: a long run with several odd
// transitions, or a number that is longer than a timestamp.
func looksRandom(name string) bool {
	const (
		minTransitions  = 3
		timestampDigits = 14
	)
	for _, run := range longRun.FindAllString(name, -1) {
		if len(oddTransition.FindAllString(run, minTransitions)) == minTransitions {
			return true
		}
		if len(run) > timestampDigits && numeric.MatchString(run) {
			return true
		}
	}
	return false
}
