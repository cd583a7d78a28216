package sweep

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/rules"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

const service = "{apiVersion: v1, kind: Service, metadata: {name: web}}"

// putUnmarked stores objects that belong to no release.
func putUnmarked(t *testing.T, server *fixture.Server, documents ...string) {
	t.Helper()
	for _, document := range documents {
		server.Put(&unstructured.Unstructured{Object: fixture.Fields(t, document)})
	}
}

// bindGroup stores a ClusterRole with one rule, and a binding of the same name that grants it to a group.
func bindGroup(t *testing.T, server *fixture.Server, name, group, rule string) {
	t.Helper()
	const head = "{apiVersion: rbac.authorization.k8s.io/v1, metadata: {name: %[1]q}, "
	putUnmarked(t, server,
		fmt.Sprintf(head+"kind: ClusterRole, rules: [%[2]s]}", name, rule),
		fmt.Sprintf(head+"kind: ClusterRoleBinding, roleRef: {kind: ClusterRole, name: %[1]q}, subjects: [{kind: Group, name: %[2]q}]}", name, group))
}

// route returns an HTTPRoute in a namespace, to the Service of the release in namespace a.
func route(namespace string) string {
	return "{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: route, namespace: " + namespace + "}, " +
		"spec: {parentRefs: [{name: edge}], rules: [{backendRefs: [{name: web, namespace: a}]}]}}"
}

// emptyGrant makes the server serve ReferenceGrants, and allows nothing.
const emptyGrant = "{apiVersion: gateway.networking.k8s.io/v1beta1, kind: ReferenceGrant, metadata: {name: g, namespace: a}}"

func hasNoteOnContents(r *report.Report) bool {
	return slices.ContainsFunc(r.Clusters[0].Scope.Notes, func(n report.Note) bool { return n.Topic == report.TopicContents })
}

func TestAGroupOfAllAccountsIsAttachedByWhatItsRoleAllows(t *testing.T) {
	const accounts, everyone = "system:serviceaccounts", "system:authenticated"
	const uses = "{verbs: [use], apiGroups: [security.openshift.io], resources: [securitycontextconstraints], resourceNames: "
	for _, c := range []struct {
		group, rule string
		isAttached  bool
	}{
		{accounts, "{verbs: [get], nonResourceURLs: ['*']}", false},
		{accounts, "{verbs: [get], apiGroups: ['', image.openshift.io], resources: [imagestreams/layers]}", false},
		{accounts, "{verbs: [delete], apiGroups: [example.test], resources: [things]}", true},
		{accounts, "{verbs: [get], apiGroups: [example.test], resources: [secrets]}", false},
		{accounts, "{verbs: [watch], apiGroups: ['*'], resources: ['*']}", true},
		{everyone, "{verbs: [create], apiGroups: [authorization.k8s.io], resources: [selfsubjectaccessreviews]}", false},
		{everyone, "{verbs: [create], apiGroups: ['', build.openshift.io], resources: [builds/docker]}", false},
		{everyone, "{verbs: [create], apiGroups: [''], resources: [pods/exec]}", true},
		{everyone, "{verbs: [patch], apiGroups: [apps], resources: [deployments]}", true},
		{everyone, "{verbs: [get], apiGroups: [''], resources: [secrets]}", true},
		{everyone, uses + "[restricted]}", false},
		{everyone, uses + "[restricted-v2, restricted-v3]}", false},
		{everyone, uses + "[restricted-v2, anyuid]}", true},
		{everyone, uses + "[]}", true},
		{"system:unauthenticated", "{verbs: ['*'], apiGroups: ['*'], resources: ['*']}", false},
	} {
		t.Run(c.group+" "+c.rule, func(t *testing.T) {
			server := fixture.NewServer(t)
			install(t, server, "a", fmt.Sprintf(account, "one"), fmt.Sprintf(account, "two"))
			install(t, server, "b", configMap("c", "1"))
			bindGroup(t, server, "binding", c.group, c.rule)

			if c.isAttached {
				want(t, scan(t, server), "a attached binding", "b in-sync")
			} else {
				want(t, scan(t, server), "a in-sync", "b in-sync")
			}
		})
	}
}

func TestARoleThatIsWithheldCountsUnlessItIsAUsualOne(t *testing.T) {
	const reads = "{verbs: [get], apiGroups: [''], resources: [pods]}"
	server := fixture.NewServer(t)
	install(t, server, "a", fmt.Sprintf(account, "one"))
	refuse(t, server, http.StatusForbidden, asksFor("/clusterroles"))

	bindGroup(t, server, "system:image-puller", "system:serviceaccounts:a", reads)
	bindGroup(t, server, "system:basic-user", "system:authenticated", reads)
	bindGroup(t, server, "system:openshift:discovery", "system:authenticated", reads)
	bindGroup(t, server, "system:openshift:scc:restricted-v2", "system:authenticated", reads)
	want(t, scan(t, server), "a in-sync")

	bindGroup(t, server, "other", "system:serviceaccounts:a", reads)
	want(t, scan(t, server), "a attached other")

	bindGroup(t, server, "system:openshift:scc:anyuid", "system:authenticated", reads)
	want(t, scan(t, server), "a attached other", "a attached system:openshift:scc:anyuid")
}

