package mask

import (
	"regexp"
	"strings"

	"github.com/distribution/reference"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/shape"
)

var (
	quantityFields = field.MustParse("**.{limits,requests,hard,capacity}.**")
	// quantity matches a number with a short unit. Examples: `500m`, `1.5Gi`.
	quantity = regexp.MustCompile(`^[\d.]{1,20}[a-zA-Z]{0,2}$`)
)

// isShownByStrict reports whether strict mode shows a text. Unless the text is empty or a boolean, a rule must name its
// field as harmless, and it must have the form that belongs there. In a custom resource no server has checked that form.
func (m *Masker) isShownByStrict(path field.Path, s *shape.Shape, text string) bool {
	if text == "" || isBoolean(text) {
		return true
	}
	if !m.Rules.IsHarmlessField(m.Object, path) {
		return false
	}

	key := path.Last().Key
	switch {
	case key == "name" && len(path) > 1 && path.Parent().Last().IsItem:
		// An item's name is also its key, so it gets the same test as in hidesKey.
		return !looksRandom(text)
	case key == "image":
		// Nearly any single word is a valid reference, so a custom resource needs a repository or a tag too.
		return reference.ReferenceRegexp.MatchString(text) && (s.IsBuiltin() || strings.ContainsAny(text, "/:"))
	case quantityFields.Match(path):
		return s.IsBuiltin() || quantity.MatchString(text)
	default:
		return true
	}
}
