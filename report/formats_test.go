package report_test

import (
	"errors"
	"flag"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/html"
	"github.com/driftscan/driftscan/report/internal/scenario"
	"github.com/driftscan/driftscan/report/markdown"
	"github.com/driftscan/driftscan/report/openreports"
	"github.com/driftscan/driftscan/report/prometheus"
	"github.com/driftscan/driftscan/report/sarif"
	"github.com/driftscan/driftscan/report/text"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

type format func(io.Writer, *report.Report) error

var forPeople = map[string]format{
	"txt":  func(w io.Writer, r *report.Report) error { return text.Write(w, r, text.Options{ShowCommands: true}) },
	"md":   markdown.Write,
	"html": html.Write,
}

// formats returns the formats by their file extensions, but for JSON and Slack.
func formats() map[string]format {
	all := map[string]format{
		"sarif": sarif.Write,
		"yaml":  openreports.Write,
		"prom":  func(w io.Writer, r *report.Report) error { return prometheus.Write(w, r) },
	}
	maps.Copy(all, forPeople)
	return all
}

func asJSON(w io.Writer, r *report.Report) error { return r.WriteJSON(w) }

// render returns a report in a format.
func render(t testing.TB, write format, r *report.Report) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out, r); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// same fails the test with a diff if two texts differ.
func same(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n%s", what, udiff.Unified("want", "got", want, got))
	}
}

func TestWholeOutputs(t *testing.T) {
	for _, file := range []string{"nightly.txt", "fleet.txt", "acknowledged.txt", "nightly.md", "fleet.prom"} {
		name, extension, _ := strings.Cut(file, ".")
		got := render(t, formats()[extension], scenario.All()[name])
		path := filepath.Join("testdata", file)
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}

		want, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		same(t, file, got, string(want))
	}
}

func TestASavedReportConvertsAsTheScanDid(t *testing.T) {
	all := scenario.All()
	// JSON cannot hold invalid UTF-8.
	all["hostile"] = scenario.Hostile(strings.ToValidUTF8(scenario.Attack, ""))
	all["drifted"].Findings[0].Actual = []byte(`{"a":[1,2]}`)

	for name, r := range all {
		saved := render(t, asJSON, r)
		for extension, write := range formats() {
			same(t, name+"."+extension, render(t, write, read(t, saved)), render(t, write, r))
		}
		same(t, name+" after it was written in every format", render(t, asJSON, r), saved)
	}
}

func TestNoFormatPassesOnAControlCharacter(t *testing.T) {
	for extension, write := range formats() {
		out := render(t, write, scenario.Hostile(scenario.Attack))
		if !utf8.ValidString(out) {
			t.Errorf("%s is not UTF-8", extension)
		}

		acts := func(r rune) bool {
			return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl)
		}
		if i := strings.IndexFunc(out, acts); i >= 0 {
			t.Errorf("%s holds %q", extension, out[max(0, i-200):i+3])
		}
		if strings.Contains(out, "\n# h") {
			t.Errorf("in %s, a value starts a line of its own", extension)
		}
	}
}

func TestOnlyAWholeAndCleanScanIsInSync(t *testing.T) {
	all := scenario.All()
	all["incomplete with info"] = scenario.Incomplete()
	all["incomplete with info"].Findings = []report.Finding{scenario.Edit(scenario.Clean().Releases[1], report.Info, "a")}
	all["aborted"] = scenario.Clean()
	all["aborted"].Clusters[0].Aborted = true
	all["unrecorded release"] = scenario.Clean()
	lost := scenario.Release("prod", "shop", "lost")
	all["unrecorded release"].Findings = []report.Finding{scenario.Edit(lost, report.Medium, "")}
	all["stale"] = staleOutsideScope(report.Low)

	for name, r := range all {
		r.Settle()
		for extension, write := range forPeople {
			if says := strings.Contains(render(t, write, r), "in sync"); says != (name == "clean") {
				t.Errorf(`%s.%s says "in sync": %t`, name, extension, says)
			}
		}
	}
}

// staleOutsideScope returns a clean scan of one namespace, whose baseline has a finding of each severity in another.
func staleOutsideScope(severities ...report.Severity) *report.Report {
	r := scenario.Clean()
	baseline := scenario.Clean()
	r.Clusters[0].Scope.Namespaces = []string{"shop"}
	for _, severity := range severities {
		ledger := scenario.Release("prod", "bank", "ledger")
		baseline.Findings = append(baseline.Findings, scenario.Edit(ledger, severity, string(severity)))
	}
	r.ApplyBaseline(baseline)
	return r
}

func TestTheHeadlineCountsStaleDrift(t *testing.T) {
	for extension, write := range forPeople {
		out := render(t, write, staleOutsideScope(report.Critical, report.Low, report.Info))
		if !strings.Contains(out, "No drift found in 2 releases, but 2 earlier findings could not be checked again") ||
			strings.Contains(out, "✅") || strings.Contains(out, `class="clean"`) {
			t.Errorf("%s:\n%s", extension, out)
		}
		if !strings.Contains(render(t, write, staleOutsideScope(report.Info)), "2 releases in sync") {
			t.Errorf("%s takes a stale info finding for drift", extension)
		}
	}
}

func TestEveryFormatOffersARollbackForAMaskedValue(t *testing.T) {
	r := scenario.Drifted()
	r.Findings = slices.DeleteFunc(r.Findings, func(f report.Finding) bool { return !f.Redacted })
	for extension, write := range formats() {
		if extension != "prom" && extension != "yaml" && !strings.Contains(render(t, write, r), "helm rollback app 4 -n shop") {
			t.Errorf("%s offers none", extension)
		}
	}
}

func TestPeopleAreShownEverythingThatIsNotAFinding(t *testing.T) {
	for extension, write := range forPeople {
		out := render(t, write, scenario.Nightly())
		for _, want := range []string{
			"Jobs were not searched",
			"rules.yaml:6",
			"1 ignored",
			"trimmed by the platform team",
			"spec.paused",
			"stale: not checked",
			"Listing Deployments timed out",
			"the declared value is masked",
			"helm rollback app 4",
			"log: debug",
		} {
			if !strings.Contains(out, want) {
				t.Errorf("%s lacks %q", extension, want)
			}
		}
		if strings.Contains(out, "rest…") {
			t.Errorf("%s shows the values beside their diff", extension)
		}
	}
}

func TestColourAddsNothingElse(t *testing.T) {
	coloured := func(w io.Writer, r *report.Report) error {
		return text.Write(w, r, text.Options{Color: true, ShowCommands: true})
	}
	for name, r := range scenario.All() {
		out := render(t, coloured, r)
		plain := regexp.MustCompile("\x1b\\[[0-9;]+m").ReplaceAllString(out, "")
		if plain == out {
			t.Errorf("%s has no colour", name)
		}
		same(t, name, plain, render(t, forPeople["txt"], r))
	}
}

type fullDisk struct{}

var errFull = errors.New("no space left")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestAFailedWriteIsReported(t *testing.T) {
	for extension, write := range formats() {
		if err := write(fullDisk{}, scenario.Clean()); !errors.Is(err, errFull) {
			t.Errorf("%s: got %v", extension, err)
		}
	}
}

func BenchmarkTenThousandFindings(b *testing.B) {
	r := scenario.Large(10_000)
	for extension, write := range formats() {
		b.Run(extension, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(len(render(b, write, r)))/1e6, "MB")
			}
		})
	}
}
