package e2e

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/schemas"
)

// checkReport compares the report of the whole cluster with all that the case expects of it.
func (c driftCase) checkReport(t *testing.T, found *report.Report) {
	findings := c.findingsIn(found)
	checkFindings(t, findings, c.wanted())
	c.checkDetails(t, findings)
	c.checkNotes(t, found)
	c.checkErrors(t, found)

	if got, want := c.stateIn(found), c.wantedState(findings); got != want {
		t.Errorf("the release's state is %q, not %q", got, want)
	}
}

// checkDetails checks the case's keys fields, checks, says and admitted.
func (c driftCase) checkDetails(t *testing.T, findings []report.Finding) {
	for _, field := range c.Fields {
		if !slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Field == field }) {
			t.Errorf("no finding has the field %s", field)
		}
	}

	for _, check := range c.Checks {
		if !slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Check == check }) {
			t.Errorf("no finding has the check %s", check)
		}
	}

	saysIt := func(f report.Finding) bool { return strings.Contains(f.Message, c.Says) }
	if c.Says != "" && !slices.ContainsFunc(findings, saysIt) {
		t.Errorf("no finding says %q", c.Says)
	}

	if c.Admitted == "" {
		return
	}

	admittedBy := strings.ReplaceAll(c.Admitted, "$NS", c.namespace())
	for _, f := range findings {
		if !slices.Equal(f.AdmittedBy, []string{admittedBy}) || !strings.Contains(f.Message, admittedBy) {
			t.Errorf("want it admitted by %s, got %q: %s", admittedBy, f.AdmittedBy, f.Message)
		}
	}
}

// checkNotes checks the case's keys note and skipped.
func (c driftCase) checkNotes(t *testing.T, found *report.Report) {
	isWanted := func(note report.Note) bool { return note.Topic == c.Note && note.Namespace == c.namespace() }
	if c.Note != "" && !slices.ContainsFunc(found.Clusters[0].Scope.Notes, isWanted) {
		t.Errorf("no note has the topic %s", c.Note)
	}

	if c.Skipped == "" {
		return
	}

	for _, release := range found.Releases {
		if release.Namespace != c.namespace() {
			continue
		}
		var reasons []string
		for _, skipped := range release.Coverage.Skipped {
			reasons = append(reasons, skipped.Reason)
		}
		if !slices.Contains(reasons, c.Skipped) {
			t.Errorf("the release's coverage gives the reasons %q", reasons)
		}
	}
}

// checkErrors checks the case's key errors.
func (c driftCase) checkErrors(t *testing.T, found *report.Report) {
	var codes []report.Code
	for _, e := range c.errorsIn(found) {
		codes = append(codes, e.Code)
	}
	if !slices.Equal(codes, c.Errors) {
		t.Errorf("want the errors %v, got %+v", c.Errors, c.errorsIn(found))
	}
}

// wantedState returns the state that the case's release must have, or nothing if it must not be listed.
func (c driftCase) wantedState(findings []report.Finding) report.State {
	switch {
	case c.Gone:
		return ""
	case c.Errors != nil:
		return report.Incomplete
	case slices.ContainsFunc(findings, aboveInfo):
		return report.Drifted
	default:
		return report.InSync
	}
}

func aboveInfo(f report.Finding) bool {
	return f.Severity != report.Info
}

// checkHidden checks that no output has the case's hidden values. unmasked is the output of --show-secrets-decoded.
func (c driftCase) checkHidden(t *testing.T, found *report.Report, outputs map[string]string, unmasked string) {
	masked := slices.ContainsFunc(c.findingsIn(found), func(f report.Finding) bool { return f.Redacted })
	if masked && !slices.ContainsFunc(c.Hidden, func(value string) bool { return strings.Contains(unmasked, value) }) {
		t.Errorf("even --show-secrets-decoded shows none of %q, so their absence proves nothing", c.Hidden)
	}

	for _, value := range c.Hidden {
		// The last characters of base64 depend on what follows.
		encoded := base64.StdEncoding.EncodeToString([]byte(value[:len(value)/3*3]))
		for name, output := range outputs {
			if strings.Contains(output, value) || strings.Contains(output, encoded) {
				t.Errorf("%s shows %s", name, value)
			}
		}
	}
}

// checkWholeReport checks the exit code, that ids are unique, and that every finding and error belongs to a case.
func checkWholeReport(t *testing.T, result testcluster.Result, cases []driftCase) {
	found := result.Report(t)
	want := 0
	switch {
	case len(found.Errors) > 0:
		want = 3
	case slices.ContainsFunc(found.Findings, aboveInfo):
		want = 2
	}
	if result.Code != want {
		t.Errorf("want exit %d, got %v", want, result)
	}

	ofACase := func(release *report.ReleaseRef) bool {
		return release != nil &&
			slices.ContainsFunc(cases, func(c driftCase) bool { return c.namespace() == release.Namespace })
	}

	ids := map[string]bool{}
	for _, f := range found.Findings {
		if ids[f.ID] {
			t.Errorf("%s: the id is not unique: %s", f.Release, describe(f))
		}
		ids[f.ID] = true
		if !ofACase(&f.Release) {
			t.Errorf("%s is no case's release: %s", f.Release, describe(f))
		}
	}

	for _, e := range found.Errors {
		if !ofACase(e.Release) {
			t.Errorf("an error belongs to no case: %+v", e)
		}
	}
}

func checkAgainstSchema(t *testing.T, reportJSON string) {
	const name = "report.schema.json"
	file, err := schemas.Files.Open(name)
	must(t, err)
	defer file.Close()
	document, err := jsonschema.UnmarshalJSON(file)
	must(t, err)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	must(t, compiler.AddResource(name, document))
	schema, err := compiler.Compile(name)
	must(t, err)
	instance, err := jsonschema.UnmarshalJSON(strings.NewReader(reportJSON))
	must(t, err)
	must(t, schema.Validate(instance))
}
