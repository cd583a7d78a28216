package evidence

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// listed is a source that can only list. It holds JSON by kind.
type listed struct {
	source.Source
	objects map[string][][]byte
}

func (listed) Resolve(_ context.Context, kind schema.GroupVersionKind) (source.Resource, error) {
	return source.Resource{Kind: kind}, nil
}

func (l listed) List(_ context.Context, resource source.Resource, _ source.Query, page func([][]byte)) error {
	page(l.objects[resource.Kind.Kind])
	return nil
}

// noGaps fails the test if a look-up fails.
type noGaps struct{ t *testing.T }

func (g noGaps) Note(note report.Note)              { g.t.Errorf("got the note %+v", note) }
func (g noGaps) Fail(_ *report.Resource, err error) { g.t.Error(err) }

// lookupsIn returns the look-ups in a cluster that holds the given objects, in YAML.
func lookupsIn(t *testing.T, documents ...string) compare.Lookups {
	t.Helper()
	objects := map[string][][]byte{}
	for _, document := range documents {
		kind := field.Get[string](fixture.Fields(t, document), "kind")
		objects[kind] = append(objects[kind], fixture.JSON(t, document))
	}
	cluster := &Cluster{Source: listed{objects: objects}}
	return cluster.For(t.Context(), &declared.Release{}, noGaps{t})
}

var api = report.Resource{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "shop", Name: "api"}

func TestAnAutoscalerAccountsForTheCountsWithinItsBounds(t *testing.T) {
	lookups := lookupsIn(t, `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {namespace: shop},
		spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}, minReplicas: 2, maxReplicas: 5,
			metrics: [{type: Resource}]},
		status: {currentMetrics: null, conditions: [{type: AbleToScale}]}}`)

	for replicas, want := range map[int64]bool{0: false, 1: false, 2: true, 5: true, 6: false} {
		if scaled, known := lookups.IsAutoscaled(api, replicas); scaled != want || !known {
			t.Errorf("%d replicas: got %t, known %t", replicas, scaled, known)
		}
	}
}

func TestMutatorsAreThoseWhoseFiltersAllMatch(t *testing.T) {
	const everything = "{operations: ['*'], apiGroups: ['*'], resources: ['*/*']}"
	lookups := lookupsIn(t,
		`{kind: MutatingWebhookConfiguration, metadata: {name: w}, webhooks: [
			{name: all, rules: [`+everything+`]},
			{name: no-rules},
			{name: deletes, rules: [{operations: [DELETE], apiGroups: [apps], resources: [deployments]}]},
			{name: scale, rules: [{operations: [UPDATE], apiGroups: [apps], resources: [deployments/scale]}]},
			{name: cluster, rules: [{operations: [CREATE], apiGroups: ['*'], resources: ['*'], scope: Cluster}]},
			{name: labelled, objectSelector: {matchLabels: {inject: 'yes'}}, rules: [`+everything+`]}]}`,
		"{kind: MutatingAdmissionPolicy, metadata: {name: bound}, spec: {matchConstraints: {resourceRules: ["+everything+"]}}}",
		"{kind: MutatingAdmissionPolicy, metadata: {name: excluded}, spec: {matchConstraints: {resourceRules: ["+everything+"]}}}",
		"{kind: MutatingAdmissionPolicy, metadata: {name: unbound}}",
		"{kind: MutatingAdmissionPolicyBinding, spec: {policyName: bound}}",
		"{kind: MutatingAdmissionPolicyBinding, spec: {policyName: excluded, matchResources: {excludeResourceRules: ["+everything+"]}}}",
	)

	want := []string{"MutatingAdmissionPolicy/bound", "MutatingWebhookConfiguration/w/all"}
	if got, known := lookups.Mutators(api, nil); !slices.Equal(got, want) || !known {
		t.Errorf("without labels: got %q, known %t", got, known)
	}

	want = append(want, "MutatingWebhookConfiguration/w/labelled")
	if got, _ := lookups.Mutators(api, nil, map[string]any{"inject": "yes"}); !slices.Equal(got, want) {
		t.Errorf("with the label: got %q", got)
	}
}

// notedGaps keeps the notes that it is given.
type notedGaps struct {
	noGaps
	notes []report.Note
}

