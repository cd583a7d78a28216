package previewtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/driftscan/driftscan/cmd/internal/testcluster"
	"github.com/driftscan/driftscan/scanner/preview/result"
	"github.com/driftscan/driftscan/schemas"
)

// site is one test's namespace. Its release is named web.
type site struct {
	*testing.T
	cluster   *testcluster.Cluster
	helm      testcluster.Helm
	namespace string
}

func (s site) upgrade(args ...string) {
	s.Helper()
	s.cluster.Helm(s, s.helm, append([]string{"upgrade", "--install", "-n", s.namespace, "web"}, args...)...)
}

func (s site) tryUpgrade(args ...string) testcluster.Result {
	s.Helper()
	return testcluster.Run(s, s.cluster.Command(s, string(s.helm), append([]string{"upgrade", "--install", "-n", s.namespace, "web"}, args...)...))
}

// shell has k for kubectl in the test's namespace.
func (s site) shell(script string) string {
	s.Helper()
	return s.cluster.Shell(s, `k() { kubectl -n "$NS" "$@"; }`+"\n"+script, "NS="+s.namespace)
}

func (s site) run(command string, args ...string) testcluster.Result {
	s.Helper()
	return testcluster.Run(s, testcluster.Driftscan(s, s.cluster.Reader, append([]string{command, "-n", s.namespace, "web"}, args...)...))
}

// preview returns both forms of one run, and holds its exit code to them.
func (s site) preview(args ...string) (found result.Preview, text string) {
	s.Helper()
	ran := s.both("preview", &found, append(args, "--detailed-exitcode"))
	if want := map[bool]int{true: 2}[found.Changed]; ran.Code != want {
		s.Errorf("changed is %v, with %v\n%s", found.Changed, ran, ran.Stdout)
	}
	return found, ran.Stdout
}

func (s site) values(args ...string) (found result.Values, text string) {
	s.Helper()
	ran := s.both("values", &found, args)
	if want := map[bool]int{true: 2}[len(found.Values) > 0]; ran.Code != want {
		s.Errorf("%d differences, with %v", len(found.Values), ran)
	}
	return found, ran.Stdout
}

func (s site) both(command string, found any, args []string) testcluster.Result {
	s.Helper()
	path := filepath.Join(s.TempDir(), "out.json")
	ran := s.run(command, append(args, "-o", "text", "-o", "json="+path)...)
	if ran.Code == 1 || ran.Stderr != "" {
		s.Fatalf("%s %v: %v", command, args, ran)
	}
	s.Log(ran.Stdout)
	s.decode(command, path, found)
	return ran
}

// decode reads a file of JSON that must meet the schema of some name.
func (s site) decode(schema, path string, into any) {
	s.Helper()
	encoded, err := os.ReadFile(path)
	must(s, err)
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(encoded))
	must(s, err)
	compiled, err := compileSchemas()
	must(s, err)
	must(s, compiled[schema].Validate(document))
	must(s, json.Unmarshal(encoded, into))
}

var compileSchemas = sync.OnceValues(func() (map[string]*jsonschema.Schema, error) {
	compiler, compiled := jsonschema.NewCompiler(), map[string]*jsonschema.Schema{}
	for _, name := range []string{"report", "preview", "previews", "values"} {
		var document map[string]any
		content, err := schemas.Files.ReadFile(name + ".schema.json")
		if err == nil {
			err = json.Unmarshal(content, &document)
		}
		id := fmt.Sprint(document["$id"])
		if err == nil {
			err = compiler.AddResource(id, document)
		}
		if err == nil {
			compiled[name], err = compiler.Compile(id)
		}
		if err != nil {
			return nil, err
		}
	}
	return compiled, nil
})

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func absolute(t testing.TB, path string) string {
	t.Helper()
	path, err := filepath.Abs(path)
	must(t, err)
	return path
}

// chart writes a chart of one template, with further files as pairs of a name and a content.
func (s site) chart(template string, files ...string) string {
	s.Helper()
	dir := testcluster.Chart(s, template)
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, pair[0])
		must(s, os.MkdirAll(filepath.Dir(path), 0o700))
		must(s, os.WriteFile(path, []byte(pair[1]), 0o700))
	}
	return dir
}

func (s site) file(content string) string { return filepath.Join(s.chart("", "file", content), "file") }

func (s site) same(what string, got []string, want ...string) {
	s.Helper()
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		s.Errorf("%s:\n  %s\nand not:\n  %s", what, strings.Join(got, "\n  "), strings.Join(want, "\n  "))
	}
}

func (s site) holds(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func (s site) lacks(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			s.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func actions(found result.Preview) (lines []string) {
	for _, o := range found.Objects {
		lines = append(lines, fmt.Sprintf("%s %s/%s", o.Action, o.Resource.Kind, o.Resource.Name))
	}
	return lines
}

func changes(all []result.Change) (lines []string) {
	for _, c := range all {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintf("%s %s %s %s", c.Type, c.Field, c.Before, c.After)), " "))
	}
	return lines
}

func configMap(name, data string) string {
	return fmt.Sprintf("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {%s}\n", name, data)
}
