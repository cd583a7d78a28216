package gittest

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// remoteHelmfile returns the plain helmfile with another chart.
func remoteHelmfile(chart string) string {
	return strings.Replace(plainHelmfile, "./app", chart, 1)
}

// differences holds the cases of testDifferences: the files in git, a script that deploys, and the findings.
var differences = map[string]struct {
	values, helmfile, history string
	want                      []string
	// says is in the text output.
	says string
}{
	"in sync": {
		values: "replicaCount: 2\n", history: "deploy", says: "1 release in sync with Helm's records and the desired state",
	},
	"a set": {
		values: "# Pinned.\nimage:\n  tag: '2.10'\n", history: "deploy --set-string image.tag=2.20",
		want: []string{`values-differ values.image.tag high "2.10" "2.20" values.yaml:3`},
	},
	"a set that makes a container privileged": {
		history: "deploy --set debugging=true",
		want:    []string{"values-differ values.debugging critical false true helmfile.yaml:2"},
		says:    "(privileged-container, critical)",
	},
	"a set of what no file sets": {
		history: "deploy --set replicaCount=2", want: []string{"values-differ values.replicaCount medium 1 2 helmfile.yaml:2"},
		says: "is 2 in the release, and 1 by the chart's default",
	},
	"a set that moves only what the chart randomises": {
		history: "deploy --set unused=2", want: []string{"values-differ values.unused low 1 2 helmfile.yaml:2"},
		says: "renders the same",
	},
	"the default, spelt out on either side": {
		values: "logLevel: info\n", history: "helm install web ./app --set replicaCount=1",
	},
	"a set in a chart that only Helm 4 renders": {
		history: `sed -i 's/toYaml .Values.config/mustToYaml .Values.config/' app/templates/configmap.yaml; HELM=helm4; deploy --set debugging=true`,
		want:    []string{"values-differ values.debugging critical false true helmfile.yaml:2"},
	},
	"defaults in a second document, which only Helm 4 reads": {
		history: `printf -- '---\nreplicaCount: 3\n' >>app/values.yaml; HELM=helm4; deploy`,
	},
	"a rollback": {
		values: "replicaCount: 3\n", history: "deploy --set replicaCount=2; deploy; helm rollback web 1",
		want: []string{"values-differ values.replicaCount medium 3 2 values.yaml:1"},
	},
	"a set that reused values have turned into a default": {
		helmfile: remoteHelmfile("repo/app"),
		history:  "deploy; deploy --set replicaCount=4; helm upgrade web ./app --reuse-values",
		want:     []string{"values-differ values.replicaCount medium 1 4 helmfile.yaml:2"}, says: "spec.replicas",
	},
	"secrets, whatever their keys": {
		values:  "password: canary-in-git\nbanner: canary-banner\n",
		history: "deploy --set password=canary-by-hand,banner=canary-other-banner",
		want: []string{
			`values-differ values.password high "<redacted: 13 bytes>" "<redacted: 14 bytes>" values.yaml:1`,
			`values-differ values.banner high "<redacted: 13 bytes>" "<redacted: 19 bytes>" values.yaml:2`,
		},
	},
	"a reference": {
		values: "password: ref+vault://shop/web#password\n", history: "deploy --set password=canary-from-vault",
		says: "values.password in",
	},
	"encrypted values": {
		helmfile: plainHelmfile + "  secrets: [secrets.yaml]\n", says: "not decrypted",
		history: `printf 'banner: ENC[AES256_GCM,data:x]\nsops: {version: 3}\n' >secrets.yaml; deploy --set banner=canary-sealed,replicaCount=2`,
		want:    []string{"values-differ values.replicaCount medium 1 2 helmfile.yaml:2"},
	},
	"an uninstall": {
		history: "deploy; helm uninstall web --keep-history",
		want:    []string{"release-missing installed high true false helmfile.yaml:2"}, says: "1 desired release not installed",
	},
	"a release by hand": {
		history: "deploy; helm install extra ./app", want: []string{"release-undeclared declared medium true false -"},
	},
	"a release in a namespace that the file does not use": {
		helmfile: strings.NewReplacer("NS", "elsewhere", "web", "other").Replace(plainHelmfile), history: "deploy",
		want: []string{"release-undeclared declared info true false -"},
	},
	"a release that should be gone": {
		helmfile: plainHelmfile + "  installed: false\n", history: "deploy",
		want: []string{"release-undeclared declared medium true false helmfile.yaml:2"},
	},
	"a version in the range": {helmfile: remoteHelmfile("repo/app\n  version: ~1.0"), history: "deploy"},
	"a version outside it": {
		helmfile: remoteHelmfile("repo/app\n  version: ^2.0.0"), history: "deploy",
		want: []string{`chart-differs chart.version high "^2.0.0" "1.0.0" helmfile.yaml:2`},
	},
	"another chart": {
		helmfile: remoteHelmfile("oci://registry.test/charts/other"), history: "deploy",
		want: []string{`chart-differs chart.name high "other" "app" helmfile.yaml:2`},
	},
	"a template that was edited for a deploy": {
		history: "cp -r app hot; sed -i 's/^      containers:/      hostNetwork: true\\n&/' hot/templates/deployment.yaml; helm install web ./hot",
		want:    []string{`chart-differs chart.files["templates/deployment.yaml"] critical - - app/templates/deployment.yaml:23`},
	},
	"a default that was": {
		history: "cp -r app hot; sed -i 's/^replicaCount: 1/replicaCount: 9/' hot/values.yaml; helm install web ./hot",
		want:    []string{`chart-differs chart.files["values.yaml"] medium {"replicaCount":1} {"replicaCount":9} app/values.yaml:1`},
	},
	"a default beside a comment in its template": {
		history: "cp -r app hot; sed -i 's/^debugging: false/debugging: true/' hot/values.yaml; sed -i '1i # a note' app/templates/deployment.yaml; helm install web ./hot",
		want: []string{
			`chart-differs chart.files["values.yaml"] critical {"debugging":false} {"debugging":true} app/values.yaml:7`,
			`chart-differs chart.files["templates/deployment.yaml"] low - - app/templates/deployment.yaml:1`,
		},
	},
	"a default and a template that act only together": {
		history: `cp -r app hot; echo 'host: true' >>hot/values.yaml
			sed -i 's/^      containers:/      {{- if .Values.host }}\n      hostPID: true\n      {{- end }}\n&/' hot/templates/deployment.yaml; helm install web ./hot`,
		want: []string{
			`chart-differs chart.files["values.yaml"] critical {} {"host":true} app/values.yaml:1`,
			`chart-differs chart.files["templates/deployment.yaml"] critical - - app/templates/deployment.yaml:23`,
		},
	},
	"a password in a template": {
		history: "cp -r app hot; sed -i 's/name: MODE, value: fixed/name: DB_PASSWORD, value: canary-inline/' hot/templates/deployment.yaml; helm install web ./hot",
		want:    []string{`chart-differs chart.files["templates/deployment.yaml"] medium - - app/templates/deployment.yaml:32`},
	},
	"another version of a subchart": {
		helmfile: remoteHelmfile("./wrap"),
		history: `mkdir -p wrap/charts; cp -r app wrap/charts
			echo '{apiVersion: v2, name: wrap, version: 0.1.0, dependencies: [{name: app, version: 1.0.0}]}' >wrap/Chart.yaml
			cp -r wrap hot; sed -i 's/1.0.0/2.0.0/' hot/Chart.yaml hot/charts/app/Chart.yaml
			sed -i 's/agent:1/agent:2/' hot/charts/app/templates/deployment.yaml; helm install web ./hot`,
		want: []string{`chart-differs chart.dependencies.app high "1.0.0" "2.0.0" helmfile.yaml:2`},
	},
	"a chart that was checked out with CRLF": {history: `deploy; sed -i 's/$/\r/' app/templates/* app/values.yaml`},
}

