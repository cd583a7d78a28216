package compare

import "testing"

func TestAPatchDoesNotBlankAPasswordThatItCannotRestore(t *testing.T) {
	const toReference = `[{op: replace, path: POD/containers/0/env/2,
		value: {name: WORKERS, valueFrom: {secretKeyRef: {name: a, key: b}}}}]`

	patch := newRelease(t, "secrets: {key: workers}").afterEdit(t, toReference).Patches[0]
	if len(patch.Patch) > 0 || len(patch.Unrestored) != 2 {
		t.Errorf("got %+v", patch)
	}
}
