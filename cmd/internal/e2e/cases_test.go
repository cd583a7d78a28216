package e2e

import (
	"encoding/base64"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/driftscan/driftscan/cmd/internal/testcluster"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/schemas"
)

// TestCases plays every history in testdata/cases on one control plane, and holds each of driftscan's promises
// against that cluster. The patches come last, since they undo the drift.
func TestCases(t *testing.T) {
	cases := loadCases(t)
	testcluster.Program(t, "jq")
	cluster := testcluster.Start(t)
	if testcluster.Installed("kube-controller-manager") {
		cluster.StartControllers(t)
	}
	cluster.Shell(t, `kubectl create -f "$DIR/queue-definition.yaml" -f "$DIR/virtual-service-definition.yaml" -f "$DIR/operators.yaml"
		eventually kubectl get queues,virtualservices,workers,scaledobjects,canaries,syncers,httproutes`, "DIR="+testdata(t, "cases", "manifests"))
	played := eachCase(t, "play", cases, func(t *testing.T, c driftCase) { c.play(t, cluster) })

	result, outputs := scanInEveryFormat(t, cluster.Reader)
	found := result.Report(t)
	eachCase(t, "findings", played, func(t *testing.T, c driftCase) { c.grade(t, found) })
	unmasked := testcluster.Scan(t, cluster.Reader, "--show-secrets-decoded").Stdout
	eachCase(t, "hidden", filter(played, func(c driftCase) bool { return c.Hidden != nil }),
		func(t *testing.T, c driftCase) { c.checkHidden(t, found, outputs, unmasked) })
	t.Run("whole report", func(t *testing.T) { checkWholeReport(t, result, cases) })
	t.Run("schema", func(t *testing.T) { checkAgainstSchema(t, result.Stdout) })
	checkSavedFiles(t, cluster, played, found)
	checkPatches(t, cluster, played, found)

	t.Run("only reads", func(t *testing.T) { cluster.WantOnlyReads(t, "reader") })
}

// scanInEveryFormat returns a result that holds the JSON report, and everything that the scan wrote, by name.
func scanInEveryFormat(t *testing.T, kubeconfig string) (testcluster.Result, map[string]string) {
	formats, dir := []string{"text", "sarif", "html", "markdown", "prometheus"}, t.TempDir()
	args := []string{"--show-ignored"}
	for _, format := range formats {
		args = append(args, "-o", format+"="+filepath.Join(dir, format))
	}
	result := testcluster.Scan(t, kubeconfig, args...)
	if result.Code == 1 {
		t.Fatal(result)
	}
	outputs := map[string]string{"json": result.Stdout, "stderr": result.Stderr}
	for _, format := range formats {
		outputs[format] = readFile(t, filepath.Join(dir, format))
	}
	return result, outputs
}

func (c driftCase) grade(t *testing.T, found *report.Report) {
	findings := c.findingsIn(found)
	checkFindings(t, findings, c.wanted())
	for _, field := range c.Fields {
		if !slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Field == field }) {
			t.Errorf("no finding has the field %s", field)
		}
	}
	witness := strings.ReplaceAll(c.Admitted, "$NS", c.namespace())
	for _, f := range findings {
		if witness != "" && (!slices.Equal(f.AdmittedBy, []string{witness}) || !strings.Contains(f.Message, witness)) {
			t.Errorf("want the witness %s, got %q: %s", witness, f.AdmittedBy, f.Message)
		}
	}
	isWanted := func(note report.Note) bool { return note.Topic == c.Note && note.Namespace == c.namespace() }
	if c.Note != "" && !slices.ContainsFunc(found.Clusters[0].Scope.Notes, isWanted) {
		t.Errorf("no note has the topic %s", c.Note)
	}

	if c.Says != "" && !slices.ContainsFunc(findings, func(f report.Finding) bool { return strings.Contains(f.Message, c.Says) }) {
		t.Errorf("no finding says %q", c.Says)
	}
	for _, release := range found.Releases {
		var reasons []string
		for _, skipped := range release.Coverage.Skipped {
			reasons = append(reasons, skipped.Reason)
		}
		if release.Namespace == c.namespace() && c.Skipped != "" && !slices.Contains(reasons, c.Skipped) {
			t.Errorf("the release's coverage gives the reasons %q", reasons)
		}
	}

	var codes []report.Code
	for _, e := range c.errorsIn(found) {
		codes = append(codes, e.Code)
	}
	if !slices.Equal(codes, c.Errors) {
		t.Errorf("want the errors %v, got %+v", c.Errors, c.errorsIn(found))
	}

	want := report.InSync
	switch {
	case c.Gone:
		want = ""
	case c.Errors != nil:
		want = report.Incomplete
	case slices.ContainsFunc(findings, aboveInfo):
		want = report.Drifted
	}
	if got := c.stateIn(found); got != want {
		t.Errorf("the release's state is %q, not %q", got, want)
	}
}

func aboveInfo(f report.Finding) bool { return f.Severity != report.Info }

func (c driftCase) checkHidden(t *testing.T, found *report.Report, outputs map[string]string, unmasked string) {
	masked := slices.ContainsFunc(c.findingsIn(found), func(f report.Finding) bool { return f.Redacted })
	if masked && !slices.ContainsFunc(c.Hidden, func(value string) bool { return strings.Contains(unmasked, value) }) {
		t.Errorf("even --show-secrets-decoded shows none of %q, so their absence proves nothing", c.Hidden)
	}
	for _, value := range c.Hidden {
		// The last characters of base64 depend on what follows.
		encoded := base64.StdEncoding.EncodeToString([]byte(value[:len(value)/3*3]))
		for name, output := range outputs {
			if strings.Contains(output, value) || strings.Contains(output, encoded) {
				t.Errorf("%s shows %s", name, value)
			}
		}
	}
}

func checkWholeReport(t *testing.T, result testcluster.Result, cases []driftCase) {
	found := result.Report(t)
	want := 0
	switch {
	case len(found.Errors) > 0:
		want = 3
	case slices.ContainsFunc(found.Findings, aboveInfo):
		want = 2
	}
	if result.Code != want {
		t.Errorf("want exit %d, got %v", want, result)
	}
	ofACase := func(release *report.ReleaseRef) bool {
		return release != nil && slices.ContainsFunc(cases, func(c driftCase) bool { return c.namespace() == release.Namespace })
	}
	ids := map[string]bool{}
	for _, f := range found.Findings {
		if ids[f.ID] {
			t.Errorf("%s: the id is not unique: %s", f.Release, describe(f))
		}
		ids[f.ID] = true
		if !ofACase(&f.Release) {
			t.Errorf("%s is no case's release: %s", f.Release, describe(f))
		}
	}
	for _, e := range found.Errors {
		if !ofACase(e.Release) {
			t.Errorf("an error belongs to no case: %+v", e)
		}
	}
}

func checkAgainstSchema(t *testing.T, reportJSON string) {
	const name = "report.schema.json"
	file, err := schemas.Files.Open(name)
	must(t, err)
	defer file.Close()
	document, err := jsonschema.UnmarshalJSON(file)
	must(t, err)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	must(t, compiler.AddResource(name, document))
	schema, err := compiler.Compile(name)
	must(t, err)
	instance, err := jsonschema.UnmarshalJSON(strings.NewReader(reportJSON))
	must(t, err)
	must(t, schema.Validate(instance))
}
