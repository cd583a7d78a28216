package plan

import (
	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

// masking hides secrets in what the preview says about objects.
type masking struct {
	op     Operation
	masker *mask.Masker
}

// view returns the view that masks two versions of an object. Rules select it by the labels of the one after.
func (m masking) view(o *plannedObject, before, after map[string]any) *mask.View {
	return m.masker.Object(m.op.ruleSubject(o, labelsOf(after, before)), shape.Of(o.kind()), before, before, after)
}

// maskPath returns the name of an object's field, with any secret key in it hidden.
func (m masking) maskPath(o *plannedObject, path field.Path) string {
	next, live := decodeNextAndLive(o)
	shown, _ := m.view(o, live, next).Path(nil, path)
	return shown.String()
}

// maskText masks a library's text about an object.
func (m masking) maskText(o *plannedObject, text string) string {
	next, live := decodeNextAndLive(o)
	return m.view(o, live, next).Error(text)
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
