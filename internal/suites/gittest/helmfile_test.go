package gittest

import (
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

const loopHelmfile = `releases:
# The shop's front.
- name: web
  namespace: NS
  chart: ./app
  values:
  - values.yaml
  - podAnnotations: {team: shop}
  set:
  - name: replicaCount
    value: 2
`

// testLoop goes once round: deploy with helmfile, drift, adopt, and deploy again.
func testLoop(t *testing.T, cluster *testcluster.Cluster) {
	for _, helm := range []testcluster.Helm{testcluster.Helm3, testcluster.Helm4} {
		t.Run(string(helm), func(t *testing.T) {
			t.Parallel()
			r := newRepository(t, cluster,
				map[string]string{"helmfile.yaml": loopHelmfile, "values.yaml": "image:\n  tag: \"2.10\" # pinned\n"})
			r.helm = helm
			r.helmfile("sync")
			wantFindings(t, r.scan())

			r.shell(`helm upgrade web ./app --reuse-values --set logLevel=debug
				k set image deployment/web web=images.test/shop/app:2.20
				k scale deployment/web --replicas 6`)
			wantFindings(t, r.scan(),
				`values-differ values.logLevel high "info" "debug" helmfile.yaml:3`,
				`image-changed spec.template.spec.containers[name=web].image high "images.test/shop/app:2.10" "images.test/shop/app:2.20" values.yaml:2`,
				`replicas-changed spec.replicas medium 2 6 helmfile.yaml:11`,
			)

			expect.Contains(t, r.adopt("--desired", "helmfile.yaml").Stderr, "adopted 3 of 3")
			wantFile(t, r, "values.yaml", "image:\n  tag: \"2.20\" # pinned\n")
			wantFile(t, r, "helmfile.yaml",
				strings.NewReplacer("value: 2", "value: 6", "shop}\n", "shop}\n    logLevel: debug\n").Replace(loopHelmfile))

			r.helmfile("sync")
			wantFindings(t, r.scan())
			expect.Contains(t, r.shell("k get deployment web -o yaml"), "replicas: 6", "app:2.20", "--log-level=debug")
		})
	}
}

// testHelmfileForms has helmfile deploy each form. Whatever it gave Helm, the scan must read the same from the file.
func testHelmfileForms(t *testing.T, cluster *testcluster.Cluster) {
	const plain = `helmDefaults:
  createNamespace: false
  syncArgs: [--set config.early=1 --set config.names=lost, -f early.yaml, --reuse-values]
  args: [--set-string=config.late=2]
releases: [{name: dropped, namespace: NS, chart: ./app}]
templates:
  shared: &shared
    namespace: NS
    chart: ./app
---
releases:
- &web
  name: web
  namespace: NS
  chart: ./app
  wait: false
  labels: {tier: front}
  values:
  - values.yaml
  - rewritten.yaml
  - {config: {switch: yes, day: 2026-01-02, ratio: 1.50, large: 12345678901}, podAnnotations: {alert: "{{ $labels.pod }}"}}
  set:
  - {name: "extraArgs[1]", value: "--list=a,b"}
  - {name: config.names, values: [a, "b,c", 3]}
  - {name: config.text, file: note.txt}
  - {name: config.workers, value: null}
  setString:
  - {name: image.tag, value: 2.20}
- <<: *web
  name: twin
--- # With more on its line, a marker adds to the list.
releases:
- {name: retired, namespace: NS, chart: ./app, installed: false}
`
	const templated = `releases:
- name: web
  namespace: NS
  chart: ./app
  values: [values.yaml, {replicaCount: {{ add 1 2 }}}]
`
	files := map[string]string{
		"helmfile.yaml": plain, "helmfile.yaml.gotmpl": templated, "note.txt": "a note\n",
		"early.yaml":     "config: {old: lost, first: 1}\n",
		"rewritten.yaml": "# ref+\nconfig: {word: yes, since: 2026-01-02, y: 1}\n---\nconfig: {second: 1}\n",
		"values.yaml":    "extraArgs: [--one]\nconfig: {old: on, date: 2026-01-02, grid: {x: 0, y: 8}}\n---\nlogLevel: warn\n",
	}

	for _, helm := range []testcluster.Helm{testcluster.Helm3, testcluster.Helm4} {
		t.Run(string(helm), func(t *testing.T) {
			t.Parallel()
			r := newRepository(t, cluster, files)
			r.helm = helm
			r.helmfile("-f helmfile.yaml sync")
			wantFindings(t, r.scan())
			if found := r.scan("-l", "tier=front"); len(found.Releases) != 2 {
				t.Errorf("want the two releases with the file's label, got %+v", found.Releases)
			}

			// --embed-values keeps only the first document of a values file.
			r.shell("helm uninstall twin; sed -i '/^---/,$d' values.yaml")
			r.helmfile("-f helmfile.yaml.gotmpl sync")
			expect.Contains(t, r.driftscan("", "scan", "--desired", "helmfile.yaml.gotmpl").Stderr,
				"helmfile -f helmfile.yaml.gotmpl build`")
			for _, build := range []string{"build", "build --embed-values"} {
				built := r.helmfile("-f helmfile.yaml.gotmpl " + build)
				wantFindings(t, r.driftscan(built, "scan", "--desired", "-", "-o", "json").Report(t))
			}
		})
	}
}

// testTemplatedHelmfile takes the one route for a helmfile with templates through scan, preview and adopt.
func testTemplatedHelmfile(t *testing.T, cluster *testcluster.Cluster) {
	const common = "logLevel: warn\nconfig: {colour: \"ref+echo://blue canary\"}\n"
	r := newRepository(t, cluster, map[string]string{
		"helmfile.yaml.gotmpl": `missingFileHandler: Warn
environments:
  test: {values: [{tag: "1.0", teams: [a]}]}
  prod: {values: [{tag: "2.10", teams: [a, b]}]}
---
releases:
- name: web
  namespace: NS
  chart: ./app
  values: [common.yaml, image.yaml.gotmpl, absent.yaml, "env/{{ .Environment.Name }}.yaml"]
`,
		"image.yaml.gotmpl": `image:
  tag: {{ .Values.tag | quote }}
config:
  stage: {{ .Environment.Name }}-{{ .Release.Name }}
  size: {{ .Values | get "size.web" 3 }}
  teams: {{ toYaml .Values.teams | nindent 4 }}
  animal: {{ fetchSecretValue "ref+echo://old canary" | b64enc }}
`,
		"common.yaml": common, "env/prod.yaml": "replicaCount: 2\n", "env/test.yaml": "replicaCount: 1\n",
	})
	const helmfile = "-f helmfile.yaml.gotmpl -e prod "
	r.shell("rm helmfile.yaml")
	r.helmfile(helmfile + "sync")
	built := r.helmfile(helmfile + "build")
	wantFindings(t, r.driftscan(built, "scan", "--desired", "-", "-o", "json").Report(t))
	if result := r.driftscan(built, "preview", "--desired", "-"); result.Code != 0 {
		t.Errorf("want a preview without changes, got %v", result)
	}

	r.shell(`k set image deployment/web web=images.test/shop/app:2.20; k scale deployment/web --replicas 6
		k get deployment web -o json | sed s/log-level=warn/log-level=debug/ | k replace -f -`)
	result := r.driftscan(built, "adopt", "--desired", "-")
	wantNoSecret(t, result)
	r.shell(`printenv PATCH | git apply`, "PATCH="+strings.TrimSuffix(result.Stdout, "\n"))
	wantFile(t, r, "common.yaml", common)
	wantFile(t, r, "env/prod.yaml", "replicaCount: 6\nimage:\n  tag: \"2.20\"\nlogLevel: debug\n")

	// Without a file of its own, an environment gets no patch.
	r.shell("rm env/prod.yaml")
	r.shell("k set image deployment/web web=mirror.test/hot/app:2.20; k set resources deployment/web -c web --limits memory=1Gi")
	result = r.driftscan(built, "adopt", "--desired", "-")
	expect.Contains(t, result.Stderr, "is shared with the helmfile's other environments; set logLevel to \"debug\" in a values file",
		`set image.registry to "mirror.test" and image.repository to "hot/app" and image.tag to "2.20" in a values file`,
		`set resources.limits.cpu to "1" and resources.limits.memory to "1Gi" in a values file`)
	if result.Stdout != "" {
		t.Errorf("want no patch, got %s", result.Stdout)
	}

	// A secret that helmfile has resolved is in no output, although it has changed.
	r.shell("sed -i 's/blue canary/green canary/' common.yaml; sed -i 's/ absent.yaml,//' helmfile.yaml.gotmpl; touch env/prod.yaml")
	embedded := r.helmfile(helmfile + "build --embed-values")
	expect.Contains(t, embedded, "green canary")
	for _, command := range []string{"scan", "preview", "adopt"} {
		wantNoSecret(t, r.driftscan(embedded, command, "--desired", "-"))
	}
}
