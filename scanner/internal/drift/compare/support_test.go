package compare

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/rules"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// newRelease returns the release shop/app, without look-ups, under the built-in rules and the given ones in YAML.
func newRelease(t testing.TB, userRules string) *Comparer {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rules.yaml")
	if err := os.WriteFile(path, []byte(userRules), 0o600); err != nil {
		t.Fatal(err)
	}
	set, err := rules.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	entry := report.Release{Cluster: "prod", Namespace: "shop", TargetNamespace: "shop", Name: "app", Chart: "storefront"}
	release := &declared.Release{Entry: entry}
	settings := Settings{Rules: set, DiffContext: 1, ShowIgnored: true}
	return settings.For(release, settings.NewMasker(release.Subject()), Lookups{})
}

func decode(t testing.TB, data []byte) object.Object {
	t.Helper()
	decoded, err := object.Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

// installed returns an object with Helm's markers.
func installed(t testing.TB, declared []byte) []byte {
	t.Helper()
	decoded := decode(t, declared)
	decoded.Mark(object.Owner{TargetNamespace: "shop", Name: "app"})
	return fixture.Encode(t, decoded.Fields)
}

// managedBy returns an installed object with entries of managedFields. Both are given in YAML.
func managedBy(t testing.TB, document string, entries ...string) []byte {
	t.Helper()
	live := fixture.Live(t, "shop", document).Object
	list := fixture.Fields(t, "entries: ["+strings.Join(entries, ", ")+"]")["entries"]
	object.Child(live, "metadata")["managedFields"] = list
	return fixture.Encode(t, live)
}

// edited applies an RFC 6902 patch with the library that the API server uses.
func edited(t testing.TB, live, patch []byte) []byte {
	t.Helper()
	operations, err := jsonpatch.DecodePatch(patch)
	if err == nil {
		live, err = operations.Apply(live)
	}
	if err != nil {
		t.Fatalf("%v in the patch %s", err, patch)
	}
	return live
}

// declare returns the one object of a document as the release app declares it.
func declare(t testing.TB, document []byte) *declared.Object {
	t.Helper()
	objects, err := object.ParseDocument(document, 1<<30)
	if err != nil {
		t.Fatal(err)
	}
	return &declared.Object{Encoded: objects[0], Owner: object.Owner{TargetNamespace: "shop", Name: "app"}}
}

// run compares a declared object with a live one. Both are JSON.
func (r *Comparer) run(t testing.TB, document, live []byte) Result {
	t.Helper()
	o := *declare(t, document)
	resource := report.Resource{APIVersion: o.Kind.GroupVersion().String(), Kind: o.Kind.Kind, Namespace: "shop", Name: o.Name}
	result, err := r.Compare(resource, o, Live{Object: decode(t, live), Kind: o.Kind, JSON: live})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// afterEdit compares the sample Deployment with itself after a patch in YAML, in which POD stands for the pod's spec.
func (r *Comparer) afterEdit(t testing.TB, patch string) Result {
	t.Helper()
	data := fixture.JSON(t, fixture.Deployment)
	operations := fixture.JSON(t, strings.ReplaceAll(patch, "POD", "/spec/template/spec"))
	return r.run(t, data, edited(t, installed(t, data), operations))
}

// wantFindings checks findings, in any order, against lines of "TYPE FIELD SEVERITY". POD stands for the pod's spec.
func wantFindings(t *testing.T, findings []report.Finding, want ...string) {
	t.Helper()
	var got []string
	for _, f := range findings {
		got = append(got, fmt.Sprint(f.Type, " ", strings.Replace(f.Field, "spec.template.spec", "POD", 1), " ", f.Severity))
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("got the findings %q, want %q", got, want)
	}
}
