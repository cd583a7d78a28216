package plan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/mask"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/shape"
)

// minSecretLength is the length below which a value is not looked for in a message, where it would be found by chance.
const minSecretLength = 4

// masking hides secrets in what the preview says about objects.
type masking struct {
	op       Operation
	settings compare.Settings
}

// masker returns the masker for an object. Rules can select the object by the given labels.
func (m masking) masker(o *plannedObject, labels map[string]any) *mask.Masker {
	return &mask.Masker{
		Rules:  m.settings.Rules,
		Object: m.op.ruleSubject(o, labels),
		Shape:  shape.Of(o.kind()),
		Mode:   m.settings.Secrets,
		Copies: m.settings.Copies,
	}
}

// maskPath returns the name of an object's field, with any secret key in it hidden.
func (m masking) maskPath(o *plannedObject, path field.Path) string {
	next, live := decodeNextAndLive(o)
	shown, _ := m.masker(o, labelsOf(next, live)).Path(nil, path)
	return shown.String()
}

// maskText hides in a library's text about an object whatever the object's own diff would hide.
func (m masking) maskText(o *plannedObject, text string) string {
	if !m.settings.Secrets.Hides() {
		return text
	}

	next, live := decodeNextAndLive(o)
	masker := m.masker(o, labelsOf(next, live))
	secrets := slices.Concat(secretsToHide(masker, next, text), secretsToHide(masker, live, text))

	// The longest goes first, so that a secret inside another does not cut that one in two.
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, "<redacted>")
	}
	return masker.Copies.Hide(text)
}

// secretsToHide returns an object's secret keys, and those of its secret values that stand in a text: as they are, or
// with Go's escapes.
func secretsToHide(masker *mask.Masker, fields map[string]any, text string) []string {
	var secrets []string
	field.Path{}.Walk(fields, func(path field.Path, value any) {
		switch typed := value.(type) {
		case map[string]any:
			for key := range masker.Keys(fields, path, typed) {
				secrets = append(secrets, key)
			}
		case string:
			quoted := strconv.Quote(typed)
			escaped := quoted[1 : len(quoted)-1]
			for _, form := range []string{typed, escaped} {
				if len(form) < minSecretLength || !strings.Contains(text, form) {
					continue
				}
				if _, isMasked := masker.Value(fields, path, typed); isMasked {
					secrets = append(secrets, form)
				}
			}
		}
	})
	return secrets
}

// decodeNextAndLive returns an object's fields in the new chart and in the cluster. Errors are ignored, since what
// cannot be read has nothing to hide.
func decodeNextAndLive(o *plannedObject) (next, live map[string]any) {
	decodedNext, _ := o.next.Decode()
	decodedLive, _ := object.Decode(o.live)
	return decodedNext.Fields, decodedLive.Fields
}

// labelsOf returns the labels of one version of an object, or if it has none those of another.
func labelsOf(preferred, fallback map[string]any) map[string]any {
	if labels := field.Get[map[string]any](preferred, "metadata", "labels"); labels != nil {
		return labels
	}
	return field.Get[map[string]any](fallback, "metadata", "labels")
}