// testDifferences checks the findings of each case, and that no format shows a secret.
func testDifferences(t *testing.T, cluster *testcluster.Cluster) {
	for name, c := range differences {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRepository(t, cluster, map[string]string{"values.yaml": c.values})
			if c.helmfile != "" {
				r.write("helmfile.yaml", c.helmfile)
			}
			r.shell(c.history)

			args := []string{"scan", "--desired", "helmfile.yaml", "--fail-on-empty=false", "-o", "json"}
			for _, format := range testcluster.OtherFormats {
				args = append(args, "-o", format+"=out."+format)
			}
			result := r.driftscan("", args...)
			wantFindings(t, result.Report(t), c.want...)
			expect.Contains(t, r.read("out.text"), c.says)
			for _, format := range testcluster.OtherFormats {
				result.Stdout += r.read("out." + format)
			}
			wantNoSecret(t, result)
		})
	}
}

// testSources checks the file and line that each finding points at.
func testSources(t *testing.T, cluster *testcluster.Cluster) {
	r := newRepository(t, cluster, map[string]string{
		// unused has the replicas' value, and is not their line.
		"values.yaml":   "unused: 2\nimage:\n  repository: shop/web\n  tag: '2'\nreplicaCount: 2\n",
		"helmfile.yaml": plainHelmfile + "  set:\n  - name: logLevel\n    value: warn\n",
	})

	r.shell(`deploy --set logLevel=warn
		k set image deployment/web web=images.test/shop/web:3
		k scale deployment/web --replicas 5
		edit deployment '{"op": "replace", "path": "/spec/revisionHistoryLimit", "value": 9},
			{"op": "replace", "path": "/spec/template/spec/containers/0/args/0", "value": "--log-level=debug"}'
		k delete pdb web`)
	wantFindings(t, r.scan("-o", "sarif=lines.sarif"),
		`image-changed spec.template.spec.containers[name=web].image high "images.test/shop/web:2" "images.test/shop/web:3" values.yaml:4`,
		`replicas-changed spec.replicas medium 2 5 values.yaml:5`,
		`command-changed spec.template.spec.containers[name=web].args[0] high "--log-level=warn" "--log-level=debug" helmfile.yaml:8`,
		`other-drift spec.revisionHistoryLimit medium 3 9 app/templates/deployment.yaml:7`,
		`object-missing - high - - app/templates/others.yaml:21`,
	)
	expect.Contains(t, r.read("lines.sarif"), `{"uri":"values.yaml"},"region":{"startLine":4}`)

	// GitLab's locations are those of a scan without the file.
	r.scan("-o", "sarif=ids.sarif", "--sarif-locations", "id")
	r.driftscan("", "scan", "-o", "sarif=plain.sarif")
	locations := func(file string) string { return r.shell("jq -c '[.runs[].results[].locations]' " + file) }
	if locations("ids.sarif") != locations("plain.sarif") || locations("ids.sarif") == locations("lines.sarif") {
		t.Errorf("want the locations %s, got %s", locations("plain.sarif"), locations("ids.sarif"))
	}

	// Without the chart, the record proves the lines of values. The other findings have the entry's line.
	r.write("helmfile.yaml", strings.Replace(r.read("helmfile.yaml"), "./app", "repo/app", 1))
	var lines []string
	for _, f := range r.scan().Findings {
		lines = append(lines, f.Source.String())
	}
	expect.SameItems(t, "lines", lines, "values.yaml:4", "values.yaml:5", "helmfile.yaml:8", "helmfile.yaml:2", "helmfile.yaml:2")
}

