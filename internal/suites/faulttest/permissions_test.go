package faulttest

import (
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// scannedResources is all that a scan of the shared cluster reads.
var scannedResources = []string{
	"secrets", "configmaps", "services", "serviceaccounts", "persistentvolumeclaims", "deployments", "statefulsets",
	"daemonsets", "jobs", "cronjobs", "ingresses", "networkpolicies", "poddisruptionbudgets", "roles", "rolebindings",
	"clusterroles", "clusterrolebindings", "mutatingwebhookconfigurations", "validatingwebhookconfigurations",
	"horizontalpodautoscalers", "widgets",
}

func allow(verbs string, resources ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{Verbs: strings.Fields(verbs), APIGroups: []string{"*"}, Resources: resources}
}

func readAllBut(resources ...string) rbacv1.PolicyRule {
	return allow("get list", without(scannedResources, resources...)...)
}

func everywhere(rules ...rbacv1.PolicyRule) testcluster.Grant {
	return testcluster.Grant{Rules: rules}
}

func within(namespace string, rules ...rbacv1.PolicyRule) testcluster.Grant {
	return testcluster.Grant{Namespace: namespace, Rules: rules}
}

// testPermissions scans as users who each lack some right. The report must say what to grant.
func (w *world) testPermissions(t *testing.T) {
	t.Run("one kind forbidden", func(t *testing.T) {
		r := scan(t, exitIncomplete, w.User(t, "no-policies", everywhere(readAllBut("networkpolicies"))))
		expect.SameItems(t, "errors", errorLines(r), "forbidden payments/ledger NetworkPolicy/ledger")
		expect.Contains(t, errorText(r), "grant get on networkpolicies.networking.k8s.io")
		expect.SameItems(t, "findings", findings(r), without(allDrift, ledgerPolicy)...)
		expect.SameItems(t, "incomplete", releasesIn(report.Incomplete, r), "payments/ledger")
	})

	t.Run("confined to namespaces", func(t *testing.T) {
		user := w.User(t, "tenant", within("shop", readAllBut()), within("payments", readAllBut()),
			within("apps", readAllBut()))
		r := scan(t, exitDrift, user, "-n", "shop", "-n", "payments")
		expect.SameItems(t, "findings", findings(r), webImage, ledgerPolicy, ledgerSecret, widgetSize)
		expect.Contains(t, notes(report.TopicUnlisted, r), "ClusterRole", "grant list on")

		wantFailure(t, testcluster.Scan(t, user), "grant list on secrets", "-n")
		wantFailure(t, testcluster.Scan(t, user, "-n", "ops"), "namespace ops", "grant list on secrets")

		r = scan(t, exitIncomplete, user, "-n", "shop", "-n", "ops")
		expect.SameItems(t, "findings", findings(r), webImage)
		expect.SameItems(t, "errors", errorLines(r), "forbidden")
		expect.Contains(t, errorText(r), "namespace ops", "grant list on secrets")

		r = scan(t, exitIncomplete, user, "-n", "apps")
		expect.Contains(t, notes(report.TopicStoredElsewhere, r), "apps/remote", "may be elsewhere")
	})

	t.Run("confined, with an object outside any namespace", func(t *testing.T) {
		r := scan(t, exitIncomplete, w.User(t, "operator", within("ops", readAllBut())), "-n", "ops")
		expect.SameItems(t, "errors", errorLines(r), "forbidden ops/agent ClusterRole/agent")
		expect.SameItems(t, "findings", findings(r), agentLeftover)
	})

	t.Run("get without list", func(t *testing.T) {
		r := scan(t, exitDrift, w.User(t, "getter", everywhere(allow("get", "*"), allow("list", "secrets", "configmaps"))))
		expect.SameItems(t, "findings", findings(r), allDrift...)
		expect.Contains(t, notes(report.TopicUnlisted, r), "Deployment", "grant list on", "deployments.apps")
	})

	t.Run("list without get", func(t *testing.T) {
		user := w.User(t, "lister", everywhere(allow("list", "*")))
		wantSameReport(t, scan(t, exitDrift, user), w.undisturbed)
		expect.SameItems(t, "findings of one release", findings(scan(t, exitDrift, user, "web", "-n", "shop")), webImage)
	})

	t.Run("ConfigMap records forbidden", func(t *testing.T) {
		user := w.User(t, "no-configmaps", everywhere(readAllBut("configmaps"), allow("get", "configmaps")))
		r := scan(t, exitDrift, user)
		expect.SameItems(t, "releases", releases(r), without(allReleases, "ops/agent")...)
		// Without its record the objects of agent look abandoned, and are not.
		expect.SameItems(t, "findings", findings(r), without(allDrift, agentLeftover)...)
		expect.Contains(t, notes(report.TopicRecords, r), "grant list on configmaps")
		if storage := r.Clusters[0].Scope.Storage; !slices.Equal(storage, []report.Storage{report.StorageSecret}) {
			t.Errorf("storage = %v", storage)
		}

		r = reportOf(t, exitIncomplete, scanWith(t, []string{"HELM_DRIVER=configmap"}, user))
		expect.Contains(t, errorText(r), "grant list on configmaps")
	})

	t.Run("Secret records forbidden", func(t *testing.T) {
		user := w.User(t, "no-secrets", everywhere(readAllBut("secrets")))
		r := scan(t, exitIncomplete, user)
		expect.SameItems(t, "findings", findings(r), agentLeftover)
		expect.Contains(t, errorText(r), "grant list on secrets")

		r = reportOf(t, exitDrift, scanWith(t, []string{"HELM_DRIVER=configmap"}, user))
		expect.Contains(t, notes(report.TopicRecords, r), "grant list on secrets")
	})

	t.Run("autoscalers forbidden", func(t *testing.T) {
		r := scan(t, exitDrift, w.User(t, "no-autoscalers",
			everywhere(readAllBut("horizontalpodautoscalers"), allow("get", "*"))))
		expect.SameItems(t, "findings", findings(r), allDrift...)
		expect.Contains(t, notes(report.TopicAutoscalers, r), "grant list on horizontalpodautoscalers.autoscaling")
	})

	t.Run("the search for unlisted objects forbidden", func(t *testing.T) {
		r := scan(t, exitDrift, w.User(t, "no-jobs", everywhere(readAllBut("jobs", "cronjobs"))))
		expect.SameItems(t, "findings", findings(r), allDrift...)
		expect.Contains(t, notes(report.TopicUnlisted, r), "grant list on cronjobs.batch, jobs.batch")
	})

	t.Run("no records readable", func(t *testing.T) {
		wantFailure(t, testcluster.Scan(t, w.User(t, "no-records", everywhere(readAllBut("secrets", "configmaps")))),
			"grant list on secrets")
	})
}

// testReadOnly checks in the API server's own audit log that every scan so far only read, and so does one by a user who
// may do anything.
func (w *world) testReadOnly(t *testing.T) {
	testcluster.Scan(t, w.User(t, "almighty", everywhere(allow("*", "*"))), "-n", "shop,payments,ops").Report(t)
	for _, user := range []string{"almighty", "reader"} {
		verbs := describeEach(w.Requests(t, user), func(r testcluster.Request) string { return r.Verb })
		slices.Sort(verbs)
		expect.SameItems(t, "verbs of "+user, slices.Compact(verbs), "get", "list")
	}
}
