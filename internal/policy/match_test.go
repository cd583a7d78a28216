package policy_test

import (
	"testing"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
)

// matches reports whether a rule with the given keys selects a subject.
func matches(t *testing.T, keys string, subject *policy.Subject) bool {
	t.Helper()
	set := load(t, "severity: {id: mine, severity: low, "+keys+"}")
	return idOf(set.Reranking(subject, policy.FallbackCheck(), policy.Usage{})) == "mine"
}

func TestEachKeyOfAMatch(t *testing.T) {
	subject := changed("spec.replicas", "2", "5").by(report.CauseController, "scaler").when(policy.Kept).subject(t)
	subject.Check = "replicas-changed"
	subject.Digests = func() []string { return []string{"0a1b"} }

	for _, c := range []struct{ matching, other string }{
		{"cluster: [dev, pr*]", "cluster: dev"},
		{"release: storefront", "release: web"},
		{"chart: shop-*", "chart: shop"},
		{"namespace: shop", "namespace: default"},
		{"namespace: flux-system", "namespace: flux"},
		{"group: apps", "group: core"},
		{"kind: deployments", "kind: Job"},
		{"name: web", "name: storefront"},
		{"origin: manifest", "origin: [crds, hook]"},
		{"revision: 7", "revision: 6"},
		{"labels: {team: check*}", "labels: {team: checkout, tier: '*'}"},
		{"annotations: {'*/managed': True}", "annotations: {'*/managed': false}"},
		{"field: spec", "field: spec, exact: true"},
		{"field: spec.replicas, exact: true", "field: spec.replicas.deeper"},
		{"type: [added, changed]", "type: removed"},
		{"check: replicas-*", "check: image-changed"},
		{"value: 5", "value: 2"},
		{"expected: 2", "expected: 5"},
		{"digest: 0a1b", "digest: ffff"},
		{"cause: controller", "cause: manual"},
		{"manager: scaler", "manager: kubectl"},
		{"when: [autoscaled, kept]", "when: autoscaled"},
		{"anyOf: [{kind: Job}, {name: web}]", "anyOf: [{kind: Job}, {name: db}]"},
		{"kind: Deployment, name: web", "kind: Deployment, name: db"},
	} {
		if !matches(t, c.matching, subject) {
			t.Errorf("{%s} does not match", c.matching)
		}
		if matches(t, c.other, subject) {
			t.Errorf("{%s} matches", c.other)
		}
	}
}

func TestAStarDoesNotMatchWhatIsAbsent(t *testing.T) {
	release := change{typ: report.TypeRelease, path: "values", value: "{a: 1}"}.subject(t)
	for _, key := range []string{"group", "kind", "name", "manager", "digest", "value", "expected"} {
		if matches(t, key+": '*'", release) {
			t.Errorf("%s matches", key)
		}
	}
}

func TestEvidenceIsAskedForLast(t *testing.T) {
	subject := changed("spec.replicas", "2", "5").subject(t)
	subject.Evidence = func() (report.Cause, string) {
		t.Error("the evidence was asked for")
		return "", ""
	}
	subject.Holds = func(condition policy.Condition) bool {
		t.Errorf("the condition %s was asked for", condition)
		return false
	}

	for _, cheap := range []string{"kind: Job", "field: data", "value: 1", "anyOf: {name: db}"} {
		if matches(t, "cause: manual, when: kept, "+cheap, subject) {
			t.Errorf("{%s} matches", cheap)
		}
	}
}

func TestMirror(t *testing.T) {
	for _, c := range []struct {
		declared, live string
		want           bool
	}{
		{"nginx:1.27", "mirror.example/nginx:1.27", true},
		{"nginx:1.27", "mirror.example/library/nginx:1.27", true},
		{"nginx", "mirror.example/docker.io/library/nginx:latest", true},
		{"quay.io/shop/web:2", "mirror.example/shop/web:2", true},
		{"nginx:1.27", "mirror.example/nginx:1.28", false},
		{"nginx:1.27", "mirror.example/other/nginx:1.27", false},
		{"nginx:1.27", "other.example/nginx:1.27", false},
		{"Not An Image", "mirror.example/Not An Image", false},
	} {
		subject := changed(container+".image", c.declared, c.live).subject(t)
		if got := matches(t, "mirror: mirror.example", subject); got != c.want {
			t.Errorf("%s as %s: got %v", c.declared, c.live, got)
		}
	}
}

func TestTargetOf(t *testing.T) {
	for _, c := range []struct {
		keys, spec string
		want       bool
	}{
		{"", "target: web", true},
		{"", "target: db", false},
		{"", "target: {name: web, kind: deployment}", true},
		{"", "target: {name: web, kind: StatefulSet}", false},
		{"", "target: {name: web, namespace: other}", false},
		{"", "target: {}", true}, // the sibling is a ScaledDeployment, and is named web too
		{"kind: Canary", "target: web", false},

		{"has: spec.mode", "target: web", false},
		{"has: spec.mode, value: auto", "target: web, mode: auto", true},
		{"has: spec.mode, value: auto", "target: web, mode: manual", false},

		{"keys: spec.writes.*", "target: web", true},
		{"keys: spec.writes.*", "target: web, writes: [replicas]", true},
		{"keys: spec.writes.*", "target: web, writes: {replicas: x}", true},
		{"keys: spec.writes.*", "target: web, writes: [paused]", false},

		{"min: spec.min, max: spec.max", "target: web, min: 5, max: '5'", true},
		{"min: spec.min", "target: web, min: 6", false},
		{"max: spec.max", "target: web", true},
		{"max: [spec.max, 4]", "target: web", false},
		{"max: [spec.max, 4]", "target: web, max: 9", true},
	} {
		subject := changed("spec.replicas", "2", "5").subject(t)
		subject.Siblings = func() []policy.Sibling {
			return []policy.Sibling{{
				Resource: report.Resource{APIVersion: "example.com/v1", Kind: "ScaledDeployment", Namespace: "shop", Name: "web"},
				Fields:   decodeMap(t, "spec: {"+c.spec+"}"),
			}}
		}

		if got := matches(t, "targetOf: {field: spec.target, "+c.keys+"}", subject); got != c.want {
			t.Errorf("{%s} with the spec {%s}: got %v", c.keys, c.spec, got)
		}
	}
}
