package policy_test

import (
	"slices"
	"testing"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
)

func never() bool { return false }

func TestIgnoring(t *testing.T) {
	set := load(t, `
defaults:
- {id: pool, field: spec.placement, value: {pool: general, zones: [a, b], spot: false}}
- {id: not-paused, field: spec.paused, value: false}
ignore:
- {id: pauses, field: spec.paused, reason: r}`)

	for name, c := range map[string]struct {
		change change
		want   string
	}{
		"no rule":                         {changed("spec.replicas", "2", "3"), ""},
		"a built-in rule":                 {changed("spec.replicas", "2", "3").when(policy.Autoscaled), "autoscaled-replicas"},
		"an ignore rule before a default": {added("spec.paused", "false"), "pauses"},
		"a whole default":                 {added("spec.placement", "{pool: general, zones: [a, b], spot: false}"), "pool"},
		"a key of a default":              {added("spec.placement.pool", "general"), "pool"},
		"an item of a default":            {added("spec.placement.zones.0", "b"), "pool"},
		"a default as text":               {added("spec.placement.spot", "'false'"), "pool"},
		"another value than the default":  {added("spec.placement.pool", "gpu"), ""},
		"fewer keys than the default":     {added("spec.placement", "{pool: general}"), ""},
		"a change to the default":         {changed("spec.placement.pool", "gpu", "general"), ""},
	} {
		if got := idOf(set.Ignoring(c.change.subject(t), never, policy.Usage{})); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestMayIgnoreAtLooksAtNoValue(t *testing.T) {
	set := load(t, "ignore: {field: data.a, type: added, value: x, reason: r}")
	subject := added("data", "{a: other, b: other}").subject(t)

	if !set.MayIgnoreAt(subject, pathOf("data.a")) {
		t.Error("the rule's own field is ruled out")
	}
	if set.MayIgnoreAt(subject, pathOf("data.b")) {
		t.Error("another field is not ruled out")
	}
	if set.MayIgnoreAt(removed("data", "{a: x}").subject(t), pathOf("data.a")) {
		t.Error("another type is not ruled out")
	}
}

func TestOnlyRulesThatMatchNothingAreUnused(t *testing.T) {
	set := load(t, `
ignore:
- {id: first, field: spec.paused, reason: r}
- {id: overlapping, kind: Deployment, reason: r}
- {id: idle, kind: Job, reason: r}
defaults:
- {id: overlapping-default, field: spec.paused, value: true}
- {id: idle-default, values: {spec.a: 1, spec.b: 2}}
tools: [our-portal]`)

	used := policy.NewUsage()
	set.Ignoring(added("spec.paused", "true").subject(t), never, used)
	if got := set.Unused(used); !slices.Equal(got, []string{"idle", "idle-default"}) {
		t.Errorf("got %q", got)
	}
}

func TestAnAcknowledgementNeedsItsCodeAndItsRelease(t *testing.T) {
	set := load(t, "acknowledge: {id: mine, code: forbidden, release: storefront, reason: r, expires: 2999-01-01}")
	other := deployment()
	other.Release.Name = "other"

	if idOf(set.Acknowledgement(report.CodeForbidden, deployment(), policy.Usage{})) != "mine" {
		t.Error("the error is not acknowledged")
	}
	if set.Acknowledgement(report.CodeTimeout, deployment(), policy.Usage{}) != nil {
		t.Error("another code is acknowledged")
	}
	if set.Acknowledgement(report.CodeForbidden, other, policy.Usage{}) != nil {
		t.Error("another release's error is acknowledged")
	}
}

func TestBuiltinDefaults(t *testing.T) {
	set := load(t, "defaults: {field: spec.minReadySeconds, value: 5}")
	compute := func(name string) bool { return name == "pull-policy" }

	for _, c := range []struct {
		path, value           string
		hasDefault, isDefault bool
	}{
		{"spec.replicas", "1", true, true},
		{"spec.replicas", "2", true, false},
		{container + ".imagePullPolicy", "computed", true, true},
		{"spec.sessionAffinity", "None", false, false}, // a Service's
		{"spec.minReadySeconds", "5", false, false},    // the user's
	} {
		path := pathOf(c.path)
		if got := set.HasBuiltinDefault(deployment(), path); got != c.hasDefault {
			t.Errorf("%s has a default: got %v", c.path, got)
		}
		if got := set.IsBuiltinDefault(deployment(), path, decode(t, c.value), compute); got != c.isDefault {
			t.Errorf("%s defaults to %s: got %v", c.path, c.value, got)
		}
	}
}

func TestOnlyARuleThatNamesItHidesWhatIsCritical(t *testing.T) {
	const privileged = "spec.containers.0.securityContext.privileged"
	for keys, hides := range map[string]bool{
		"check: privileged-container":                            true,
		"check: '{host-path,privileged-container}'":              true,
		"field: '**.privileged'":                                 true,
		"field: 'spec.containers[*].securityContext.privileged'": true,
		"anyOf: [{kind: Job}, {field: '**.privileged'}]":         true,
		"type: added":                   false,
		"check: '*'":                    false,
		"field: '**'":                   false,
		"field: spec":                   false,
		"field: '**.securityContext.*'": false,
		"anyOf: [{type: added}, {check: host-path}]": false,
	} {
		set := load(t, "ignore: [{"+keys+", reason: x}]")
		subject := added(privileged, "true").subject(t)
		subject.Check = "privileged-container"

		if set.Ignoring(subject, never, policy.Usage{}) == nil {
			t.Errorf("%s does not match at all", keys)
		}
		if got := set.Ignoring(subject, func() bool { return true }, policy.Usage{}) != nil; got != hides {
			t.Errorf("%s: hides is %t", keys, got)
		}
	}
}
