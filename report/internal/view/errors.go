package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/report"
)

// namedReleases is how many releases a Failure names before it counts the rest.
const namedReleases = 3

// Failure is one cause of errors, with what it kept from being checked.
type Failure struct {
	Where, Message string
	Code           report.Code
	Acknowledged   *report.Waiver
}

// Failures returns the errors that make the report incomplete, and those that a rule accepts. Errors with one cause are
// one Failure, as when a list that failed held the objects of hundreds of releases.
func Failures(r *report.Report) (open, acknowledged []Failure) {
	type key struct {
		cluster, cause string
		code           report.Code
		waiver         report.Waiver
	}
	var order []key
	groups := map[key][]report.Error{}
	for _, e := range r.Errors {
		k := key{cluster: e.Cluster, cause: causeOf(e), code: e.Code}
		if e.Acknowledged != nil {
			k.waiver = *e.Acknowledged
		}
		if groups[k] == nil {
			order = append(order, k)
		}
		groups[k] = append(groups[k], e)
	}

	names := NewNames(r)
	for _, k := range order {
		failure := join(groups[k], names)
		if failure.Acknowledged == nil {
			open = append(open, failure)
		} else {
			acknowledged = append(acknowledged, failure)
		}
	}
	return open, acknowledged
}

// causeOf returns what follows the subject in the message of a release's error. That of a cluster is all cause.
func causeOf(e report.Error) string {
	if _, cause, found := strings.Cut(e.Message, " was not checked: "); found && e.Release != nil {
		return cause
	}
	return e.Message
}

// join returns the Failure for some errors with one cause.
func join(errors []report.Error, names Names) Failure {
	first := errors[0]
	failure := Failure{Where: names.Error(first), Message: first.Message, Code: first.Code, Acknowledged: first.Acknowledged}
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
	releases = slices.Compact(releases)

	failure.Where = strings.Join(releases[:min(len(releases), namedReleases)], ", ")
	if more := len(releases) - namedReleases; more > 0 {
		failure.Where += fmt.Sprintf(" and %d more", more)
	}
	subject := Count(len(releases), "release")
	if objects == len(errors) {
		subject = Count(objects, "object") + " of " + subject
	}
	failure.Message = fmt.Sprintf("%s could not be checked: %s The JSON report lists each.", subject, causeOf(first))
	return failure
}
