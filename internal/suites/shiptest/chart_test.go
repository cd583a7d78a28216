package shiptest

import (
	"os"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

// testChart installs the chart with various values, and runs the pods of its Jobs.
func testChart(t *testing.T, cluster *testcluster.Cluster) {
	cluster.StartControllers(t)
	plain := install(t, cluster, testcluster.Helm4, "plain", "")

	t.Run("defaults", func(t *testing.T) { testDefaults(t, plain) })
	t.Run("missing object", func(t *testing.T) { testMissingObject(t, plain) })
	t.Run("pod security", func(t *testing.T) { testPodSecurity(t, plain) })
	t.Run("role", func(t *testing.T) { testRole(t, plain) })
	t.Run("retries", func(t *testing.T) { testRetries(t, plain) })
	t.Run("desired state", func(t *testing.T) { testDesiredState(t, plain) })
	t.Run("namespaces", func(t *testing.T) { testNamespaces(t, cluster) })
	t.Run("pod settings", func(t *testing.T) { testPodSettings(t, cluster) })
	t.Run("nights", func(t *testing.T) { testNights(t, cluster) })
	t.Run("volume", func(t *testing.T) { testVolumeIsKept(t, cluster) })
	t.Run("audit log", func(t *testing.T) { testAuditLogRecipe(t, cluster) })
	t.Run("fleet", func(t *testing.T) { testFleet(t, cluster) })

	// The week comes last, since it leaves drift that the others' scans of the whole cluster would find.
	t.Run("a week", func(t *testing.T) { testWeek(t, cluster) })
}

func testDefaults(t *testing.T, r release) {
	if log := wantExit(t, r.runCronJob(t, "driftscan"), 2).Stdout; !strings.Contains(log, "2 of 3 releases drifted") {
		t.Errorf("the log does not say that two releases drifted:\n%s", log)
	}

	r.upgrade(t, testcluster.Helm4, "logFormat: json")
	scanned := wantExit(t, r.runCronJob(t, "driftscan"), 2).Report(t)
	wantDrift(t, scanned, shopDrift, billingDrift)
	r.wantInSync(t, scanned)
	if cluster := scanned.Clusters[0]; !strings.HasPrefix(cluster.Name, "cluster-") || len(cluster.Scope.Notes) > 0 {
		t.Errorf("want a cluster named after its UID, of which nothing was withheld; got %+v", cluster)
	}
}

// testMissingObject checks that a scan can make sure that a Service is gone, though the role has no get on Services.
func testMissingObject(t *testing.T, r release) {
	r.Install(t, testcluster.Helm3, "lossy", "cache",
		"{apiVersion: v1, kind: Service, metadata: {name: cache}, spec: {clusterIP: None}}")
	defer r.Helm(t, testcluster.Helm3, "-n", "lossy", "uninstall", "cache")
	r.Kubectl(t, "-n", "lossy", "delete", "service", "cache")
	r.upgrade(t, testcluster.Helm4, "{logFormat: json, extraArgs: [cache]}")
	wantDrift(t, wantExit(t, r.runCronJob(t, "driftscan"), 2).Report(t), "lossy/cache")
}

// testPodSecurity checks that the namespace refuses a lax pod. Otherwise it would prove nothing that the chart's are
// admitted.
func testPodSecurity(t *testing.T, r release) {
	_, pods := r.startJob(t, "driftscan")
	lax := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "lax"}, Spec: pods[0].Spec}
	lax.Spec.Containers[0].SecurityContext.Capabilities = nil
	_, err := r.Client.CoreV1().Pods(r.namespace).Create(t.Context(), &lax, metav1.CreateOptions{})
	if err == nil || !strings.Contains(err.Error(), `violates PodSecurity "restricted`) {
		t.Errorf("want a pod that keeps its capabilities refused, got %v", err)
	}
}

// testRole checks that the default role can list everything, and can neither write nor run commands.
func testRole(t *testing.T, r release) {
	r.wantAccess(t, "shop", map[string]bool{
		"list secrets": true, "list deployments.apps": true, "list widgets.example.com": true,
		"watch secrets": false, "create pods": false, "patch deployments.apps": false, "delete secrets": false,
		"get pods/exec": false, "get pods/attach": false, "get pods/portforward": false, "get services/proxy": false,
	})

	r.wantAccess(t, "", map[string]bool{"list secrets": true, "get nodes/proxy": false})
}

