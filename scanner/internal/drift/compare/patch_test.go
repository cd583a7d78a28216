package compare

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

func TestAPatchDoesNotBlankAPasswordThatItCannotRestore(t *testing.T) {
	const toReference = `[{op: replace, path: POD/containers/0/env/2,
		value: {name: WORKERS, valueFrom: {secretKeyRef: {name: a, key: b}}}}]`

	patch := newRelease(t, "secrets: {key: workers}").afterEdit(t, toReference).Patches[0]
	if len(patch.Patch) > 0 || len(patch.Unrestored) != 2 {
		t.Errorf("got %+v", patch)
	}
}

func TestEachFindingCanBeRevertedAlone(t *testing.T) {
	r := newRelease(t, "")
	declared := fixture.JSON(t, fixture.Deployment)
	live := edited(t, installed(t, declared), fixture.JSON(t, strings.ReplaceAll(`[
		{op: replace, path: /spec/replicas, value: 20},
		{op: add, path: MAIN/env/0, value: {name: DEBUG, value: "1"}},
		{op: replace, path: MAIN/env/3, value: {name: WORKERS, valueFrom: {fieldRef: {fieldPath: metadata.name}}}},
		{op: remove, path: MAIN/resources}]`, "MAIN", "/spec/template/spec/containers/0")))
	fieldsOf := func(result Result) (fields []string) {
		for _, f := range result.Findings {
			fields = append(fields, f.Field)
		}
		return fields
	}

	result := r.run(t, declared, live)
	if parts := result.Patches[0].Parts; len(parts) != 4 {
		t.Fatalf("want a part for each edit, got %+v", parts)
	}
	for _, part := range result.Patches[0].Parts {
		want := slices.DeleteFunc(fieldsOf(result), func(field string) bool { return slices.Contains(part.Fields, field) })
		if left := fieldsOf(r.run(t, declared, edited(t, live, fixture.Encode(t, part.Patch)))); !slices.Equal(left, want) {
			t.Errorf("the part for %q leaves %q", part.Fields, left)
		}
	}
}

func TestAPatchLeavesWhatAControllerWrote(t *testing.T) {
	const settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: %s, b: %[1]s}}"
	const entry = "{manager: %s, operation: Update, apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {'f:data': {'f:%s': {}}}}"
	live := managedBy(t, fmt.Sprintf(settings, "new"), fmt.Sprintf(entry, "kubectl-edit", "a"), fmt.Sprintf(entry, "tuner", "b"))

	patch := newRelease(t, "").run(t, fixture.JSON(t, fmt.Sprintf(settings, "old")), live).Patches[0]
	after := decode(t, edited(t, live, fixture.Encode(t, patch.Patch))).Fields["data"]
	if fmt.Sprint(after) != "map[a:old b:new]" || len(patch.Unrestored) != 1 || patch.Unrestored[0].Obstacle != report.ObstacleAutomatic {
		t.Errorf("got %v, and %+v", after, patch.Unrestored)
	}
}

func TestAPatchLeavesAControllersPartOfAMapThatAPersonCameToOwn(t *testing.T) {
	const service = "{apiVersion: v1, kind: Service, metadata: {name: api}, spec: {selector: {%s}}}"
	const entry = "{manager: %s, operation: Update, apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {'f:%s': {'f:%s': {}}}}"
	live := managedBy(t, fmt.Sprintf(service, "app: other, extra: here, rollouts-pod-template-hash: abc"),
		fmt.Sprintf(entry, "kubectl-edit", "spec", "selector"), fmt.Sprintf(entry, "rollouts-controller", "metadata", "generateName"))

	patch := newRelease(t, "").run(t, fixture.JSON(t, fmt.Sprintf(service, "app: api")), live).Patches[0]
	after := decode(t, edited(t, live, fixture.Encode(t, patch.Patch))).Fields["spec"]
	if fmt.Sprint(after) != "map[selector:map[app:api rollouts-pod-template-hash:abc]]" || len(patch.Unrestored) != 1 {
		t.Errorf("got %v, and %+v", after, patch.Unrestored)
	}
}
