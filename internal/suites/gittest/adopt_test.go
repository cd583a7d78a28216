package gittest

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

const container = "/spec/template/spec/containers/0"

// chartForm is the arguments of adopt that name a chart and its values, in place of a helmfile.
var chartForm = []string{"web", "./app", "-f", "values.yaml"}

// adoptions holds the cases of testAdopt: values.yaml before and after, and the edits to adopt.
var adoptions = map[string]struct {
	// after is empty where the file must stay as it is.
	before, edits, after string
	says                 string
}{
	"replicas": {
		before: "replicaCount: 2 # for the sale\n", edits: "k scale deployment/web --replicas 5",
		after: "replicaCount: 5 # for the sale\n",
	},
	"a tag that looks like a number": {
		edits: "k set image deployment/web web=images.test/shop/app:2.20", after: "image:\n  tag: \"2.20\"\n",
	},
	"a whole image": {
		before: "image:\n  tag: '1.1'\n", edits: "k set image deployment/web web=mirror.test/hot/app:1.2",
		after: "image:\n  tag: '1.2'\n  registry: mirror.test\n  repository: hot/app\n",
	},
	"a variable in a list": {
		before: "env:\n- name: A # first\n  value: a\n", edits: "k set env deployment/web -c web A=b NEW=on",
		after: "env:\n- name: A # first\n  value: b\n- name: NEW\n  value: \"on\"\n",
	},
	"a variable in a map": {edits: "k set env deployment/web -c agent LEVEL=3", after: "variables:\n  LEVEL: \"3\"\n"},
	"a variable that is gone": {
		before: "env:\n- {name: A, value: a}\n- {name: B, value: b}\n", edits: "k set env deployment/web -c web A-",
		after: "env:\n- {name: B, value: b}\n",
	},
	"two flags that two keys give": {
		edits: `edit deployment '{"op": "replace", "path": "` + container +
			`/args", "value": ["--log-level=debug", "--trace"]}'`,
		after: "extraArgs:\n  - --trace\nlogLevel: debug\n",
	},
	"a limit of a preset": {
		edits: "k set resources deployment/web -c web --limits memory=1Gi",
		after: "resources:\n  limits:\n    cpu: \"1\"\n    memory: 1Gi\n",
	},
	"a key that only the template knows": {
		edits: `edit deployment '{"op": "add", "path": "/spec/template/spec/priorityClassName", "value": "urgent"}'`,
		after: "priorityClassName: urgent\n",
	},
	"a key of embedded YAML": {
		edits: `k patch configmap web -p '{"data": {"app.yaml": "queue: fast\nworkers: 8\n"}}'`,
		after: "config:\n  queue: fast\n  workers: 8\n", says: "restarts the pods of Deployment",
	},
	"a line of a text": {
		before: "motd: |\n  Hello.\n  Bye.\n", edits: `k patch configmap web -p '{"data": {"motd": "Hello.\nClosed.\n"}}'`,
		after: "motd: |\n  Hello.\n  Closed.\n",
	},
	"a deleted object": {edits: "k delete pdb web", after: "budget:\n  enabled: false\n"},
	"a set": {
		before: "logLevel: warn\n", edits: "deploy --set replicaCount=4", after: "logLevel: warn\nreplicaCount: 4\n",
	},
	"a set of a large number":       {edits: "deploy --set image.tag=20240101", after: "image:\n  tag: \"20240101\"\n"},
	"a large number that stays one": {edits: "deploy --set config.workers=20240101", after: "config:\n  workers: 20240101\n"},
	"a set that needs a masked one": {
		edits: `echo '{{ if .Values.mail }}{{ $_ := required "a password" .Values.mailPassword }}{{ end }}' >app/templates/mail.yaml
			deploy --set mail=true,mailPassword=canary-for-mail`,
		says: "what it does is not known",
	},
	"a line of a long text that holds a secret": {
		before: "config:\n  password: canary-config\n  note: " + strings.Repeat("x", 3000) + "\n",
		edits:  `k get configmap web -o json | sed 's/workers: 2/workers: 8/' | k replace -f -`,
		after:  "config:\n  password: canary-config\n  note: " + strings.Repeat("x", 3000) + "\n  workers: 8\n",
	},
	"a key that the release lacks": {
		before: "logLevel: warn\nreplicaCount: 4\n", edits: "helm upgrade web ./app --set replicaCount=4",
		after: "replicaCount: 4\n",
	},
	"a value that an alias repeats": {
		before: "replicaCount: &n 2\nconfig:\n  workers: *n\n", edits: "k scale deployment/web --replicas 5",
		says: "would change other values too",
	},
	"the alias itself": {
		before: "unused: &n 2\nreplicaCount: *n\n", edits: "k scale deployment/web --replicas 5",
		after: "unused: &n 2\nreplicaCount: 5\n",
	},
	"a field that no value gives": {
		edits: `edit deployment '{"op": "replace", "path": "/spec/revisionHistoryLimit", "value": 9}'`,
		says:  "the template is app/templates/deployment.yaml:7",
	},
	"a value that moves another object": {
		edits: `edit service '{"op": "replace", "path": "/spec/ports/0/targetPort", "value": 9090}'`,
		says:  "port gives it, but also changes",
	},
	"a value for two objects that were both edited": {
		edits: `edit service '{"op": "replace", "path": "/spec/ports/0/targetPort", "value": 9090}'
			edit deployment '{"op": "replace", "path": "` + container + `/ports/0/containerPort", "value": 9090}'`,
		after: "port: 9090\n",
	},
	"secrets": {
		edits: `deploy --set password=canary-by-hand,banner=canary-banner; k set env deployment/web -c web API_TOKEN=canary-token COPY=canary-by-hand`,
		says:  "adopted 0 of 4",
	},
	"a line near a secret": {
		before: "banner: canary-banner\nreplicaCount: 2\nlogLevel: warn\npassword: canary-in-git\n",
		edits:  "k scale deployment/web --replicas 5",
		after:  "banner: canary-banner\nreplicaCount: 5\nlogLevel: warn\npassword: canary-in-git\n",
	},
	"a line before a secret": {
		before: "replicaCount: 2\npassword: canary-in-git\n", edits: "k scale deployment/web --replicas 5",
		says: "set replicaCount to 5 at values.yaml:1",
	},
	"a line that a blank one parts from a secret": {
		before: "replicaCount: 2\n\npassword: canary-in-git\n\n", edits: "k scale deployment/web --replicas 5",
		after: "replicaCount: 5\n\npassword: canary-in-git\n\n",
	},
	"a new key after a secret": {
		before: "password: canary-in-git\n", edits: "deploy --set logLevel=warn", says: `set logLevel to "warn" at values.yaml:2`,
	},
	"a new key in a file that ends in a secret": {
		before: "replicaCount: 2\ndb:\n  password: canary-in-git\n", edits: "deploy --set logLevel=warn",
		after: "replicaCount: 2\nlogLevel: warn\ndb:\n  password: canary-in-git\n",
	},
	"a key that the release lacks, before a secret": {
		before: "logLevel: warn\npassword: canary-in-git\n", edits: "helm upgrade web ./app --set password=canary-in-git",
		says: "remove logLevel at values.yaml:1",
	},
	"an item on the line of a secret": {
		before: "# First.\nenv: [{name: A, value: a}, {name: API_TOKEN, value: canary-token}]\n",
		edits:  "k set env deployment/web -c web A=b", says: `.value to "b" at values.yaml:2`,
	},
	"a set and an edit of one key, before a secret": {
		before: "replicaCount: 2\npassword: canary-in-git\n",
		edits:  "deploy --set replicaCount=4; k scale deployment/web --replicas 5", says: "adopted 0 of 2",
	},
	"a list that would take a secret along": {
		before: "env:\n- {name: API_TOKEN, value: ref+vault://token}\n", says: "masked",
		edits: `deploy --set env[0].value=canary-token; k set env deployment/web -c web NEW=1`,
	},
}

