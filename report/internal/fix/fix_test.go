package fix

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/scenario"
)

func TestAdviceOnAMissingObject(t *testing.T) {
	const rollback = "helm rollback app 4 -n shop"
	const history = "helm history app -n shop"
	type scan = *report.Report
	for name, c := range map[string]struct {
		change        func(scan)
		command, says string
	}{
		"deployed": {func(scan) {}, rollback, "hooks"},
		"in ConfigMaps": {func(r scan) {
			r.Releases[0].Storage = report.StorageConfigMap
		}, "HELM_DRIVER=configmap " + rollback, ""},
		"with a context": {func(r scan) { r.Clusters[0].Context = "my ctx" }, rollback + " --kube-context 'my ctx'", ""},
		"failed upgrade": {func(r scan) {
			r.Releases[0].Status = "failed"
			r.Releases[0].Revision = 5
		}, rollback, ""},
		"pending": {func(r scan) {
			r.Releases[0].Status = "pending-upgrade"
			r.Releases[0].Revision = 5
		}, rollback, "still running"},
		"never deployed": {func(r scan) { r.Releases[0].Status = "failed" }, history, "No revision is deployed"},
		"uninstalling":   {func(r scan) { r.Releases[0].Status = "uninstalling" }, history, "uninstall"},
		"stored apart":   {func(r scan) { r.Releases[0].TargetNamespace = "other" }, "", "Do not use helm rollback"},
		"server-side":    {func(r scan) { r.Releases[0].ServerSide = true }, rollback + " --force-conflicts", ""},
		"server-side, never deployed": {func(r scan) {
			r.Releases[0].ServerSide = true
			r.Releases[0].Status = "failed"
		}, history, ""},
		"immutable field edited": {func(r scan) {
			r.Patches = []report.Patch{{Cluster: "prod", Release: r.Releases[0].Ref(), Unrestored: immutable}}
		}, rollback, "by hand first"},
		"a blank key was filled": {func(r scan) {
			filled := report.Finding{
				Cluster:   "prod",
				Release:   r.Releases[0].Ref(),
				Type:      report.TypeChanged,
				Path:      "/data/password",
				ExcusedBy: &report.Waiver{},
			}
			r.Findings = append(r.Findings, filled)
		}, history, "would reset them"},
		"rewritten": {func(r scan) { r.Releases[0].Record = &report.Record{OriginalDigest: "0"} }, history, "from git"},
		"beside accepted drift": {func(r scan) {
			r.Ignored = []report.Finding{scenario.Edit(r.Releases[0], report.High, "spec.replicas")}
			r.Rules.Accepted = []string{r.Ignored[0].ID}
		}, "helm get manifest app -n shop --revision 4", "would also reset spec.replicas of Deployment web"},
		"in saved files": {func(r scan) { r.Clusters[0].ServerVersion = "" }, "", "A selector may have left it out"},
		"stale":          {func(r scan) { r.Findings[0].Baseline = report.Stale }, "", ""},
		"info":           {func(r scan) { r.Findings[0].Severity = report.Info }, "", ""},
	} {
		r := scenario.Scan("prod", "app")
		r.Findings = []report.Finding{scenario.Edit(r.Releases[0], report.High, "")}
		r.Findings[0].Type = report.TypeMissing
		c.change(r)
		if got := NewAdvisor(r).For(&r.Findings[0]); unguarded(got.Command) != c.command || !strings.Contains(got.Sentences(), c.says) {
			t.Errorf("%s: got %+v, want the command %q and the words %q", name, got, c.command, c.says)
		}
	}
}

var guard = regexp.MustCompile(`^if test .*?; then (.*rollback.*); else .*; false; fi$`)

// unguarded returns the rollback inside its guard, and any other command as it is. No rollback may come without a guard.
func unguarded(command string) string {
	if found := guard.FindStringSubmatch(command); found != nil {
		return found[1]
	}
	return strings.ReplaceAll(command, "rollback", "rollback without a guard")
}

var immutable = []report.Unrestored{{
	Field:    "spec.selector",
	Obstacle: report.ObstacleImmutable,
	Reason:   "the server does not let it change; the object must be created anew",
}}

