package fleettest

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// inputs makes each file that a command can name. A file is made when it is first needed.
var inputs = map[string]func(*fleet, testing.TB) []byte{
	"dump.yaml": func(f *fleet, t testing.TB) []byte {
		var kinds []string
		for _, list := range objectLists {
			kinds = append(kinds, filepath.Base(list))
		}
		return []byte(f.Kubectl(t, "get", strings.Join(kinds, ",")+",clusterroles", "-A", "-o", "yaml", "--show-managed-fields"))
	},
	"helmfile.yaml": func(f *fleet, t testing.TB) []byte { return f.helmfile(t, "values", f.apps, app.desiredValues) },
	"next.yaml": func(f *fleet, t testing.TB) []byte {
		return f.helmfile(t, "next", f.aTenth(), func(a app) map[string]any { return a.values("debug") })
	},
	"large.yaml": func(f *fleet, t testing.TB) []byte { return toYAML(t, f.apps[0].values("info")) },
	"large-next.yaml": func(f *fleet, t testing.TB) []byte {
		return bytes.ReplaceAll(toYAML(t, f.apps[0].values("info")), []byte(":1."), []byte(":2."))
	},
	helmfileInGit:       (*fleet).commitHelmfile,
	"built.yaml":        (*fleet).builtHelmfile,
	"terraform.tfstate": (*fleet).terraformState,
	"plan.json":         (*fleet).terraformPlan,
	"baseline.json":     func(f *fleet, t testing.TB) []byte { return []byte(testcluster.Scan(t, f.Reader).Stdout) },
	"audit.log":         (*fleet).busyAuditLog,
	"fleet.json":        (*fleet).fleetReport,
}

// makeInputs makes those of a command's arguments that are inputs, and do not exist yet.
func (f *fleet) makeInputs(t testing.TB, args ...string) {
	for _, name := range args {
		if name == clusterReport(0) {
			name = "fleet.json" // which writes its parts too
		}
		if _, err := os.Stat(filepath.Join(f.dir, name)); err != nil && inputs[name] != nil {
			f.write(t, name, inputs[name](f, t))
		}
	}
}

// aTenth returns some of the ordinary releases.
func (f *fleet) aTenth() []app { return f.apps[1 : 1+max(1, len(f.apps)/10)] }

func toYAML(t testing.TB, value any) []byte {
	encoded, err := yaml.Marshal(value)
	must(t, err)
	return encoded
}

// helmfile lists some releases, and writes a file with the values of each into a folder.
func (f *fleet) helmfile(t testing.TB, folder string, apps []app, values func(app) map[string]any) []byte {
	var releases []map[string]any
	for _, a := range apps {
		file := folder + "/" + a.Name + ".yaml"
		f.write(t, file, toYAML(t, values(a)))
		releases = append(releases, map[string]any{"name": a.Name, "namespace": a.Namespace, "chart": chartFolder(a.chart), "values": []string{file}})
	}
	return toYAML(t, map[string]any{"releases": releases})
}

const helmfileInGit = "repository/helmfile.yaml"

// commitHelmfile makes a repository whose every commit changes one entry of the helmfile, and returns the last helmfile. There is a
// commit for each release, but fewer than a scan reads at most.
func (f *fleet) commitHelmfile(t testing.TB) (helmfile []byte) {
	var history bytes.Buffer
	add := func(path string, content []byte) {
		f.write(t, "repository/"+path, content)
		fmt.Fprintf(&history, "M 644 inline %s\ndata %d\n%s\n", path, len(content), content)
	}
	for commit := range min(len(f.apps), 199) {
		fmt.Fprintf(&history, "commit refs/heads/main\ncommitter alice <alice@example.test> %d +0000\ndata 0\n", 1_000_000_000+commit)
		helmfile = []byte("releases:\n")
		for i, a := range f.apps {
			if commit == 0 {
				add(a.Name+".yaml", toYAML(t, a.desiredValues()))
			}
			helmfile = fmt.Appendf(helmfile, "- name: %s\n  namespace: %s\n  chart: ../%s\n  labels: {isSeen: '%t'}\n  values: [%[1]s.yaml]\n",
				a.Name, a.Namespace, chartFolder(a.chart), i <= commit)
		}
		add("helmfile.yaml", helmfile)
	}

	git := exec.CommandContext(t.Context(), "sh", "-c", "git init --quiet --initial-branch=main && git fast-import --quiet")
	git.Dir, git.Stdin = filepath.Join(f.dir, "repository"), &history
	must(t, git.Run())
	return helmfile
}

// builtHelmfile returns what the real `helmfile build` makes of a helmfile for the whole fleet.
func (f *fleet) builtHelmfile(t testing.TB) []byte {
	f.write(t, "to-build.yaml", f.helmfile(t, "values", f.apps, app.desiredValues))
	return []byte(f.Shell(t, `cd "$DIR"; "$HELMFILE" --helm-binary helm3 --file to-build.yaml build`,
		"DIR="+f.dir, "HELMFILE="+testcluster.Program(t, "helmfile"), "HELMFILE_UPGRADE_NOTICE_DISABLED=1"))
}

