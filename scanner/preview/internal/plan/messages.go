package plan

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/preview/internal/server"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// Recorder adds warnings and refusals to a preview. It masks nothing: what it is given must be fit to show.
type Recorder struct {
	Preview *result.Preview
}

// Warn adds a warning.
func (r Recorder) Warn(format string, args ...any) {
	r.Preview.Warnings = append(r.Preview.Warnings, fmt.Sprintf(format, args...))
}

// WarnOnce adds a warning, unless the preview has one with the same text.
func (r Recorder) WarnOnce(format string, args ...any) {
	if !slices.Contains(r.Preview.Warnings, fmt.Sprintf(format, args...)) {
		r.Warn(format, args...)
	}
}

// RefuseOperation adds a refusal that is about no one object.
func (r Recorder) RefuseOperation(reason result.Reason, format string, args ...any) {
	r.addRefusal(result.Refusal{Reason: reason, Message: fmt.Sprintf(format, args...)})
}

// Advise returns a sentence on what to do by hand, to end a message with. It returns "" for a release of Flux's or Argo CD's, where that
// would work against the controller.
func (r Recorder) Advise(sentence string) string {
	if r.Preview.HasController() {
		return ""
	}
	return " " + sentence
}

// refuse adds a refusal of a whole object.
func (r Recorder) refuse(o *plannedObject, reason result.Reason, format string, args ...any) {
	r.refuseField(o, reason, "", format, args...)
}

// refuseField adds a refusal of an object that names the field at fault.
func (r Recorder) refuseField(o *plannedObject, reason result.Reason, fieldName, format string, args ...any) {
	r.addRefusal(result.Refusal{
		Reason:   reason,
		Resource: new(o.resource),
		Field:    fieldName,
		Message:  fmt.Sprintf(format, args...),
	})
}

func (r Recorder) addRefusal(refusal result.Refusal) {
	r.Preview.Refusals = append(r.Preview.Refusals, refusal)
}

func (r Recorder) refusalCount() int {
	return len(r.Preview.Refusals)
}

func (r Recorder) hasRefusalFor(resource report.Resource) bool {
	return slices.ContainsFunc(r.Preview.Refusals, func(refusal result.Refusal) bool {
		return refusal.Resource != nil && refusal.Resource.Key() == resource.Key()
	})
}

// messages is a Recorder for the messages about objects that need masking, or that the filter can suppress.
type messages struct {
	Recorder
	masking
	filter Filter
}

// warnAbout adds a warning about an object's changes, unless its kind is suppressed.
func (m messages) warnAbout(o *plannedObject, format string, args ...any) {
	if !m.filter.suppresses(o.resource) {
		m.Warn(format, args...)
	}
}

// notChecked adds an object's error to the preview, unless the scan for drift has reported one for it.
func (m messages) notChecked(o *plannedObject) {
	isReported := slices.ContainsFunc(m.Preview.Errors, func(e report.Error) bool {
		return e.Resource != nil && e.Resource.Key() == o.resource.Key()
	})
	if isReported {
		return
	}

	m.Preview.Errors = append(m.Preview.Errors, report.Error{
		Code:     source.CodeOf(o.err),
		Cluster:  m.op.KubeContext,
		Release:  new(m.op.Release),
		Resource: new(o.resource),
		Message:  fmt.Sprintf("%s was not checked: %v.", o.resource, o.err),
	})
}

// refuseInvalid adds a refusal for each problem that validation found in an object.
func (m messages) refuseInvalid(o *plannedObject, problems []server.Problem) {
	for _, problem := range problems {
		name := m.maskText(o, problem.Field)
		detail := strings.TrimSuffix(m.maskText(o, problem.Detail), ".")
		m.refuseField(o, result.ReasonInvalid, name,
			"%s is not valid: %s: %s.", o.resource, cmp.Or(name, "the object"), detail)
	}
}

// refuseMergeError adds a refusal for an error of the patch or apply library. Those errors can quote values, so for a
// Secret nothing of the error is shown.
func (m messages) refuseMergeError(o *plannedObject, err error) {
	cause := "some field has the wrong name or type"
	if !o.next.IsSecret() {
		cause = m.maskText(o, withoutValues(err.Error()))
	}
	m.refuse(o, result.ReasonInvalid, "%s cannot be applied: %s.", o.resource, cause)
}

var (
	// receivedValue and dumpedValue match where the patch and apply libraries print a value in Go's syntax. A value can
	// hold anything, even line breaks and brackets, so they match all the rest of the message.
	receivedValue = regexp.MustCompile(`(?s), got .*`)
	dumpedValue   = regexp.MustCompile(`(?s)\[*map\[.*`)
	// mergeKey matches the name of a key, and no part of a value that imitates the message.
	mergeKey = regexp.MustCompile(`^[a-zA-Z]{1,20}$`)
)

// withoutValues returns a message of the patch or apply library on one line, without the values that it prints.
func withoutValues(message string) string {
	message = receivedValue.ReplaceAllString(message, "")

	// In this one message, what is wrong is said after the value.
	_, key, lacksKey := strings.Cut(message, "] does not contain declared merge key: ")

	message = dumpedValue.ReplaceAllString(message, "…")
	message = strings.Join(strings.Fields(message), " ")
	if lacksKey && mergeKey.MatchString(key) {
		message += " lacks the merge key " + key
	}
	return message
}

// listNames joins the first few of some names with commas, and says how many more there are.
func listNames(names []string) string {
	const maxListed = 5
	return display.JoinFirst(slices.Compact(names), maxListed)
}