// wantAccess asks the API server what the ServiceAccount may do. A question is VERB RESOURCE[.GROUP][/SUBRESOURCE] [NAME].
func (r release) wantAccess(t *testing.T, namespace string, want map[string]bool) {
	t.Helper()
	for question, allowed := range want {
		asked := authorizationv1.ResourceAttributes{Namespace: namespace}
		asked.Verb, asked.Resource, _ = strings.Cut(question, " ")
		asked.Resource, asked.Name, _ = strings.Cut(asked.Resource, " ")
		asked.Resource, asked.Subresource, _ = strings.Cut(asked.Resource, "/")
		asked.Resource, asked.Group, _ = strings.Cut(asked.Resource, ".")

		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User:               "system:serviceaccount:" + r.namespace + ":driftscan",
			ResourceAttributes: &asked,
		}}
		answer, err := r.Client.AuthorizationV1().SubjectAccessReviews().Create(t.Context(), review, metav1.CreateOptions{})
		must(t, err)
		if answer.Status.Allowed != allowed {
			t.Errorf("%s in namespace %q: allowed is %v", question, namespace, !allowed)
		}
	}
}

// testRetries checks that a Job is tried again after exit code 1 and after a drain, and not after 2 or 3.
func testRetries(t *testing.T, r release) {
	for _, code := range []int32{2, 3} {
		job, pods := r.startJob(t, "driftscan")
		r.reportExit(t, pods[0], code)
		r.awaitFailure(t, job)
		if tries := len(r.pods(t, job)); tries != 1 {
			t.Errorf("exit %d led to %d tries", code, tries)
		}
	}

	job, pods := r.startJob(t, "driftscan")
	r.reportExit(t, pods[0], 1)
	eventually(t, "exit 1 is tried again", func() bool { return len(r.pods(t, job)) == 2 })

	drained := corev1.PodCondition{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue}
	job, pods = r.startJob(t, "driftscan")
	r.reportExit(t, pods[0], 3, drained)
	eventually(t, "a drained pod is tried again", func() bool { return len(r.pods(t, job)) == 2 })

	// This one had ended its scan before the signal came.
	job, pods = r.startJob(t, "driftscan")
	r.reportExit(t, pods[0], 2, drained)
	r.awaitFailure(t, job)
}

// testNamespaces checks that the value namespaces confines both the scan and the role.
func testNamespaces(t *testing.T, cluster *testcluster.Cluster) {
	r := install(t, cluster, testcluster.Helm3, "narrow", `
clusterName: "prod: eu"
namespaces: [shop, narrow]
logFormat: json
failOn: high
rbac:
  clusterResources:
  - {apiGroups: [rbac.authorization.k8s.io], resources: [roles]}
`)
	scanned := wantExit(t, r.runCronJob(t, "driftscan"), 0).Report(t)
	wantDrift(t, scanned, shopDrift)
	r.wantInSync(t, scanned)
	if name := scanned.Clusters[0].Name; name != "prod: eu" {
		t.Errorf("the cluster is named %q", name)
	}

	r.wantAccess(t, "billing", map[string]bool{"list secrets": false, "get secrets": false})
	r.wantAccess(t, "", map[string]bool{"list secrets": false, "list nodes": false, "list roles.rbac.authorization.k8s.io": true})
	r.wantAccess(t, "argocd", map[string]bool{
		"list applications.argoproj.io": true, "list helmreleases.helm.toolkit.fluxcd.io": true,
		"get configmaps argocd-cm": true, "get configmaps argocd-rbac-cm": false, "list configmaps": false, "get secrets": false,
	})

	// A binding from outside the namespaces is found.
	r.Kubectl(t, "create", "clusterrolebinding", "back-door", "--clusterrole", "cluster-admin", "--serviceaccount", "narrow:driftscan")
	found := wantExit(t, r.runCronJob(t, "driftscan"), 2).Report(t).Findings[0]
	r.Kubectl(t, "delete", "clusterrolebinding", "back-door")
	if found.Check != "admin-binding-attached" {
		t.Errorf("got %+v", found)
	}

	r.upgrade(t, testcluster.Helm3, "{clusterName: prod, namespaces: [shop, narrow], logFormat: json, rbac: {listBindings: false}}")
	scanned = wantExit(t, r.runCronJob(t, "driftscan"), 2).Report(t)
	wantDrift(t, scanned, shopDrift)
	r.wantInSync(t, scanned)
	r.wantAccess(t, "", map[string]bool{"list clusterroles.rbac.authorization.k8s.io": false})
}

