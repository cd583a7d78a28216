package fluxtest

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// summary returns a line for each finding, by namespace.
func summary(findings []report.Finding) map[string]string {
	lines := map[string][]string{}
	for _, f := range findings {
		line := fmt.Sprint(f.Check, " ", f.Field, " ", f.Severity, " ", f.Moved)
		lines[f.Release.Namespace] = append(lines[f.Release.Namespace], strings.Join(strings.Fields(line), " "))
	}

	joined := map[string]string{}
	for namespace := range lines {
		joined[namespace] = strings.Join(slices.Sorted(slices.Values(lines[namespace])), "; ")
	}
	return joined
}

func wantFindings(t *testing.T, findings []report.Finding, want map[string]string) {
	t.Helper()
	got := summary(findings)
	either := maps.Clone(got)
	maps.Copy(either, want)
	for namespace := range either {
		if got[namespace] != want[namespace] {
			t.Errorf("%s:\n got %s\nwant %s", namespace, got[namespace], want[namespace])
		}
	}
}

func wantNote(t *testing.T, r *report.Report, text string) {
	t.Helper()
	notes := r.Clusters[0].Scope.Notes
	if !slices.ContainsFunc(notes, func(n report.Note) bool { return strings.Contains(n.Message, text) }) || len(r.Errors) > 0 {
		t.Errorf("want a note with %q and no error, got %v and %v", text, notes, r.Errors)
	}
}

