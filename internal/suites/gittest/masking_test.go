package gittest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

// In these, each @@ is a place for a token. No name is that of a credential.
var (
	placesInValues = []string{
		"logLevel: @@", "extraArgs: [connect, @@]", "variables: {DB_PSW: @@}", "podAnnotations: {note: rotated to @@ today}",
		"config: {feed: 'https://feed.example.test/@@/all', clients: {@@: reader}}", `motd: "a\n# for now use @@\n"`,
		"env: [{name: @@, value: x}]", "@@: 1",
	}
	placesInObjects = []string{
		"k set env deploy/web -c web MAILER=@@", "k set env deploy/web -c agent @@=on", "k annotate svc/web note='see @@'",
		"k label cm/web owner=@@", "k annotate deploy/web @@=yes", `edit cm '{"op": "add", "path": "/data/@@", "value": "a"}'`,
		`edit cm '{"op": "add", "path": "/data/b.csv", "value": "name,ref\nshop,@@\n"}'`,
		`edit secret '{"op": "add", "path": "/data/@@", "value": "YQ=="}'`,
		`edit deploy '{"op": "add", "path": "/spec/template/spec/containers/0/args/-", "value": "--upstream=svc/@@"}'`,
	}
	// brokenValues holds files that do not parse, or that the chart or the server would refuse.
	brokenValues = []string{
		"{@@: a}: b", "a: *@@", "a: !!int @@", "@@", "port: @@", "image: @@", "replicaCount: @@", "a: 1\n--- @@",
		"podAnnotations: {'@@ x': a}", "env: [{value: @@}]", "resources: {limits: {cpu: @@}}", "resources: {@@: 1}",
	}
)

// planter puts a new token into each place, and remembers them all.
type planter struct {
	random *rand.Rand
	tokens []string
}

// plant returns about two in three of some places, each on a line.
func (p *planter) plant(places []string) string {
	var lines strings.Builder
	for _, place := range places {
		if p.random.IntN(3) > 0 {
			fmt.Fprintln(&lines, p.fill(place))
		}
	}
	return lines.String()
}

func (p *planter) fill(place string) string {
	const lower, digits = "abcdefghijklmnopqrstuvwxyz", "0123456789"
	for strings.Contains(place, "@@") {
		alphabet := []string{lower + digits, lower + strings.ToUpper(lower) + digits, digits + "abcdef"}[p.random.IntN(3)]
		token := []byte{'d'}
		for range 19 + p.random.IntN(20) {
			token = append(token, alphabet[p.random.IntN(len(alphabet))])
		}
		p.tokens = append(p.tokens, string(token))
		place = strings.Replace(place, "@@", string(token), 1)
	}
	return place
}

// shownIn returns the tokens of which a text holds the start or the end.
func (p *planter) shownIn(text string) (shown []string) {
	for _, token := range p.tokens {
		if strings.Contains(text, token[:7]) || strings.Contains(text, token[len(token)-8:]) {
			shown = append(shown, token)
		}
	}
	return shown
}

