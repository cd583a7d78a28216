package sarif

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	gosarif "github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/scenario"
)

// runs writes a report as SARIF, and returns the runs that another library reads from it.
func runs(t *testing.T, r *report.Report) []*gosarif.Run {
	t.Helper()
	var out bytes.Buffer
	if err := Write(&out, r); err != nil {
		t.Fatal(err)
	}
	if bytes.Contains(out.Bytes(), []byte(`":null`)) {
		t.Error("the log holds a null, which SARIF's schema refuses")
	}

	var log gosarif.Report
	if err := json.Unmarshal(out.Bytes(), &log); err != nil {
		t.Fatal(err)
	}
	return log.Runs
}

// outline gives each run as its category, whether it succeeded, and the rule of each result.
func outline(runs []*gosarif.Run) (lines []string) {
	for _, run := range runs {
		words := []string{*run.AutomationDetails.ID, fmt.Sprint(*run.Invocations[0].ExecutionSuccessful)}
		for _, result := range run.Results {
			words = append(words, *result.RuleID)
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}

func TestRuns(t *testing.T) {
	const lost = " scan-error-shard-missing/medium"
	for name, want := range map[string][]string{
		"clean":        {"driftscan/prod/ true"},
		"empty-shard":  {"driftscan/shard=2-of-3/ true"},
		"incomplete":   {"driftscan/prod/ true scan-error-forbidden/medium"},
		"acknowledged": {"driftscan/prod/ true scan-error-forbidden/info"},
		"fleet": {
			"driftscan/eu/exclude-namespace=shop/ true field-changed/high" + lost,
			"driftscan/eu/namespace=shop/ true" + lost + " field-changed/medium",
			"driftscan/us/ false" + lost + " scan-error-unreachable/medium",
		},
	} {
		if got := outline(runs(t, scenario.All()[name])); !slices.Equal(got, want) {
			t.Errorf("%s:\ngot  %q\nwant %q", name, got, want)
		}
	}
}

func TestWriteCluster(t *testing.T) {
	var out bytes.Buffer
	if err := WriteCluster(&out, scenario.Fleet(), "eu"); err != nil {
		t.Fatal(err)
	}
	log, err := gosarif.FromBytes(out.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	if got, want := outline(log.Runs), outline(runs(t, scenario.Fleet()))[:2]; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if WriteCluster(&out, scenario.Fleet(), "asia") == nil {
		t.Error("a cluster that was not scanned got a log, which would close its alerts")
	}
}

func TestDashboardsCanTakeEveryResult(t *testing.T) {
	all := scenario.All()
	all["long"] = scenario.Hostile(strings.Repeat("{[x](y)😀", 400))
	all["no checks"] = scenario.Drifted()
	all["no checks"].Checks = nil
	unescaped := strings.NewReplacer("{{", "", "}}", "", `\\`, "", `\]`, "")

	for name, r := range all {
		for _, run := range runs(t, r) {
			seen := map[any]bool{}
			for _, result := range run.Results {
				rule := run.Tool.Driver.Rules[*result.RuleIndex]
				text := *result.Message.Text
				uri := *result.Locations[0].PhysicalLocation.ArtifactLocation.URI
				parsed, err := url.Parse(uri)
				_, scored := rule.Properties["security-severity"].(string)
				fingerprint := result.PartialFingerprints["primaryLocationLineHash"]
				isRelative := err == nil && !parsed.IsAbs() && parsed.EscapedPath() == uri
				texts := []string{*rule.ShortDescription.Text, *rule.FullDescription.Text, *rule.Help.Text}

				for fault, found := range map[string]bool{
					"a wrong rule index": rule.ID != *result.RuleID,
					"a bare rule":        slices.Contains(texts, ""),
					"a wrong score":      scored == strings.HasSuffix(rule.ID, "/info"),
					"a bad URI":          !isRelative || strings.Count(path.Clean(uri), "/") != 5,
					"a duplicate":        seen[uri] || seen[fingerprint],
					"a long message":     len([]rune(text)) > 1024,
					"a brace or a link":  regexp.MustCompile(`[{}]|\]\(`).MatchString(unescaped.Replace(text)),
				} {
					if found {
						t.Errorf("%s: %s at %.200s\n%s", name, fault, uri, text)
					}
				}
				seen[uri] = true
				seen[fingerprint] = true
			}
		}
	}
}

func TestResultsAreTheCurrentAndStaleFindings(t *testing.T) {
	r := scenario.Nightly()
	results := map[any]*gosarif.Result{}
	for _, result := range runs(t, r)[0].Results {
		results[result.PartialFingerprints["primaryLocationLineHash"]] = result
	}
	if len(results) != len(r.Findings)+len(r.Errors) {
		t.Errorf("%d results for %d findings and %d errors", len(results), len(r.Findings), len(r.Errors))
	}

	states := map[report.Novelty]string{"new": "new", "changed": "updated", "unchanged": "unchanged", "stale": "unchanged"}
	for _, f := range r.Findings {
		if result := results[f.ID]; result == nil || *result.BaselineState != states[f.Baseline] {
			t.Fatalf("%s %s: got %+v", f.Baseline, f.Message, result)
		}
	}

	critical := r.Findings[len(r.Findings)-1]
	result := results[critical.ID]
	if got := *result.Locations[0].PhysicalLocation.ArtifactLocation.URI; got != "prod/tools/ci/Deployment/web/"+critical.ID {
		t.Errorf("the URI is %s", got)
	}
	if !strings.Contains(*result.Message.Text, `"fix" property has the command`) ||
		!strings.Contains(fmt.Sprint(result.Properties["fix"]), `kubectl --context prod-admin -n tools patch deployment.v1.apps web --type json -p '[{"op":"test"`) {
		t.Errorf("no command in %s or %v", *result.Message.Text, result.Properties)
	}
}

func TestALargeRunKeepsTheWorst(t *testing.T) {
	r := scenario.Large(5300)
	run := runs(t, r)[0]
	kept := map[string]int{}
	for _, result := range run.Results {
		kept[path.Base(*result.RuleID)]++
	}

	all := r.Summary.BySeverity
	if len(run.Results) != 5000 || kept["critical"] != all.Critical || kept["low"] != all.Low || kept["info"] != all.Info-300 {
		t.Errorf("kept %v of %+v", kept, all)
	}
	if text := *run.Invocations[0].ToolExecutionNotifications[0].Message.Text; !strings.Contains(text, "leaves out 300") {
		t.Errorf("the notification is %q", text)
	}
}

func TestAFileFitsGitLab(t *testing.T) {
	if testing.Short() {
		t.Skip("writes logs of 10 MB, which -short leaves out")
	}

	for clusters, keepsAll := range map[int]bool{2: true, 4: false} {
		r := scenario.Large(4000)
		first := slices.Clone(r.Findings)
		for i := 1; i < clusters; i++ {
			r.Clusters = append(r.Clusters, report.Cluster{Name: fmt.Sprint("other-", i)})
			for _, f := range first {
				f.Cluster = r.Clusters[i].Name
				r.Findings = append(r.Findings, f)
			}
		}

		for i := range r.Findings {
			r.Findings[i].Diff = strings.Repeat("+a line that was added\n", 50)
		}

		var out strings.Builder
		if err := Write(&out, r); err != nil || out.Len() > 10_000_000 {
			t.Fatalf("%d clusters take %d bytes: %v", clusters, out.Len(), err)
		}
		results := strings.Count(out.String(), `"ruleIndex"`)
		if (results == len(r.Findings)) != keepsAll || strings.Contains(out.String(), "leaves out") == keepsAll {
			t.Errorf("%d clusters keep %d of %d results", clusters, results, len(r.Findings))
		}
		if critical := strings.Count(out.String(), `"ruleId":"field-changed/critical"`); critical != 40*clusters {
			t.Errorf("%d clusters keep %d critical results", clusters, critical)
		}
	}
}

func TestErrorsHaveABaselineStateWhereFindingsDo(t *testing.T) {
	for _, result := range runs(t, scenario.Nightly())[0].Results {
		if result.BaselineState == nil {
			t.Errorf("%s has none", *result.RuleID)
		}
	}
}

// DefectDojo takes two findings for one if their first fingerprints are equal, or their texts.
func TestARiseInSeverityIsAnotherFindingToDefectDojo(t *testing.T) {
	var fingerprints, texts []any
	for _, severity := range []report.Severity{report.Medium, report.Critical} {
		r := scenario.Scan("prod", "app")
		r.Findings = []report.Finding{scenario.Edit(r.Releases[0], severity, "spec.replicas")}
		result := runs(t, r)[0].Results[0]
		fingerprints = append(fingerprints, result.Fingerprints[slices.Min(slices.Collect(maps.Keys(result.Fingerprints)))])
		texts = append(texts, *result.Message.Text)
		if result.Fingerprints["driftscan/v1"] != r.Findings[0].ID {
			t.Errorf("the id is gone from %v", result.Fingerprints)
		}
	}
	if fingerprints[0] == fingerprints[1] || texts[0] == texts[1] {
		t.Errorf("got %q and %q", fingerprints, texts)
	}
}

func TestEachScopeHasACategoryOfItsOwn(t *testing.T) {
	a := []string{"a"}
	long := strings.Repeat("n", 200)
	seen := map[string]bool{}
	for _, scope := range []report.Scope{
		{}, {Namespaces: a}, {ExcludeNamespaces: a}, {Releases: a}, {ExcludeReleases: a}, {Selector: "a"},
		{Namespaces: []string{"a", "b"}}, {Namespaces: []string{"a,b"}}, {Selector: long + "1"}, {Selector: long + "2"},
	} {
		got := category(report.Cluster{Name: "prod", Scope: scope})
		if seen[got] || !strings.HasSuffix(got, "/") || len(got) > 150 {
			t.Errorf("%+v has the category %s", scope, got)
		}
		seen[got] = true
	}
	if got := category(report.Cluster{Name: "prod", Scope: report.Scope{Namespaces: []string{"b", "a"}}}); !seen[got] {
		t.Errorf("the order of flags makes a new category, %s", got)
	}
}