// testNights follows a difference from git through baselines and rules.
func testNights(t *testing.T, cluster *testcluster.Cluster) {
	r := newRepository(t, cluster, nil)
	night := func(script string, want report.BaselineCounts, args ...string) {
		t.Helper()
		r.shell(script)
		args = append(args, "--baseline", "drift.json", "-o", "json=drift.json", "-o", "json")
		got := r.driftscan("", args...).Report(t).Summary.Baseline
		if *got != want {
			t.Errorf("after %q got %+v, want %+v", script, *got, want)
		}
	}

	withFile := []string{"scan", "--desired", "helmfile.yaml"}

	night("deploy; k scale deployment/web --replicas 3", report.BaselineCounts{New: 1}, withFile...)
	night("deploy --set replicaCount=3", report.BaselineCounts{New: 1, Resolved: 1}, withFile...)
	night("deploy --set replicaCount=3", report.BaselineCounts{Unchanged: 1}, withFile...)
	night("true", report.BaselineCounts{Stale: 1}, "scan")
	night("deploy --set replicaCount=4", report.BaselineCounts{Changed: 1}, withFile...)

	// A drafted rule outlasts a deploy of the same values, and no other.
	suggest := testcluster.Driftscan(t, "", "rules", "suggest", filepath.Join(r.dir, "drift.json"))
	r.write("rules.yaml", testcluster.Run(t, suggest).Stdout)
	r.shell("deploy --set replicaCount=4")
	wantFindings(t, r.scan("--rules", "rules.yaml"))
	r.shell("deploy --set replicaCount=5")
	wantFindings(t, r.scan("--rules", "rules.yaml"), "values-differ values.replicaCount medium 1 5 helmfile.yaml:2")

	night("helm uninstall web", report.BaselineCounts{New: 1, Resolved: 1}, withFile...)
	night("deploy", report.BaselineCounts{Resolved: 1}, withFile...)
}