// testAdopt checks the patched values of each case, and that deploying them leaves no finding.
func testAdopt(t *testing.T, cluster *testcluster.Cluster) {
	for name, c := range adoptions {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRepository(t, cluster, map[string]string{"values.yaml": c.before})
			r.shell("deploy\n" + c.edits)

			result := r.adopt(chartForm...)
			wantNoSecret(t, result)
			expect.Contains(t, result.Stderr, c.says)
			if c.after == "" {
				wantFile(t, r, "values.yaml", c.before)
				return
			}
			wantFile(t, r, "values.yaml", c.after)
			r.shell("deploy")
			wantFindings(t, r.scan())
		})
	}
}

// testAdoptNamed adopts single findings by their ids, a critical one among them.
func testAdoptNamed(t *testing.T, cluster *testcluster.Cluster) {
	r := newRepository(t, cluster, nil)
	r.shell("deploy --set debugging=true,logLevel=debug; k scale deployment/web --replicas 5")
	findings := r.scan().Findings
	idOf := func(field string) string {
		return findings[slices.IndexFunc(findings, func(f report.Finding) bool { return f.Field == field })].ID
	}

	r.adopt("--desired", "helmfile.yaml", "--finding", idOf("spec.replicas"))
	wantFile(t, r, "values.yaml", "replicaCount: 5\n")
	expect.Contains(t, r.adopt("--desired", "helmfile.yaml", "--finding", idOf("spec.replicas")).Stderr,
		"git already gives what is live")
	expect.Contains(t, r.adopt("--desired", "helmfile.yaml").Stderr, "name it with --finding "+idOf("values.debugging"),
		"the desired state has what is live")
	wantFile(t, r, "values.yaml", "replicaCount: 5\nlogLevel: debug\n")
	r.adopt("web", "--desired", "helmfile.yaml", "--finding", idOf("values.debugging"))
	wantFile(t, r, "values.yaml", "replicaCount: 5\nlogLevel: debug\ndebugging: true\n")

	for message, args := range map[string][]string{
		"there is no finding 0123456789abcdef": {"--desired", "helmfile.yaml", "--finding", "0123456789abcdef"},
		"there is no chart at ./ap":            {"web", "./ap", "-f", "values.yaml"},
		"release other is not installed":       {"other", "./app", "-f", "values.yaml"},
	} {
		result := r.driftscan("", append([]string{"adopt"}, args...)...)
		expect.Contains(t, result.Stderr, message)
		if result.Code != 1 || result.Stdout != "" {
			t.Errorf("want exit code 1 and no patch, got %v", result)
		}
	}
}

