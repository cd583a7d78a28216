package plan

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/mask"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/shape"
	"github.com/driftscan/driftscan/scanner/preview/internal/validate"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// Warn adds a warning.
func (p *Plan) Warn(format string, args ...any) {
	p.Out.Warnings = append(p.Out.Warnings, fmt.Sprintf(format, args...))
}

// WarnOnce adds a warning that the preview does not have yet.
func (p *Plan) WarnOnce(format string, args ...any) {
	if !slices.Contains(p.Out.Warnings, fmt.Sprintf(format, args...)) {
		p.Warn(format, args...)
	}
}

// warnAbout adds a warning about an item's changes, unless those are suppressed.
func (p *Plan) warnAbout(it *item, format string, args ...any) {
	if !p.Filter.suppresses(it.resource) {
		p.Warn(format, args...)
	}
}

// refuse adds a refusal, which the caller may complete before it adds another.
func (p *Plan) refuse(reason result.Reason, resource *report.Resource, format string, args ...any) *result.Refusal {
	p.Out.Refusals = append(p.Out.Refusals, result.Refusal{Reason: reason, Resource: resource, Message: fmt.Sprintf(format, args...)})
	return &p.Out.Refusals[len(p.Out.Refusals)-1]
}

func (p *Plan) refuseInvalid(it *item, problems []validate.Problem) {
	for _, problem := range problems {
		at := p.hide(it, problem.Field)
		detail := strings.TrimSuffix(p.hide(it, problem.Detail), ".")
		p.refuse(result.ReasonInvalid, &it.resource, "%s is not valid: %s: %s.", it.resource, cmp.Or(at, "the object"), detail).Field = at
	}
}

// These find where the patch and apply libraries print values, in Go's syntax. A value can hold anything, line breaks and
// brackets too, so all from its beginning is cut.
var (
	receivedValue = regexp.MustCompile(`(?s), got .*`)
	dumpedValue   = regexp.MustCompile(`(?s)\[*map\[.*`)
	mergeKey      = regexp.MustCompile(`^[a-zA-Z]{1,20}$`)
)

// refuseUnappliable records that the patch or the apply cannot be worked out.
func (p *Plan) refuseUnappliable(it *item, err error) {
	cause := receivedValue.ReplaceAllString(p.hide(it, err.Error()), "")
	// What follows a dump says what is wrong with it.
	_, key, lacksKey := strings.Cut(cause, "] does not contain declared merge key: ")
	cause = strings.Join(strings.Fields(dumpedValue.ReplaceAllString(cause, "…")), " ")
	if lacksKey && mergeKey.MatchString(key) {
		cause += " lacks the merge key " + key
	}
	if it.next.IsSecret() {
		cause = "some field has the wrong name or type"
	}
	p.refuse(result.ReasonInvalid, &it.resource, "%s cannot be applied: %s.", it.resource, cause)
}

// versions returns the item as the chart and as the cluster have it, and the masker of both.
func (p *Plan) versions(it *item) ([]map[string]any, *mask.Masker) {
	next, _ := it.next.Decode() // what cannot be read has nothing to hide
	live, _ := object.Decode(it.live)
	labels := next.Labels()
	if labels == nil {
		labels = live.Labels()
	}
	return []map[string]any{next.Fields, live.Fields}, p.masker(it, shape.Of(it.kind()), labels)
}

// showPath returns the name of an item's field, with its secret keys hidden.
func (p *Plan) showPath(it *item, path field.Path) string {
	_, masker := p.versions(it)
	shown, _ := masker.Path(nil, path)
	return shown.String()
}

// hide masks a library's text about an item. Whatever the item's own diff would hide is hidden there too.
func (p *Plan) hide(it *item, text string) string {
	objects, masker := p.versions(it)
	if !masker.Mode.Hides() {
		return text
	}

	var secrets []string
	for _, fields := range objects {
		field.Path{}.Walk(fields, func(path field.Path, value any) {
			switch typed := value.(type) {
			case map[string]any:
				for key := range masker.Keys(fields, path, typed) {
					secrets = append(secrets, key)
				}
			case string:
				quoted := strconv.Quote(typed)
				for _, spelling := range []string{typed, quoted[1 : len(quoted)-1]} {
					if len(spelling) < minSecret || !strings.Contains(text, spelling) {
						continue
					}
					if _, isHidden := masker.Value(fields, path, typed); isHidden {
						secrets = append(secrets, spelling)
					}
				}
			}
		})
	}

	// The longest goes first, so that a secret inside another does not cut it in two.
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, "<redacted>")
	}
	return masker.Copies.Hide(text)
}

// A text shorter than minSecret is found inside a message by chance.
const minSecret = 4

// enumerate lists the first few of some names.
func enumerate(names []string) string {
	const most = 5
	names = slices.Compact(names)
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