// testClusters scans one cluster under two names, each with an entry of its own.
func testClusters(t *testing.T, cluster *testcluster.Cluster) {
	r := newRepository(t, cluster, map[string]string{"helmfile.yaml": `releases:
- {name: web, namespace: NS, chart: ./app, kubeContext: east}
- {name: web, namespace: NS, chart: ./app, kubeContext: west, values: [{replicaCount: 7}]}
`})
	context := strings.TrimSpace(r.shell("deploy >&2; kubectl config current-context --kubeconfig " + r.Reader))

	found := r.scan("--kube-context", "east="+context, "--kube-context", "west="+context)
	wantFindings(t, found, "values-differ values.replicaCount medium 7 1 helmfile.yaml:3")
	if len(found.Findings) == 1 && found.Findings[0].Cluster != "west" {
		t.Errorf("want the finding in west, got %s", found.Findings[0].Cluster)
	}

	expect.Contains(t, r.driftscan("", "scan", "--desired", "helmfile.yaml").Stdout, "is for other contexts: east, west")
}

// testDownload checks that a chart is downloaded only under --download-charts, and is then held against the manifest.
func testDownload(t *testing.T, cluster *testcluster.Cluster) {
	r := newRepository(t, cluster, nil)
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		requests.Add(1)
		http.FileServer(http.Dir(filepath.Join(r.dir, "served"))).ServeHTTP(w, request)
	}))
	defer server.Close()
	r.write("helmfile.yaml", remoteHelmfile("shop/app")+"repositories:\n- {name: shop, url: '"+server.URL+"'}\n")
	r.shell("helm package app -d served; helm repo index served; deploy")

	r.shell("deploy --set debugging=true")
	wantFindings(t, r.scan(), "values-differ values.debugging critical false true helmfile.yaml:2")
	if requests.Load() > 0 {
		t.Error("the chart was downloaded without the flag")
	}

	wantFindings(t, r.scan("--download-charts"), "values-differ values.debugging critical false true helmfile.yaml:2")

	r.shell(renderingPrelude + `post "$hostPID"; deploy --reset-values --post-renderer ./post`)
	if found := r.scan("--download-charts").Findings; len(found) != 1 || found[0].Field != "chart.manifest" {
		t.Errorf("want a finding about the manifest, got %+v", found)
	}
}