// testAdoptIntoAWrongFile names files that the release was never deployed with.
func testAdoptIntoAWrongFile(t *testing.T, cluster *testcluster.Cluster) {
	files := map[string]string{
		"values.yaml":   "replicaCount: 2\nlogLevel: warn\nport: 81\n",
		"manifest.yaml": "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nspec: {values: {replicaCount: 2}}\n",
		"namesake.yaml": "replicaCount: 3\nlogLevel: error\nport: 81\n",
		"larger.yaml":   "replicaCount: 2\nlogLevel: warn\nport: 81\nmotd: Hello.\npriorityClassName: urgent\n",
	}
	r := newRepository(t, cluster, files)
	r.shell("deploy; deploy --set image.tag=1.5; k scale deployment/web --replicas 5")
	wantRefusal := func(file string) {
		t.Helper()
		expect.Contains(t, r.adopt("web", "./app", "-f", file).Stderr, "the files may not be this release's", "adopted 0 of")
		wantFile(t, r, file, files[file])
	}
	wantRefusal("manifest.yaml")
	wantRefusal("namesake.yaml")
	wantRefusal("larger.yaml")
	expect.Contains(t, r.adopt(chartForm...).Stderr, "adopted 2 of 2")

	r.shell("rm -rf .git")
	wantRefusal("manifest.yaml")
}

// testAdoptShared has two releases read one file, of which only one was scaled.
func testAdoptShared(t *testing.T, cluster *testcluster.Cluster) {
	const second = "- name: other\n  namespace: NS\n  chart: ./app\n  values: [%s]\n"
	for name, file := range map[string]string{"by one name": "values.yaml", "through a link": "link.yaml"} {
		t.Run(name, func(t *testing.T) {
			other := strings.Replace(second, "%s", file, 1)
			r := newRepository(t, cluster,
				map[string]string{"values.yaml": "replicaCount: 2\n", "helmfile.yaml": plainHelmfile + other})
			r.shell("ln -s values.yaml link.yaml; deploy; helm install other ./app -f values.yaml; k scale deployment/web --replicas 5")

			expect.Contains(t, r.adopt("--desired", "helmfile.yaml").Stderr, "written in helmfile.yaml and in no values file")
			wantFile(t, r, "values.yaml", "replicaCount: 2\n")
			wantFile(t, r, "helmfile.yaml",
				strings.Replace(plainHelmfile, "[values.yaml]", "[values.yaml, {replicaCount: 5}]", 1)+other)
		})
	}
}

