package preview_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/scanner/preview"
)

func TestWhatHappensToEachObject(t *testing.T) {
	check(t, map[string]history{
		"an install adds everything, in Helm's order": {
			chart: documents{deployment("image: web"), settings("mode: safe")},
			want:  lines{"added ConfigMap/settings", "added Deployment/web"},
		},
		"the same objects, written another way": {
			deployed: documents{settings("mode: safe, colour: blue")},
			chart:    documents{with(settings(`colour: "blue", mode: safe`), inShop, "creationTimestamp: null")},
			want:     lines{"no change"},
		},
		"one changes, one comes, one goes and one stays": {
			deployed: documents{configMap("old", "a: b"), configMap("same", "a: b"), settings("mode: safe, colour: blue")},
			chart:    documents{configMap("same", "a: b"), settings("mode: fast, colour: blue"), configMap("new", "a: b")},
			want:     lines{"changed ConfigMap/settings data.mode", "added ConfigMap/new", "removed ConfigMap/old"},
		},
		"an object that leaves is kept by its policy": {
			deployed: documents{with(settings("mode: safe"), keep)},
			want:     lines{"left-behind ConfigMap/settings"},
		},
		"the policy is read from the live object": {
			deployed: documents{with(settings("mode: safe"), keep)},
			edited:   documents{settings("mode: safe")},
			want: lines{
				"removed ConfigMap/settings",
				`drift ConfigMap/settings metadata.annotations["helm.sh/resource-policy"] removed: overwritten`,
			},
		},
		"the policy is read from the manifest if the object cannot be": {
			deployed:  documents{with(widget("size: 1"), keep)},
			forbidden: "/widgets",
			want:      lines{"left-behind Widget/gear", "error Widget/gear forbidden", "incomplete"},
		},
		"an unreadable object is one error, and stops no other": {
			deployed:  documents{settings("mode: safe"), widget("size: 1")},
			forbidden: "/widgets",
			chart:     documents{settings("mode: fast"), widget("size: 2")},
			want: lines{
				"changed ConfigMap/settings data.mode", "changed Widget/gear spec.size", "error Widget/gear forbidden",
				"incomplete",
			},
		},
		"a new object that cannot be looked for": {
			forbidden: "/widgets",
			chart:     documents{widget("size: 1")},
			want:      lines{"added Widget/gear", "error Widget/gear forbidden", "incomplete"},
		},
	})
}

func TestRestartsThatNoDiffShows(t *testing.T) {
	const (
		forwards  = "image: web, env: [{name: A, value: a}, {name: B, value: b}]"
		backwards = "image: web, env: [{name: B, value: b}, {name: A, value: a}]"
	)
	check(t, map[string]history{
		"variables in a new order": {
			deployed: documents{deployment(forwards)},
			chart:    documents{deployment(backwards)},
			want: lines{
				"warning: Deployment shop/web restarts its pods, though they stay the same: " +
					"its pod template is written in another way, as with a list in a new order",
				"no change",
			},
		},
		"the diff shows the restart anyway": {
			deployed: documents{deployment(forwards)},
			chart:    documents{deployment(backwards + ", workingDir: /srv")},
			want:     lines{"changed Deployment/web spec.template.spec.containers[name=web].workingDir"},
		},
		"an empty security context is written out": {
			deployed: documents{deployment(forwards)},
			chart:    documents{strings.Replace(deployment(forwards), "containers:", "securityContext: {}, containers:", 1)},
			want:     lines{"no change"},
		},
		"a ReplicaSet keeps its pods": {
			deployed: documents{workload("ReplicaSet", "web", "web", forwards)},
			chart:    documents{workload("ReplicaSet", "web", "web", backwards)},
			want:     lines{"no change"},
		},
	})
}

