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
	quantity       = regexp.MustCompile(`^[\d.]{1,20}[a-zA-Z]{0,2}$`)
)

// isHarmless reports whether strict mode shows a text: a rule names its field, and it has the form that belongs there.
// No server has checked that in a custom resource.
func (m *Masker) isHarmless(path field.Path, s *shape.Shape, text string) bool {
	if !m.Rules.IsHarmlessField(m.Object, path) {
		return false
	}
	switch key := path.Last().Key; {
	case key == "name" && len(path) > 1 && path.Parent().Last().IsItem:
		// An item's name is also its key, and is held to the same test.
		return !looksRandom(text)
	case key == "image":
		return reference.ReferenceRegexp.MatchString(text) && (s.IsBuiltin() || strings.ContainsAny(text, "/:"))
	case quantityFields.Match(path):
		return s.IsBuiltin() || quantity.MatchString(text)
	default:
		return true
	}
}
