package faulttest

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

func (w *world) testScope(t *testing.T) {
	shop := []string{"shop/web", "shop/api", "shop/cache"}
	for _, c := range []struct {
		args     string
		releases []string
		scope    string
	}{
		{"-A", allReleases, ""},
		{"-n shop", shop, "namespaces=shop"},
		{"-n shop -n ops", append([]string{"ops/agent"}, shop...), "namespaces=ops,shop"},
		{"-n flux-system", []string{"flux-system/remote"}, "namespaces=flux-system"},
		{"--exclude-namespace shop", without(allReleases, shop...), "excludeNamespaces=shop"},
		{"--exclude-namespace flux-system", without(allReleases, "flux-system/remote"), "excludeNamespaces=flux-system"},
		{
			"--exclude-release web --exclude-release remote", without(allReleases, "shop/web", "flux-system/remote"),
			"excludeReleases=remote,web",
		},
		{"-l tier=back", []string{"shop/api", "payments/ledger"}, "selector=tier=back"},
		{"-l tier,tier!=back", []string{"shop/web"}, "selector=tier,tier!=back"},
		{"-l tier=back -n shop", []string{"shop/api"}, "namespaces=shop selector=tier=back"},
		{"web agent", []string{"shop/web", "ops/agent"}, "releases=agent,web"},
		{"remote", []string{"flux-system/remote"}, "releases=remote"},
		{"cache -n shop", []string{"shop/cache"}, "namespaces=shop releases=cache"},
	} {
		t.Run(c.args, func(t *testing.T) {
			t.Parallel()
			r := scan(t, exitClean, w.Reader, append(strings.Fields(c.args), "--fail-on", "none")...)
			expect.SameItems(t, "releases", releases(r), c.releases...)
			expect.SameItems(t, "findings", findings(r), driftOf(c.releases)...)
			expect.SameItems(t, "scope", filters(r.Clusters[0].Scope), strings.Fields(c.scope)...)
		})
	}

	t.Run("objects of a release that is stored elsewhere", func(t *testing.T) {
		result := testcluster.Scan(t, w.Reader, "-n", "apps")
		r := reportOf(t, exitIncomplete, result)
		expect.Contains(t, notes(report.TopicStoredElsewhere, r), "apps/remote", "flux-system")
		expect.Contains(t, result.Stderr, "flux-system")
	})

	t.Run("a release that is not there", func(t *testing.T) {
		wantFailure(t, testcluster.Scan(t, w.Reader, "web", "wbe"), `"wbe"`, "driftscan scan -o json")
		wantFailure(t, testcluster.Scan(t, w.Reader, "web", "-n", "ops"), `"web"`)
	})

	t.Run("a namespace that is not there", func(t *testing.T) {
		result := testcluster.Scan(t, w.Reader, "-n", "nowhere")
		expect.SameItems(t, "releases", releases(reportOf(t, exitIncomplete, result)))
		expect.Contains(t, result.Stderr, "warning: found no Helm release")
	})
}

// driftOf returns the part of allDrift that belongs to some releases.
func driftOf(releases []string) []string {
	var drift []string
	for _, release := range releases {
		for _, finding := range allDrift {
			if strings.HasPrefix(finding, release+" ") {
				drift = append(drift, finding)
			}
		}
	}
	return drift
}

// filters describes each filter of a scope that is in force, as NAME=VALUES.
func filters(s report.Scope) []string {
	var inForce []string
	for name, values := range map[string][]string{
		"namespaces": s.Namespaces, "excludeNamespaces": s.ExcludeNamespaces, "releases": s.Releases,
		"excludeReleases": s.ExcludeReleases, "selector": {s.Selector},
	} {
		if value := strings.Join(values, ","); value != "" {
			inForce = append(inForce, name+"="+value)
		}
	}
	return inForce
}

// outsideNamespaces matches what a scan of one namespace may ask of the whole cluster: what the server has, the kinds
// without a namespace, the RoleBindings, which can lend a release's account rights from anywhere, and the Applications and
// HelmReleases, which can deploy from anywhere.
var outsideNamespaces = regexp.MustCompile(`^/version$|^/api/v1/namespaces/kube-system$` +
	`|^/apis(/(keda\.sh|gateway\.networking\.k8s\.io|route\.openshift\.io|argoproj\.io)(/v\w+)?)?$` +
	`|^/apis/(argoproj\.io/v1alpha1/applications|helm\.toolkit\.fluxcd\.io/v2/helmreleases)\?` +
	`|/v1/(clusterroles|clusterrolebindings|rolebindings|\w+webhookconfigurations)\?`)

// testCostOfOneRelease checks that a scan of one release sends the same requests, however large the cluster is.
func (w *world) testCostOfOneRelease(t *testing.T) {
	requests := func(name string, args ...string) []string {
		expect.SameItems(t, "findings", findings(scan(t, exitDrift, w.User(t, name, everywhere(readAllBut())), args...)),
			webImage)
		// The size of a page follows how quickly the server has answered.
		pageSize := regexp.MustCompile(`limit=\d+`)
		return describeEach(w.Requests(t, name), func(r testcluster.Request) string { return pageSize.ReplaceAllString(r.URI, "limit") })
	}

	inNamespace := requests("small-1", "web", "-n", "shop")
	anywhere := requests("small-2", "web")
	for _, uri := range inNamespace {
		if !strings.Contains(uri, "/namespaces/shop/") && !outsideNamespaces.MatchString(uri) {
			t.Errorf("a scan in namespace shop asked for %s", uri)
		}
	}

	for _, uri := range anywhere {
		if !strings.Contains(uri, "/namespaces/shop/") && !outsideNamespaces.MatchString(uri) &&
			!strings.Contains(uri, "name+in+%28web%29") {
			t.Errorf("a scan of release web asked for %s", uri)
		}
	}

	// More than a page of records, and of objects of a kind that web has.
	w.Kubectl(t, "create", "namespace", "crowd")
	for i := range 510 {
		name := fmt.Sprintf("other-%d", i)
		if i < 60 {
			w.storeRecord(t, "crowd", name, pack(t, recordJSON(t, "crowd", name, configMap(name))))
		}
		_, err := w.Client.CoreV1().ConfigMaps("crowd").Create(t.Context(), &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"app.kubernetes.io/managed-by": "Helm"}},
		}, metav1.CreateOptions{})
		must(t, err)
	}

	expect.SameItems(t, "requests with -n", requests("large-1", "web", "-n", "shop"), inNamespace...)
	expect.SameItems(t, "requests without -n", requests("large-2", "web"), anywhere...)
}
