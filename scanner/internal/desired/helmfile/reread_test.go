package helmfile

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
)

// read is a desired.ReadFile.
func (f files) read(path string) ([]byte, error) {
	if content, exists := f[path]; exists {
		return []byte(content), nil
	}
	return nil, fs.ErrNotExist
}

// wantPast rereads the release cart from a commit, and compares its values with a text of YAML.
func wantPast(t *testing.T, state *State, commit desired.ReadFile, want string) {
	t.Helper()
	entries, err := state.Reread(report.ReleaseRef{Name: "cart"}, commit)
	if err != nil || len(entries) != 1 {
		t.Fatalf("got %d entries and the error %v, want one entry", len(entries), err)
	}
	wantValues(t, &State{Releases: []*Release{{Entry: entries[0]}}}, desired.Deployed{}, want)
}

func TestRereadOpensOnlyTheFilesOfOneRelease(t *testing.T) {
	helmfile := "missingFileHandler: Warn\n" + cart("values: [cart.yaml, gone.yaml]") + "- {name: other, values: [other.yaml]}\n"
	state := read(t, helmfile, files{"cart.yaml": "a: 2", "other.yaml": "a: 2"})
	if got, want := state.Entries[0].Files, []string{"cart.yaml", "gone.yaml", "helmfile.yaml"}; !slices.Equal(got, want) {
		t.Errorf("the entry's files are %q, want %q", got, want)
	}

	commit := files{"helmfile.yaml": helmfile, "cart.yaml": "a: 1", "gone.yaml": "b: 1"}
	wantPast(t, state, func(path string) ([]byte, error) {
		if path == "other.yaml" {
			t.Error("another release's file is read")
		}
		return commit.read(path)
	}, "{a: 1, b: 1}")

	if entries, err := state.Reread(report.ReleaseRef{Name: "cart"}, files{"helmfile.yaml": "releases: []"}.read); err != nil || len(entries) > 0 {
		t.Errorf("got %d entries and the error %v before the release was listed", len(entries), err)
	}
}

func TestRereadWithoutAHelmfile(t *testing.T) {
	files{"cart.yaml": "a: 2"}.enter(t)
	state, err := Of(report.ReleaseRef{Name: "cart"}, desired.ChartSource{}, []string{"cart.yaml"})
	if err != nil {
		t.Fatal(err)
	}
	wantPast(t, state, files{"cart.yaml": "a: 1"}.read, "a: 1")
}

func TestRereadOfBuiltOutputHasTheEarlierTextOfItsTemplates(t *testing.T) {
	helmfile := "bases: [base.yaml]\n" + cart("values: ['env/{{ .Environment.Name }}.yaml']")
	files{"helmfile.yaml": helmfile, "base.yaml": "", "env/prod.yaml": "a: 2", "env/test.yaml": "a: 2"}.enter(t)
	state, err := Read(strings.NewReader(built+cart("values: [env/prod.yaml]")), nil, "-")
	if err != nil {
		t.Fatal(err)
	}

	commit := files{"helmfile.yaml": helmfile, "base.yaml": "", "env/prod.yaml": "a: 1"}
	wantPast(t, state, commit.read, "a: 1")

	commit["base.yaml"] = "namespace: old"
	if entries, err := state.Reread(report.ReleaseRef{Name: "cart"}, commit.read); err != nil || entries[0].Templates["base.yaml"] != "namespace: old" {
		t.Errorf("got %+v and the error %v", entries, err)
	}
}

