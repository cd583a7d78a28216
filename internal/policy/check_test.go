package policy_test

import (
	"testing"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
)

func TestCheck(t *testing.T) {
	image := changed(container+".image", "web:1", "web:2")
	replicas := changed("spec.replicas", "2", "3")
	privileged := added(container+".securityContext.privileged", "true")

	for name, c := range map[string]struct {
		rules  string
		change change
		want   string
	}{
		"one check matches": {change: image, want: "image-changed"},
		"none matches":      {change: changed("spec.minReadySeconds", "1", "2"), want: "other-drift"},
		"the only one is disabled": {
			rules: "disable: image-changed", change: image, want: "other-drift",
		},
		"critical wins over high": {change: privileged, want: "privileged-container"},
		"below high, the first built-in one wins": {
			change: change{typ: report.TypeUnlisted}.when(policy.Kept), want: "object-kept",
		},
		"a field that is not stored is never severe": {
			change: privileged.when(policy.NotStored), want: "field-not-stored",
		},

		"nothing inside is more severe": {change: added(container, "{name: debug}"), want: "container-added"},
		"something inside is more severe": {
			change: added(container, "{securityContext: {privileged: true}}"), want: "privileged-container",
		},
		"an exact check does not match what goes with its parent": {
			rules:  "checks: {id: mine, severity: high, field: spec.a.b, exact: true}",
			change: removed("spec.a", "{b: 1}"), want: "other-drift",
		},
		"an exact check matches what comes with its parent": {
			rules:  "checks: {id: mine, severity: high, field: spec.a.b, exact: true}",
			change: added("spec.a", "{b: 1}"), want: "mine",
		},
		"a release's values are not taken for an object": {
			change: change{typ: report.TypeRelease, path: "values.securityContext.privileged", value: "true"},
			want:   "values-differ",
		},

		"a user's check wins over a medium one": {
			rules: "checks: {id: mine, severity: low, field: spec.replicas}", change: replicas, want: "mine",
		},
		"a user's check loses to a more severe high one": {
			rules: "checks: {id: mine, severity: low, field: '**.image'}", change: image, want: "image-changed",
		},
		"a user's check wins over one that is as high": {
			rules: "checks: {id: mine, severity: high, field: '**.image'}", change: image, want: "mine",
		},
		"of the user's, the more severe wins": {
			rules:  "checks: [{id: first, severity: info, field: spec}, {id: second, severity: low, field: spec}]",
			change: replicas, want: "second",
		},
	} {
		if got := load(t, c.rules).Check(*c.change.subject(t)); got.ID != c.want {
			t.Errorf("%s: got %s, want %s", name, got.ID, c.want)
		}
	}
}

func TestTheFirstSeverityRuleWins(t *testing.T) {
	set := load(t, `
severity:
- {id: elsewhere, cluster: dev, severity: info}
- {id: first, field: spec.replicas, severity: low}
- {id: second, kind: Deployment, field: spec, severity: critical}`)

	for path, want := range map[string]string{"spec.replicas": "first", "spec.paused": "second", "metadata.name": ""} {
		if got := idOf(set.Reranking(added(path, "1").subject(t), policy.FallbackCheck(), policy.Usage{})); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestExcusing(t *testing.T) {
	const (
		withoutCheck = "excuse: {id: mine, kind: Deployment, reason: r}"
		withCheck    = "excuse: {id: mine, check: '*', reason: r}"
	)
	medium := changed("spec.minReadySeconds", "1", "2")
	firm := changed("spec.replicas", "2", "3")
	high := changed(container+".image", "web:1", "web:2")
	critical := added("spec.template.spec.hostPID", "true")

	for name, c := range map[string]struct {
		rules  string
		change change
		want   string
	}{
		"no rule":                  {"", medium, ""},
		"a built-in rule":          {"", medium.by(report.CauseAdmission, ""), "admitted-changes"},
		"medium":                   {withoutCheck, medium, "mine"},
		"firm, and no check key":   {withoutCheck, firm, ""},
		"firm, with a check key":   {withCheck, firm, "mine"},
		"high, and no check key":   {withoutCheck, high, ""},
		"high, with a check key":   {withCheck, high, "mine"},
		"critical":                 {withCheck, critical, ""},
		"a person's edit":          {withCheck, medium.by(report.CauseManual, "kubectl-edit"), ""},
		"info needs no excuse":     {withCheck, medium.when(policy.NotStored), ""},
		"the user's rule is first": {withCheck, medium.by(report.CauseAdmission, ""), "mine"},
	} {
		set := load(t, c.rules)
		subject := c.change.subject(t)
		check := set.Check(*subject)
		subject.Check = check.ID

		if got := idOf(set.Excusing(subject, check, policy.Usage{})); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAControllersAttachedObjectIsExcusedUnderANewCheck(t *testing.T) {
	set := load(t, "checks: {id: budget-attached, severity: high, title: t, type: attached, kind: PodDisruptionBudget}")
	subject := change{typ: report.TypeAttached}.by(report.CauseController, "gitops").when(policy.GrantsNothing).subject(t)
	subject.Resource = report.Resource{APIVersion: "policy/v1", Kind: "PodDisruptionBudget", Name: "web"}

	check := set.Check(*subject)
	subject.Check = check.ID
	if excuse := idOf(set.Excusing(subject, check, policy.Usage{})); check.ID != "budget-attached" || excuse != "automated-attachments" {
		t.Errorf("got the check %q and the excuse %q", check.ID, excuse)
	}
}

func TestTightens(t *testing.T) {
	const context = container + ".securityContext"
	set := load(t, "")
	check := set.Check(*added(context+".runAsNonRoot", "true").subject(t))
	inheritsNothing := func(field.Path) any { return nil }

	for name, c := range map[string]struct {
		change change
		want   bool
	}{
		"a safer value":              {changed(context+".runAsNonRoot", "false", "true"), true},
		"a laxer value":              {changed(context+".runAsNonRoot", "true", "false"), false},
		"a map of safer values":      {added(context, "{runAsNonRoot: true, capabilities: {drop: [ALL]}}"), true},
		"a map with one laxer value": {added(context, "{runAsNonRoot: true, runAsUser: 0}"), false},
		"an empty map":               {added(context, "{}"), false},
		"a list that gains an item":  {changed(context+".capabilities.drop", "[CHOWN]", "[CHOWN, KILL]"), true},
		"a list that also loses one": {changed(context+".capabilities.drop", "[CHOWN]", "[KILL]"), false},
	} {
		if got := check.Tightens(*c.change.subject(t), inheritsNothing); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
