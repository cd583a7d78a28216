package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
)

// Failure stands for all the errors that have one cause.
type Failure struct {
	// Where names what could not be checked.
	Where        string
	Message      string
	Code         report.Code
	Acknowledged *report.Waiver
	Errors       []report.Error
}

// Failures groups a report's errors by cause, since one failed list can cost the objects of hundreds of releases. It
// returns those that make the report incomplete, and those that a rule acknowledges.
func Failures(r *report.Report) (open, acknowledged []Failure) {
	names := NewNames(r)
	for _, errors := range groupBy(r.Errors, failureKeyOf) {
		failure := newFailure(errors, names)
		if failure.Acknowledged == nil {
			open = append(open, failure)
		} else {
			acknowledged = append(acknowledged, failure)
		}
	}
	return open, acknowledged
}

// failureKey holds what the errors of one Failure have in common.
type failureKey struct {
	cluster string
	cause   string
	code    report.Code
	waiver  report.Waiver
}

func failureKeyOf(e report.Error) failureKey {
	key := failureKey{cluster: e.Cluster, cause: causeOf(e), code: e.Code}
	if e.Acknowledged != nil {
		key.waiver = *e.Acknowledged
	}
	return key
}

// causeOf returns the cause of an error. A release's error reads "X was not checked: CAUSE", and any other is all cause.
func causeOf(e report.Error) string {
	if _, cause, found := strings.Cut(e.Message, " was not checked: "); found && e.Release != nil {
		return cause
	}
	return e.Message
}

// newFailure returns the Failure for some errors with one cause.
func newFailure(errors []report.Error, names Names) Failure {
	first := errors[0]
	failure := Failure{Where: names.Error(first), Message: first.Message, Code: first.Code, Acknowledged: first.Acknowledged, Errors: errors}
	if len(errors) == 1 || first.Release == nil {
		return failure
	}

	var releases []string
	objects := 0
	for _, e := range errors {
		releases = append(releases, names.Release(e.Cluster, *e.Release))
		if e.Resource != nil {
			objects++
		}
	}
	releases = slices.Compact(slices.Sorted(slices.Values(releases)))

	subject := Count(len(releases), "release")
	if objects == len(errors) {
		subject = Count(objects, "object") + " of " + subject
	}

	failure.Where = display.JoinFirst(releases, maxNamed)
	failure.Message = fmt.Sprintf("%s could not be checked: %s The JSON report lists each.", subject, causeOf(first))
	return failure
}
