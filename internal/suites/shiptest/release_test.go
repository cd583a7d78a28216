package shiptest

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// release is the chart, installed as "driftscan" in a namespace of its own that enforces the restricted level.
type release struct {
	node
	namespace string
}

// install creates the namespace, and installs the chart there with the given values.
func install(t *testing.T, cluster *testcluster.Cluster, helm testcluster.Helm, namespace, values string) release {
	t.Helper()
	_, err := cluster.Client.CoreV1().Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: namespace, Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}, metav1.CreateOptions{})
	must(t, err)
	r := release{node: node{Cluster: cluster, disk: t.TempDir()}, namespace: namespace}
	r.upgrade(t, helm, values)
	return r
}

// upgrade installs or upgrades the chart, with the given values and no earlier ones.
func (r release) upgrade(t *testing.T, helm testcluster.Helm, values string) {
	t.Helper()
	// A schedule that all but never comes, so that only the test starts Jobs.
	r.Helm(t, helm, "upgrade", "--install", "driftscan", inRepository(t, "deploy/chart"), "--namespace", r.namespace,
		"--set", "schedule=0 0 29 2 *,fleet.merge.schedule=0 0 29 2 *",
		"--values", write(t, filepath.Join(t.TempDir(), "values.yaml"), values))
}

// startJob makes a Job from a CronJob. It returns the Job's name, and its pods in the order of their indexes. The real Job
// controller makes those, so they have passed admission.
func (r release) startJob(t *testing.T, cronJob string) (job string, pods []corev1.Pod) {
	t.Helper()
	batch := r.Client.BatchV1()
	from, err := batch.CronJobs(r.namespace).Get(t.Context(), cronJob, metav1.GetOptions{})
	must(t, err)
	created, err := batch.Jobs(r.namespace).Create(t.Context(), &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "night-"}, Spec: from.Spec.JobTemplate.Spec,
	}, metav1.CreateOptions{})
	must(t, err)
	eventually(t, "the Job has its pods", func() bool {
		pods = r.pods(t, created.Name)
		return len(pods) == int(*created.Spec.Parallelism)
	})
	return created.Name, pods
}

// runCronJob runs a CronJob that has one pod, as its schedule would.
func (r release) runCronJob(t *testing.T, cronJob string) testcluster.Result {
	t.Helper()
	_, pods := r.startJob(t, cronJob)
	return r.run(t, pods[0])
}

// awaitPod waits for the one pod of a Job, and returns it.
func (r release) awaitPod(t *testing.T, job string) corev1.Pod {
	t.Helper()
	eventually(t, "the Job has its pod", func() bool { return len(r.pods(t, job)) > 0 })
	return r.pods(t, job)[0]
}

// pods returns a Job's pods, by name.
func (r release) pods(t *testing.T, job string) []corev1.Pod {
	list, err := r.Client.CoreV1().Pods(r.namespace).List(t.Context(),
		metav1.ListOptions{LabelSelector: batchv1.JobNameLabel + "=" + job})
	must(t, err)
	slices.SortFunc(list.Items, func(a, b corev1.Pod) int { return strings.Compare(a.Name, b.Name) })
	return list.Items
}

// reportExit tells the API server, as a kubelet would, that a pod's container has ended.
func (r release) reportExit(t *testing.T, pod corev1.Pod, code int32, conditions ...corev1.PodCondition) {
	t.Helper()
	pods := r.Client.CoreV1().Pods(r.namespace)
	current, err := pods.Get(t.Context(), pod.Name, metav1.GetOptions{})
	must(t, err)

	current.Status.Conditions = append(current.Status.Conditions, conditions...)
	current.Status.Phase = corev1.PodFailed
	if code == 0 {
		current.Status.Phase = corev1.PodSucceeded
	}

	// Long ago, so that a retry would not wait for its back-off.
	ended := &corev1.ContainerStateTerminated{ExitCode: code, FinishedAt: metav1.NewTime(time.Now().Add(-time.Hour))}
	current.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: pod.Spec.Containers[0].Name,
		State: corev1.ContainerState{Terminated: ended}}}
	_, err = pods.UpdateStatus(t.Context(), current, metav1.UpdateOptions{})
	must(t, err)
}

func (r release) status(t *testing.T, job string) batchv1.JobStatus {
	found, err := r.Client.BatchV1().Jobs(r.namespace).Get(t.Context(), job, metav1.GetOptions{})
	must(t, err)
	return found.Status
}

func (r release) awaitFailure(t *testing.T, job string) {
	t.Helper()
	eventually(t, "the Job has failed", func() bool {
		return slices.ContainsFunc(r.status(t, job).Conditions,
			func(c batchv1.JobCondition) bool { return c.Type == batchv1.JobFailed })
	})
}

// savedReport reads the report on the volume.
func (r release) savedReport(t *testing.T) *report.Report {
	t.Helper()
	return testcluster.Result{Stdout: read(t, filepath.Join(r.disk, "drift.json"))}.Report(t)
}

// wantInSync checks that a report has the chart's own release as in sync.
func (r release) wantInSync(t *testing.T, scanned *report.Report) {
	t.Helper()
	if !slices.ContainsFunc(scanned.Releases, func(found report.Release) bool {
		return found.Namespace == r.namespace && found.Name == "driftscan" && found.State == "in-sync"
	}) {
		t.Errorf("the chart's own release is not in sync: %+v", scanned.Releases)
	}
}
