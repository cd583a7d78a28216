package e2e

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"path"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

// TestDefaults checks that the built-in defaults are complete. For each kind that the server stores, Helm installs the
// smallest valid object, and one more for each struct within it. Whatever the server fills in must give no finding, not
// even info. Kinds come from discovery and structs from the server's OpenAPI, so that neither can be forgotten.
func TestDefaults(t *testing.T) {
	t.Parallel()
	cluster := testcluster.Start(t)
	if cluster.Version.Minor() != 34 {
		t.Skip("testdata/defaults describes Kubernetes 1.34")
	}

	_, lists, err := cluster.Client.Discovery().ServerGroupsAndResources()
	must(t, err)
	serial := 0
	for _, list := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"create", "list"}}, lists) {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		must(t, err)
		g := newGenerator(t, openAPI(t, cluster, version))
		for _, resource := range list.APIResources {
			if strings.Contains(resource.Name, "/") {
				continue
			}
			variants := g.variants(t, version.WithKind(resource.Kind), &serial)
			namespace := fmt.Sprintf("%s-%d", resource.Name, serial)
			t.Run(resource.Kind+"."+version.Version, func(t *testing.T) {
				t.Parallel()
				checkDefaults(t, cluster, namespace, variants)
			})
		}
	}
}

// openAPI fetches the server's OpenAPI document for a group and version.
func openAPI(t *testing.T, cluster *testcluster.Cluster, version schema.GroupVersion) []byte {
	root := "apis"
	if version.Group == "" {
		root = "api"
	}

	request := cluster.Client.Discovery().RESTClient().Get().AbsPath(path.Join("/openapi/v3", root, version.String()))
	document, err := request.DoRaw(t.Context())
	must(t, err)
	return document
}

// A variant is one object, named for the struct that it is there for.
type variant struct{ name, reaches, manifest string }

// variants returns an object of a kind for each struct within it. serial numbers the objects of all kinds.
func (g *generator) variants(t *testing.T, kind schema.GroupVersionKind, serial *int) []variant {
	var root string
	for name, candidate := range g.types {
		if len(candidate.Kinds) == 1 && schema.GroupVersionKind(candidate.Kinds[0]) == kind {
			root = name
		}
	}
	if root == "" {
		t.Fatalf("the server's OpenAPI lacks %s", kind)
	}

	var variants []variant

	// The least object comes twice, so that each version of Helm installs it.
	for _, path := range append([][]string{nil}, g.paths(root)...) {
		*serial++
		made := overlay(object{"metadata": object{"name": "object-$N"}}, g.reach(g.minimal(root), root, path))
		made["apiVersion"], made["kind"] = kind.ToAPIVersionAndKind()
		manifest, err := json.Marshal(made)
		must(t, err)
		fill := strings.NewReplacer("$N", strconv.Itoa(*serial), "$CSR", signingRequest(t))
		name, _, err := unstructured.NestedString(made, "metadata", "name")
		must(t, err)
		variants = append(variants, variant{fill.Replace(name), "." + strings.Join(path, "."), fill.Replace(string(manifest))})
	}
	return variants
}

// signingRequest returns a valid value for the request of a CertificateSigningRequest.
func signingRequest(t *testing.T) string {
	request, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{},
		ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	must(t, err)
	return base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: request}))
}

// checkDefaults has Helm 3 and Helm 4 each install half of the variants, and checks that a scan finds nothing.
func checkDefaults(t *testing.T, cluster *testcluster.Cluster, namespace string, variants []variant) {
	cluster.Shell(t, "kubectl create namespace $NS; kubectl -n $NS create serviceaccount default", "NS="+namespace)
	reaches := map[string]string{}
	var shares [2][]string
	for i, v := range variants {
		reaches[v.name] = v.reaches
		shares[i%2] = append(shares[i%2], v.manifest)
	}

	for i, helm := range []testcluster.Helm{testcluster.Helm3, testcluster.Helm4} {
		chart := testcluster.Chart(t, strings.Join(shares[i], "\n---\n"))
		install := cluster.Command(t, string(helm), "install", string(helm), chart, "-n", namespace,
			"--disable-openapi-validation", "--qps", "1000", "--burst-limit", "1000")
		if out, err := install.CombinedOutput(); err != nil {
			t.Errorf("add to testdata/defaults/least.yaml what the server asks for:\n%s", out)
		}
	}
	if t.Failed() {
		return
	}

	found := testcluster.Scan(t, cluster.Reader, "-n", namespace).Report(t)
	if !found.Complete || found.Summary.Resources != len(variants) {
		t.Errorf("%d of %d objects were compared; errors: %+v", found.Summary.Resources, len(variants), found.Errors)
	}

	reported := map[string]bool{}
	for _, f := range found.Findings {
		if !reported[f.Field] {
			t.Errorf("with %s: %s", reaches[f.Resource.Name], describe(f))
		}
		reported[f.Field] = true
	}
}
