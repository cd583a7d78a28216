package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
)

// A pattern describes a finding, in the form that testdata/cases/README.md gives:
//
//	TYPE KIND/NAME PATH SEVERITY [CAUSE [MANAGER]] [= EXPECTED -> ACTUAL]
type pattern string

// describe returns the pattern that fits a finding most closely.
func describe(f report.Finding) string {
	object := "-"
	manager := "-"
	if f.Resource != nil {
		object = f.Resource.Kind + "/" + f.Resource.Name
	}
	if f.ChangedBy != nil {
		manager = f.ChangedBy.Manager
	}
	return fmt.Sprintf("%s %s %s %s %s %s = %s -> %s", f.Type, object, cmp.Or(f.Path, "-"), f.Severity,
		cmp.Or(f.Cause, "-"), manager, compact(f.Expected), compact(f.Actual))
}

// compact returns a value as one line of JSON, or "-" if it is absent.
func compact(value json.RawMessage) string {
	var out bytes.Buffer
	if json.Compact(&out, value) != nil {
		return "-"
	}
	return out.String()
}

// matches reports whether the pattern fits a finding. Parts that the pattern leaves out fit anything.
func (p pattern) matches(f report.Finding) bool {
	wantHead, wantValues, hasValues := strings.Cut(string(p), " = ")
	head, values, _ := strings.Cut(describe(f), " = ")
	words := strings.Fields(head)
	for i, want := range strings.Fields(wantHead) {
		expression := strings.NewReplacer(`\*`, ".*", `\|`, "|").Replace(regexp.QuoteMeta(want))
		if !regexp.MustCompile("^(" + expression + ")$").MatchString(words[i]) {
			return false
		}
	}
	return !hasValues || values == wantValues
}

// checkFindings demands one finding for each pattern, or one or more where its type is "*", and no other finding.
func checkFindings(t *testing.T, findings []report.Finding, want []pattern) {
	t.Helper()
	for _, fault := range mismatches(findings, want) {
		t.Error(fault)
	}
}

// mismatches describes each pattern that has no finding, and each finding that has no pattern.
func mismatches(findings []report.Finding, want []pattern) []string {
	var faults []string
	left := slices.Clone(findings)
	for _, p := range want {
		i := slices.IndexFunc(left, p.matches)
		switch {
		case i < 0:
			faults = append(faults, "not reported: "+string(p))
		case strings.HasPrefix(string(p), "* "):
			left = slices.DeleteFunc(left, p.matches)
		default:
			left = slices.Delete(left, i, i+1)
		}
	}

	for _, f := range left {
		faults = append(faults, fmt.Sprintf("not expected: %.400s", describe(f)))
	}
	return faults
}

func TestPatternsTellRightFromWrong(t *testing.T) {
	scaled := report.Finding{
		Type: report.TypeChanged, Resource: &report.Resource{Kind: "Deployment", Name: "api"}, Path: "/spec/replicas",
		Severity: report.Medium, Cause: report.CauseManual, ChangedBy: &report.Author{Manager: "kubectl"},
		Expected: []byte("2"), Actual: []byte("5"),
	}

	for _, try := range []struct {
		pattern        pattern
		copies, faults int
	}{
		{"changed Deployment/api /spec/replicas medium manual kubectl = 2 -> 5", 1, 0},
		{"added|changed Deployment/* /spec/* medium", 1, 0},
		{"* Deployment/api /spec/replicas medium", 2, 0},
		{"changed Deployment/api /spec/replicas medium", 2, 1},
		{"changed Deployment/api /spec/replicas medium", 0, 1},
		{"changed Deployment/api /spec medium", 1, 2},
		{"changed Deployment/api /spec/replicas high", 1, 2},
		{"changed Deployment/api /spec/replicas medium manual kubectl-edit", 1, 2},
		{"changed Deployment/api /spec/replicas medium = 2 -> 6", 1, 2},
	} {
		faults := mismatches(slices.Repeat([]report.Finding{scaled}, try.copies), []pattern{try.pattern})
		if len(faults) != try.faults {
			t.Errorf("%+v: got %q", try, faults)
		}
	}
}