// testNights checks that the volume carries the baseline from one night to the next.
func testNights(t *testing.T, cluster *testcluster.Cluster) {
	r := install(t, cluster, testcluster.Helm3, "nights", `
persistence: {enabled: true, formats: [text, sarif, html, markdown, prometheus, openreports]}
rules:
  ignore:
  - {namespace: billing, field: data.colour, reason: 'set by "finance": {{ weekly }}', expires: 2999-01-01}
`)
	wantExit(t, r.runCronJob(t, "driftscan"), 2)
	wantDrift(t, r.savedReport(t), shopDrift+" new")
	r.wantInSync(t, r.savedReport(t))
	expect.SameItems(t, "files", fileNames(t, r.disk), "drift.json", "drift.txt", "drift.sarif", "drift.html", "drift.md",
		"drift.prom", "openreports.yaml")

	expect.Contains(t, wantExit(t, r.runCronJob(t, "driftscan"), 0).Stdout, "known drift still stands")
	expect.Contains(t, r.Helm(t, testcluster.Helm3, "get", "notes", "driftscan", "-n", r.namespace), "known drift still stands")
	wantDrift(t, r.savedReport(t), shopDrift+" unchanged")

	edit(t, cluster, "shop", "colour", "green")
	defer edit(t, cluster, "shop", "colour", "blue")
	wantExit(t, r.runCronJob(t, "driftscan"), 2)
	wantDrift(t, r.savedReport(t), shopDrift+" unchanged", "shop/web data.colour new")

	t.Run("volume recipe", func(t *testing.T) { testVolumeRecipe(t, r) })
}

// testVolumeIsKept checks that nothing which Helm does deletes the claim, and that a later install takes it again.
func testVolumeIsKept(t *testing.T, cluster *testcluster.Cluster) {
	const enabled = "persistence: {enabled: true}"
	for _, helm := range []testcluster.Helm{testcluster.Helm3, testcluster.Helm4} {
		r := install(t, cluster, helm, "kept-"+string(helm), enabled)
		claim := func() string {
			return r.Kubectl(t, "-n", r.namespace, "get", "pvc", "driftscan", "-o", "jsonpath={.metadata.uid} {.metadata.deletionTimestamp}")
		}
		first := claim()

		for _, values := range []string{"", enabled, "persistence: {enabled: true, existingClaim: driftscan}", enabled} {
			r.upgrade(t, helm, values)
			r.wantInSync(t, testcluster.Scan(t, r.Reader, "-n", r.namespace).Report(t))
		}
		r.Helm(t, helm, "uninstall", "driftscan", "-n", r.namespace)
		r.upgrade(t, helm, enabled)
		if now := claim(); now != first {
			t.Errorf("%s: the claim was %s, and is %s", helm, first, now)
		}
	}
}

// testAuditLogRecipe installs the manual's values for the audit log. The API server's own file shows who may read one: only
// its owner, which on a node is root.
func testAuditLogRecipe(t *testing.T, cluster *testcluster.Cluster) {
	info, err := os.Stat(cluster.AuditLog())
	must(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("the log has the mode %s, so the manual may not need root", info.Mode())
	}

	_, section, _ := strings.Cut(read(t, inRepository(t, "docs/reference/chart.md")), "## The audit log")
	_, values, _ := strings.Cut(section, "```yaml\n")
	values, _, _ = strings.Cut(values, "```")
	r := install(t, cluster, testcluster.Helm4, "audited", "")
	r.Kubectl(t, "label", "namespace", r.namespace, "pod-security.kubernetes.io/enforce=privileged", "--overwrite")
	r.upgrade(t, testcluster.Helm4, values+"logFormat: json")

	_, pods := r.startJob(t, "driftscan")
	if security := pods[0].Spec.SecurityContext; *security.RunAsUser != 0 || *security.RunAsNonRoot {
		t.Errorf("the pod cannot read the log: %+v", security)
	}
	if notes := wantExit(t, r.run(t, pods[0]), 2).Report(t).Clusters[0].Scope.Notes; len(notes) > 0 {
		t.Errorf("got %+v", notes)
	}
}
