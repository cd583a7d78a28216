package slack_test

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/scenario"
	"github.com/driftscan/driftscan/report/internal/view"
	"github.com/driftscan/driftscan/report/slack"
)

// message returns the text of a report's message, or "" if none is written.
func message(t *testing.T, r *report.Report) string {
	t.Helper()
	return messageWith(t, slack.Options{}, r)
}

func messageWith(t *testing.T, options slack.Options, r *report.Report) string {
	t.Helper()
	var out bytes.Buffer
	if err := options.Write(&out, r); err != nil {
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

func TestALineLeadsFromTheFindingToItsFix(t *testing.T) {
	r := edited(report.High, "spec.replicas")
	r.Clusters[0].Context = "admin@prod"
	r.Findings[0].ChangedBy.User = "alice@example.com"

	got := messageWith(t, slack.Options{Link: "https://ci.test/job?a=1&b=|"}, r)
	want := "\n*New or changed: 1*\n• `" + r.Findings[0].ID[:7] + " high field-changed in shop/app, Deployment web: spec.replicas, by " +
		view.Author(&r.Findings[0]) + "`" +
		"\nTo see the first with its fix: `driftscan scan shop/app --show-commands --kube-context admin@prod --cluster-name prod`" +
		"\nReport: <https://ci.test/job?a=1&amp;b=%7C>"
	if !strings.HasSuffix(got, want) || !strings.Contains(got, "by alice@example.com") {
		t.Errorf("got %q, want it to end in %q", got, want)
	}
}

func TestTheCommandFindsItsWayToTheRelease(t *testing.T) {
	for want, change := range map[string]func(*report.Report){
		"--kube-context prod`":                        func(r *report.Report) { r.Clusters[0].Scope.Releases = []string{"other"} },
		"--kube-context CONTEXT --cluster-name prod`": func(r *report.Report) { r.Clusters[0].Context = "" },
		" '--fail-on-empty=false'`":                   func(r *report.Report) { r.Releases = nil },
		" --argocd-context hub`":                      func(r *report.Report) { r.Releases[0].Controller = &report.Controller{Hub: "hub"} },
		" --desired FILE --target module.eu`": func(r *report.Report) {
			r.Clusters[0].Scope.Desired, r.Clusters[0].Scope.Targets = []string{"-"}, []string{"module.eu"}
		},
	} {
		r := edited(report.High, "spec.replicas")
		r.Clusters[0].Context = "prod"
		change(r)
		if got := message(t, r); !strings.HasSuffix(got, want) {
			t.Errorf("got %q, want it to end in %q", got, want)
		}
	}
}

func TestAResolvedLineSaysWhatBecameOfTheDrift(t *testing.T) {
	r := scenario.Clean()
	r.ApplyBaseline(edited(report.High, "spec.replicas"))
	r.Resolved[0].Outcome = report.Overwritten
	if got := message(t, r); !strings.HasSuffix(got, "; overwritten by a deploy`") {
		t.Errorf("got %q", got)
	}
}

func TestAnUnmaskedReportNamesNoField(t *testing.T) {
	r := edited(report.High, "data.canary")
	r.Unmasked = true
	if got := message(t, r); !strings.Contains(got, "Deployment web") || strings.Contains(got, "canary") {
		t.Errorf("got %q", got)
	}
}

func TestKnownDriftIsToldWhileItFailsTheRun(t *testing.T) {
	week, month := 7*24*time.Hour, 30*24*time.Hour
	for name, test := range map[string]struct {
		severity report.Severity
		options  slack.Options
		isTold   bool
	}{
		"critical":             {report.Critical, slack.Options{}, true},
		"high":                 {report.High, slack.Options{}, false},
		"overdue":              {report.High, slack.Options{FailOn: report.Low, FailAfter: &week}, true},
		"overdue with no gate": {report.Low, slack.Options{FailAfter: &week}, true},
		"not yet overdue":      {report.High, slack.Options{FailOn: report.Low, FailAfter: &month}, false},
		"below the gate":       {report.Low, slack.Options{FailOn: report.High, FailAfter: &week}, false},
		"old info":             {report.Info, slack.Options{FailAfter: &week}, false},
		"old info that fails":  {report.Info, slack.Options{FailOn: report.Info, FailAfter: &week}, true},
	} {
		r := edited(test.severity, "spec.replicas")
		r.StartedAt = r.StartedAt.Add(week)
		r.ApplyBaseline(edited(test.severity, "spec.replicas"))

		got := messageWith(t, test.options, r)
		if (got != "") != test.isTold || (test.isTold && !strings.Contains(got, "*Still standing: 1*")) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestALongListStartsWithTheWorstAndSaysThatItIsCut(t *testing.T) {
	got := message(t, scenario.Large(200))
	if !regexp.MustCompile("(?s)152\\*\n• `\\w+ critical .*\n• and 144 more\n").MatchString(got) {
		t.Errorf("got %q", got)
	}
}

func TestLongNamesPushOutNeitherTheAuthorNorTheLink(t *testing.T) {
	r := scenario.Hostile(strings.Repeat("x", 5000))
	r.Findings = slices.Repeat(r.Findings, 9)
	r.Resolved = slices.Repeat(r.Resolved, 9)
	r.Findings[0].ChangedBy.User = "alice"

	got := messageWith(t, slack.Options{Link: "https://ci.test/1"}, r)
	if len(got) > 4000 || !strings.Contains(got, "by alice") || !strings.Contains(got, "*Resolved: 9*") || !strings.HasSuffix(got, "/1>") {
		t.Errorf("got %d bytes: %s", len(got), got)
	}
}

func TestAnErrorIsNamedByItsCodeAndARemedy(t *testing.T) {
	for _, code := range report.Codes() {
		r := scenario.Incomplete()
		r.Errors[0].Code = code
		got := message(t, r)
		if !regexp.MustCompile(": "+string(code)+"` [A-Z].*\\.$").MatchString(got) || strings.Contains(got, r.Errors[0].Message) {
			t.Errorf("got %q", got)
		}
	}
}

func TestAScanThatFoundNothingNamesItsFilters(t *testing.T) {
	r := scenario.Incomplete()
	r.Errors[0].Code, r.Clusters[0].Scope.Namespaces = report.CodeNoRelease, []string{"shpo"}
	if got := message(t, r); !strings.Contains(got, "filters. `The scan was narrowed to namespace shpo.`") {
		t.Errorf("got %q", got)
	}
}

func TestAnObjectThatActsOnSeveralReleasesHasOneLine(t *testing.T) {
	r := edited(report.High, "")
	r.Findings[0].Releases = []report.Attachment{{Namespace: "shop", Name: "app"}, {Namespace: "shop", Name: "db"}}
	if got := message(t, r); !strings.Contains(got, "changed: 1*") || !strings.Contains(got, "in shop/app, shop/db,") {
		t.Errorf("got %q", got)
	}
}
