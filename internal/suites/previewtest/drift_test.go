package previewtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// driftCase is one entry of testdata/fates.yaml, which explains the fields.
type driftCase struct {
	Name, Kind     string
	Old, New, Edit json.RawMessage
	Delete         bool
	Fates          map[string][2]string
}

// manifest returns the case's object with the given body, or nothing if the body is null.
func (c driftCase) manifest(s sandbox, body json.RawMessage) string {
	var fields map[string]any
	must(s, json.Unmarshal(body, &fields))
	if fields == nil {
		return ""
	}

	maps.Copy(fields, map[string]any{"apiVersion": path.Dir(c.Kind), "kind": path.Base(c.Kind),
		"metadata": map[string]string{"name": c.Name}})
	encoded, err := yaml.Marshal(fields)
	must(s, err)
	return "---\n" + string(encoded)
}

// testDriftAfterUpgrade checks what a preview says will become of each drift, and then runs the upgrade and scans.
func testDriftAfterUpgrade(s sandbox) {
	content, err := os.ReadFile("testdata/fates.yaml")
	must(s, err)
	var cases []driftCase
	must(s, yaml.UnmarshalStrict(content, &cases))
	var old, next, edits strings.Builder
	var want []string
	for _, c := range cases {
		if c.New == nil {
			c.New = c.Old
		}
		old.WriteString(c.manifest(s, c.Old))
		next.WriteString(c.manifest(s, c.New))
		if c.Delete {
			fmt.Fprintf(&edits, "k delete %s %s\n", path.Base(c.Kind), c.Name)
		} else {
			fmt.Fprintf(&edits, "k patch %s %s --type json -p '%s'\n", path.Base(c.Kind), c.Name, c.Edit)
		}
		for at, fates := range c.Fates {
			fate := fates[0]
			if s.helm == testcluster.Helm4 {
				fate = fates[1]
			}
			want = append(want, c.Name+" "+at+" "+fate)
		}
	}

	s.upgrade(s.chart(old.String()))
	s.shell(edits.String())
	chart := s.chart(next.String())

	found, _ := s.preview(chart)
	var got, outliving []string
	for _, d := range found.Drift {
		fate := string(d.Fate)
		if d.Declared {
			fate = "declared"
		}
		got = append(got, objectAndField(d.Finding)+" "+fate)
		if d.Fate == result.Kept && !d.Declared {
			outliving = append(outliving, objectAndField(d.Finding))
		}
	}

	expect.SameItems(s, "predicted", got, want...)

	if s.helm == testcluster.Helm4 {
		s.checkConflicts(found, s.tryUpgrade(chart))
		s.upgrade(chart, "--force-conflicts")
	} else {
		expect.SameItems(s, "refusals", refusals(found))
		s.upgrade(chart)
	}

	var remaining []string
	for _, f := range s.scan() {
		// Of a map that was added by hand, the chart has come to declare another field.
		remaining = append(remaining, strings.TrimSuffix(objectAndField(f), ".runAsUser"))
	}

	expect.SameItems(s, "drift after the upgrade", remaining, outliving...)
	if again, _ := s.preview(chart); len(again.Objects) > 0 {
		s.Errorf("after the upgrade, %v", actions(again))
	}
}

// refusedField matches each field in the error of a server-side apply that has conflicts.
var refusedField = regexp.MustCompile(`(?:: |\n- )\.(\S+)`)

// checkConflicts checks that an upgrade failed, on exactly the fields for which the preview predicted a conflict.
func (s sandbox) checkConflicts(found result.Preview, upgrade testcluster.Result) {
	s.Helper()
	var predicted, refused []string
	for _, r := range found.Refusals {
		predicted = append(predicted, r.Field)
	}

	_, failure, _ := strings.Cut(upgrade.Stderr, "Error: ")
	for _, match := range refusedField.FindAllStringSubmatch(failure, -1) {
		refused = append(refused, strings.ReplaceAll(match[1], `"`, ""))
	}

	expect.SameItems(s, "conflicts", predicted, refused...)
	if upgrade.Code == 0 || s.Failed() {
		s.Fatal(upgrade)
	}
}

// testChangeOfMethod takes a release of Helm 3's to Helm 4, with a write that a rule ignores and the server does not.
func testChangeOfMethod(s sandbox) {
	deployment := func(image string) string {
		return s.chart(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 1, selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: web, image: ` + image + `}]}}}}`)
	}

	s.upgrade(s.chart("# nothing yet"))
	s.upgrade(deployment("one"))
	s.shell("k scale deployment web --replicas 4")
	rules := s.file("ignore:\n- {field: spec.replicas, reason: scaled by hand}\n")
	s.helm = testcluster.Helm4
	found, _ := s.preview(deployment("two"))
	if found.Apply != result.ClientSide || len(found.Refusals) > 0 || len(found.Drift) != 1 {
		s.Errorf("Helm 4 goes on as the release began, but got %+v", found)
	}

	found, _ = s.preview(deployment("two"), "--server-side=true", "--rules", rules)
	expect.SameItems(s, "refusals", refusals(found), "conflict spec.replicas kubectl")
	if len(found.Drift) != 1 || found.Drift[0].IgnoredBy == nil || found.Drift[0].Fate != result.Conflict {
		s.Errorf("want one ignored drift in conflict, got %+v", found.Drift)
	}

	s.checkConflicts(found, s.tryUpgrade(deployment("two"), "--server-side=true"))
}
