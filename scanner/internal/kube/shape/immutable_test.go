package shape

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

// The table is held to a real server in internal/suites/previewtest. This test covers each way in which a rule can answer.
func TestVerdictOn(t *testing.T) {
	const (
		claimKind = "PersistentVolumeClaim"
		storage   = "spec.resources.requests.storage"
		bound     = "{phase: Bound, capacity: {storage: 2Gi}}"
	)
	requests := func(size string) string { return "{resources: {requests: {storage: " + size + "}}}" }

	for name, c := range map[string]struct {
		kind, path string
		// before and after are the spec.
		before, after, status string
		want                  Verdict
	}{
		"a free field":  {"Deployment.apps", "spec.replicas", "{replicas: 1}", "{replicas: 2}", "", Allowed},
		"a fixed field": {"Deployment.apps", "spec.selector.a", "{selector: {a: b}}", "{selector: {a: c}}", "", Refused},
		"a custom kind": {"Widget.example.test", "spec.selector", "{selector: a}", "{selector: b}", "", Allowed},

		"set once":  {"Node", "spec.podCIDR", "{}", "{podCIDR: a}", "", Allowed},
		"set again": {"Node", "spec.podCIDR", "{podCIDR: a}", "{podCIDR: b}", "", Refused},

		"another address":     {"Service", "spec.clusterIP", "{clusterIP: a}", "{clusterIP: b}", "", Refused},
		"an address left out": {"Service", "spec.clusterIP", "{clusterIP: a}", "{}", "", Allowed},
		"a second address":    {"Service", "spec.clusterIPs", "{clusterIPs: [a]}", "{clusterIPs: [a, b]}", "", Allowed},

		"a bound claim grows":         {claimKind, storage, requests("2Gi"), requests("3Gi"), bound, Allowed},
		"a bound claim shrinks":       {claimKind, storage, requests("2Gi"), requests("1Gi"), bound, Refused},
		"an unmet request is lowered": {claimKind, storage, requests("9Gi"), requests("3Gi"), bound, Uncertain},
		"an unbound claim grows":      {claimKind, storage, requests("2Gi"), requests("3Gi"), "", Refused},

		"the completions of a plain Job": {
			"Job.batch", "spec.completions", "{completions: 1}", "{completions: 2, parallelism: 2}", "", Refused,
		},
		"the completions of an indexed Job": {
			"Job.batch", "spec.completions", "{completionMode: Indexed}", "{completions: 2, parallelism: 2}", "", Allowed,
		},
	} {
		u := Update{
			Before: fixture.Fields(t, "spec: "+c.before),
			After:  fixture.Fields(t, "spec: "+c.after),
			Path:   field.Keys(strings.Split(c.path, ".")...),
		}
		if c.status != "" {
			u.Before["status"] = fixture.Fields(t, c.status)
		}
		u.From, _ = u.Path.Lookup(u.Before)
		u.To, _ = u.Path.Lookup(u.After)

		if got := VerdictOnUpdate(schema.ParseGroupKind(c.kind), u); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestRestrictsFollowsTheFirstRuleThatApplies(t *testing.T) {
	container := field.Path{{Key: "spec"}, {Key: "containers"}, {IsItem: true}}
	for name, c := range map[string]struct {
		kind string
		path field.Path
		live map[string]any
		want bool
	}{
		"a Pod's image":          {"Pod", container.With(field.Step{Key: "image"}), nil, false},
		"a Pod's command":        {"Pod", container.With(field.Step{Key: "command"}), nil, true},
		"a ConfigMap":            {"ConfigMap", field.Keys("data", "a"), nil, false},
		"an immutable ConfigMap": {"ConfigMap", field.Keys("data", "a"), map[string]any{"immutable": true}, true},
	} {
		if got := IsRestricted(schema.GroupKind{Kind: c.kind}, c.path, c.live); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
