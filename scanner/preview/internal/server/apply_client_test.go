package server

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

var (
	podKind    = schema.GroupVersionKind{Version: "v1", Kind: "Pod"}
	widgetKind = schema.GroupVersionKind{Group: "example.test", Version: "v1", Kind: "Widget"}
)

// assertJSON fails the test unless some JSON holds the same as want, which is YAML.
func assertJSON(t *testing.T, got []byte, want string) {
	t.Helper()
	gotSorted := string(fixture.JSON(t, string(got)))
	wantSorted := string(fixture.JSON(t, want))
	if gotSorted != wantSorted {
		t.Errorf("got  %s\nwant %s", gotSorted, wantSorted)
	}
}

func TestClientSide(t *testing.T) {
	for _, test := range []struct {
		name            string
		kind            schema.GroupVersionKind
		alwaysThreeWay  bool
		old, next, live string
		want            string
	}{
		{
			name: "an edit of a built-in kind is overwritten",
			kind: podKind,
			old:  `spec: {hostname: a}`,
			next: `spec: {hostname: a}`,
			live: `spec: {hostname: edited}`,
			want: `spec: {hostname: a}`,
		},
		{
			name: "a field that the chart drops is removed, and one added by hand is kept",
			kind: podKind,
			old:  `spec: {hostname: a, subdomain: b}`,
			next: `spec: {hostname: a}`,
			live: `spec: {hostname: a, subdomain: b, hostNetwork: true}`,
			want: `spec: {hostname: a, hostNetwork: true}`,
		},
		{
			name: "a keyed list is merged, and any other replaced",
			kind: podKind,
			old:  `spec: {containers: [{name: web, args: [a]}]}`,
			next: `spec: {containers: [{name: web, args: [a]}]}`,
			live: `spec: {containers: [{name: web, args: [a, b]}, {name: sidecar}]}`,
			want: `spec: {containers: [{name: web, args: [a]}, {name: sidecar}]}`,
		},
		{
			name: "an edit of a custom resource is kept, unless the chart changes the field",
			kind: widgetKind,
			old:  `spec: {size: 1, colour: red}`,
			next: `spec: {size: 1, colour: blue}`,
			live: `spec: {size: 5, colour: green}`,
			want: `spec: {size: 5, colour: blue}`,
		},
		{
			name:           "a three-way merge overwrites an edit of a custom resource",
			kind:           widgetKind,
			alwaysThreeWay: true,
			old:            `spec: {size: 1}`,
			next:           `spec: {size: 1}`,
			live:           `spec: {size: 5, colour: green}`,
			want:           `spec: {size: 1, colour: green}`,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			old := fixture.JSON(t, test.old)
			next := fixture.JSON(t, test.next)
			live := fixture.JSON(t, test.live)

			got, err := ApplyClientSide(test.kind, old, next, live, test.alwaysThreeWay)
			if err != nil {
				t.Fatal(err)
			}
			assertJSON(t, got, test.want)
		})
	}
}

func TestAnItemWithoutItsMergeKeyCannotBePatched(t *testing.T) {
	old := fixture.JSON(t, `spec: {containers: [{name: web}]}`)
	next := fixture.JSON(t, `spec: {containers: [{image: web}]}`)

	if got, err := ApplyClientSide(podKind, old, next, old, false); err == nil {
		t.Errorf("got %s, want an error", got)
	}
}