func testTokensAreInNoOutput(t *testing.T, cluster *testcluster.Cluster) {
	for seed := range uint64(2) {
		p := &planter{random: rand.New(rand.NewPCG(seed, 20))}
		r := newRepository(t, cluster, map[string]string{"values.yaml": p.plant(placesInValues)})
		r.shell("deploy")
		r.write("hotfix.yaml", p.plant(placesInValues))
		r.shell("deploy -f hotfix.yaml\n" + p.plant(placesInObjects))
		r.write("values.yaml", p.plant(placesInValues))

		wantNone := func(result testcluster.Result, args ...string) {
			t.Helper()
			if shown := p.shownIn(result.Stdout + result.Stderr); len(shown) > 0 {
				t.Errorf("seed %d: %q shows %q:\n%v\n%s", seed, args, shown, result, result.Stdout)
			}
		}
		run := func(args ...string) {
			t.Helper()
			result := r.driftscan("", args...)
			if result.Code == 1 || result.Stdout == "" {
				t.Errorf("seed %d: %q: %v", seed, args, result)
			}
			wantNone(result, args...)
		}
		inEveryFormat := func(args ...string) {
			t.Helper()
			formats := []string{"json", "sarif", "html", "markdown", "prometheus", "openreports", "slack"}
			for _, format := range formats {
				args = append(args, "-o", format+"=out."+format)
			}
			run(append(args, "-o", "text")...)
			wantNone(testcluster.Result{Stdout: r.shell("cat out.*; rm out.*")}, args...)
		}

		masked := []string{"--redact=default", "--redact=strict"}
		for i, mode := range append(masked, "--show-secrets") {
			r.driftscan("", "scan", "--desired", "helmfile.yaml", mode, "-o", fmt.Sprintf("json=%d.json", i))
		}
		if len(p.shownIn(r.read("2.json"))) < 5 {
			t.Fatalf("seed %d: too few tokens show even unmasked, so their absence proves nothing", seed)
		}

		wantNone(r.driftscan("", "adopt", "--desired", "helmfile.yaml"), "adopt")
		for _, mode := range masked {
			run("values", "web", "-f", "values.yaml", mode)
			run("values", "web", "--revision", "1", "--revision", "2", "--all", "-o", "json", mode)
			run("preview", "--desired", "helmfile.yaml", "-o", "markdown", mode)
			run("preview", "web", "./app", "-f", "values.yaml", "-o", "json", mode)
		}

		// Some findings end, and without --desired others go stale. Both come back out of the baseline.
		r.shell("k delete cm/web svc/web; k set env deploy/web -c web MAILER-")
		for i := range 3 {
			saved := fmt.Sprint(i, ".json")
			cmd := testcluster.Driftscan(t, r.Reader, "rules", "suggest", saved)
			cmd.Dir = r.dir
			wantNone(testcluster.Run(t, cmd), "rules", "suggest", saved)

			for _, mode := range masked {
				inEveryFormat("scan", "--baseline", saved, mode)
				inEveryFormat("report", saved, mode)
			}
		}

		for _, broken := range brokenValues {
			r.write("values.yaml", p.fill(broken))
			for _, args := range [][]string{
				{"preview", "web", "./app", "-f", "values.yaml"}, {"values", "web", "-f", "values.yaml"},
				{"scan", "--desired", "helmfile.yaml"},
			} {
				wantNone(r.driftscan("", args...), append(args, broken)...)
			}
		}
	}
}

func testAdoptTakesATagAndNoToken(t *testing.T, cluster *testcluster.Cluster) {
	const tag, token = "git-3f9a2c1d7e88b0", "x7Kq2mP9vL4tZ8wB"
	r := newRepository(t, cluster, nil)
	r.shell("deploy; k set image deploy/web web=images.test/shop/app:" + tag + "; k set env deploy/web -c agent DB_PSW=" + token)

	expect.Contains(t, r.adopt("--desired", "helmfile.yaml").Stderr, "masked")
	if values := r.read("values.yaml"); !strings.Contains(values, tag) || strings.Contains(values, token) {
		t.Errorf("adopt wrote:\n%s", values)
	}
}

func testAFirstValueOfASecretIsHidden(t *testing.T, cluster *testcluster.Cluster) {
	r := newRepository(t, cluster, map[string]string{
		"app/templates/licence.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: licence}\n" +
			"stringData: {text: {{ .Values.licence | default \"\" | upper | quote }}}\n",
	})
	r.shell("deploy")
	r.write("values.yaml", "licence: walnut harbour\npriorityClassName: urgent\n")
	r.write("remote.yaml", strings.Replace(plainHelmfile, "./app", "shop/app", 1))

	for _, args := range [][]string{
		{"values", "web", "-f", "values.yaml"}, {"preview", "web", "./app", "-f", "values.yaml"},
		{"scan", "--desired", "helmfile.yaml"}, {"scan", "--desired", "remote.yaml"},
	} {
		out := r.driftscan("", append(args, "-o", "json")...).Stdout
		if !json.Valid([]byte(out)) || strings.Contains(out, "walnut") || !strings.Contains(out, "urgent") {
			t.Errorf("%q gives:\n%s", args, out)
		}
	}

	r.write("values.yaml", "")
	r.shell("deploy --set licence=walnut-harbour")
	if result := r.adopt("--desired", "helmfile.yaml"); strings.Contains(result.Stdout+result.Stderr, "walnut") {
		t.Errorf("adopt gives %v\n%s", result, result.Stdout)
	}
}
