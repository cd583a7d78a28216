package scanner_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

// hidingPlaces are objects with a secret at each PLAIN and BASE64. A line that ends in ? may be left out.
var hidingPlaces = []string{`
apiVersion: v1
kind: Secret
metadata:
  name: a
  namespace: shop
  annotations:
    note: PLAIN ?
    kubectl.kubernetes.io/last-applied-configuration: '{"data":{"a":"BASE64"}}' ?
stringdata: {misspelt: PLAIN} ?
data:
  a: BASE64 ?
  b: BASE64 ?
`, `
apiVersion: v1
kind: ConfigMap
metadata: {name: a, namespace: shop}
data:
  db.password: PLAIN ?
  url: mysql://app:PLAIN@db ?
  settings.yaml: |
    level: 1
    auth: {user: PLAIN} ?
    smtp:
      host: mail ?
      apiKey: PLAIN ?
`, `
apiVersion: apps/v1
kind: Deployment
metadata: {name: a, namespace: shop}
spec:
  template:
    spec:
      containers:
      - {name: side, env: [{name: GITHUB_TOKEN, value: PLAIN}]} ?
      - name: main
        command: [sh, -c, "PGPASSWORD=PLAIN psql"] ?
        args: [--verbose, --client-secret, PLAIN] ?
        livenessProbe: {httpGet: {httpHeaders: [{name: Authorization, value: PLAIN}]}} ?
        env:
        - {name: MODE, value: a} ?
        - {name: AWS_SECRET_ACCESS_KEY, value: PLAIN} ?
        - {name: CACHE, value: "redis://:PLAIN@cache"} ?
`, `
apiVersion: example.test/v1
kind: Sample
metadata: {name: a, namespace: shop}
spec:
  size: 1
  manifest: {kind: Secret, data: {db: BASE64}} ?
  selector: {password: PLAIN} ?
  values: {deep: [{adminPassword: PLAIN}]} ?
  credentials: {user: PLAIN, pins: [PLAIN]} ?
  remotes: [{name: "https://u:PLAIN@git.test", depth: 1}] ?
`}

var slot = regexp.MustCompile(`PLAIN|BASE64`)

// fill returns one of the objects that a hiding place stands for. Two of them share some secrets, and not others.
func fill(random *rand.Rand, place string) string {
	var out strings.Builder
	for line := range strings.Lines(place) {
		kept, isOptional := strings.CutSuffix(line, " ?\n")
		if isOptional {
			if random.IntN(3) == 0 {
				continue
			}
			line = kept + "\n"
		}

		out.WriteString(slot.ReplaceAllStringFunc(line, func(form string) string {
			secret := fmt.Sprintf("canary%d", random.IntN(2))
			if form == "BASE64" {
				return base64.StdEncoding.EncodeToString([]byte(secret))
			}
			return secret
		}))
	}
	return out.String()
}

// inEveryFormat scans a release of one object, and returns its report in all formats.
func inEveryFormat(t *testing.T, declared, live string, secrets scanner.Secrets) string {
	t.Helper()
	record := fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, data: {release: %s},
  metadata: {name: sh.helm.release.v1.app.v1, namespace: shop, labels: {owner: helm, status: deployed}}}`,
		fixture.Pack(t, fixture.Release(t, declared)))
	r, err := scanner.Scan(t.Context(), scanner.Options{
		Clusters: []scanner.Cluster{{Stream: strings.NewReader(live + "---\n" + record)}}, ShowIgnored: true, Secrets: secrets,
	})
	if err != nil || !r.Complete {
		t.Fatalf("%v, %+v", err, r)
	}
	r.ApplyBaseline(&report.Report{})
	return allFormats(t, r)
}

var canary = regexp.MustCompile(`.{0,80}(?:canary|Y2FuYXJ5)`)

func TestNoMaskedValueReachesAnyFormat(t *testing.T) {
	seeds := seedCount(120)
	var shown uint64
	for seed := range seeds {
		random := rand.New(rand.NewPCG(seed, 0))
		place := hidingPlaces[int(seed)%len(hidingPlaces)]
		declared := fill(random, place)
		live := fill(random, place)
		if out := inEveryFormat(t, declared, live, scanner.MaskSecrets); hasCanary(out) {
			t.Errorf("seed %d leaks: %s", seed, canary.FindString(out))
		}
		if hasCanary(inEveryFormat(t, declared, live, scanner.ShowSecrets)) {
			shown++
		}
	}
	if shown < seeds*3/4 {
		t.Errorf("only %d of %d reports had anything to hide", shown, seeds)
	}
}

// hasCanary reports whether an output shows a planted secret, plain or in base64.
func hasCanary(out string) bool {
	return strings.Contains(out, "canary") || strings.Contains(out, "Y2FuYXJ5")
}
