package report_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/scenario"
	"github.com/driftscan/driftscan/report/slack"
	"github.com/driftscan/driftscan/rules"
)

// calendar plays scans of the release shop/app, each against the one before as it was saved.
type calendar struct {
	t    *testing.T
	last *report.Report
	day  int
}

// scan plays the next night's scan with some changes, and returns its report as it was saved.
func (n *calendar) scan(changes ...func(*report.Report)) *report.Report {
	r := scenario.Scan("prod", "app")
	r.StartedAt = scenario.Night.AddDate(0, 0, n.day)
	r.Releases[0].Record = &report.Record{
		UIDHash:        "first",
		ManifestDigest: "good",
		Deploys:        []report.Deploy{{Type: report.Upgraded, Revision: 4}},
	}

	for _, change := range changes {
		change(r)
	}
	r.ApplyBaseline(n.last)
	n.last = read(n.t, render(n.t, asJSON, r))
	n.day++
	return n.last
}

// Each of the following changes a clean scan into what one night saw.

func drifted(r *report.Report) {
	r.Findings = append(r.Findings, scenario.Edit(r.Releases[0], report.High, "spec.replicas"))
}

func accepted(r *report.Report) {
	f := scenario.Edit(r.Releases[0], report.High, "spec.replicas")
	f.IgnoredBy = &report.Waiver{Rule: "rules.yaml:1", Reason: "wanted"}
	r.Ignored = []report.Finding{f}
	r.Rules.Accepted = []string{f.ID}
	r.Summary.Ignored = 1
}

func unreachable(r *report.Report) {
	r.Releases = nil
	r.Clusters[0].Aborted = true
	r.Errors = []report.Error{{Code: report.CodeUnreachable, Cluster: "prod"}}
}

func rewritten(r *report.Report)   { r.Releases[0].Record.ManifestDigest = "evil" }
func uninstalled(r *report.Report) { r.Releases = nil }

// redated is a rewrite that also moves the time of the deploy.
func redated(by time.Duration, more ...func(*report.Record)) func(*report.Report) {
	return func(r *report.Report) {
		rewritten(r)
		r.Releases[0].DeployedAt = r.Releases[0].DeployedAt.Add(by)
		for _, change := range more {
			change(r.Releases[0].Record)
		}
	}
}

func createdAgain(record *report.Record) {
	record.UIDHash = "copy"
	record.CreatedAt = scenario.Night
}

func withoutUID(record *report.Record) {
	record.UIDHash = ""
	record.InstalledAt = scenario.Night.AddDate(-1, 0, 0)
}

func inDatabase(r *report.Report) { withoutUID(r.Releases[0].Record) }

func restored(r *report.Report) { createdAgain(r.Releases[0].Record) }

func interrupted(r *report.Report) {
	drifted(r)
	r.Errors = []report.Error{{Code: report.CodeInterrupted, Cluster: "prod"}}
}

func deployed(kind report.EventType, revision int) func(*report.Report) {
	return func(r *report.Report) {
		r.Releases[0].Revision = revision
		r.Releases[0].ComparedRevision = revision
		r.Releases[0].DeployedAt = r.StartedAt.Add(-time.Hour)
		r.Releases[0].Record = &report.Record{
			UIDHash:        "second",
			ManifestDigest: "new",
			Deploys:        []report.Deploy{{Type: kind, Revision: revision}},
		}
	}
}

// story tells a report's findings, accepted drift, history and events, with each time as the number of its night.
func story(r *report.Report) string {
	day := func(at time.Time) int { return int(at.Sub(scenario.Night).Hours() / 24) }
	var parts []string
	for _, f := range r.Findings {
		parts = append(parts, fmt.Sprintf("%s %s since %d", f.Field, f.Baseline, day(f.FirstSeen)))
	}
	for _, f := range r.Ignored {
		parts = append(parts, fmt.Sprintf("%s accepted since %d", f.Field, day(f.FirstSeen)))
	}
	for _, f := range r.History {
		parts = append(parts, fmt.Sprintf("%s %s %d-%d", f.Field, f.Resolution, day(f.FirstSeen), day(f.ResolvedAt)))
	}
	for _, e := range r.Events {
		parts = append(parts, fmt.Sprint(e.Type, " ", strings.Repeat("? ", e.Skipped), e.Revision))
	}
	return strings.Join(parts, "; ")
}