// attributes returns those of a release's helm_release.
func (a app) attributes(t testing.TB) map[string]any {
	return map[string]any{
		"name": a.Name, "namespace": a.Namespace, "chart": chartFolder(a.chart), "version": "1.0.0",
		"values": []string{string(toYAML(t, a.desiredValues()))},
	}
}

func (f *fleet) terraformState(t testing.TB) []byte {
	var instances []map[string]any
	for _, a := range f.apps {
		instances = append(instances, map[string]any{"index_key": a.Name, "attributes": a.attributes(t)})
	}
	resource := map[string]any{"mode": "managed", "type": "helm_release", "name": "app", "instances": instances}
	return encode(map[string]any{"version": 4, "lineage": "fleet", "resources": []any{resource}})
}

// terraformPlan returns a plan that changes nothing. Like a real one, it has each resource's attributes four times.
func (f *fleet) terraformPlan(t testing.TB) []byte {
	var changes, resources []map[string]any
	for _, a := range f.apps {
		address, attributes := fmt.Sprintf("helm_release.app[%q]", a.Name), a.attributes(t)
		change := map[string]any{"actions": []string{"no-op"}, "before": attributes, "after": attributes}
		changes = append(changes, map[string]any{"address": address, "mode": "managed", "type": "helm_release", "change": change})
		resources = append(resources, map[string]any{"address": address, "mode": "managed", "type": "helm_release", "values": attributes})
	}
	return fmt.Appendf(nil, `{"format_version": "1.2", "resource_changes": %s, "planned_values": {"root_module": {"resources": %s}},
		"prior_state": {"format_version": "1.0", "values": {"root_module": {"resources": %[2]s}}}}`, encode(changes), encode(resources))
}

// busyAuditLog returns the server's own log, after an hour of controllers' work with 500 events for each release.
func (f *fleet) busyAuditLog(t testing.TB) []byte {
	const event = `{"kind":"Event","apiVersion":"audit.k8s.io/v1","level":"Metadata","auditID":"%[1]x","stage":"ResponseComplete",` +
		`"requestURI":"/api/v1/namespaces/%[2]s/%[3]s/%[4]s","verb":%[5]q,"user":{"username":"system:serviceaccount:kube-system:controller",` +
		`"groups":["system:serviceaccounts","system:authenticated"]},"sourceIPs":["127.0.0.1"],"userAgent":"kube-controller-manager/v1.34.3",` +
		`"objectRef":{"resource":%[3]q,"namespace":%[2]q,"name":%[4]q,"apiVersion":"v1"},"responseStatus":{"metadata":{},"code":200},` +
		`"requestReceivedTimestamp":%[6]q,"stageTimestamp":%[6]q,"annotations":{"authorization.k8s.io/decision":"allow"}}` + "\n"

	random := rand.New(rand.NewPCG(*seed, 0))
	began, count := time.Now().Add(-2*time.Hour).UTC(), 500*len(f.apps)
	var log []byte
	for i := range count {
		a := f.apps[random.IntN(len(f.apps))]
		resource := []string{"pods", "endpoints", "configmaps", "services"}[random.IntN(4)]
		verb := []string{"get", "get", "update", "patch"}[random.IntN(4)]
		at := began.Add(time.Hour / time.Duration(count) * time.Duration(i)).Format("2006-01-02T15:04:05.000000Z")
		log = fmt.Appendf(log, event, random.Uint64(), a.Namespace, resource, a.Name+"-part0", verb, at)
	}

	own, err := os.ReadFile(f.AuditLog())
	must(t, err)
	return append(log, own...)
}

// sample returns the ordinary releases that each cluster of fleetReport has.
func (f *fleet) sample() []app { return f.apps[1:min(len(f.apps), 20)] }

// fleetReport returns a report on as many clusters as the fleet has releases. It writes each cluster's own into clusters/.
func (f *fleet) fleetReport(t testing.TB) []byte {
	var names []string
	for _, a := range f.sample() {
		names = append(names, a.Name)
	}
	model := testcluster.Scan(t, f.Reader, append(names, "--cluster-name", "model")...).Stdout

	var reports []*report.Report
	for i := range f.apps {
		r := testcluster.Result{Stdout: strings.ReplaceAll(model, `"model"`, fmt.Sprintf(`"cluster-%d"`, i))}.Report(t)
		for j := range r.Findings {
			r.Findings[j].ID = r.Findings[j].Identity()
		}
		f.write(t, clusterReport(i), encode(r))
		reports = append(reports, r)
	}

	merged, err := report.Merge(reports...)
	must(t, err)
	var out bytes.Buffer
	must(t, merged.WriteJSON(&out))
	return out.Bytes()
}

func clusterReport(i int) string { return fmt.Sprintf("clusters/%d.json", i) }
