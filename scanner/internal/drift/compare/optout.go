package compare

import (
	"fmt"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// The annotations by which a manifest opts out of the comparison. They are never read from a live object, or drift could
// hide itself.
const (
	ignoreObjectKey = "driftscan/ignore"
	ignoreFieldsKey = "driftscan/ignore-fields"
	// fluxOptOutKey is Flux's opt-out of its own drift detection, which can be a label too.
	fluxOptOutKey = "helm.toolkit.fluxcd.io/driftDetection"
)

// optOut is what the manifest of one object asks to have ignored.
type optOut struct {
	// wholeObjectBy is the key that opts the whole object out, or "".
	wholeObjectBy string
	fields        field.Patterns
}

// readOptOut returns the opt-outs of a declared object, and a note for each that is malformed.
func readOptOut(declared object.Object, resource report.Resource) (optOut, []report.Note) {
	var o optOut
	var notes []report.Note

	ignore := declared.Annotation(ignoreObjectKey)
	switch {
	case ignore == "true":
		o.wholeObjectBy = ignoreObjectKey
	case declared.Annotation(fluxOptOutKey) == "disabled" || declared.Labels()[fluxOptOutKey] == "disabled":
		o.wholeObjectBy = fluxOptOutKey
	case ignore != "" && ignore != "false":
		why := fmt.Sprintf(`%s takes "true"; fields go in %s`, ignoreObjectKey, ignoreFieldsKey)
		notes = append(notes, malformedOptOut(resource, why))
	}

	for i, text := range field.SplitList(declared.Annotation(ignoreFieldsKey)) {
		pattern, err := field.ParsePattern(text)
		if err != nil {
			// The note does not quote the text: on a Secret, an annotation's value is masked.
			why := fmt.Sprintf("entry %d of %s is not a field as the report prints it", i+1, ignoreFieldsKey)
			notes = append(notes, malformedOptOut(resource, why))
			continue
		}
		o.fields = append(o.fields, pattern)
	}
	return o, notes
}

func malformedOptOut(resource report.Resource, why string) report.Note {
	return report.Note{
		Topic:     report.TopicOptOut,
		Namespace: resource.Namespace,
		Message:   fmt.Sprintf("An opt-out of %s has no effect: %s.", resource, why),
	}
}

// waiverFor returns the opt-out that covers a path, as a report names it, or nil.
func (o optOut) waiverFor(path field.Path) *report.Waiver {
	switch {
	case o.wholeObjectBy != "":
		return &report.Waiver{Rule: o.wholeObjectBy, Reason: "The manifest opts this object out"}
	case o.fields.Cover(path):
		return &report.Waiver{Rule: ignoreFieldsKey, Reason: "The manifest opts this field out"}
	default:
		return nil
	}
}