// testAdoptBesideAnother patches the line beside another release's secret, whose key does not say that it is one.
func testAdoptBesideAnother(t *testing.T, cluster *testcluster.Cluster) {
	const helmfile = `releases:
- {name: other, namespace: NS, chart: ./app, set: [{name: banner, value: canary-banner}]}
- {name: web, namespace: NS, chart: ./app, values: [{replicaCount: 1}]}
`
	r := newRepository(t, cluster, map[string]string{"helmfile.yaml": helmfile})
	r.shell("deploy; k scale deployment/web --replicas 5")
	wantNoSecret(t, r.adopt("web", "--desired", "helmfile.yaml"))
	wantFile(t, r, "helmfile.yaml", strings.Replace(helmfile, "Count: 1", "Count: 5", 1))

	// The other way round, git would need the secret's line.
	lines := strings.SplitAfter(helmfile, "\n")
	r.write("helmfile.yaml", r.inNamespace(lines[0]+lines[2]+lines[1]))
	result := r.adopt("web", "--desired", "helmfile.yaml")
	wantNoSecret(t, result)
	expect.Contains(t, result.Stderr, "set releases[name=web].values[0].replicaCount to 5 at helmfile.yaml:2")
}

// testAdoptHoweverSaved checks that a patch keeps a file's encoding, line ends and documents.
func testAdoptHoweverSaved(t *testing.T, cluster *testcluster.Cluster) {
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	forms := map[string]func(string) string{
		"CRLF":            crlf,
		"byte order mark": func(text string) string { return "\ufeff" + text },
		"no last newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
		"documents":       func(text string) string { return "---\n" + text + "---\n# nothing\n" },
	}

	r := newRepository(t, cluster, map[string]string{"values.yaml": "replicaCount: 2\n"})
	r.shell("deploy --set logLevel=warn; k scale deployment/web --replicas 5")
	for name, save := range forms {
		t.Log(name)
		r.write("helmfile.yaml", save(r.inNamespace(plainHelmfile)))
		r.write("values.yaml", save("replicaCount: 2\n"))
		r.adopt("--desired", "helmfile.yaml")
		wantFile(t, r, "values.yaml", save("replicaCount: 5\nlogLevel: warn\n"))
	}

	// Git takes UTF-16 for binary. It can be read, as the helmfile is here, but has no patch that a person could check.
	utf16 := func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(text))
		return encoded
	}
	r.write("helmfile.yaml", utf16(r.inNamespace(plainHelmfile)))
	r.write("values.yaml", utf16("replicaCount: 2\n"))
	expect.Contains(t, r.adopt("--desired", "helmfile.yaml").Stderr, "values.yaml cannot be patched, being UTF-16",
		"set replicaCount to 5 at values.yaml:1", `set logLevel to "warn" at values.yaml:2`, "adopted 0 of 2")
	wantFile(t, r, "values.yaml", utf16("replicaCount: 2\n"))
}

// testAdoptPartlyByHand needs two files, of which only one can be patched. It then makes the edit that adopt gives.
func testAdoptPartlyByHand(t *testing.T, cluster *testcluster.Cluster) {
	const secrets = "# Not for review.\nreplicaCount: 2\npassword: canary-in-git\n"
	r := newRepository(t, cluster, map[string]string{"values.yaml": "logLevel: warn\n", "secrets.yaml": secrets})
	r.shell("deploy -f secrets.yaml --set logLevel=debug; k scale deployment/web --replicas 5")
	args := append(slices.Clone(chartForm), "-f", "secrets.yaml")

	result := r.adopt(args...)
	wantNoSecret(t, result)
	expect.Contains(t, result.Stderr, "set replicaCount to 5 at secrets.yaml:2\n", "adopted 1 of 2")
	wantFile(t, r, "values.yaml", "logLevel: debug\n")
	wantFile(t, r, "secrets.yaml", secrets)

	r.write("secrets.yaml", strings.Replace(secrets, "Count: 2", "Count: 5", 1))
	r.shell("deploy -f secrets.yaml")
	expect.Contains(t, r.adopt(args...).Stderr, "adopted 0 of 0")
}
