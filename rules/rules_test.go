package rules

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
)

// smallest is a valid rule file of four lines, to which a test can append more keys of its rule.
const smallest = "ignore:\n- kind: Deployment\n  field: spec.replicas\n  reason: scaled by the on-call rota\n"

// load returns the rules of a file site.yaml that holds the text.
func load(t *testing.T, text string) (*Set, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("site.yaml", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load("site.yaml")
}

func digestOfRules(t *testing.T, text string) string {
	t.Helper()
	set, err := load(t, text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return set.Digest()
}

func TestHowAFileWasSavedMakesNoDifference(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(smallest)
	want := digestOfRules(t, smallest)
	for _, text := range []string{
		"\ufeff" + strings.ReplaceAll(smallest, "\n", "\r\n"),
		wide,
		"# ours\n---\nversion: 1\ndefaults:\n" + smallest + "---\n",
		"ignore: {reason: scaled by the on-call rota, field: [spec.replicas], kind: [deployment]}",
		"ignore: {<<: {kind: Deployment, reason: other}, field: spec.replicas, reason: scaled by the on-call rota}",
	} {
		if digestOfRules(t, text) != want {
			t.Errorf("%q is read otherwise than the clean file", text)
		}
	}

	for _, text := range []string{"", "# only a comment\n", "ignore: []"} {
		if digestOfRules(t, text) != Builtin().Digest() {
			t.Errorf("%q is not read as empty", text)
		}
	}

	if want == Builtin().Digest() || want == digestOfRules(t, strings.Replace(smallest, "replicas", "paused", 1)) {
		t.Error("the digest does not depend on the rules")
	}
}

func TestAMistakeGivesFileLineAndCause(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"ignores: []", `site.yaml:1: unknown key "ignores"; did you mean "ignore"?`},
		{smallest + "  feild: x", `site.yaml:5: unknown key "feild"; did you mean "field"?`},
		{smallest + "  kind: Job", `site.yaml:5: "kind" is given twice; the first is on line 2`},
		{smallest + "  name: 'web['", `site.yaml:5: bad glob "web["`},
		{smallest + "  expires: 31.12.2026", `site.yaml:5: bad date "31.12.2026"`},
		{smallest + "  expires: 2026-02-30", `site.yaml:5: bad date`},
		{smallest + "  cause: manuel", `site.yaml:5: unknown cause "manuel"; did you mean "manual"?`},
		{smallest + "  name:", `site.yaml:5: give at least one value`},
		{smallest + "  id: restart-stamps", `site.yaml:2: the id "restart-stamps" belongs to a built-in rule`},
		{"ignore:\n- kind: Job", `site.yaml:2: this rule needs a reason`},
		{"ignore:\n- reason: all", `site.yaml:2: this rule needs something to match`},
		{"ignore:\n- {reason: r, field: 'a[b'}", `site.yaml:2: bad field "a[b"`},
		{"ignore:\n- reason: r\n  field: **.image", `site.yaml:3: not valid YAML`},
		{
			"\ndisable: restart-stamp",
			`site.yaml:2: no built-in rule has the id "restart-stamp"; did you mean "restart-stamps"?`,
		},
		{"defaults: {field: a}", `site.yaml:1: this rule needs a field and a value`},
		{"acknowledge: {code: forbidden, release: a, reason: r}", `site.yaml:1: this rule needs an expiry`},
		{"version: 2", `site.yaml:1: this driftscan reads rule files of version 1`},
		{"- kind: Job", `site.yaml:1: a list of rules goes under a section`},
		{smallest + "  path: x", `site.yaml:5: unknown key "path"; choose from annotations, anyOf, cause,`},
		{smallest + "  release: shop/web", `site.yaml:5: "shop/web" can never match`},
		{smallest + "  group: apps/v1", `site.yaml:5: "apps/v1" can never match`},
		{
			smallest + "  check: image-change",
			`site.yaml:2: no check has the id "image-change"; did you mean "image-changed"?`,
		},
		{"ignore: {exact: true, reason: r}", `site.yaml:1: this rule needs a field for exact`},
		{"ignore: &a {anyOf: *a}", `site.yaml: its aliases expand`},
		{strings.Repeat("#", maxFileBytes+1), `site.yaml: a rule file may hold at most 4 MiB`},
		{"defaults: {field: spec, values: {.a: 1}}", `site.yaml:1: bad field "spec..a"`},
	} {
		if _, err := load(t, c.text); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%.80q: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestARuleHoldsThroughItsLastDay(t *testing.T) {
	parsed, err := parse("site.yaml", []byte(smallest+"  expires: 2026-03-01"), fromUser)
	if err != nil {
		t.Fatal(err)
	}

	lastSecond := time.Date(2026, 3, 1, 23, 59, 59, 0, time.UTC)
	for now, wantExpired := range map[time.Time]bool{lastSecond: false, lastSecond.Add(time.Second): true} {
		set, _ := combine(parsed, now)
		inForce := !set.List()[0].Builtin
		isWarnedOf := len(set.Warnings()) == 1
		if inForce == wantExpired || isWarnedOf != wantExpired {
			t.Errorf("at %v: in force %v, with the warnings %q", now, inForce, set.Warnings())
		}
	}
}

func TestEveryBuiltinRuleThatDoesNotMaskCanBeSwitchedOff(t *testing.T) {
	if err := refuseRepeatedIDs(builtinRules()); err != nil {
		t.Error(err)
	}

	var ids []string
	for _, r := range builtinRules() {
		ids = append(ids, r.ID)
		if r.ID == r.Origin || r.Reason+r.Check.Title == "" {
			t.Errorf("%s lacks an id or a reason", r.Origin)
		}
		if r.Section == policy.SectionIgnore && len(r.Match.Field)+len(r.Match.AnyOf)+len(r.Match.When) == 0 {
			t.Errorf("%s trusts a manager wholesale", r.ID)
		}
	}

	set, err := load(t, fmt.Sprintf("disable: [%s]", strings.Join(slices.Compact(ids), ", ")))
	if err != nil {
		t.Fatal(err)
	}
	var left []string
	for _, r := range set.All() {
		left = append(left, r.ID)
	}
	if want := []string{"credential-names", "credential-urls", "last-applied-copy"}; !slices.Equal(left, want) {
		t.Errorf("the rules %q are left, want only those that mask: %q", left, want)
	}
}

func TestNoFileSwitchesMaskingOff(t *testing.T) {
	set, err := load(t, `
disable: [credential-names]
secrets:
- {id: credential-names, key: door_code}
harmless:
- {field: '**', reason: x}
- {kind: ConfigMap, field: '**', reason: x}
`)
	if err != nil {
		t.Fatal(err)
	}

	rules := set
	of := func(kind string) *policy.Object { return &policy.Object{Resource: report.Resource{Kind: kind}} }
	if !rules.IsSecretName(of("Pod"), "DB_PASSWORD") || !rules.IsSecretName(of("Pod"), "doorCode") {
		t.Error("the built-in names and the file's own should both count")
	}
	path := field.Keys("data", "a")
	if rules.IsHarmlessField(of("Pod"), path) || !rules.IsHarmlessField(of("ConfigMap"), path) {
		t.Error("only the rule that names a kind should apply")
	}
	if warnings := set.Warnings(); len(warnings) != 2 {
		t.Errorf("got the warnings %q", warnings)
	}
}

func FuzzParse(f *testing.F) {
	names, _ := filepath.Glob("*.yaml")
	for _, name := range names {
		text, _ := os.ReadFile(name)
		f.Add(text[:min(len(text), 1500)])
	}
	f.Add([]byte(smallest))

	f.Fuzz(func(t *testing.T, text []byte) {
		if _, err := parse("site.yaml", text, fromUser); err != nil && !strings.HasPrefix(err.Error(), "site.yaml") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}

func TestParseReadsWhatLoadReads(t *testing.T) {
	set, err := Parse("site.yaml", []byte("\ufeff"+smallest))
	if err != nil || set.Digest() != digestOfRules(t, smallest) || set.List()[0].ID != "site.yaml:2" {
		t.Errorf("got another set, or %v", err)
	}

	_, err = Parse("inline", []byte("ignore: {kind: Job}"))
	if err == nil || !strings.HasPrefix(err.Error(), "inline:1") {
		t.Errorf("got %v", err)
	}
}

func TestADraftCoversEachReleaseThatAnObjectActsOn(t *testing.T) {
	draft, err := Suggest(&report.Report{Findings: []report.Finding{{
		Type: report.TypeAttached, Release: report.ReleaseRef{Namespace: "shop", Name: "cart"},
		Resource: &report.Resource{Kind: "ClusterRoleBinding", Name: "admins"},
		Releases: []report.Attachment{{Namespace: "shop", Name: "cart"}, {Namespace: "bank", Name: "db"}},
	}}})
	if text := string(draft); err != nil || !strings.Contains(text, "admins") || strings.Contains(text, "cart") || strings.Contains(text, "shop") {
		t.Errorf("got %v:\n%s", err, draft)
	}
}
