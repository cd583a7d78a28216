// Package mask hides secrets in values that are about to be shown. It runs after the comparison, so it never hides
// that something changed.
//
// A [Masker] is made for one object, or for a chart's values. [Masker.Value] masks JSON, [Masker.Path] the keys in a
// field's path, and [Masker.Text] free text such as a script. [Error] masks the message of an error, and needs no Masker.
//
// Something is taken for a secret by any of these:
//   - its place: it is in a Secret, or in a field that a rule marks (places.go);
//   - its name, which the rules of rules/secrets.yaml match (names.go; in text, lines.go and assignments.go);
//   - its content, which is also known to be in a Secret (copies.go);
//   - its form, such as that of a token or of a password in a URL (tokens.go, idioms.go);
//   - the command that it is an argument of (commands.go, programs.go);
//   - the structure of the YAML, JSON or XML that a text holds (embedded.go).
//
// The mode [Hide] is best effort: it does not promise to find a credential that has none of these signs. Only [Strict]
// is a guarantee. docs/masking.md says this for users.
package mask

import (
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/scanner/internal/shape"
)

// redacted is the mark that stands in place of a hidden part of a text.
const redacted = "<redacted>"

// Mode says how much is masked.
type Mode int

const (
	// Hide hides what is taken for a secret. It is the default.
	Hide Mode = iota
	// Show hides nothing, and leaves a Secret's data in base64.
	Show
	// ShowDecoded hides nothing, and decodes a Secret's data where that is text.
	ShowDecoded
	// Strict hides what Hide does, and any other text that is not known to be harmless.
	Strict
)

// Hides reports whether the mode hides anything.
func (m Mode) Hides() bool { return m == Hide || m == Strict }

// Masker masks the values of one object. With no Shape and an Object without a Resource, it masks a chart's values.
// It is not safe for concurrent use.
type Masker struct {
	// Rules say which names and fields are secret, and which fields are harmless.
	Rules *policy.Set
	// Object is what the rules are matched against. It must not be nil.
	Object *policy.Object
	// Shape describes the object's fields. It can be nil.
	Shape *shape.Shape
	Mode  Mode
	// Copies holds the secrets that are known by their content, and are hidden wherever they stand. It can be nil.
	Copies *Copies

	// secretNames caches isSecretName.
	secretNames map[string]bool
	// lastArguments caches the last list that was read as a command, since each of its items asks for it.
	lastArguments maskedArguments
	// lastKeys caches the hidden keys of the last map that a path led through.
	lastKeys map[string]string

	// keepsPlainWords is set while a harmless field is masked. A known secret that is a plain word stays visible there.
	keepsPlainWords bool
	// depth counts the texts around the one that is being masked.
	depth int
}
