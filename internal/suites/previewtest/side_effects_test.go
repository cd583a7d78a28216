package previewtest

import (
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

// testIgnoredDrift has an upgrade wipe out what no scan reports.
func testIgnoredDrift(s sandbox) {
	chart := s.chart(strings.Replace(plainPod, "  selector:", "  replicas: 2\n  selector:", 1) + configMap("a", "x: one"))
	s.upgrade(chart)
	s.shell(`k autoscale deployment web --min 6 --max 9; k scale deployment web --replicas 6; k rollout restart deployment web
k patch configmap a -p '{"data": {"x": "mended", "y": "added"}}'`)
	rules := s.file("ignore: [{kind: ConfigMap, field: data, reason: mended by hand}, {check: autoscaler-attached, reason: ours}]")
	if ran := s.run("scan", "--rules", rules); ran.Code != 0 {
		s.Fatalf("the scan was to find nothing: %v\n%s", ran, ran.Stdout)
	}

	found, text := s.preview(chart, "--rules", rules)
	var fates []string
	for _, d := range found.Drift {
		fates = append(fates, fmt.Sprint(d.Fate, " ", d.Field))
	}

	expect.SameItems(s, "drift", fates, "overwritten data.x", "overwritten spec.replicas")
	expect.Contains(s, text, "scans ignore this")
	if found.Changed {
		s.Error("what a rule ignores counts as a change")
	}

	s.upgrade(chart)
	expect.SameItems(s, "afterwards",
		strings.Fields(s.shell("k get deployment/web configmap/a -o 'jsonpath={.items[0].spec.replicas} {.items[1].data.*}'")),
		"2", "one", "added")
}

// testRestarts checks that the preview warns of a restart just when the server then stores another pod template.
func testRestarts(s sandbox) {
	template := func() string { return s.shell("k get deployment web -o jsonpath={.spec.template}") }
	for _, c := range []struct {
		from, to string
		restarts bool
	}{
		{"{name: A, value: a}, {name: B, value: b}", "{name: B, value: b}, {name: A, value: a}", true},
		{"      containers:", "      affinity: {}\n      containers:", true},
		{
			"      containers:", "      securityContext: {}\n      nodeSelector: {}\n      tolerations: []\n      containers:",
			false,
		},
		{"1000m", "1", false},
	} {
		s.upgrade(s.chart(plainPod))
		before := template()
		chart := s.chart(strings.Replace(plainPod, c.from, c.to, 1))
		found, text := s.preview(chart)
		s.upgrade(chart)
		warned := strings.Contains(text, "restarts its pods")
		restarted := template() != before
		if warned != c.restarts || restarted != c.restarts || found.Changed {
			s.Errorf("%q: warned %v, restarted %v, changed %v", c.to, warned, restarted, found.Changed)
		}
	}
}

// testDocuments gives values that Helm 3 and Helm 4 read differently, and an integer that a float cannot hold.
func testDocuments(s sandbox) {
	chart := s.chart(configMap("a", "x: {{ .Values | toJson | quote }}"))
	given := func(second, id string) []string {
		return []string{"-f", s.file("# Both.\n---\na: {one: 1}\n---\na: {two: " + second + "}\n"), "--set",
			"id=123456789012345678" + id}
	}

	s.upgrade(append(given("2", "9"), chart)...)
	found, _ := s.preview(append(given("2", "9"), chart)...)
	expect.SameItems(s, "objects and values", append(actions(found), changes(found.Values)...))
	values, _ := s.values(given("2", "9")...)
	expect.SameItems(s, "the same files", changes(values.Values))

	want := []string{"changed id 1234567890123456789 1234567890123456788"}
	if s.helm == testcluster.Helm4 {
		want = append(want, "changed a.two 2 3")
		s.wantFailure(s.run("values", "-f", s.file("a: 1\n---\nb: *canary")), "failed to parse", "unknown anchor")
		s.wantFailure(s.run("values", "-f", s.file("a: 1\n--- canary")), "separator")
	}

	values, _ = s.values(given("3", "8")...)
	expect.SameItems(s, "other files", changes(values.Values), want...)
}
