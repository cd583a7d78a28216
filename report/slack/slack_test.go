package slack_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/scenario"
	"github.com/driftscan/driftscan/report/slack"
)

// message returns the text of a report's message, or "" if none is written.
func message(t *testing.T, r *report.Report) string {
	t.Helper()
	var out bytes.Buffer
	if err := slack.Write(&out, r); err != nil {
		t.Fatal(err)
	}
	if out.Len() == 0 {
		return ""
	}

	var body map[string]string
	if err := json.Unmarshal(out.Bytes(), &body); err != nil || body["text"] == "" {
		t.Fatalf("%s has no text: %v", out.Bytes(), err)
	}
	return body["text"]
}

// edited returns a scan with a finding for each of some fields of one object.
func edited(severity report.Severity, fields ...string) *report.Report {
	r := scenario.Clean()
	for _, field := range fields {
		r.Findings = append(r.Findings, scenario.Edit(r.Releases[0], severity, field))
	}
	r.Settle()
	return r
}

func TestInfoAndAcknowledgedErrorsAreNoNews(t *testing.T) {
	resolved := scenario.Clean()
	resolved.ApplyBaseline(edited(report.Info, "spec.paused"))

	for name, r := range map[string]*report.Report{
		"new info":      edited(report.Info, "spec.paused"),
		"resolved info": resolved,
		"acknowledged":  scenario.Acknowledged(),
	} {
		if got := message(t, r); got != "" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestTheFieldsOfOneObjectShareALine(t *testing.T) {
	got := message(t, edited(report.High, "spec.paused", "spec.replicas"))
	if want := "\n*New or changed: 2*\n• `high field-changed in shop/app, Deployment web`"; !strings.HasSuffix(got, want) {
		t.Errorf("got %q, want it to end in %q", got, want)
	}
}

func TestALongListStartsWithTheWorstAndSaysThatItIsCut(t *testing.T) {
	got := message(t, scenario.Large(200))
	if !strings.Contains(got, "*\n• `critical ") || !strings.HasSuffix(got, "\n• and more, which the report lists") {
		t.Errorf("got %q", got)
	}
}

func TestAnErrorIsNamedByItsCodeOnly(t *testing.T) {
	r := scenario.Incomplete()
	got := message(t, r)
	if !strings.HasSuffix(got, ": forbidden`") || strings.Contains(got, r.Errors[0].Message) {
		t.Errorf("got %q", got)
	}
}
