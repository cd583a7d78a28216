package fleettest

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

const (
	// model is the name and the namespace of the one release that Helm installs. The fleet's are copies of it.
	model     = "fleet-model"
	revisions = 5
	// One release in driftsOneIn has a changed image.
	driftsOneIn = 10
)

// fleet is a cluster of releases that each have a name and a namespace of their own, so that no two manifests are alike.
type fleet struct {
	*testcluster.Cluster
	size    int
	dynamic dynamic.Interface
	// chart is the folder of the model's.
	chart string
	// documents and record are the model's manifest and the JSON of its record.
	documents []string
	record    string
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFleet(t testing.TB, size int) *fleet {
	f := &fleet{Cluster: testcluster.Start(t), size: size}
	f.dynamic = dynamic.NewForConfigOrDie(f.Config)
	f.installModel(t)

	var copies errgroup.Group
	copies.SetLimit(4)
	for i := range size {
		copies.Go(func() error { return f.addRelease(t, i) })
	}
	must(t, copies.Wait())
	return f
}

// installModel has Helm install the chart, and keeps what it stored.
func (f *fleet) installModel(t testing.TB) {
	chart := t.TempDir()
	f.chart = chart
	must(t, os.CopyFS(chart, os.DirFS("testdata/chart")))
	must(t, os.WriteFile(filepath.Join(chart, "README.md"), manual(), 0o600))
	f.Helm(t, testcluster.Helm3, "install", model, chart, "-n", model, "--create-namespace")

	f.documents = strings.Split(f.Helm(t, testcluster.Helm3, "get", "manifest", model, "-n", model), "---\n")[1:]
	stored, err := f.Client.CoreV1().Secrets(model).Get(t.Context(), "sh.helm.release.v1."+model+".v1", metav1.GetOptions{})
	must(t, err)
	unpacked, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(stored.Data["release"])))
	must(t, err)
	record, err := io.ReadAll(unpacked)
	must(t, err)
	f.record = string(record)

	f.Helm(t, testcluster.Helm3, "uninstall", model, "-n", model)
}

// manual returns a text that brings a record to the mean size among public charts: 70 KB stored, and 360 KB unpacked.
func manual() []byte {
	random := rand.New(rand.NewPCG(1, 1))
	var text bytes.Buffer
	for text.Len() < 255_000 {
		fmt.Fprintf(&text, "| `setting%d.option%d` | Sets that option of the server, and takes effect at once | %d |\n",
			random.IntN(900), random.IntN(900), random.IntN(100_000))
	}
	return text.Bytes()
}

// addRelease writes the objects and the records of one release as Helm 3 would have.
func (f *fleet) addRelease(t testing.TB, index int) error {
	name := fmt.Sprintf("team-%d", index)
	asHelm := metav1.CreateOptions{FieldManager: "helm"}
	core := f.Client.CoreV1()
	if _, err := core.Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, asHelm); err != nil {
		return err
	}

	for _, document := range f.documents {
		o, resource := parse(t, strings.ReplaceAll(document, model, name))
		o.SetLabels(map[string]string{"app.kubernetes.io/name": "service", "app.kubernetes.io/instance": name, "app.kubernetes.io/managed-by": "Helm"})
		o.SetAnnotations(map[string]string{"meta.helm.sh/release-name": name, "meta.helm.sh/release-namespace": name})
		if _, err := f.dynamic.Resource(resource).Namespace(name).Create(t.Context(), o, asHelm); err != nil {
			return err
		}
	}

	// A scan reads no superseded record of such a fleet, so they can share the content of the deployed one.
	content := pack(strings.ReplaceAll(f.record, model, name))
	for revision := 1; revision <= revisions; revision++ {
		if _, err := core.Secrets(name).Create(t.Context(), record(name, revision, content), asHelm); err != nil {
			return err
		}
	}

	if index%driftsOneIn != 0 {
		return nil
	}
	edit := []byte(`[{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "images.test/server:2"}]`)
	_, err := f.Client.AppsV1().Deployments(name).Patch(t.Context(), name, types.JSONPatchType, edit, metav1.PatchOptions{FieldManager: "kubectl-set"})
	return err
}

func parse(t testing.TB, document string) (*unstructured.Unstructured, schema.GroupVersionResource) {
	var o unstructured.Unstructured
	if err := yaml.Unmarshal([]byte(document), &o); err != nil {
		t.Error(err)
	}
	resource, _ := meta.UnsafeGuessKindToResource(o.GroupVersionKind())
	return &o, resource
}

func pack(release string) []byte {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // Helm's level
	_, _ = io.WriteString(writer, release)                          // a buffer takes everything
	_ = writer.Close()
	return base64.StdEncoding.AppendEncode(nil, packed.Bytes())
}

func record(release string, revision int, content []byte) *corev1.Secret {
	status := "superseded"
	if revision == revisions {
		status = "deployed"
	}
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Name:   fmt.Sprintf("sh.helm.release.v1.%s.v%d", release, revision),
			Labels: map[string]string{"owner": "helm", "name": release, "status": status, "version": strconv.Itoa(revision)},
		},
		Type: "helm.sh/release.v1",
		Data: map[string][]byte{"release": content},
	}
}

// check fails the test unless a report has the fleet's right answer.
func (f *fleet) check(t testing.TB, r *report.Report) {
	t.Helper()
	drifted := (f.size + driftsOneIn - 1) / driftsOneIn
	want := report.Summary{
		Releases: f.size, Resources: f.size * len(f.documents), Drifted: drifted, Findings: drifted,
		BySeverity: report.SeverityCounts{High: drifted},
	}
	if r.Summary != want {
		t.Fatalf("got %+v, want %+v", r.Summary, want)
	}
}