func (g *notedGaps) Note(note report.Note) { g.notes = append(g.notes, note) }

func TestStaticMutatorsAreNotedAndNotAssumed(t *testing.T) {
	for server, want := range map[string]int{"": 0, "v1.36.4": 0, "v1.37.0-gke.1": 1} {
		gaps := &notedGaps{noGaps: noGaps{t}}
		cluster := &Cluster{Source: listed{}, ServerVersion: server}
		names, known := cluster.For(t.Context(), &declared.Release{}, gaps).Mutators(api, nil)
		if len(names) > 0 || !known || len(gaps.notes) != want {
			t.Errorf("%q: got %q, known %t, and the notes %+v", server, names, known, gaps.notes)
		}
	}
}

func TestAggregation(t *testing.T) {
	const aggregated = "{kind: ClusterRole, metadata: {name: all}, rules: RULES, " +
		"aggregationRule: {clusterRoleSelectors: [{matchLabels: {part: 'yes'}}]}}"
	withRules := func(rules string) string { return strings.Replace(aggregated, "RULES", rules, 1) }
	const readPods = "[{verbs: [get], resources: [pods]}]"
	const readSecrets = "[{verbs: [get], resources: [secrets]}]"

	lookups := lookupsIn(t,
		withRules(readPods),
		"{kind: ClusterRole, metadata: {name: part, labels: {part: 'yes'}}, rules: "+readPods+"}",
		"{kind: ClusterRole, metadata: {name: apart}, rules: "+readSecrets+"}",
	)
	role := report.Resource{Kind: "ClusterRole", Name: "all"}

	if !lookups.IsAggregating(role, "part", nil, "yes") || lookups.IsAggregating(role, "team", nil, "yes") {
		t.Error("the selector's label is not the one that aggregates")
	}

	manifest := fixture.Fields(t, withRules("[]"))
	for rules, want := range map[string]bool{readPods: true, readSecrets: false} {
		if got := lookups.HasAggregatedRules(role, manifest, fixture.Fields(t, withRules(rules))); got != want {
			t.Errorf("%s: got %t", rules, got)
		}
	}
}

func TestGrantsAdmin(t *testing.T) {
	const impersonate = "{apiGroups: [''], resources: [serviceaccounts], verbs: [impersonate]}"
	const onAdmin = "{apiGroups: ['*'], resources: [clusterroles], verbs: [%s], resourceNames: [a, cluster-admin]}"
	for name, c := range map[string]struct {
		rule, namespace string
		want            bool
	}{
		"writing everything":           {rule: "{apiGroups: ['*'], resources: ['*'], verbs: [patch]}", want: true},
		"reading everything":           {rule: "{apiGroups: ['*'], resources: ['*'], verbs: [get]}"},
		"impersonating":                {rule: impersonate, want: true},
		"impersonating in a namespace": {rule: impersonate, namespace: "shop"},
		"binding any role":             {rule: "{apiGroups: ['*'], resources: [clusterroles], verbs: [bind]}", want: true},
		"binding one role":             {rule: "{apiGroups: ['*'], resources: [clusterroles], verbs: [bind], resourceNames: [a]}"},
		"binding itself":               {rule: "{apiGroups: ['*'], resources: [clusterroles], verbs: [bind], resourceNames: [r]}"},
		"binding an admin role":        {rule: fmt.Sprintf(onAdmin, "bind"), want: true},
		"binding it in a namespace":    {rule: fmt.Sprintf(onAdmin, "bind"), namespace: "shop", want: true},
		"escalating it":                {rule: fmt.Sprintf(onAdmin, "escalate"), want: true},
		"escalating it in a namespace": {rule: fmt.Sprintf(onAdmin, "escalate"), namespace: "shop"},
		"reading it":                   {rule: fmt.Sprintf(onAdmin, "get")},
	} {
		lookups := lookupsIn(t, "{kind: ClusterRole, metadata: {name: r}, rules: ["+c.rule+"]}")
		binding := fixture.Fields(t, "roleRef: {kind: ClusterRole, name: r}")
		if got := lookups.GrantsAdmin(report.Resource{Namespace: c.namespace}, binding); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
