package preview_test

import (
	"testing"

	"github.com/driftscan/driftscan/scanner/preview"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

func TestTheFateOfDriftUnderAPatch(t *testing.T) {
	safe := documents{settings("mode: safe")}
	fast := documents{settings("mode: fast")}
	check(t, map[string]history{
		"an edit is overwritten, though the chart is the same": {
			deployed: safe, edited: fast, chart: safe,
			want: lines{"drift ConfigMap/settings data.mode changed: overwritten"},
		},
		"the chart takes the edit in": {
			deployed: safe, edited: fast, chart: fast,
			want: lines{"changed ConfigMap/settings data.mode", "drift ConfigMap/settings data.mode changed: kept as declared"},
		},
		"an added key stays": {
			deployed: safe, edited: documents{settings("mode: safe, debug: all")}, chart: safe,
			want: lines{"drift ConfigMap/settings data.debug added: kept", "no change"},
		},
		"an edit of a custom resource stays while the chart leaves that field": {
			deployed: documents{widget("size: 1")}, edited: documents{widget("size: 2")}, chart: documents{widget("size: 1")},
			want: lines{"drift Widget/gear spec.size changed: kept", "no change"},
		},
		"and goes once the chart changes it": {
			deployed: documents{widget("size: 1")}, edited: documents{widget("size: 2")}, chart: documents{widget("size: 3")},
			foreign: documents{definition("example.test", "Widget")},
			want:    lines{"changed Widget/gear spec.size", "drift Widget/gear spec.size changed: overwritten"},
		},
		"a deleted object comes back": {
			deployed: safe, deleted: safe, chart: safe,
			want: lines{"drift ConfigMap/settings missing: overwritten"},
		},
		"a deleted object leaves the chart too": {
			deployed: safe, deleted: safe,
			want: lines{"removed ConfigMap/settings", "drift ConfigMap/settings missing: kept as declared"},
		},
		"no patch stops a deletion": {
			deployed: safe, chart: safe,
			edited: documents{with(safe[0], `deletionTimestamp: "2020-01-01T00:00:00Z"`, "finalizers: [example.test/hold]")},
			want:   lines{"drift ConfigMap/settings missing: kept", "no change"},
		},
		"an edit goes with its object": {
			deployed: safe, edited: fast,
			want: lines{"removed ConfigMap/settings", "drift ConfigMap/settings data.mode changed: overwritten"},
		},
		"an edit is left behind with its object": {
			deployed: documents{with(safe[0], keep)}, edited: documents{with(fast[0], keep)},
			want: lines{"left-behind ConfigMap/settings", "drift ConfigMap/settings data.mode changed: kept"},
		},
		"an object of no manifest stays": {
			deployed: safe, edited: documents{configMap("stray", "a: b")}, chart: safe,
			want: lines{"drift ConfigMap/stray unlisted: kept", "no change"},
		},
		"or is adopted, and then is no drift": {
			deployed: safe, edited: documents{configMap("stray", "a: b")}, chart: documents{safe[0], configMap("stray", "a: b")},
			want: lines{"adopted ConfigMap/stray"},
		},
	})
}

func TestTheFateOfDriftUnderServerSideApply(t *testing.T) {
	safe := documents{settings("mode: safe")}
	fast := documents{settings("mode: fast")}
	byHand := documents{with(fast[0], ownedBy("kubectl-edit Update mode"))}
	patchedByHelm := documents{with(safe[0], ownedBy("helm Update mode"))}
	check(t, map[string]history{
		"an edit is a conflict": {
			method: "ssa", deployed: safe, edited: byHand, chart: safe,
			want: lines{
				"drift ConfigMap/settings data.mode changed: conflict",
				"refused ConfigMap/settings data.mode as conflict kubectl-edit",
			},
		},
		"unless conflicts are forced": {
			method: "ssa", deployed: safe, edited: byHand, chart: safe, options: preview.Options{ForceConflicts: true},
			want: lines{"drift ConfigMap/settings data.mode changed: overwritten"},
		},
		"or the chart takes it in": {
			method: "ssa", deployed: safe, edited: byHand, chart: fast,
			want: lines{"changed ConfigMap/settings data.mode", "drift ConfigMap/settings data.mode changed: kept as declared"},
		},
		"Helm takes over what it patched when it changes its method": {
			deployed: safe, edited: patchedByHelm, chart: fast, options: preview.Options{Apply: result.ServerSide},
			want: lines{"changed ConfigMap/settings data.mode"},
		},
		"but not later": {
			method: "ssa", deployed: safe, edited: patchedByHelm, chart: fast,
			want: lines{"changed ConfigMap/settings data.mode", "refused ConfigMap/settings data.mode as conflict helm"},
		},
	})
}

func TestChangesThatWillNotTakeEffect(t *testing.T) {
	check(t, map[string]history{
		"a key of stringData stays": {
			deployed: documents{secret("stringData: {user: ann, hint: cat}")},
			edited:   documents{secret("data: {user: YW5u, hint: Y2F0}")},
			chart:    documents{secret("stringData: {user: ann}")},
			want: lines{
				"changed Secret/login data.hint",
				"warning: Secret shop/login will keep data.hint, which the chart drops: " +
					"a key that was written as stringData, or by someone else too, stays in data",
			},
		},
		"a key that a patch drops is no worry": {
			deployed: documents{settings("mode: safe, colour: blue")},
			chart:    documents{settings("mode: safe")},
			want:     lines{"changed ConfigMap/settings data.colour"},
		},
		"a key with a second owner stays": {
			method:   "ssa",
			deployed: documents{settings("mode: safe, colour: blue")},
			edited: documents{with(settings("mode: safe, colour: blue"),
				ownedBy("helm Apply mode", "helm Apply colour", "painter Apply colour"))},
			chart: documents{settings("mode: safe")},
			want: lines{
				"changed ConfigMap/settings data.colour",
				"warning: ConfigMap shop/settings will keep data.colour, which the chart drops: " +
					"server-side apply removes only what Helm alone owns",
			},
		},
		"a Service keeps its address": {
			deployed: documents{document("v1", "Service", "name: web", "spec: {clusterIP: 127.96.0.9, ports: [{port: 80}]}")},
			chart:    documents{document("v1", "Service", "name: web", "spec: {ports: [{port: 80}]}")},
			want: lines{
				"changed Service/web spec.clusterIP",
				"warning: Service shop/web will keep spec.clusterIP, which the chart drops: " +
					"the server keeps a Service's address and node ports",
			},
		},
		"the server drops a field that it does not know": {
			chart: documents{document("v1", "ConfigMap", "name: settings", "date: {mode: safe}, empty: null")},
			want: lines{
				"added ConfigMap/settings",
				"warning: ConfigMap shop/settings: the server will drop date, which a ConfigMap does not have",
			},
		},
		"without a schema that is said once for each kind": {
			forbidden: "/openapi/",
			chart:     documents{configMap("one", "a: b"), configMap("two", "a: b")},
			want: lines{
				"added ConfigMap/one", "added ConfigMap/two",
				"warning: Fields of a ConfigMap that the server would drop were not looked for: " +
					"could not read the schema of v1: forbidden; grant get on the URL /openapi/v3/api/v1",
			},
		},
	})
}
