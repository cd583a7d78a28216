package gittest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// describe gives a finding as CHECK FIELD SEVERITY EXPECTED ACTUAL SOURCE.
func describe(f report.Finding) string {
	source := "-"
	if f.Source != nil {
		source = f.Source.String()
	}
	return strings.Join([]string{f.Check, cmp.Or(f.Field, "-"), string(f.Severity), compact(f.Expected), compact(f.Actual),
		source}, " ")
}

// compact returns a value as one line of JSON, or "-" if it is absent or long.
func compact(value json.RawMessage) string {
	var out bytes.Buffer
	if json.Compact(&out, value) != nil || out.Len() > 40 {
		return "-"
	}
	return out.String()
}

// wantFindings checks that a report is complete, and has exactly the findings that describe would give as want.
func wantFindings(t *testing.T, found *report.Report, want ...string) {
	t.Helper()
	if !found.Complete {
		t.Errorf("the scan is incomplete: %+v", found.Errors)
	}

	var got []string
	for _, f := range found.Findings {
		got = append(got, describe(f))
	}

	expect.SameItems(t, "findings", got, want...)
}

// canary is in every secret of these tests.
const canary = "canary"

func wantNoSecret(t *testing.T, result testcluster.Result) {
	t.Helper()
	expect.Lacks(t, result.Stdout+result.Stderr, canary)
}

// wantFile checks the whole content of a file of the work tree.
func wantFile(t *testing.T, r *repository, name, want string) {
	t.Helper()
	if got := r.read(name); got != r.inNamespace(want) {
		t.Errorf("%s is\n%q\nwant\n%q", name, got, r.inNamespace(want))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
