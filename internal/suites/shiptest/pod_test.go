package shiptest

import (
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

func testPodSettings(t *testing.T, cluster *testcluster.Cluster) {
	digest := "sha256:" + strings.Repeat("0a", 32)
	r := install(t, cluster, testcluster.Helm4, "placed", `
logFormat: json
image: {tag: unused, digest: "`+digest+`"}
serviceAccount: {existingName: auditor}
priorityClassName: nightly
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms: [{matchExpressions: [{key: batch, operator: Exists}]}]
`)
	cluster.Kubectl(t, "create", "priorityclass", "nightly", "--value", "7")
	cluster.Kubectl(t, "-n", r.namespace, "create", "serviceaccount", "auditor")

	_, pods := r.startJob(t, "driftscan")
	spec := pods[0].Spec
	hasIdentity := spec.Containers[0].Image == "driftscan@"+digest && spec.ServiceAccountName == "auditor"
	hasPlacement := *spec.Priority == 7 && spec.Affinity != nil && spec.Affinity.NodeAffinity != nil
	if !hasIdentity || !hasPlacement {
		t.Errorf("the pod lacks a setting: %+v", spec)
	}

	wantDrift(t, wantExit(t, r.run(t, pods[0]), 2).Report(t), shopDrift, billingDrift)
	if own := cluster.Kubectl(t, "-n", r.namespace, "get", "serviceaccount", "driftscan", "--ignore-not-found"); own != "" {
		t.Errorf("the chart made a ServiceAccount all the same:\n%s", own)
	}
}
