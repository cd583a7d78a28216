package fleettest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage"
	"helm.sh/helm/v3/pkg/storage/driver"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// editedImage begins the image that a person has given a workload.
const editedImage = "images.test/edited:"

// fleet is a cluster that one deployer has filled with releases.
type fleet struct {
	*testcluster.Cluster
	deployer report.Deployer
	apps     []app
	// dir holds the charts and the other inputs. Commands run in it.
	dir string
	// admin writes for the deployer, and alice makes the edits.
	admin, alice dynamic.Interface
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFleet(t testing.TB, deployer report.Deployer, size int) *fleet {
	f := &fleet{deployer: deployer, apps: drawApps(size)}
	f.fill(t)
	return f
}

// fill starts a cluster, deploys the releases, and edits them.
func (f *fleet) fill(t testing.TB) {
	f.Cluster, f.dir = testcluster.Start(t), t.TempDir()
	config, err := clientcmd.BuildConfigFromFlags("", strings.TrimPrefix(f.People(t, "alice")[0], "ALICE="))
	must(t, err)
	config.QPS, config.UserAgent = -1, "kubectl/v1.34.3"
	f.admin, f.alice = dynamic.NewForConfigOrDie(f.Config), dynamic.NewForConfigOrDie(config)

	if f.deployer != report.Helm {
		f.Kubectl(t, "apply", "-f", "testdata/definitions.yaml", "-l", "deployer="+string(f.deployer))
		f.Kubectl(t, "wait", "--for", "condition=established", "crd", "--all")
	}
	for chart := range chartCount {
		must(t, os.CopyFS(filepath.Join(f.dir, chartFolder(chart)), os.DirFS("testdata/chart")))
		f.write(t, chartFolder(chart)+"/README.md", drawManual(chart))
	}
	for _, namespace := range namespacesOf(f.apps) {
		must(t, create(t.Context(), f.admin, "kubectl-create", object("{apiVersion: v1, kind: Namespace, metadata: {name: %s}}", namespace)))
	}

	for _, step := range []func(context.Context, app) error{f.deploy, f.edit} {
		group, ctx := errgroup.WithContext(t.Context())
		group.SetLimit(4)
		for _, a := range f.apps {
			group.Go(func() error { return step(ctx, a) })
		}
		must(t, group.Wait())
	}
}

func chartFolder(chart int) string { return fmt.Sprint("./charts/", chart) }

func namespacesOf(apps []app) []string {
	names := map[string]bool{}
	for _, a := range apps {
		names[a.Namespace] = true
	}
	return slices.Sorted(maps.Keys(names))
}

func (f *fleet) write(t testing.TB, name string, content []byte) {
	path := filepath.Join(f.dir, name)
	must(t, cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600)))
}

func encode(value any) []byte {
	encoded, _ := json.Marshal(value) // the values here are all JSON
	return encoded
}

// object reads YAML. If that is broken, the server refuses what is left of it.
func object(format string, args ...any) *unstructured.Unstructured {
	var o unstructured.Unstructured
	_ = yaml.Unmarshal(fmt.Appendf(nil, format, args...), &o)
	return &o
}

func resourceOf(client dynamic.Interface, kind schema.GroupVersionKind, namespace string) dynamic.ResourceInterface {
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	return client.Resource(resource).Namespace(namespace)
}

func create(ctx context.Context, client dynamic.Interface, manager string, o *unstructured.Unstructured) error {
	_, err := resourceOf(client, o.GroupVersionKind(), o.GetNamespace()).Create(ctx, o, metav1.CreateOptions{FieldManager: manager})
	return err
}

// deploy writes what the deployer would for a release. Helm's SDK renders it and stores its records. The deployers' own
// programs would take minutes for a fleet, and other suites test against those.
func (f *fleet) deploy(ctx context.Context, a app) error {
	rendered, err := f.render(ctx, a)
	if err != nil {
		return err
	}

	manager := map[report.Deployer]string{report.Helm: "helm", report.Flux: "helm-controller", report.ArgoCD: "argocd-controller"}[f.deployer]
	var inventory []map[string]string
	for _, document := range strings.Split(rendered.Manifest, "---\n")[1:] {
		o := object("%s", document)
		o.SetNamespace(a.Namespace)
		kind := o.GroupVersionKind()
		inventory = append(inventory, map[string]string{
			"group": kind.Group, "version": kind.Version, "kind": kind.Kind, "namespace": a.Namespace, "name": o.GetName(), "status": "Synced",
		})

		marks := map[string]string{"meta.helm.sh/release-name": a.Name, "meta.helm.sh/release-namespace": a.Namespace}
		if f.deployer == report.ArgoCD {
			marks = map[string]string{"argocd.argoproj.io/tracking-id": fmt.Sprintf("%s:%s/%s:%s/%s", a.Name, kind.Group, kind.Kind, a.Namespace, o.GetName())}
			o.SetAnnotations(marks)
			marks["kubectl.kubernetes.io/last-applied-configuration"] = string(encode(o))
		}
		o.SetAnnotations(marks)
		if err := create(ctx, f.admin, manager, o); err != nil {
			return err
		}
	}

	deployedAt := rendered.Info.LastDeployed.UTC().Format(time.RFC3339)
	switch f.deployer {
	case report.ArgoCD:
		return create(ctx, f.admin, manager, object(application, a.Name, a.Namespace, encode(inventory), deployedAt))
	case report.Flux:
		err = create(ctx, f.admin, "kustomize-controller", object(helmRelease, a.Name, a.Namespace, encode(a.desiredValues()), a.revisions, deployedAt))
	default:
	}
	return cmp.Or(err, f.store(rendered, a.revisions, manager))
}

