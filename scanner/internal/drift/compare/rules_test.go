package compare

import (
	"testing"
)

const (
	scale    = `[{op: replace, path: /spec/replicas, value: 9}]`
	replicas = "changed spec.replicas medium"
)

func TestEachKeyOfAnIgnoreRuleNarrowsIt(t *testing.T) {
	// Of each key's two values, the first matches the edit and the second does not.
	for key, values := range map[string][2]string{
		"cluster":   {"pro*", "staging"},
		"namespace": {"[x, shop]", "shop2"},
		"release":   {"'{app,web}'", "web"},
		"chart":     {"storefront", "app"},
		"group":     {"apps", "core"},
		"kind":      {"deployments", "StatefulSet"},
		"name":      {"a?i", "web"},
		"labels":    {"{app: api}", "{app: web}"},
		"field":     {"/spec/replicas", "spec.replica"},
		"cause":     {"unknown", "manual"},
		"check":     {"replicas-*", "image-changed"},
		"type":      {"changed", "added"},
		"value":     {"9", "3"},
		"anyOf":     {"[{kind: Job}, {field: spec}]", "[{kind: Job}, {field: metadata}]"},
	} {
		t.Run(key, func(t *testing.T) {
			matching := newRelease(t, "ignore: {reason: r, "+key+": "+quoted(values[0])+"}").afterEdit(t, scale)
			wantFindings(t, matching.Findings)
			wantFindings(t, matching.Ignored, replicas)

			other := newRelease(t, "ignore: {reason: r, "+key+": "+quoted(values[1])+"}").afterEdit(t, scale)
			wantFindings(t, other.Findings, replicas)
		})
	}
}

// quoted returns a value as a YAML string, unless it is a list, a map or quoted already.
func quoted(value string) string {
	if value[0] == '[' || value[0] == '{' || value[0] == '\'' {
		return value
	}
	return "'" + value + "'"
}

func TestAKeyWithDotsNeedsNoQuotes(t *testing.T) {
	result := newRelease(t, "ignore: {field: metadata.labels.example.com/team, reason: r}").afterEdit(t,
		`[{op: add, path: /metadata/labels/example.com~1team, value: a}]`)
	wantFindings(t, result.Ignored, `added metadata.labels["example.com/team"] low`)
}

func TestALabelOnTheLiveObjectAloneBringsItUnderNoRule(t *testing.T) {
	result := newRelease(t, "ignore: {labels: {sandbox: 'yes'}, reason: r}").afterEdit(t,
		`[{op: add, path: /metadata/labels/sandbox, value: "yes"}]`)
	wantFindings(t, result.Findings, "added metadata.labels.sandbox low")
}

func TestARuleForPartOfAnAddedValueLeavesTheRestAndThePatchLeavesThatPart(t *testing.T) {
	result := newRelease(t, "ignore: {field: '**.nodeSelector.pool', reason: r}").afterEdit(t,
		`[{op: add, path: POD/nodeSelector, value: {pool: a, disk: ssd}}]`)
	wantFindings(t, result.Findings, "added POD.nodeSelector.disk medium")
	wantFindings(t, result.Ignored, "added POD.nodeSelector.pool medium")
	if patch := result.Patches[0].Patch; patch[len(patch)-1].Path != "/spec/template/spec/nodeSelector/disk" {
		t.Errorf("got the patch %+v", patch)
	}
}

func TestARuleForImagesDoesNotHideAnAddedContainer(t *testing.T) {
	result := newRelease(t, "ignore: {field: '**.image', reason: r}").afterEdit(t,
		`[{op: add, path: POD/containers/-, value: {name: miner, image: m, securityContext: {privileged: true}}}]`)
	wantFindings(t, result.Findings, "added POD.containers[name=miner] critical")
}

func TestAUsersDefaultHoldsOnlyForItsValueAndOnlyWhereNothingIsDeclared(t *testing.T) {
	r := newRelease(t, `
defaults:
- {field: '**.nodeSelector', value: {pool: general}}
- {field: '**.tolerations', value: [{key: spot, operator: Exists}]}
- {field: spec, values: {replicas: 9, minReadySeconds: "5"}}`)
	result := r.afterEdit(t, `[{op: add, path: POD/nodeSelector, value: {pool: general}},
		{op: add, path: POD/tolerations, value: [{key: spot, operator: Exists}, {key: gpu, operator: Exists}]},
		{op: add, path: /spec/minReadySeconds, value: 5}, {op: replace, path: /spec/replicas, value: 9}]`)
	wantFindings(t, result.Findings, "added POD.tolerations[key=gpu] medium", replicas)

	result = r.afterEdit(t, `[{op: add, path: POD/nodeSelector, value: {pool: gpu}}]`)
	wantFindings(t, result.Findings, "added POD.nodeSelector medium")
}

func TestSeverityRulesAndUsersChecksRerank(t *testing.T) {
	const edits = `[{op: replace, path: /spec/replicas, value: 9}, {op: replace, path: POD/containers/0/image, value: "x:1"}]`
	const image = "changed POD.containers[name=api].image "

	reranked := newRelease(t, "severity: [{check: image-changed, severity: info}, {field: spec.replicas, severity: critical}]")
	wantFindings(t, reranked.afterEdit(t, edits).Findings, image+"info", "changed spec.replicas critical")

	// A broad check of the user's does not lower a high one.
	checked := newRelease(t, "checks: {id: mine, kind: Deployment, severity: low}").afterEdit(t, edits)
	wantFindings(t, checked.Findings, image+"high", "changed spec.replicas low")

	disabled := newRelease(t, "disable: image-changed").afterEdit(t, edits)
	wantFindings(t, disabled.Findings, image+"medium", replicas)
}

func TestTheFieldOfAnyFindingCanBePastedIntoARule(t *testing.T) {
	const edits = `[{op: add, path: /metadata/labels/a.b~1c, value: x},
		{op: add, path: POD/containers/0/env/-, value: {name: "HOST"}},
		{op: add, path: POD/containers/0/env/-, value: {name: "odd \"]*, name"}},
		{op: add, path: POD/containers/0/ports/-, value: {containerPort: 1}}]`
	findings := newRelease(t, "").afterEdit(t, edits).Findings
	if len(findings) != 4 {
		t.Fatalf("got %d findings", len(findings))
	}
	for _, f := range findings {
		result := newRelease(t, "ignore: {reason: r, field: '"+f.Field+"'}").afterEdit(t, edits)
		if len(result.Ignored) != 1 || result.Ignored[0].ID != f.ID {
			t.Errorf("a rule for %s ignored %+v", f.Field, result.Ignored)
		}
	}
}

func TestAWideRuleLeavesWhatIsCritical(t *testing.T) {
	r := newRelease(t, "ignore: [{kind: Deployment, reason: the field was forgotten}]")
	result := r.afterEdit(t, `[{op: replace, path: /spec/replicas, value: 9},
		{op: add, path: POD/initContainers/0/securityContext, value: {privileged: true, runAsUser: 7}}]`)
	wantFindings(t, result.Findings, "added POD.initContainers[name=migrate].securityContext.privileged critical")
}

func TestAWideSeverityRuleDoesNotHideWhatIsCritical(t *testing.T) {
	const edit = "[{op: add, path: POD/hostPID, value: true}]"
	for rule, want := range map[string]string{
		"{kind: Deployment, severity: info}":    "critical",
		"{kind: Deployment, severity: low}":     "low",
		"{field: '**.hostPID', severity: info}": "info",
	} {
		wantFindings(t, newRelease(t, "severity: ["+rule+"]").afterEdit(t, edit).Findings, "added POD.hostPID "+want)
	}
}