func TestNights(t *testing.T) {
	type night = func(*report.Report)
	quiet := func(*report.Report) {}
	for name, c := range map[string]struct {
		nights []night
		want   string
	}{
		"the first has no events": {[]night{quiet}, ""},
		"drift that comes twice": {
			[]night{drifted, quiet, drifted, quiet, quiet},
			"spec.replicas restored 2-3; spec.replicas restored 0-1",
		},
		"a deploy during a lost night": {
			[]night{drifted, unreachable, deployed(report.RolledBack, 5)},
			"spec.replicas deployed 0-2; rolled-back 5",
		},
		"a lost night is no uninstall": {[]night{quiet, unreachable}, ""},
		"nor the next an install":      {[]night{quiet, unreachable, quiet}, ""},
		"an uninstall":                 {[]night{drifted, uninstalled}, "spec.replicas uninstalled 0-1; uninstalled 4"},
		"an install":                   {[]night{uninstalled, deployed(report.Upgraded, 2)}, "installed 1; upgraded 2"},
		"both": {
			[]night{drifted, deployed(report.Installed, 1)},
			"spec.replicas uninstalled 0-1; uninstalled 4; installed 1",
		},
		"events outlast their night, and a lost one": {
			[]night{quiet, deployed(report.Upgraded, 5), unreachable, uninstalled, uninstalled, deployed(report.Installed, 1), uninstalled},
			"upgraded 5; uninstalled 5; installed 1; uninstalled 1",
		},
		"deploys that were not read":     {[]night{quiet, deployed(report.Upgraded, 7)}, "upgraded ? ? 7"},
		"and some after an install":      {[]night{uninstalled, deployed(report.Upgraded, 3)}, "installed 1; upgraded ? 3"},
		"a restore of an older one":      {[]night{quiet, deployed(report.Upgraded, 2)}, "rolled-back 2"},
		"a revision's number used again": {[]night{quiet, deployed(report.Upgraded, 4)}, "upgraded 4"},
		"acceptance keeps the age":       {[]night{drifted, accepted, unreachable, accepted}, "spec.replicas accepted since 0"},
		"and so does its end":            {[]night{accepted, accepted, drifted}, "spec.replicas new since 0"},
		"accepted drift ends too":        {[]night{drifted, accepted, quiet}, "spec.replicas restored 0-2"},
		"a rewrite stays":                {[]night{quiet, rewritten, unreachable, rewritten}, "manifest unchanged since 1"},
		"also after a lost night":        {[]night{quiet, unreachable, rewritten}, "manifest new since 2"},
		"until it is undone":             {[]night{quiet, rewritten, quiet}, "manifest restored 1-2"},
		"or a revision follows": {
			[]night{quiet, rewritten, deployed(report.Upgraded, 5)},
			"manifest deployed 1-2; upgraded 5",
		},
		"a rewrite with another time":         {[]night{quiet, redated(time.Hour)}, "manifest new since 1"},
		"in a record that has no UID":         {[]night{inDatabase, redated(time.Hour, withoutUID)}, "manifest new since 1"},
		"in a copy of the record":             {[]night{quiet, redated(0, createdAgain)}, "manifest new since 1"},
		"a restore is no rewrite":             {[]night{quiet, restored}, ""},
		"an interrupted night is tried again": {[]night{quiet, interrupted, drifted}, "spec.replicas new since 1"},
		"and then counts":                     {[]night{quiet, interrupted, drifted, drifted}, "spec.replicas unchanged since 1"},
		"but keeps what was known":            {[]night{drifted, interrupted, drifted}, "spec.replicas unchanged since 0"},
		"a baseline without a digest":         {[]night{func(r *report.Report) { r.Releases[0].Record = nil }, rewritten}, ""},
	} {
		n := calendar{t: t}
		for _, change := range c.nights {
			n.scan(change)
		}
		if got := story(n.last); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestADraftedRuleEndsOneRewrite(t *testing.T) {
	n := calendar{t: t}
	n.scan()
	r := n.scan(rewritten)
	check := r.Checks[0]
	isCheck := func(e rules.Entry) bool { return e.ID == check.ID && e.Summary == check.Title }
	if !slices.ContainsFunc(rules.Builtin().List(), isCheck) {
		t.Errorf("the built-in rules lack %+v", check)
	}

	draft, err := rules.Suggest(r)
	if err != nil {
		t.Fatal(err)
	}
	set, err := rules.Parse("draft.yaml", draft)
	if err != nil {
		t.Fatal(err)
	}

	for _, c := range []struct{ digest, want string }{
		{"evil", "manifest accepted since 1"},
		{"evil", "manifest accepted since 1"},
		{"worse", "manifest new since 1"},
	} {
		r = n.scan(func(r *report.Report) { r.Releases[0].Record.ManifestDigest = c.digest })
		set.IgnoreStale(r, true)
		if got := story(r); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestHistoryIsBounded(t *testing.T) {
	n := calendar{t: t}
	n.scan(drifted)
	n.scan()
	n.day = 400
	r := n.scan()
	r.Forget(report.DefaultRetention)
	if len(r.History) != 1 {
		t.Errorf("a finding of 399 days ago is forgotten")
	}

	r.Forget(30 * 24 * time.Hour)
	if len(r.History) != 0 || !r.HistorySince.Equal(r.StartedAt.AddDate(0, 0, -30)) {
		t.Errorf("got %q since %s", story(r), r.HistorySince)
	}

	// Info goes first, however recent.
	for i := range report.MaxHistory + 3 {
		f := scenario.Edit(r.Releases[0], report.Low, "spec.paused")
		if i < 2 {
			f.Severity = report.Info
		}
		f.ResolvedAt = r.StartedAt.Add(-time.Duration(i) * time.Minute)
		r.History = append(r.History, f)
	}

	r.Settle()
	if len(r.History) != report.MaxHistory || r.History[0].Severity != report.Low ||
		r.StartedAt.Sub(r.HistorySince) != (report.MaxHistory+2)*time.Minute {
		t.Errorf("got %d since %s", len(r.History), r.HistorySince)
	}
}

func TestEventsLastAsLongAsTheHistory(t *testing.T) {
	n := calendar{t: t}
	n.scan()
	byAlice := func(r *report.Report) { r.Releases[0].Record.Deploys[0].User = "alice" }
	if r := n.scan(deployed(report.Upgraded, 5), byAlice); len(r.NewEvents()) != 1 {
		t.Errorf("got the new events %+v", r.NewEvents())
	}
	n.day = 100
	baseline := n.last
	r := n.scan(uninstalled)
	if story(r) != "upgraded 5; uninstalled 5" || r.Events[0].User != "alice" || len(r.NewEvents()) != 1 {
		t.Errorf("got %+v", r.Events)
	}

	// Each part of a fleet inherits the baseline's events, and the merge is compared with it once more.
	other := scenario.Scan("test")
	other.ApplyBaseline(baseline)
	merged, err := report.Merge(r, other)
	if err != nil {
		t.Fatal(err)
	}
	merged.ApplyBaseline(baseline)
	if story(merged) != story(r) || len(merged.NewEvents()) != 1 {
		t.Errorf("merged, got %+v", merged.Events)
	}

	r = n.scan(uninstalled)
	r.Forget(30 * 24 * time.Hour)
	if story(r) != "uninstalled 5" || len(r.NewEvents()) != 0 {
		t.Errorf("got %+v", r.Events)
	}

	for i := range report.MaxEvents {
		r.Events = append(r.Events, report.Event{Type: report.Upgraded, Revision: i, FirstSeen: r.StartedAt, Known: true})
	}
	r.Settle()
	if len(r.Events) != report.MaxEvents || !r.HistorySince.Equal(r.StartedAt.AddDate(0, 0, -1)) {
		t.Errorf("got %d events since %s", len(r.Events), r.HistorySince)
	}
}

func TestAHotfixThatGitTakesOverIsAdopted(t *testing.T) {
	for moved, want := range map[report.Side]report.Outcome{report.SideRelease: report.Adopted, report.SideDesired: ""} {
		againstGit := func(r *report.Report) {
			r.Clusters[0].Scope.Desired = []string{"helmfile.yaml"}
			r.Releases[0].Coverage = &report.Coverage{Desired: true}
		}
		n := calendar{t: t}
		n.scan(againstGit, drifted, func(r *report.Report) {
			f := &r.Findings[0]
			f.Type, f.Resource, f.Field, f.Moved = report.TypeRelease, nil, "values.replicas", moved
		})
		if got := n.scan(againstGit).History[0].Outcome; got != want {
			t.Errorf("%s moved: got %q, want %q", moved, got, want)
		}
	}

	n := calendar{t: t}
	n.scan(drifted)
	if got := n.scan(deployed(report.Upgraded, 5)).History[0].Outcome; got != "" {
		t.Errorf("got %q from a scan that did not look", got)
	}
}

func TestANarrowedReportIsConsistent(t *testing.T) {
	for name, c := range map[string]struct {
		narrowing                                   report.Narrowing
		releases, drifted, findings, history, other int
	}{
		"namespace": {
			narrowing: report.Narrowing{Namespaces: []string{"tools"}},
			releases:  1, drifted: 1, findings: 1,
		},
		"one that's gone": {
			narrowing: report.Narrowing{Namespaces: []string{"bank"}},
			history:   1, other: 1,
		},
		"release": {
			narrowing: report.Narrowing{Releases: []string{"db"}},
			releases:  1, findings: 2, other: 2,
		},
		"name as a label": {
			narrowing: report.Narrowing{Selector: "name=ci", Selects: func(l report.Labels) bool { return l["name"] == "ci" }},
			releases:  1, drifted: 1, findings: 1,
		},
		"severity": {
			narrowing: report.Narrowing{MinSeverity: report.Critical},
			releases:  4, drifted: 2, findings: 1, other: 3,
		},
		"another cluster": {
			narrowing: report.Narrowing{Clusters: []string{"test"}},
		},
	} {
		r := scenario.Nightly()
		r.Narrow(c.narrowing)
		r = read(t, render(t, asJSON, r))
		got := []int{r.Summary.Releases, r.Summary.Drifted, r.Summary.Findings, len(r.History), len(r.Events) + len(r.Errors)}
		if want := []int{c.releases, c.drifted, c.findings, c.history, c.other}; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
		if r.Summary.Ignored != len(r.Ignored) || len(r.Patches) > len(r.Findings) ||
			len(r.Checks) > len(r.Findings)+len(r.History) {
			t.Errorf("%s: a list or a count is left over: %s", name, render(t, asJSON, r))
		}

		// It does not pass for a scan of the whole.
		r.ApplyBaseline(scenario.Nightly())
		if len(r.Resolved) > 0 {
			t.Errorf("%s: resolves %+v", name, r.Resolved)
		}
	}
}

func TestNarrowingKeepsWhatMayBelongToTheSelection(t *testing.T) {
	shop := &report.Labels{"team": "shop"}
	baseline := scenario.Scan("prod", "app", "gone")
	baseline.Releases[0].Labels = shop
	baseline.Releases[1].Labels = shop
	baseline.Findings = []report.Finding{scenario.Edit(baseline.Releases[0], report.High, "spec.replicas")}

	// app has lost its labels, gone has left an object behind, and nothing is known of the others.
	r := scenario.Scan("prod", "app")
	left := scenario.Edit(baseline.Releases[1], report.Medium, "")
	left.Type = report.TypeUnlisted
	r.Findings = []report.Finding{left}
	r.Errors = []report.Error{{Code: report.CodeReleaseChanging, Cluster: "prod", Release: &report.ReleaseRef{Namespace: "bank", Name: "new"}}}
	r.Clusters[0].Scope.Notes = []report.Note{{Topic: report.TopicRecords, Namespace: "tools"}, {Topic: report.TopicOptOut, Namespace: "tools"}}
	r.ApplyBaseline(baseline)

	r.Narrow(report.Narrowing{Selector: "team=shop", Selects: func(l report.Labels) bool { return l["team"] == "shop" }})
	got := []int{len(r.Findings), len(r.History), len(r.Errors), len(r.Clusters[0].Scope.Notes)}
	if !slices.Equal(got, []int{1, 1, 1, 1}) {
		t.Errorf("got %v findings, ended findings, errors and notes", got)
	}
}

func TestABaselineRemembersItsClusters(t *testing.T) {
	is := func(id report.ClusterID) func(*report.Report) {
		return func(r *report.Report) { r.ClusterIDs = map[string]report.ClusterID{"prod": id} }
	}
	n := calendar{t: t}
	n.scan(is(report.ClusterID{UID: "one", Authority: "first"}))
	n.scan(is(report.ClusterID{Authority: "first"}))
	baseline := n.scan(unreachable)

	for id, isOther := range map[report.ClusterID]bool{
		{UID: "one", Authority: "renewed"}: false,
		{UID: "two", Authority: "first"}:   true,
		{Authority: "first"}:               false,
		{Authority: "second"}:              true,
		{}:                                 false,
	} {
		r := scenario.Scan("prod")
		is(id)(r)
		if got := r.OtherClusters(baseline); (len(got) > 0) != isOther {
			t.Errorf("%+v: got %q", id, got)
		}
	}
}

func TestSlack(t *testing.T) {
	n := calendar{t: t}
	for _, c := range []struct {
		change func(*report.Report)
		want   string
	}{
		{drifted, "high field-changed in shop/app"},
		{drifted, ""},
		{unreachable, "cluster prod: unreachable"},
		{uninstalled, "Resolved: 1"},
		{uninstalled, ""},
	} {
		if got := render(t, slack.Write, n.scan(c.change)); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("night %d: got %q, want %q", n.day, got, c.want)
		}
	}

	hostile := render(t, slack.Write, scenario.Hostile("<!channel> @here <@U1> <https://a.test|b>"))
	if strings.Contains(hostile, "@") || strings.Contains(hostile, `\u003c`) {
		t.Errorf("a mention or a link is left: %s", hostile)
	}
	if large := render(t, slack.Write, scenario.Large(5000)); len(large) > 4000 {
		t.Errorf("got %d bytes: %.500s", len(large), large)
	}
}