func TestAdviceOnAMaskedValue(t *testing.T) {
	const rollback = "helm rollback app 4 -n shop"
	for name, c := range map[string]struct {
		apiVersion string
		kind       string
		change     func(*report.Release)
		beside     []report.Unrestored
		want       string
	}{
		"built in":                {apiVersion: "v1", kind: "Secret", want: rollback},
		"a definition":            {apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition", want: rollback},
		"removed from Kubernetes": {apiVersion: "policy/v1beta1", kind: "PodSecurityPolicy"},
		"custom":                  {apiVersion: "gateway.networking.k8s.io/v1", kind: "Gateway"},
		"custom, server-side": {
			apiVersion: "example.com/v1",
			kind:       "Widget",
			change:     func(r *report.Release) { r.ServerSide = true },
			want:       rollback + " --force-conflicts",
		},
		"stored apart":        {apiVersion: "v1", kind: "Secret", change: func(r *report.Release) { r.TargetNamespace = "other" }},
		"never deployed":      {apiVersion: "v1", kind: "Secret", change: func(r *report.Release) { r.Status = "failed" }},
		"beside an immutable": {apiVersion: "v1", kind: "Secret", beside: immutable},
	} {
		r := scenario.Scan("prod", "app")
		if c.change != nil {
			c.change(&r.Releases[0])
		}

		f := scenario.Edit(r.Releases[0], report.High, "password")
		f.Resource.APIVersion = c.apiVersion
		f.Resource.Kind = c.kind
		masked := report.Unrestored{Field: f.Field, Obstacle: report.ObstacleMasked, Reason: "the declared value is masked"}
		r.Patches = []report.Patch{
			{Cluster: "prod", Release: f.Release, Resource: *f.Resource, Unrestored: []report.Unrestored{masked}},
			{Cluster: "prod", Release: f.Release, Unrestored: c.beside},
		}
		if got, byHand := NewAdvisor(r).For(&f).ForField(&f); unguarded(got.Command) != c.want || byHand == "" {
			t.Errorf("%s: got %+v and the reason %q, want the command %q", name, got, byHand, c.want)
		}
	}
}

func TestAPatchWarnsOfTheConflictsThatItCauses(t *testing.T) {
	for _, c := range []struct {
		op                report.Op
		serverSide, warns bool
	}{
		{report.OpReplace, true, true},
		{report.OpAdd, true, true},
		{report.OpRemove, true, false},
		{report.OpReplace, false, false},
	} {
		advice := advisePatch("", report.Patch{Patch: []report.Operation{{Op: report.OpTest}, {Op: c.op}}}, c.serverSide)
		if strings.Contains(advice.Sentences(), "--force-conflicts") != c.warns {
			t.Errorf("%+v: %s", c, advice.Sentences())
		}
	}
}

// paste runs a command in a real shell and an empty folder. There kubectl prints its arguments, and then its input.
func paste(t *testing.T, command string) (args []string, input string) {
	t.Helper()
	if display.Escape(command) != command {
		t.Fatalf("a terminal would not show %q as it is", command)
	}
	script := filepath.Join(t.TempDir(), "script")
	if err := os.WriteFile(script, []byte(`kubectl() { env printf '%s\0' "$@"; cat; }; `+command), 0o600); err != nil {
		t.Fatal(err)
	}
	shell := exec.Command(scenario.Program(t, "bash"), script)
	shell.Dir = t.TempDir()

	out, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
	words := strings.Split(string(out), "\x00")
	return words[:len(words)-1], words[len(words)-1]
}

// samePatch fails the test unless a JSON text holds the wanted operations.
func samePatch(t *testing.T, got string, want []report.Operation) {
	t.Helper()
	var a, b any
	encoded, _ := json.Marshal(want)
	if json.Unmarshal([]byte(got), &a) != nil || json.Unmarshal(encoded, &b) != nil || !reflect.DeepEqual(a, b) {
		t.Errorf("kubectl got the patch %s, want %s", got, encoded)
	}
}

// fieldAdvice returns the advice on a report's first finding about a field.
func fieldAdvice(r *report.Report) Advice {
	return NewAdvisor(r).For(&r.Findings[slices.IndexFunc(r.Findings, func(f report.Finding) bool { return f.Field != "" })])
}

func TestAShellPassesEveryNameAndValueUnchanged(t *testing.T) {
	for _, text := range []string{
		"plain", "a b", "it's", `\'; echo hit #`, "$(echo hit)`echo hit`", "*", "~", "{a,b}", "!!", `\(1)`, "-x", "--all",
		"a\n'b", "\x1b[2J1", "\u202e\U000e0041", "\x7f",
	} {
		r := scenario.Hostile(text)
		advice := fieldAdvice(r)
		want := func(flags ...string) []string {
			start := []string{"--context", text, "-n", text, "patch"}
			object := []string{strings.ToLower(text) + ".v1.", text}
			if text[0] == '-' {
				return slices.Concat(start, flags, []string{"--"}, object)
			}
			return slices.Concat(start, object, flags)
		}

		args, _ := paste(t, advice.Command)
		patch := args[slices.Index(args, "-p")+1]
		if want := want("--type", "json", "-p", patch); !slices.Equal(args, want) {
			t.Errorf("kubectl got %q, want %q", args, want)
		}
		samePatch(t, patch, r.Patches[0].Patch)
	}
}

func TestAPatchOfAnyLengthStandsInItsCommand(t *testing.T) {
	for _, length := range []int{1 << 10, maxArgumentBytes - 200, 256 << 10} {
		r := scenario.Large(30)
		r.Patches[1].Patch[1].Value = json.RawMessage(`"%s\\'` + strings.Repeat("x", length) + `"`)
		r.Findings[10].Severity = report.High

		args, patch := paste(t, NewAdvisor(r).For(&r.Findings[10]).Command)
		if i := slices.Index(args, "-p"); i >= 0 {
			patch = args[i+1]
		}
		samePatch(t, patch, r.Patches[1].Patch)
	}
}

func TestAFindingIsRevertedWithoutItsObjectsOthers(t *testing.T) {
	r := scenario.Scan("prod", "app")
	patch := report.Patch{Cluster: "prod", Release: r.Releases[0].Ref()}
	for _, field := range []string{"a", "b"} {
		f := scenario.Edit(r.Releases[0], report.High, field)
		own := []report.Operation{{Op: report.OpRemove, Path: "/" + field}}
		r.Findings = append(r.Findings, f)
		patch.Resource = *f.Resource
		patch.Patch = append(patch.Patch, own...)
		patch.Parts = append(patch.Parts, report.PatchPart{Fields: []string{field}, Patch: own})
	}
	r.Patches = []report.Patch{patch}

	for i := range r.Findings {
		advice, _ := NewAdvisor(r).For(&r.Findings[i]).ForField(&r.Findings[i])
		args, _ := paste(t, advice.Command)
		samePatch(t, args[len(args)-1], patch.Parts[i].Patch)
	}
}

func TestWhatOverwritesAChangedSecretWarnsFirst(t *testing.T) {
	r := scenario.Scan("prod", "app")
	rotated := scenario.Edit(r.Releases[0], report.High, "data.password")
	rotated.Path = "/data/password"
	rotated.Resource = &report.Resource{APIVersion: "v1", Kind: "Secret", Namespace: "shop", Name: "login"}
	missing := scenario.Edit(r.Releases[0], report.High, "")
	missing.Type = report.TypeMissing
	scaled := scenario.Edit(r.Releases[0], report.High, "spec.replicas")
	r.Findings = []report.Finding{rotated, missing, scaled}
	r.Patches = []report.Patch{{
		Cluster: "prod", Release: rotated.Release, Resource: *rotated.Resource,
		Unrestored: []report.Unrestored{{Field: rotated.Field, Obstacle: report.ObstacleMasked}},
	}}

	// The rollback for the missing object would overwrite the Secret too, and the patch of the replicas would not.
	for i, warns := range []bool{true, true, false} {
		f := &r.Findings[i]
		advice, _ := NewAdvisor(r).For(f).ForField(f)
		if strings.Contains(advice.Caution, "Secret shop/login may be a rotation") != warns {
			t.Errorf("%s %s: got %+v", f.Type, f.Field, advice)
		}
	}
}

func TestNoRollbackIsOfferedInPlaceOfAPatchIfItWouldUndoAController(t *testing.T) {
	r := scenario.Scan("prod", "app")
	f := scenario.Edit(r.Releases[0], report.High, "spec.replicas")
	f.Cause = report.CauseController
	r.Findings = []report.Finding{f}
	r.Patches = []report.Patch{{Cluster: "prod", Release: f.Release, Resource: *f.Resource, Unrestored: []report.Unrestored{
		{Field: f.Field, Obstacle: report.ObstacleAutomatic}, {Field: "password", Obstacle: report.ObstacleMasked},
	}}}
	if got := NewAdvisor(r).For(&f); got.Rollback != nil || got.Command != "" {
		t.Errorf("got %+v", got)
	}
}

func TestNoRollbackIsOfferedIfTheScanSawSomethingThatMustStand(t *testing.T) {
	r := scenario.Scan("prod", "app")
	r.Releases[0].MustStand = "Deployment web"
	missing := scenario.Edit(r.Releases[0], report.High, "")
	missing.Type = report.TypeMissing
	failed := report.Finding{Type: report.TypeRelease, Severity: report.High, Cluster: "prod", Release: missing.Release}

	for _, f := range []report.Finding{missing, failed} {
		r.Findings = []report.Finding{f}
		if got := NewAdvisor(r).For(&f); strings.Contains(got.Command, "rollback") || !strings.Contains(got.Sentences(), "Deployment web") {
			t.Errorf("%s: got %+v", f.Type, got)
		}
	}
}

func TestAStoredPatchThatOverwritesAControllersFieldIsWithheld(t *testing.T) {
	for _, c := range []struct {
		op         report.Op
		path       string
		isWithheld bool
	}{
		{report.OpRemove, "/spec/l/1/m", true},
		{report.OpRemove, "/spec/l/1/m/key", true},
		{report.OpRemove, "/spec/l/1", true},
		{report.OpReplace, "/spec/l", true},
		{report.OpAdd, "/spec/l", true},
		{report.OpAdd, "/spec/l/1", false},
		{report.OpTest, "/spec/l", false},
		{report.OpRemove, "/spec/l/1/more", false},
	} {
		r := scenario.Scan("prod", "app")
		f := scenario.Edit(r.Releases[0], report.High, "spec.l[1].m")
		f.Cause, f.Path = report.CauseController, "/spec/l/1/m"
		r.Findings = []report.Finding{f}
		r.Patches = []report.Patch{{Cluster: "prod", Release: f.Release, Resource: *f.Resource, Patch: []report.Operation{{Op: c.op, Path: c.path}}}}
		if got := NewAdvisor(r).For(&f); (got.Command == "") != c.isWithheld {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
