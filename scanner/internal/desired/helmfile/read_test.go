package helmfile

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
)

// files holds the content of files by their paths.
type files map[string]string

// enter writes the files into a new folder, and makes that the working directory.
func (f files) enter(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, content := range f {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// read returns the state of a helmfile.yaml with the given content, beside some other files.
func read(t *testing.T, helmfile string, others files) *State {
	t.Helper()
	others.enter(t)
	if err := os.WriteFile("helmfile.yaml", []byte(helmfile), 0o600); err != nil {
		t.Fatal(err)
	}

	state, err := Read(nil, nil, "helmfile.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return state
}

// cart returns a helmfile with one release, whose entry has further keys from line 3 on.
func cart(lines ...string) string {
	return "releases:\n- name: cart\n  " + strings.Join(lines, "\n  ") + "\n"
}

// built is the key that makes a document the output of `helmfile build`.
const built = "filepath: helmfile.yaml\n"

func TestWhatCannotBeReadIsRefused(t *testing.T) {
	for _, c := range []struct{ name, helmfile, want string }{
		{"no output", "", "has no `releases:` list"},
		{"another language", "resource \"helm_release\" \"canary\" {\n}", "or `terraform show -json`"},
		{"no YAML", "releases: [canary", "is not valid YAML"},
		{"entry: a wrong type", cart("values: canary"), "helmfile.yaml:3: helmfile expects a list here"},
		{"entry: a repeated key", cart("name: canary"), "helmfile.yaml:3: this key is given twice"},
		{"entry: a bad name", "releases: [{name: Canary}]", "no name that Helm takes"},
		{"entry: a bad version", cart("chart: repo/cart", "version: newest"), "neither a version nor a range"},
		{"entry: a missing file", cart("values: [absent.yaml]"), "cannot read absent.yaml"},
		{"entry: values that are no map", cart("values: [list.yaml]"), "document 1 of list.yaml is not a map"},
		{"entry: set as in Helm", cart("set: [a=canary]"), "expects a map here, as in `set: [{name: image.tag, value: v1}]`"},
		{"entry: set as a map", cart("setString: {a: canary}"), "expects a list here, as in `setString: [{name: "},
		{"entry: a nameless set", cart("set: [{value: canary}]"), "item 1 of its set has no name"},
		{"entry: a release twice", "releases:\n- name: a\n- name: a\n", "in helmfile.yaml:2 and in helmfile.yaml:3"},
		{"entry: a release under two conditions", "releases:\n- {name: a, condition: b.on}\n- {name: a, condition: c.on}\n", "evaluates their conditions"},
		{"entry: an unknown key", cart("valuesFrom: canary"), "does not read the key valuesFrom near helmfile.yaml:3"},
		{"entry: a key that is not read", cart("enableDNS: true"), "does not read the key enableDNS"},
		{"entry: an unknown default", "helmDefaults: {patch: canary}\n" + cart(), "does not read the key patch"},
		{"entry: an unknown key of the file", "overlay: canary\n---\n" + cart(), "does not read the key overlay"},
		{"entry: an unknown key of set", cart("set: [{name: a, json: canary}]"), "does not read the key json"},
		{"entry: an unknown flag", "helmDefaults: {args: [--repo=canary]}\n" + cart(), "does not read --repo in helmDefaults.args"},
		{"entry: templated values", cart("values: [a.yaml.gotmpl]") + "- name: other", "`helmfile -f helmfile.yaml build`"},

		{"bases", "bases: [a.yaml]\n" + cart(), "since it has bases"},
		{"inherit", cart("inherit: [{template: a}]"), "since line 3 has inherit"},
		{"an unquoted template", cart("version: {{ .Values.v }}"), "since line 3 holds a template"},
		{"helmfile's own action", cart(`values: [{a: '{{ env "A" }}'}]`), "since line 3 holds a template"},
		{"a template in a path", cart(`values: ['{{ .Release.Name }}.yaml']`), "a template in a name or a path"},
		{"templated values", cart("values: [a.yaml.gotmpl]"), "since a.yaml.gotmpl is a template"},
	} {
		t.Run(c.name, func(t *testing.T) {
			files{"helmfile.yaml": c.helmfile, "list.yaml": "- canary", "a.yaml.gotmpl": "a: {{ 1 }}"}.enter(t)

			state, err := Read(nil, nil, "helmfile.yaml")
			if isOfEntry := strings.HasPrefix(c.name, "entry: "); isOfEntry != (err == nil) {
				t.Fatalf("the file gives the error %v", err)
			} else if isOfEntry {
				err = state.Entries[0].Err
			}
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Fatalf("got the error %v, want one with %q", err, c.want)
			}
			if strings.Contains(strings.ToLower(err.Error()), "canary") {
				t.Errorf("the error quotes a value: %v", err)
			}
		})
	}
}

func TestPresence(t *testing.T) {
	const environment = built + "renderedvalues: {a: {enabled: true}, b: {enabled: false}}\n"
	for _, c := range []struct {
		name     string
		helmfile string
		want     desired.Presence
	}{
		{"by default", cart(), desired.Installed},
		{"installed: false", cart("installed: false", "values: [absent.yaml]"), desired.Uninstalled},
		{"a condition", cart("condition: a.enabled"), desired.Undecided},
		{"a built condition that holds", environment + cart("condition: a.enabled"), desired.Installed},
		{"a built condition that fails", environment + cart("condition: b.enabled"), desired.Disabled},
	} {
		t.Run(c.name, func(t *testing.T) {
			state := read(t, c.helmfile, nil)
			release := state.Releases[0]
			if release.Presence != c.want {
				t.Errorf("got the presence %d, want %d", release.Presence, c.want)
			}
		})
	}
}

func TestWhereAChartIs(t *testing.T) {
	const repositories = `repositories:
- {name: my-repo, url: https://charts.test}
- {name: registry, url: registry.test/charts/, oci: true}
`
	t.Setenv("MY_REPO_USERNAME", "robot")
	t.Setenv("HELM_REPOSITORY_CONFIG", "helm.yaml")
	others := files{"apps/cart/Chart.yaml": "", "added/values.yaml": "", "helm.yaml": "repositories: [{name: added, url: https://charts.test}]"}

	for reference, want := range map[string]desired.ChartSource{
		"./absent":     {IsLocal: true, Source: render.Source{Reference: "absent"}},
		"apps/cart":    {IsLocal: true, Source: render.Source{Reference: "apps/cart"}},
		"apps/typo":    {IsLocal: true, Source: render.Source{Reference: "apps/typo"}},
		"chart/cart":   {IsLocal: true, Source: render.Source{Reference: "chart/cart"}},
		"absent/a.tgz": {IsLocal: true, Source: render.Source{Reference: "absent/a.tgz"}},
		"added/app":    {Name: "app", Source: render.Source{Reference: "added/app"}},
		"unlisted/app": {Name: "app", Source: render.Source{Reference: "unlisted/app"}},
		"registry/app": {Name: "app", Source: render.Source{Reference: "oci://registry.test/charts/app"}},
		"my-repo/app": {
			Name:   "app",
			Source: render.Source{Reference: "app", Repository: "https://charts.test", Username: "robot"},
		},
		"oci://registry.test/app:1.0.0_a": {
			Name:   "app",
			Source: render.Source{Reference: "oci://registry.test/app:1.0.0_a", Version: "1.0.0+a"},
		},
		"https://charts.test/app.tgz": {Source: render.Source{Reference: "https://charts.test/app.tgz"}},
	} {
		state := read(t, repositories+cart("chart: "+reference), others)
		if got := state.Releases[0].Chart; got != want {
			t.Errorf("%s: got %+v, want %+v", reference, got, want)
		}
	}
}

func TestTheDocumentsOfAHelmfileShareTheirSettings(t *testing.T) {
	const settings = "---\nnamespace: shop\nhelmDefaults: {kubeContext: prod}\ncommonLabels: {team: a}\n"
	release := read(t, cart("namespace: own", "labels: {tier: web}")+settings, nil).Releases[0]

	if release.Namespace != "shop" || release.Context != "prod" {
		t.Errorf("got the namespace %q and the context %q", release.Namespace, release.Context)
	}
	if want := map[string]string{"team": "a", "tier": "web"}; !reflect.DeepEqual(release.Labels, want) {
		t.Errorf("got the labels %v, want %v", release.Labels, want)
	}
}

func TestWhichEntryAppliesToACluster(t *testing.T) {
	state := read(t, `releases:
- {name: cart, installed: false}
- {name: cart}
- {name: cart, kubeContext: prod, installed: false}
- {name: other, kubeContext: test}
`, nil)

	for cluster, wantLine := range map[string]int{"dev": 3, "prod": 4} {
		entries := state.For("shop", cluster)
		entry := entries[report.ReleaseRef{Namespace: "shop", Name: "cart"}]
		if len(entries) != 1 || entry == nil || entry.Source.Line != wantLine {
			t.Errorf("%s: got %d entries with %+v, want only that of line %d", cluster, len(entries), entry, wantLine)
		}
	}
}

func TestBuiltOutputPointsAtTheNestedHelmfileThatItCameFrom(t *testing.T) {
	files{"shop/helmfile.yaml": "# {{ a template }}\n" + cart(), "shop/cart.yaml": "a: 1"}.enter(t)
	output := "---\n#  Source: /elsewhere/shop/helmfile.yaml\n" + built + cart("values: [cart.yaml]") +
		"---\n#  Source: /elsewhere/helmfile.yaml\n" + built

	state, err := Read(strings.NewReader(output), nil, "-")
	if err != nil {
		t.Fatal(err)
	}
	if got, want := state.Releases[0].location(), "shop/helmfile.yaml:3"; got != want {
		t.Errorf("the entry is at %s, want %s", got, want)
	}
	if got, want := state.Paths(), []string{"-", "shop/cart.yaml", "shop/helmfile.yaml"}; !reflect.DeepEqual(got, want) {
		t.Errorf("read %q, want %q", got, want)
	}
}

func TestWhereTheFilesOfBuiltOutputAre(t *testing.T) {
	entry := cart("missingFileHandler: Warn", "values: [cart.yaml, absent.yaml]")
	// helmfile garbles the comment of a file in a folder.
	const single, ofFolder = "#  Source: %s/site/helmfile.yaml\n" + built, "#  Source: /work%[1]s/site/helmfile.yaml\nfilepath: %[1]s/site/helmfile.yaml\n"

	for name, c := range map[string]struct{ head, builtIn, scannedIn, path, want string }{
		"from a folder beside it":    {single, "", "other", "-", "../site/cart.yaml"},
		"through a pipe":             {single, "/gone", "site", "/dev/fd/63", "cart.yaml"},
		"of helmfile.d":              {ofFolder, "", ".", "-", "site/cart.yaml"},
		"in another checkout":        {ofFolder, "/gone", ".", "-", "site/cart.yaml"},
		"without the helmfile's own": {single, "/gone", "flat", "-", "cannot tell whether helmfile finds absent.yaml"},
	} {
		files{"site/helmfile.yaml": "", "site/cart.yaml": "", "other/helmfile.yaml": "", "other/cart.yaml": "", "flat/cart.yaml": ""}.enter(t)
		root, _ := os.Getwd()
		t.Chdir(c.scannedIn)

		output := fmt.Sprintf(c.head, cmp.Or(c.builtIn, root)) + entry
		state, err := Read(nil, map[string][]byte{c.path: []byte(output)}, c.path)
		if err != nil {
			t.Fatal(err)
		}
		release := state.Releases[0]
		if !strings.HasPrefix(fmt.Sprint(release.Err), c.want) && (release.Err != nil || !release.Reads(c.want)) {
			t.Errorf("%s: got the files %q and the error %v, want %s", name, release.Files, release.Err, c.want)
		}
	}
}

func TestAVolumeWithoutFoldersCannotTellThatAFileIsAbsent(t *testing.T) {
	for path, isError := range map[string]bool{"absent.yaml": false, "values/cart.yaml": true} {
		entry := read(t, cart("missingFileHandler: Warn", "values: ["+path+"]"), files{"..data/helmfile.yaml": ""}).Entries[0]
		if (entry.Err != nil) != isError {
			t.Errorf("%s: got the error %v", path, entry.Err)
		}
	}
}