func TestRenames(t *testing.T) {
	const data = "a: one, b: two, c: three, d: four"
	check(t, map[string]history{
		"none is looked for by default": {
			deployed: documents{configMap("old", data)},
			chart:    documents{configMap("new", data)},
			want:     lines{"added ConfigMap/new", "removed ConfigMap/old"},
		},
		"the most alike is taken, and only once": {
			deployed: documents{configMap("old", data)},
			chart:    documents{configMap("near", data+", e: five"), configMap("twin", data)},
			options:  preview.Options{FindRenames: 0.9},
			want:     lines{"added ConfigMap/near", "renamed ConfigMap/twin from old metadata.name"},
		},
		"a new object has only one past": {
			deployed: documents{configMap("near", data+", e: five"), configMap("twin", data)},
			chart:    documents{configMap("new", data)},
			options:  preview.Options{FindRenames: 0.9},
			want:     lines{"renamed ConfigMap/new from twin metadata.name", "removed ConfigMap/near"},
		},
		"too much differs": {
			deployed: documents{configMap("old", data)},
			chart:    documents{configMap("new", "w: five, x: six, z: seven")},
			options:  preview.Options{FindRenames: 0.3},
			want:     lines{"added ConfigMap/new", "removed ConfigMap/old"},
		},
		"another kind": {
			deployed: documents{configMap("old", data)},
			chart:    documents{secret("type: Opaque")},
			options:  preview.Options{FindRenames: 1},
			want:     lines{"added Secret/login", "removed ConfigMap/old"},
		},
		"a hook and a plain object": {
			deployed: documents{configMap("old", data)},
			chart:    documents{with(configMap("new", data), runOn("pre-upgrade"))},
			options:  preview.Options{FindRenames: 1},
			want:     lines{"added ConfigMap/new pre-upgrade", "removed ConfigMap/old"},
		},
	})
}

func TestWhatIsSuppressedIsNoChange(t *testing.T) {
	checksums := preview.Options{SuppressLines: []*regexp.Regexp{regexp.MustCompile("checksum")}}
	check(t, map[string]history{
		"a kind, with its drift and its warnings": {
			deployed: documents{widget("size: 1")},
			edited:   documents{widget("size: 3")},
			chart:    documents{widget("size: 2, shape: round")},
			foreign:  documents{definition("example.test", "Widget")},
			options:  preview.Options{SuppressKinds: []string{"widget"}},
			want:     lines{"1 suppressed", "no change"},
		},
		"a refusal of that kind is still told": {
			chart:   documents{gadget("size: 1")},
			options: preview.Options{SuppressKinds: []string{"Gadget"}},
			want:    lines{"refused Gadget/dial as unknown-kind", "1 suppressed", "no change"},
		},
		"all changed lines of an object": {
			deployed: documents{settings("checksum: old, mode: safe")},
			chart:    documents{settings("checksum: new, mode: safe")},
			options:  checksums,
			want:     lines{"1 suppressed", "no change"},
		},
		"some of its changed lines": {
			deployed: documents{settings("checksum: old, mode: safe")},
			chart:    documents{settings("checksum: new, mode: fast")},
			options:  checksums,
			want:     lines{"changed ConfigMap/settings data.mode"},
		},
		"carriage returns count by default": {
			deployed: documents{settings(`text: "one\r\ntwo"`)},
			chart:    documents{settings(`text: "one\ntwo"`)},
			want:     lines{"changed ConfigMap/settings data.text"},
		},
		"carriage returns": {
			deployed: documents{settings(`text: "one\r\ntwo"`)},
			chart:    documents{settings(`text: "one\ntwo"`)},
			options:  preview.Options{StripTrailingCR: true},
			want:     lines{"no change"},
		},
	})
}

func TestTheDefaultsOfASubchartThatIsNotNamed(t *testing.T) {
	safe, fast := documents{settings("mode: safe")}, documents{settings("mode: fast")}
	check(t, map[string]history{
		"may be why its object changes": {deployed: safe, subchart: fast, want: lines{
			"changed ConfigMap/settings data.mode",
			"warning: The values do not list the subcharts' defaults: Helm stores none, since Chart.yaml names no dependency",
		}},
		"do not matter otherwise": {deployed: safe, subchart: safe, want: lines{"no change"}},
	})
}