func TestALookUpOfAnEffectThatFailsIsAnErrorAndOneThatIsForbiddenANote(t *testing.T) {
	const plainSecret = "{apiVersion: v1, kind: Secret, type: Opaque, " +
		"metadata: {name: plain, namespace: a, annotations: {kubernetes.io/service-account.name: one}}}"
	isLookUp := func(r *http.Request) bool {
		return asksFor("/referencegrants")(r) || strings.HasPrefix(r.URL.Query().Get("fieldSelector"), "type=")
	}

	for status, lines := range map[int][]string{
		http.StatusOK:         {"a in-sync"},
		http.StatusForbidden:  {"a attached route", "a attached plain"},
		http.StatusBadRequest: {"a incomplete", "a error unavailable", "a error unavailable"},
	} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			server := fixture.NewServer(t)
			install(t, server, "a", service, fmt.Sprintf(account, "one"))
			putUnmarked(t, server, route("b"), emptyGrant, plainSecret)
			if status != http.StatusOK {
				refuse(t, server, status, isLookUp)
			}

			r := scan(t, server, "a")
			want(t, r, lines...)
			if hasNoteOnContents(r) != (status == http.StatusForbidden) {
				t.Errorf("got the notes %+v", r.Clusters[0].Scope.Notes)
			}
		})
	}
}

func TestARouteFromAfarHasNoEffectWhereGrantsAreNotServed(t *testing.T) {
	server := fixture.NewServer(t)
	install(t, server, "a", service)
	putUnmarked(t, server, route("b"))
	want(t, scan(t, server), "a in-sync")
}

func TestEffectsAreLookedUpOnlyWhenNeeded(t *testing.T) {
	server := fixture.NewServer(t)
	install(t, server, "a", service, fmt.Sprintf(account, "one"))
	putUnmarked(t, server, route("a"), emptyGrant)
	want(t, scan(t, server), "a attached route")

	discovered := map[string]bool{}
	for _, uri := range server.Requests() {
		if strings.Contains(uri, "referencegrants") || strings.Contains(uri, "fieldSelector=type") || discovered[uri] {
			t.Errorf("asked for %s", uri)
		}
		discovered[uri] = !strings.Contains(uri, "?")
	}
}

func TestReleasesThatFareAlikeShareAnAttachedObjectsFinding(t *testing.T) {
	server := fixture.NewServer(t)
	for _, namespace := range []string{"a", "b", "c", "d", "e"} {
		install(t, server, namespace, fmt.Sprintf(account, "one"))
	}
	bindGroup(t, server, "binding", "system:serviceaccounts", "{verbs: [get], apiGroups: [''], resources: [secrets]}")

	set, err := rules.Parse("rules.yaml", []byte(`
ignore: [{namespace: a, type: attached, reason: wanted}]
severity: [{namespace: d, type: attached, severity: info, reason: known}]
`))
	if err != nil {
		t.Fatal(err)
	}
	r := scanWith(t, server, func(c *Config) { c.Rules = set })

	want(t, r, "a in-sync", "b attached binding", "d in-sync", "d attached binding (info)")
	if got := len(r.Findings[0].Releases); got != 3 || len(r.Accepted()) != 1 || r.Summary.Ignored != 1 {
		t.Errorf("the finding lists %d releases; accepted are %+v, and the summary is %+v", got, r.Accepted(), r.Summary)
	}
}

func TestTheIndexSelectsWhatTryingEveryWorkloadWould(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	one := func(of ...string) string { return of[random.IntN(len(of))] }
	releases := outcomes{}
	for i := range 60 {
		o := &outcome{Release: &declared.Release{Entry: report.Release{Name: fmt.Sprint(i)}}}
		podLabels := labels.Set{one("a", "b"): one("x", "y", ""), one("b", "c"): one("x", "z")}
		o.workloads = []workload{{resource: report.Resource{Namespace: one("n", "m"), Name: fmt.Sprint(i)}, podLabels: podLabels}}
		releases[o.Entry.Ref()] = o
	}
	index := newReleaseIndex(report.Scope{}, releases)

	for range 200 {
		term := func() string {
			return one("a", "b", "c") + one("=x", "=", "!=y", "", " in (x)", " in (x,y)", " notin (z)")
		}
		selector, err := labels.Parse(term() + "," + term())
		if err != nil {
			t.Fatal(err)
		}
		var got, want []string
		for _, found := range index.selected("n", selector) {
			got = append(got, found.Resource.Name)
		}
		for _, o := range index.all {
			if w := o.workloads[0]; w.resource.Namespace == "n" && selector.Matches(w.podLabels) {
				want = append(want, w.resource.Name)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s selects %v, not %v", selector, got, want)
		}
	}
}
