package compare

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

// patchOfPod returns, an operation to a line, the patch from a Pod with one spec back to a Pod with another. No test
// may quote the value "secret".
func patchOfPod(t *testing.T, declaredSpec, liveSpec string) string {
	t.Helper()
	pod := func(spec string) map[string]any {
		return fixture.Fields(t, "{metadata: {name: p, uid: u, generation: 2, resourceVersion: '7'}, spec: "+spec+"}")
	}

	s := shape.Of(schema.GroupVersionKind{Version: "v1", Kind: "Pod"})
	declared := pod(declaredSpec)
	live := pod(liveSpec)
	s.Normalize(declared)
	s.Normalize(live)
	changes := diff.Differ{Shape: s}.Compare(declared, live)

	var lines []string
	for _, o := range revertingPatch(changes, pod(liveSpec), func(_ field.Path, value any) bool { return value != "secret" }) {
		lines = append(lines, fmt.Sprintf("%s %s %s %s", o.Op, o.From, o.Path, o.Value))
	}
	return strings.Join(lines, "\n")
}

// That a patch undoes any edits is tested on random objects in package compare. This test shows what a patch looks like.
func TestPatch(t *testing.T) {
	for name, c := range map[string]struct{ declared, live, want string }{
		"no change": {declared: "{hostname: a}", live: "{hostname: a}"},
		"a change in an item is guarded by its value and the item's key": {
			declared: "{containers: [{name: c, image: a}]}",
			live:     "{containers: [{name: c, image: b}]}",
			want: `test /metadata/uid "u"
				test /spec/containers/0/image "b"
				test /spec/containers/0/name "c"
				replace /spec/containers/0/image "a"`,
		},
		"a secret is guarded by the generation": {
			declared: "{hostname: a}",
			live:     "{hostname: secret}",
			want: `test /metadata/uid "u"
				test /metadata/generation 2
				replace /spec/hostname "a"`,
		},
		"a removal is guarded by the generation": {
			declared: "{hostname: a, subdomain: b}",
			live:     "{hostname: a}",
			want: `test /metadata/uid "u"
				test /metadata/generation 2
				add /spec/subdomain "b"`,
		},
		"a companion goes too": {
			declared: "{hostname: a}",
			live:     "{hostname: a, serviceAccountName: b, serviceAccount: b}",
			want: `test /metadata/uid "u"
				test /spec/serviceAccountName "b"
				remove /spec/serviceAccountName
				remove /spec/serviceAccount`,
		},
		"items are moved back": {
			declared: "{initContainers: [{name: a}, {name: b}]}",
			live:     "{initContainers: [{name: b}, {name: a}]}",
			want: `test /metadata/uid "u"
				test /spec/initContainers [{"name":"b"},{"name":"a"}]
				move /spec/initContainers/1 /spec/initContainers/0`,
		},
	} {
		got := patchOfPod(t, c.declared, c.live)
		if fmt.Sprint(strings.Fields(got)) != fmt.Sprint(strings.Fields(c.want)) {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}
