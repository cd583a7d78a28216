package audit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/cmd/internal/audit"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/rules"
)

// onRecord returns some writes to one of the records of the release app.
func onRecord(user string, hour, revision int, verbs ...string) (requests []request) {
	record := objectRef{Resource: "secrets", Namespace: "shop", Name: fmt.Sprint("sh.helm.release.v1.app.v", revision), APIVersion: "v1"}
	for _, verb := range verbs {
		requests = append(requests, send(user, hour, verb).to(record))
	}
	return requests
}

// eventsAfter returns the events of a night, with their users, after a scan at 12:00 that saw revision 4.
func eventsAfter(t *testing.T, change func(*report.Report), log ...[]request) string {
	t.Helper()
	baseline := scanWith(editedImage())
	baseline.StartedAt, baseline.Clusters[0].ScannedAt = at(12), at(12)
	r := scanWith(editedImage())
	r.Findings = nil
	change(r)
	r.ApplyBaseline(baseline)
	if _, err := audit.Attribute(t.Context(), r, baseline, rules.Builtin(), piped(strings.NewReader(logOf(t, slices.Concat(log...)...)))); err != nil {
		t.Fatal(err)
	}

	var events []string
	for _, e := range r.Events {
		events = append(events, strings.TrimSpace(fmt.Sprint(e.Type, " ", e.User)))
		if e.User != "" && e.Time.IsZero() {
			t.Errorf("%+v has no time", e)
		}
	}
	return strings.Join(events, ", ")
}

func deployedAt(hour int, kind report.EventType, revision int) func(*report.Report) {
	return func(r *report.Report) {
		release := &r.Releases[0]
		release.Revision, release.ComparedRevision, release.DeployedAt = revision, revision, at(hour)
		release.Record = &report.Record{CreatedAt: at(hour), Deploys: []report.Deploy{{Type: kind, Revision: revision, Time: at(hour)}}}
	}
}

func TestAnUninstallHasItsUser(t *testing.T) {
	gone := func(r *report.Report) { r.Releases = nil }
	toTheScan := []request{look(21)}
	namespace := []request{send("alice", 15, "delete").to(objectRef{Resource: "namespaces", Namespace: "shop", Name: "shop", APIVersion: "v1"})}
	upgrade := slices.Concat(onRecord("ci", 13, 4, "delete"), onRecord("ci", 13, 5, "create", "update"))
	reinstall := slices.Concat(onRecord("bob", 12, 7, "update", "delete"), onRecord("ci", 12, 4, "create", "update"))

	for name, c := range map[string]struct {
		log  [][]request
		want string
	}{
		"by itself":                  {[][]request{onRecord("alice", 15, 4, "update", "delete")}, "alice"},
		"after an upgrade":           {[][]request{upgrade, onRecord("alice", 15, 5, "update", "delete")}, "alice"},
		"the log has only that":      {[][]request{upgrade, toTheScan}, ""},
		"an earlier one":             {[][]request{onRecord("bob", 2, 4, "update", "delete")}, ""},
		"in the baseline's second":   {[][]request{reinstall, onRecord("alice", 15, 4, "update", "delete")}, "alice"},
		"with its history kept":      {[][]request{onRecord("alice", 15, 4, "update", "update"), toTheScan}, "alice"},
		"or that was only a test":    {[][]request{onRecord("bob", 15, 4, "update", "update")}, ""},
		"which another clears later": {[][]request{onRecord("alice", 15, 4, "update", "update"), onRecord("bob", 16, 4, "delete")}, ""},
		"and then labelled":          {[][]request{onRecord("alice", 15, 4, "update", "update"), onRecord("bob", 16, 4, "patch"), toTheScan}, "alice"},
		"and then rewritten":         {[][]request{onRecord("alice", 15, 4, "update", "update"), onRecord("bob", 16, 4, "update"), toTheScan}, ""},
		"before its namespace":       {[][]request{onRecord("bob", 14, 4, "update", "update"), namespace, toTheScan}, ""},
		"with its namespace":         {[][]request{namespace}, "alice"},
	} {
		if got, want := eventsAfter(t, gone, c.log...), strings.TrimSpace("uninstalled "+c.want); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestADeployHasItsUser(t *testing.T) {
	upgraded := deployedAt(15, report.Upgraded, 5)
	if got := eventsAfter(t, upgraded, onRecord("alice", 15, 5, "create", "update"), onRecord("bob", 16, 5, "update")); got != "upgraded alice" {
		t.Errorf("got %q", got)
	}
	if got := eventsAfter(t, upgraded, onRecord("bob", 14, 5, "create")); got != "upgraded" {
		t.Errorf("a log that ends before the deploy gives %q", got)
	}

	again := deployedAt(15, report.Installed, 1)
	earlier := slices.Concat(onRecord("ci", 14, 1, "create", "delete"), onRecord("bob", 13, 4, "update", "delete"))
	if got := eventsAfter(t, again, earlier, onRecord("alice", 15, 1, "create")); got != "uninstalled bob, installed alice" {
		t.Errorf("got %q", got)
	}
	if got := eventsAfter(t, again, earlier, []request{look(21)}); got != "uninstalled bob, installed" {
		t.Errorf("an install that is not logged gives %q", got)
	}
}

func TestAFleetsMergeKeepsTheUserOfADeploy(t *testing.T) {
	r := scanWith(editedImage())
	deployedAt(15, report.Upgraded, 5)(r)
	read(t, r, logOf(t, onRecord("alice", 15, 5, "create")...))

	r.ApplyBaseline(scanWith(editedImage()))
	if len(r.Events) != 1 || r.Events[0].User != "alice" {
		t.Errorf("got %+v", r.Events)
	}
}