const application = `
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %[1]s, namespace: default}
spec:
  destination: &destination {namespace: %[2]s, server: "https://kubernetes.default.svc"}
  source: &source {chart: service, repoURL: "https://charts.test", targetRevision: 1.0.0}
status:
  sourceType: Helm
  resources: %[3]s
  sync: {status: Synced, revision: 1.0.0, comparedTo: {destination: *destination, source: *source}}
  operationState:
    {phase: Succeeded, startedAt: %[4]q, finishedAt: %[4]q, syncResult: {revision: 1.0.0, source: *source, resources: %[3]s}}`

const helmRelease = `
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: %[1]s, namespace: %[2]s}
spec:
  chart: {spec: {chart: service, version: 1.0.0, sourceRef: {kind: HelmRepository, name: charts}}}
  values: %[3]s
status:
  storageNamespace: %[2]s
  history: [{name: %[1]s, version: %[4]d, status: deployed, chartName: service, lastDeployed: %[5]q}]`

func (f *fleet) render(ctx context.Context, a app) (*release.Release, error) {
	var values map[string]any
	chart, err := loader.Load(filepath.Join(f.dir, chartFolder(a.chart)))
	if err := cmp.Or(err, json.Unmarshal(encode(a.values("info")), &values)); err != nil {
		return nil, err
	}

	install := action.NewInstall(&action.Configuration{Log: func(string, ...any) {}})
	install.ReleaseName, install.Namespace = a.Name, a.Namespace
	install.ClientOnly, install.DryRun = true, true
	return install.RunWithContext(ctx, chart, values)
}

// store writes a release's records, which differ only in their number and status.
func (f *fleet) store(r *release.Release, revisions int, manager string) error {
	config := rest.CopyConfig(f.Config)
	config.UserAgent = manager
	records := storage.Init(driver.NewSecrets(kubernetes.NewForConfigOrDie(config).CoreV1().Secrets(r.Namespace)))

	for r.Version = 1; r.Version <= revisions; r.Version++ {
		r.SetStatus(release.StatusSuperseded, "Upgrade complete")
		if r.Version == revisions {
			r.Info.Status = release.StatusDeployed
		}
		if err := records.Create(r); err != nil {
			return err
		}
	}
	return nil
}

// edit makes the edits of a release's plan.
func (f *fleet) edit(ctx context.Context, a app) (err error) {
	for i, c := range a.components {
		name := a.Name + "-" + c.name
		of := func(group, kind string) dynamic.ResourceInterface {
			return resourceOf(f.alice, schema.GroupVersionKind{Group: group, Version: "v1", Kind: kind}, a.Namespace)
		}
		replace := func(group, kind, path string, value any) {
			patch := encode([]map[string]any{{"op": "replace", "path": path, "value": value}})
			_, err = of(group, kind).Patch(ctx, name, types.JSONPatchType, patch, metav1.PatchOptions{FieldManager: "kubectl-patch"})
		}

		switch c.edit {
		case imageChanged:
			replace("apps", c.Kind, "/spec/template/spec/containers/0/image", fmt.Sprint(editedImage, i))
		case scaled:
			replace("apps", c.Kind, "/spec/replicas", 9)
		case configChanged:
			replace("", "ConfigMap", "/data/mode", "festive")
		case serviceDeleted:
			err = of("", "Service").Delete(ctx, name, metav1.DeleteOptions{})
		case accountBound:
			err = create(ctx, f.alice, "kubectl-create", object(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding,
				metadata: {name: extra-%[1]s, namespace: %[2]s}, roleRef: {kind: ClusterRole, name: edit},
				subjects: [{kind: ServiceAccount, name: %[1]s}]}`, name, a.Namespace))
		case untouched:
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// wantDrift fails the test unless a report is complete, and has just the given releases and their drift.
func wantDrift(t testing.TB, r *report.Report, apps []app, withDesired bool) {
	t.Helper()
	var got, want []string
	for _, f := range r.Findings {
		got = append(got, describe(f))
	}
	for _, a := range apps {
		want = append(want, a.drift(withDesired)...)
	}

	slices.Sort(got)
	slices.Sort(want)
	if !r.Complete || len(r.Releases) != len(apps) || !slices.Equal(got, want) {
		t.Fatalf("%d releases, where %d are wanted\nerrors %+v\ngot  %q\nwant %q", len(r.Releases), len(apps), r.Errors, got, want)
	}
}
