package previewtest

import (
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// actions describes each object of a preview as "ACTION KIND/NAME".
func actions(found result.Preview) []string {
	var lines []string
	for _, o := range found.Objects {
		lines = append(lines, fmt.Sprintf("%s %s/%s", o.Action, o.Resource.Kind, o.Resource.Name))
	}
	return lines
}

// changes describes each change as "TYPE FIELD BEFORE AFTER", leaving out a side that it lacks.
func changes(all []result.Change) []string {
	var lines []string
	for _, c := range all {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintf("%s %s %s %s", c.Type, c.Field, c.Before, c.After)), " "))
	}
	return lines
}

// refusals describes each refusal of a preview as "REASON FIELD MANAGER", as far as it has those.
func refusals(found result.Preview) []string {
	var lines []string
	for _, r := range found.Refusals {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s", r.Reason, r.Field, r.Manager)))
	}
	return lines
}

// objectAndField describes where a finding is, as "NAME FIELD".
func objectAndField(f report.Finding) string {
	return f.Resource.Name + " " + f.Field
}
