package preview_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
	"github.com/driftscan/driftscan/scanner/preview"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// history is what has become of the release shop/app, the chart that comes next, and what the preview should say. It is
// played on a stand-in server, so it tests our own decisions. internal/suites/previewtest holds those to the real Helm.
type history struct {
	// deployed is the manifest of revision 1, whose objects are live. Without it and hooks, the release is not installed.
	deployed, hooks documents
	// method is how Helm 4 wrote revision 1, ssa or csa. Without it, Helm 3 did.
	method string
	// later holds further records, which changed no object.
	later []fixture.Record

	// edited objects are live with the release's markers, and foreign ones exactly as they are written.
	edited, deleted, foreign documents
	// forbidden is a regular expression for the paths that the server refuses.
	forbidden      string
	lacksNamespace bool

	// subchart holds the objects of one that Chart.yaml does not name.
	chart, crds, subchart documents
	options               preview.Options

	want lines
}

type (
	documents = []string
	lines     = []string
)

// check previews each history, and compares all that describe says of the result.
func check(t *testing.T, histories map[string]history) {
	for name, h := range histories {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if got := describe(h.preview(t)); !slices.Equal(got, h.want) {
				t.Errorf("got\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(h.want, "\n\t"))
			}
		})
	}
}

// preview plays the history, and previews its chart.
func (h history) preview(t *testing.T) *result.Preview {
	t.Helper()
	found, err := preview.Upgrade(t.Context(), h.play(t))
	must(t, err)
	return found
}

// play sets up the server and the chart, and returns the options that name them.
func (h history) play(t *testing.T) preview.Options {
	config, err := h.server(t).Config()
	must(t, err)

	options := h.options
	options.Config = config
	options.Context = "prod"
	options.Release = report.ReleaseRef{Namespace: "shop", Name: "app"}
	options.Chart.Reference = h.writeChart(t)
	return options
}

// server returns a server in the state that the history leaves.
func (h history) server(t *testing.T) *fixture.Server {
	server := fixture.NewServer(t)
	serveKinds(t, server)
	if !h.lacksNamespace {
		server.Put(decode(t, document("v1", "Namespace", "name: shop", "spec: {}")))
	}
	server.Before = func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodGet {
			t.Errorf("a preview only reads, but sent %s %s", r.Method, r.URL)
		}
		isForbidden := h.forbidden != "" && regexp.MustCompile(h.forbidden).MatchString(r.URL.Path)
		if isForbidden {
			w.WriteHeader(http.StatusForbidden)
		}
		return isForbidden
	}

	if h.deployed != nil || h.hooks != nil {
		var manifest documents
		for _, document := range h.deployed {
			manifest = append(manifest, "# Source: app/templates/objects.yaml\n"+document)
		}
		server.Install(t, fixture.Record{
			Namespace: "shop", Age: time.Hour, Objects: manifest, Hooks: h.hooks, ApplyMethod: h.method,
		})
	}
	for _, record := range h.later {
		record.Namespace = "shop"
		record.Age = time.Hour
		server.Put(record.Stored(t))
	}

	for _, document := range h.edited {
		server.Put(withServerFields(t, fixture.Live(t, "shop", document), document))
	}
	for _, document := range h.deleted {
		server.Delete(fixture.Live(t, "shop", document))
	}
	for _, document := range h.foreign {
		server.Put(decode(t, document))
	}
	return server
}

// withServerFields gives an object the status and the managedFields of its document, which no manifest has.
func withServerFields(t *testing.T, live *unstructured.Unstructured, document string) *unstructured.Unstructured {
	written := decode(t, document)
	live.SetManagedFields(written.GetManagedFields())
	if status, found := written.Object["status"]; found {
		live.Object["status"] = status
	}
	return live
}

func decode(t *testing.T, document string) *unstructured.Unstructured {
	decoded := new(unstructured.Unstructured)
	must(t, decoded.UnmarshalJSON(fixture.JSON(t, document)))
	return decoded
}

// writeChart returns the folder of the next chart.
func (h history) writeChart(t *testing.T) string {
	files := map[string]string{
		"Chart.yaml":             "{apiVersion: v2, name: app, version: 2.0.0}",
		"templates/objects.yaml": "---\n" + strings.Join(h.chart, "\n---\n"),
	}
	if h.crds != nil {
		files["crds/definitions.yaml"] = "---\n" + strings.Join(h.crds, "\n---\n")
	}

	if h.subchart != nil {
		files["charts/sub/Chart.yaml"] = "{apiVersion: v2, name: sub, version: 1.0.0}"
		files["charts/sub/templates/objects.yaml"] = "---\n" + strings.Join(h.subchart, "\n---\n")
	}

	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return dir
}

// describe returns a line for each object, drift, refusal, warning and error of a preview, and for its totals unless it
// is complete and has a change. Of a warning it gives the first sentence, which leaves out the advice.
func describe(p *result.Preview) lines {
	var all lines
	add := func(words ...string) { all = append(all, strings.Join(strings.Fields(strings.Join(words, " ")), " ")) }

	for _, o := range p.Objects {
		add(string(o.Action), nameOf(&o.Resource), detailsOf(o))
	}
	for _, d := range p.Drift {
		add("drift", nameOf(d.Resource), d.Field, string(d.Type)+":", string(d.Fate),
			wordIf(d.Declared, "as declared"), wordIf(d.IgnoredBy != nil, "though ignored"))
	}
	for _, r := range p.Refusals {
		add("refused", nameOf(r.Resource), r.Field, "as", string(r.Reason), r.Manager)
	}
	for _, warning := range p.Warnings {
		sentence, _, _ := strings.Cut(warning, ". ")
		add("warning:", strings.TrimSuffix(sentence, "."))
	}
	for _, e := range p.Errors {
		add("error", nameOf(e.Resource), string(e.Code))
	}

	if p.Suppressed > 0 {
		add(fmt.Sprint(p.Suppressed), "suppressed")
	}
	if !p.Changed {
		add("no change")
	}
	if !p.Complete {
		add("incomplete")
	}
	return all
}

// detailsOf returns an object's events as a hook, its old name, and its changed fields unless it comes or goes whole.
func detailsOf(o result.Object) string {
	words := slices.Clone(o.Hook)
	if o.RenamedFrom != nil {
		words = append(words, "from", o.RenamedFrom.Name)
	}
	if o.Action != result.Added && o.Action != result.Removed {
		for _, change := range o.Fields {
			words = append(words, change.Field)
		}
	}
	return strings.Join(words, " ")
}

func nameOf(resource *report.Resource) string {
	if resource == nil {
		return ""
	}
	return resource.Kind + "/" + resource.Name
}

func wordIf(holds bool, word string) string {
	if holds {
		return word
	}
	return ""
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