func TestListsAlikeWhatIsReadAlike(t *testing.T) {
	const helmfile = "templates: {a: &a {chart: ./one}}\nreleases:\n" +
		"- {name: other, chart: ./other, values: [&shared {b: 1}], labels: {c: d}}\n- {<<: *a, name: cart, values: [{a: 1}, *shared]}\n"
	state := read(t, helmfile, nil)
	for edit, want := range map[[2]string]bool{
		{"./other", "./another"}:                                     true,
		{"releases:\n", "releases: # all\n- {name: new}\n"}:          true,
		{"a: 1", "a: 2"}:                                             false,
		{"a: 1", "a: '1'"}:                                           false,
		{"b: 1", "b: 2"}:                                             false,
		{"./one", "./two"}:                                           false,
		{"name: other", "name: cart"}:                                false,
		{"name: cart", "name: gone"}:                                 false,
		{"releases:", "namespace: shop\nreleases:"}:                  false,
		{"*shared]}\n", "*shared]}\n---\nreleases: [{name: other}]"}: false,
		{"{c: d}", "{c: d"}:                                          false,
	} {
		before, after := files{"helmfile.yaml": strings.Replace(helmfile, edit[0], edit[1], 1)}, files{"helmfile.yaml": helmfile}
		if got := state.ListsAlike(report.ReleaseRef{Name: "cart"}, "helmfile.yaml", before.read, after.read); got != want {
			t.Errorf("%q: got %t", edit, got)
		}
	}
}

func TestOnlyVersionsThatAreReadTwiceAreKept(t *testing.T) {
	state := read(t, cart(), nil)
	earlier := []byte(cart("chart: ./earlier"))
	commit := desired.ReadFile(func(string) ([]byte, error) { return earlier, nil })
	open := func() *File {
		file, _ := (&past{today: state, read: commit}).open("helmfile.yaml")
		return file
	}

	if !state.ListsAlike(report.ReleaseRef{Name: "cart"}, "helmfile.yaml", commit, commit) {
		t.Error("a version differs from itself")
	}
	if first, second, third := open(), open(), open(); first == second || second != third {
		t.Errorf("got the files %p, %p and %p", first, second, third)
	}
}

func TestOnlyWhatTheEnvironmentReadsIsAmongTheTemplates(t *testing.T) {
	t.Setenv(environmentVariable, "prod")
	const both = "environments: {test: {values: [test.yaml]}, prod: {values: [prod.yaml]}}\n"
	const own = "environments: {prod: {values: [prod.yaml]}}\n"

	for name, c := range map[string]struct{ source, output, want string }{
		"listed":     {"environments:\r\n  test:\r\n    values: [test.yaml]\r\n\r\n  prod:\r\n    values: [prod.yaml]\r\n", both, "prod"},
		"inline":     {"environments:\n  prod:\n    values: [of: prod]\n  test:\n    values:\n    - of: test\nreleases:", both, "prod"},
		"by name":    {"environments:\n  {{ .Environment.Name }}:\n    values: ['{{ .Environment.Name }}.yaml']", own, "prod"},
		"in a range": {"environments:\n{{ range $each }}\n  {{ . }}:\n    values: ['{{ . }}.yaml']\n{{ end }}", both, "prod"},
		"an anchor":  {"environments:\n  test: &all\n    values: [of: test]\n  prod: *all", own, "test"},
		"an action":  {"environments:\n  test: {}\n{{ readFile `prod.yaml` }}", own, "prod"},
		"read too":   {"environments:\n  test:\n    values: [test.yaml]\nvalues: [{{ readFile `test.yaml` }}]", both, "test"},
	} {
		sources := files{"helmfile.yaml": c.source, "prod.yaml": "of: prod", "test.yaml": "of: test"}
		state := readBuilt(t, c.output+"renderedvalues: {of: prod}\n"+cart(), sources)
		earlier, err := state.Reread(report.ReleaseRef{Name: "cart"}, sources.read)
		if err != nil {
			t.Fatal(err)
		}
		for _, entry := range append(earlier, state.Entries...) {
			text := fmt.Sprint(entry.Templates)
			if strings.Count(text, "of: ") != 1 || !strings.Contains(text, "of: "+c.want) {
				t.Errorf("%s: got %s, want only that of %s", name, text, c.want)
			}
		}
	}
}
