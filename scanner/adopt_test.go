package scanner_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

// enterFolder makes a folder with some files the working directory.
func enterFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		_ = os.MkdirAll(filepath.Dir(name), 0o700) // the write reports it
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// adopt adopts into helmfile.yaml.
func adopt(t *testing.T, server *fixture.Server, ids ...string) *scanner.Adoption {
	t.Helper()
	desired, err := scanner.ReadDesired(nil, "helmfile.yaml")
	if err != nil {
		t.Fatal(err)
	}
	adoption, err := scanner.Adopt(t.Context(), scanner.Options{Clusters: []scanner.Cluster{{Name: "prod", Config: server.Config}}, Desired: desired}, ids...)
	if err != nil {
		t.Fatal(err)
	}
	return adoption
}

const (
	chartMetadata = "{apiVersion: v2, name: app, version: 1.0.0}"
	configMap     = "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {%s}}"
)

// Many findings are proved in groups, and one that is named is sought by itself. Both must come to the same.
func TestAdoptingAllIsAdoptingEach(t *testing.T) {
	names := strings.Fields("ant bee cat dog eel fox gnu hen")
	for seed := range uint64(6) {
		random, server := rand.New(rand.NewPCG(seed, 0)), fixture.NewServer(t)
		var template, values strings.Builder
		var stored []string
		for i, name := range names {
			// source is what the template takes the field from, and also is a second field that takes it too.
			source, also, live := ".Values."+name+".level", `"old"`, fmt.Sprint("step-", i)
			switch oddity := seed % 4; {
			case i < 2 && oddity == 0:
				source, live = ".Values."+names[1-i]+".level", "crossed"
			case i < 3 && oddity == 1:
				source, live = ".Values.common.level | default "+source, "shared"
			case i < 2 && oddity == 2:
				source, live = ".Values.bee.level", "borrowed"
			case i < 2 || random.IntN(8) > 0:
			case random.IntN(2) == 0:
				source = `"old"`
			default:
				also = source
			}
			const data = "level: %s, other: %s"
			fmt.Fprintf(&template, "---\n"+configMap+"\n", name, fmt.Sprintf(data, "{{ "+source+" }}", "{{ "+also+" }}"))
			fmt.Fprintf(&values, "%s:\n  level: old\n", name)
			stored = append(stored, fmt.Sprintf(configMap, name, fmt.Sprintf(data, "old", "old")))
			server.Put(fixture.Live(t, "a", fmt.Sprintf(configMap, name, fmt.Sprintf(data, live, "old"))))
		}
		values.WriteString("common:\n  level: \"\"\n")
		templates := map[string]string{"templates/all.yaml": template.String()}
		server.Put(fixture.Record{Namespace: "a", Objects: stored, Values: values.String(), Templates: templates}.Stored(t))
		enterFolder(t, map[string]string{
			"helmfile.yaml": "releases: [{name: app, namespace: a, chart: ./app, values: [values.yaml]}]", "values.yaml": values.String(),
			"app/Chart.yaml": chartMetadata, "app/templates/all.yaml": template.String(),
		})

		all := adopt(t, server)
		changed := map[string]bool{}
		for _, got := range all.Outcomes {
			// Only naming them too allows a key to give other findings.
			ids := []string{got.Finding.ID}
			for _, other := range all.Outcomes {
				if string(other.Finding.Actual) == string(got.Finding.Actual) && other.Finding.ID != got.Finding.ID {
					ids = append(ids, other.Finding.ID)
				}
			}
			each := adopt(t, server, ids...).Outcomes
			want := each[slices.IndexFunc(each, func(o scanner.AdoptionOutcome) bool { return o.Finding.ID == got.Finding.ID })]
			if got.IsAdopted != want.IsAdopted || !slices.Equal(got.Keys, want.Keys) {
				t.Errorf("seed %d: %v is adopted with %q, and by itself with %q\n%s", seed, got.Finding.Resource, got.Keys, want.Keys, &template)
			}
			for _, key := range got.Keys {
				changed[key] = true
			}
		}
		if added := strings.Count(string(all.Patch), "\n+") - strings.Count(string(all.Patch), "\n+++"); added != len(changed) || len(all.Outcomes) == 0 {
			t.Errorf("seed %d: the patch has %d lines for %d keys:\n%s", seed, added, len(changed), all.Patch)
		}
	}
}

func TestAFileIsPatchedForAHelmReleaseOnlyIfTheFindingIsNamed(t *testing.T) {
	template := fmt.Sprintf(configMap, "c", "level: {{ .Values.level }}")
	enterFolder(t, map[string]string{"values.yaml": "level: info\n", "app/Chart.yaml": chartMetadata, "app/templates/c.yaml": template})
	record := made(byFlux, "level: info")
	record.Objects, record.Templates = []string{fmt.Sprintf(configMap, "c", "level: info")}, map[string]string{"templates/c.yaml": template}
	server := servingFlux(t, "{level: info}", revisions(t, 1, record))
	server.Put(fixture.Live(t, "a", fmt.Sprintf(configMap, "c", "level: debug")))

	desired, err := scanner.DesiredRelease(report.ReleaseRef{Namespace: "a", Name: "app"}, scanner.Chart{Reference: "./app"}, "values.yaml")
	if err != nil {
		t.Fatal(err)
	}
	options := scanner.Options{Clusters: []scanner.Cluster{{Name: "prod", Config: server.Config}}, Desired: desired}
	all, err := scanner.Adopt(t.Context(), options)
	if err != nil || len(all.Patch) > 0 || len(all.Outcomes) != 1 || !strings.Contains(all.Outcomes[0].Remark, "HelmRelease a/app declares") {
		t.Fatalf("got %+v and %v", all, err)
	}
	if named, err := scanner.Adopt(t.Context(), options, all.Outcomes[0].Finding.ID); err != nil || !strings.Contains(string(named.Patch), "+level: debug") {
		t.Errorf("got %+v and %v", named, err)
	}
}

func TestAPatchQuotesNoPartOfAnotherReleasesSecret(t *testing.T) {
	server := fixture.NewServer(t)
	const values = "level: info\nbackend: marmalade\n"
	template := fmt.Sprintf(configMap, "c", "level: {{ .Values.level }}")
	secret := "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {hello: 'say marmalade to enter'}}"
	for namespace, objects := range map[string][]string{"a": nil, "b": {secret}} {
		objects = append(objects, fmt.Sprintf(configMap, "c", "level: info"))
		server.Install(t, fixture.Record{Namespace: namespace, Objects: objects, Values: map[string]string{"a": values, "b": "level: info"}[namespace]})
		server.Put(fixture.Live(t, namespace, fmt.Sprintf(configMap, "c", "level: debug")))
	}
	enterFolder(t, map[string]string{
		"helmfile.yaml": "releases:\n- {name: app, namespace: a, chart: ./a, values: [a.yaml]}\n- {name: app, namespace: b, chart: ./b, values: [b.yaml]}\n",
		"a.yaml":        values, "a/Chart.yaml": chartMetadata, "a/templates/c.yaml": template,
		"b.yaml": "level: info\n", "b/Chart.yaml": chartMetadata, "b/templates/c.yaml": template, "b/templates/s.yaml": secret,
	})
	if patch := string(adopt(t, server).Patch); strings.Contains(patch, "marmalade") || !strings.Contains(patch, "+level: debug") {
		t.Errorf("got the patch\n%s", patch)
	}
}
