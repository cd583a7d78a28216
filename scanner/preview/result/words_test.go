package result

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
)

func withHotfixes() *Preview {
	source := &report.Source{Address: "helm_release.web"}
	findings := []report.Finding{
		{Field: "values.level", Expected: json.RawMessage(`"info"`), Actual: json.RawMessage(`"debug"`), Source: source},
		{Field: "values.trace", Actual: json.RawMessage(`true`)},
		{Message: "Another chart is deployed."},
	}
	v := &Preview{Release: report.ReleaseRef{Namespace: "shop", Name: "web"}, Changed: true, Complete: true}
	for _, finding := range findings {
		finding.Type = report.TypeRelease
		v.Drift = append(v.Drift, Drift{Fate: Overwritten, Finding: finding})
	}
	return v
}

func wantAll(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}

func TestAChangeMadeWithHelmIsDriftWithoutAnObject(t *testing.T) {
	v := withHotfixes()
	for _, text := range []string{v.Text(false), v.Markdown()} {
		wantAll(t, text, `values.level was changed: "info" -> "debug"; to keep it, edit helm_release.web`,
			"values.trace was added: true", "Another chart is deployed", "3 overwritten")
	}
	wantAll(t, v.Summary(false), "overwritten  Helm's record values.level")
}

func TestTheVerdictSaysWhatDeployingASkippedReleaseWouldDo(t *testing.T) {
	overwritten, refused, planned := withHotfixes(), withHotfixes(), withHotfixes()
	refused.Refusals, planned.Deployer = []Refusal{{Message: "It is pending."}}, report.Terraform
	for v, want := range map[*Preview]struct{ counts, headline string }{
		overwritten: {"would overwrite drift.", "⚠️ driftscan preview: no change, but `helm upgrade` or `helmfile sync` would overwrite drift"},
		refused:     {"would fail.", "⚠️ driftscan preview: no change, but `helm upgrade` or `helmfile sync` would fail"},
		planned:     {"Releases: 1 unchanged.", "✅ driftscan preview: no change"},
	} {
		v.LeftAlone = true
		all := &Previews{Complete: true, Releases: []*Preview{v}}
		for _, text := range []string{all.Text(false), all.Summary(false), all.Markdown()} {
			wantAll(t, text, "Release shop/web is left alone", "if a deploy is forced", "values.level", "Releases: 1 unchanged.")
		}
		if text := all.Summary(false); !strings.HasSuffix(text, want.counts+"\n") {
			t.Errorf("want %q at the end of:\n%s", want.counts, text)
		}
		wantAll(t, all.Markdown(), "## "+want.headline+"\n")
	}
}

func TestWhatIsNotPredictedIsSaidOnceWhereHelmWouldDeploy(t *testing.T) {
	deployed, refused, leftAlone := withHotfixes(), withHotfixes(), withHotfixes()
	refused.Refusals, leftAlone.LeftAlone = []Refusal{{Message: "It is pending."}}, true
	for shown, want := range map[interface {
		Text(color bool) string
		Summary(color bool) string
		Markdown() string
	}]int{
		deployed: 1, refused: 0,
		&Previews{Releases: []*Preview{deployed, refused, deployed}}: 1,
		&Previews{Releases: []*Preview{leftAlone, refused}}:          0,
	} {
		for _, text := range []string{shown.Text(false), shown.Summary(false), shown.Markdown()} {
			if got := strings.Count(text, notPredicted); got != want {
				t.Errorf("it is said %d times, want %d:\n%s", got, want, text)
			}
		}
	}
}