func TestFlux(t *testing.T) {
	cluster := testcluster.Start(t)
	reader := cluster.Reader

	t.Run("a cluster without Flux pays one request", func(t *testing.T) {
		testcluster.Scan(t, reader, "-n", "default", "-n", "kube-public").Report(t)
		if got := strings.Count(fmt.Sprint(cluster.Requests(t, "reader")), "/apis/helm.toolkit.fluxcd.io"); got != 1 {
			t.Errorf("got %d requests", got)
		}
	})

	testdata, _ := filepath.Abs("testdata")
	cluster.Shell(t, `. "$TESTDATA/world.sh"`, "TESTDATA="+testdata)
	first := testcluster.Scan(t, reader)
	baseline := filepath.Join(t.TempDir(), "baseline.json")
	if err := os.WriteFile(baseline, []byte(first.Stdout), 0o600); err != nil {
		t.Fatal(err)
	}

	// advice returns the text report of one namespace.
	advice := func(t *testing.T, namespace string) string {
		return testcluster.Run(t, testcluster.Driftscan(t, reader, "scan", "-n", namespace, "--show-info", "--show-commands")).Stdout
	}
	// runFix runs the first command of a report that holds some text.
	runFix := func(t *testing.T, text, mark string) {
		for line := range strings.Lines(text) {
			if start := max(strings.Index(line, "now="), 0); strings.Contains(line, mark) {
				cluster.Shell(t, line[start:])
				return
			}
		}
		t.Fatalf("no command has %q:\n%s", mark, text)
	}

	t.Run("findings", func(t *testing.T) {
		const given = `release-overridden spec.valuesFrom.ConfigMap.given["values.yaml"]`
		r := first.Report(t)
		wantFindings(t, r.Findings, map[string]string{
			"rotated":       "values-differ values.note info desired",
			"hotfix":        "release-suspended suspended info; values-differ values.replicas medium release",
			"same-values":   "revision-foreign revision low release",
			"post-rendered": "chart-differs chart.manifest medium release",
			"in-range":      "chart-differs chart.version high release",
			"preserved":     "values-differ values.note medium release",
			"carried":       "values-differ values.tag high release",
			"half-done":     "release-unsettled medium; values-differ values.note info desired",
			"uninstalled":   "release-missing installed high release",
			"new":           "release-missing installed info desired",
			"overridden":    "release-overridden spec.values.hostNetwork critical",
			"ignoring":      "config-changed data.theme medium; host-namespace spec.template.spec.hostNetwork critical",
			"deleted":       "object-missing high",
			"beside":        "chart-differs chart.manifest critical release; values-differ values.replicas high release",
			"unread":        "values-differ values.hostNetwork critical release",
			"dropped":       "values-differ values.note info desired; values-differ values.tag info desired",
			"moved":         "values-differ values.note info desired",
			"unlinked":      "config-changed data.note medium",
			"settings":      "release-overridden spec.kubeConfig.secretRef.name medium; release-overridden spec.serviceAccountName medium",
			"stalled":       "release-stuck sync medium",
			"unready":       "release-stuck sync info",
			"far-behind":    "release-stuck sync medium",
			"source-twice":  given + " critical",
			"source-beside": given + " medium",
			"source-pruned": given + " critical",
			"source-bared":  given + " critical; values-differ values.hostNetwork info desired",
			"patched":       "release-overridden spec.postRenderers high",
			"relinked":      "release-overridden spec.valuesFrom high; values-differ values.tag info desired",
			"with-helper":   "values-differ values.size high release",
			"with-subchart": "values-differ values.cache.size high release",
		})
		skipped := map[string]string{}
		for _, release := range r.Releases {
			for _, part := range release.Coverage.Skipped {
				skipped[release.Namespace] += fmt.Sprint(part.Fields)
			}
		}
		want := map[string]string{
			"behind": "[sync]", "preserved": "[values.tag]", "carried": "[values.note]", "with-helper": "[chart.manifest]", "with-subchart": "[][chart.manifest]",
		}
		if !maps.Equal(skipped, want) {
			t.Errorf("got the skipped fields %v, want %v", skipped, want)
		}
		wantFindings(t, r.Ignored, map[string]string{"ignoring": "replicas-changed spec.replicas medium", "half-done": "config-changed data.note medium"})
		wantNote(t, r, "path 3 is no JSON Pointer")
		wantNote(t, r, "another cluster: HelmRelease remote/shop")
		for _, secret := range []string{"correct-horse", "battery-staple", "purple-monkey", "quiet-meadow", "silver-otter", "amber-falcon", "copper-heron", "olive-heron"} {
			if strings.Contains(first.Stdout+first.Stderr, secret) {
				t.Errorf("the report holds %s", secret)
			}
		}
		if !strings.Contains(first.Stdout, `"readable"`) {
			t.Error("an image's tag is masked")
		}
		cluster.WantOnlyReads(t, "reader")
	})

	t.Run("another edit of the same size changes an override", func(t *testing.T) {
		wantState := func(want report.Novelty) {
			t.Helper()
			r := testcluster.Scan(t, reader, "-n", "source-beside,patched,relinked", "--baseline", baseline).Report(t)
			isOther := func(f report.Finding) bool { return f.Check != "release-overridden" || f.Baseline == report.Stale }
			if r.Findings = slices.DeleteFunc(r.Findings, isOther); len(r.Findings) != 3 {
				t.Errorf("got %v", summary(r.Findings))
			}
			for _, f := range r.Findings {
				if f.Baseline != want {
					t.Errorf("%s: got %s, want %s", f.Release, f.Baseline, want)
				}
			}
		}
		wantState(report.Unchanged)
		cluster.Kubectl(t, "-n", "source-beside", "patch", "configmap", "given", "-p", `{"data": {"values.yaml": "{hostNetwork: true, note: eighth}"}}`)
		cluster.Kubectl(t, "-n", "relinked", "patch", "configmap", "given", "-p", `{"data": {"values.yaml": "tag: b"}}`)
		cluster.Kubectl(t, "-n", "patched", "patch", "helmrelease", "shop", "--type", "json",
			"-p", `[{"op": "replace", "path": "/spec/postRenderers/0/kustomize/images/0/name", "value": "b"}]`)
		wantState(report.Changed)
	})

	t.Run("values and preview mask what came from a Secret", func(t *testing.T) {
		for secret, arguments := range map[string][]string{
			"correct-horse": {"values", "shop", "-n", "untouched", "--set", "note=other"},
			"velvet-badger": {"values", "shop", "-n", "unlinked", "--revision", "1", "--set", "note=other"},
			"quiet-meadow":  {"preview", "shop", filepath.Join(testdata, "chart"), "-n", "unread", "--set", "note=other"},
		} {
			result := testcluster.Run(t, testcluster.Driftscan(t, reader, arguments...))
			if all := result.Stdout + result.Stderr; strings.Contains(all, secret) || !strings.Contains(result.Stdout, "note") {
				t.Errorf("%s:\n%s", arguments, all)
			}
		}
	})

	t.Run("a preview says first that it is not of Flux", func(t *testing.T) {
		text := testcluster.Run(t, testcluster.Driftscan(t, reader, "preview", "untouched/shop", filepath.Join(testdata, "chart"))).Stdout
		if !strings.HasPrefix(text, "Flux deploys this release") || strings.Contains(text, "--force-conflicts") || strings.Contains(text, "Remove that") {
			t.Error(text)
		}
	})

	t.Run("a hotfix is ranked while a source of values is unread", func(t *testing.T) {
		cluster.Kubectl(t, "-n", "unread", "delete", "secret", "hidden")
		r := testcluster.Scan(t, reader, "-n", "unread").Report(t)
		wantFindings(t, r.Findings, map[string]string{"unread": "chart-differs chart.manifest critical release"})
	})

	t.Run("a missing release is scanned by name", func(t *testing.T) {
		r := testcluster.Scan(t, reader, "shop", "-n", "uninstalled").Report(t)
		wantFindings(t, r.Findings, map[string]string{"uninstalled": "release-missing installed high release"})
	})

	t.Run("a role without HelmReleases resolves nothing", func(t *testing.T) {
		rule := rbacv1.PolicyRule{Verbs: []string{"get", "list"}, APIGroups: []string{"", "apps"}, Resources: []string{"*"}}
		blind := cluster.User(t, "blind", testcluster.Grant{Rules: []rbacv1.PolicyRule{rule}})
		r := testcluster.Scan(t, blind, "--baseline", baseline, "--fail-on-empty=false", "-n", "hotfix,uninstalled").Report(t)
		wantNote(t, r, "No HelmRelease was read for hotfix/shop, uninstalled/shop")
		wantFindings(t, r.Resolved, nil)
	})

	t.Run("an older version of the API is a note", func(t *testing.T) {
		saved := cluster.Kubectl(t, "-n", "unlinked", "get", "secrets,configmaps,deployments", "-o", "json", "--show-managed-fields")
		saved += `{"apiVersion": "helm.toolkit.fluxcd.io/v2beta2", "kind": "HelmRelease", "metadata": {"namespace": "unlinked", "name": "shop"}}`
		path := filepath.Join(t.TempDir(), "saved.json")
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		wantNote(t, testcluster.Scan(t, reader, "--from", path).Report(t), "does not serve helm.toolkit.fluxcd.io/v2")
	})

	t.Run("a source of values that is gone is an error", func(t *testing.T) {
		cluster.Kubectl(t, "-n", "rotated", "delete", "secret", "login")
		result := testcluster.Scan(t, reader, "-n", "rotated", "--baseline", baseline)
		r := result.Report(t)
		if len(r.Errors) != 1 || strings.Contains(result.Stdout, "purple-monkey") {
			t.Errorf("want one error and no secret, got %v", r.Errors)
		}
		wantFindings(t, r.Resolved, nil)
	})

	t.Run("advice", func(t *testing.T) {
		if all := advice(t, "hotfix,same-values,ignoring,deleted,uninstalled"); strings.Contains(all, "helm rollback") {
			t.Errorf("a fix rolls back:\n%s", all)
		}
		if text := advice(t, "ignoring"); strings.Contains(text, "forceAt") || !strings.Contains(text, "Do not force a reconcile") {
			t.Errorf("a fix would reset what is ignored:\n%s", text)
		}

		if text := advice(t, "stalled"); !strings.Contains(text, "Flux has given up") {
			t.Errorf("want no promise of a retry:\n%s", text)
		}

		if text := advice(t, "preserved,carried"); strings.Contains(text, "forceAt") || !strings.Contains(text, "in revision 3") {
			t.Errorf("want the hotfix's revision, and no reconcile, which would keep it:\n%s", text)
		}
		if text := advice(t, "half-done"); strings.Contains(text, "already") || !strings.Contains(text, "rule desired-state") {
			t.Errorf("what a failed upgrade wrote is taken for an edit:\n%s", text)
		}

		runFix(t, advice(t, "deleted"), "--field-manager flux-client-side-apply")
		tokens := strings.Fields(cluster.Kubectl(t, "-n", "deleted", "get", "helmrelease", "shop", "-o", "jsonpath={.metadata.annotations.*}"))
		if len(tokens) != 2 || tokens[0] != tokens[1] {
			t.Errorf("want two equal annotations, got %q", tokens)
		}
	})

	t.Run("a hotfix that Flux keeps ends once the HelmRelease has it", func(t *testing.T) {
		cluster.Kubectl(t, "-n", "carried", "patch", "helmrelease", "shop", "--type", "merge", "--field-manager", "kustomize-controller",
			"-p", `{"spec": {"values": {"tag": "3.0"}}}`)
		r := testcluster.Scan(t, reader, "-n", "carried", "--baseline", baseline).Report(t)
		wantFindings(t, r.Resolved, map[string]string{"carried": "values-differ values.tag high release"})
	})

	t.Run("findings resolve", func(t *testing.T) {
		runFix(t, advice(t, "hotfix"), `"suspend":null`)
		cluster.Kubectl(t, "-n", "uninstalled", "delete", "helmrelease", "shop")

		r := testcluster.Scan(t, reader, "-n", "hotfix,uninstalled", "--baseline", baseline).Report(t)
		wantFindings(t, r.Resolved, map[string]string{
			"hotfix":      "release-suspended suspended info",
			"uninstalled": "release-missing installed high release",
		})

		cluster.Kubectl(t, "delete", "-f", filepath.Join(testdata, "definition.yaml"))
		cluster.Shell(t, `eventually bash -c '! kubectl get --raw /apis | grep -q helm.toolkit'`)
		r = testcluster.Scan(t, reader, "-n", "same-values", "--baseline", baseline).Report(t)
		wantFindings(t, r.Resolved, map[string]string{"same-values": "revision-foreign revision low release"})
	})
}
