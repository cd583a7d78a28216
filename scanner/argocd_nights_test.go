package scanner_test

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

// This file has the cases in which an Application's status tells less than it did, or tells of something else.

// scanAfter scans a server with a baseline.
func scanAfter(t testing.TB, server *fixture.Server, baseline *report.Report) *report.Report {
	t.Helper()
	r := scanOf(t, server, scanner.Options{Baseline: baseline})
	r.ApplyBaseline(baseline)
	return r
}

// with returns an object with a field set, and its managedFields as they were.
func with(t testing.TB, o *object, value any, path string) *object {
	t.Helper()
	o = o.DeepCopy()
	if err := unstructured.SetNestedField(o.Object, value, strings.Split(path, ".")...); err != nil {
		t.Fatal(err)
	}
	return o
}

// withLostField returns a workload of a server-side sync, after a write that left no entry.
func withLostField(t testing.TB) *object {
	live := dated(synced(t, serverSide, workload), 2*time.Hour)
	live.SetGeneration(2)
	live.SetCreationTimestamp(metav1.NewTime(time.Now().Add(-2 * time.Hour)))
	return live
}

func TestDriftOfAnUnverifiedObjectIsStaleUntilASyncWritesIt(t *testing.T) {
	applied := synced(t, serverSide, levels)
	changed := edited(t, applied, "kubectl-edit", "debug", "data", "log")
	app := application{option: serverSide, objects: []*object{applied}, isOutOfSync: true}
	server := serving(t, changed, app.stored(t))
	first := scanAfter(t, server, nil)

	server.Put(edited(t, changed, "kubectl-edit", nil, "data", "log"))
	second := scanAfter(t, server, first)
	if want := (report.BaselineCounts{New: 1, Stale: 1}); *second.Summary.Baseline != want {
		t.Errorf("after a removal: got %+v", second.Summary.Baseline)
	}

	app.isAhead = true
	server.Put(dated(applied.DeepCopy(), time.Minute), app.stored(t))
	if r := scanAfter(t, server, second); len(r.Resolved) != 1 || r.Resolved[0].Field != "data.log" {
		t.Errorf("after a sync: got %+v", r.Resolved)
	}

	server.Put(applied, application{option: serverSide, objects: app.objects}.stored(t))
	wantFindings(t, scanAfter(t, server, second))
}

func TestARemovalIsNotRestoredByAnotherEditOrACommit(t *testing.T) {
	live := edited(t, synced(t, serverSide, levels), "kubectl-edit", nil, "data", "audit")
	app := application{option: serverSide, objects: []*object{live}, isOutOfSync: true}
	server := serving(t, live, app.stored(t))
	first := scanAfter(t, server, nil)

	server.Put(edited(t, live, "kubectl-edit", "debug", "data", "log"))
	wantFindings(t, scanAfter(t, server, first), "low object-out-of-sync", "medium config-changed data.log")

	app.isAhead = true
	server.Put(live, app.stored(t))
	wantFindings(t, scanAfter(t, server, first), "low object-out-of-sync")
}

func TestWhatCannotHideARemoval(t *testing.T) {
	lost := withLostField(t)
	containers, _, _ := unstructured.NestedSlice(lost.Object, "spec", "template", "spec", "containers")
	sidecar := slices.Concat(containers, []any{map[string]any{"name": "debug", "image": "busybox"}})

	for name, c := range map[string]struct {
		live    *object
		isAhead bool
		want    []string
	}{
		"a commit": {lost, true, []string{"low object-out-of-sync"}},
		"a label": {
			edited(t, lost, "kubectl-label", "42", "metadata", "labels", "incident"), false,
			[]string{"low object-out-of-sync", "low metadata-changed metadata.labels.incident"},
		},
		"a new item": {
			edited(t, lost, "kubectl-edit", sidecar, "spec", "template", "spec", "containers"), false,
			[]string{"low object-out-of-sync", "high container-added spec.template.spec.containers[name=debug]"},
		},
		"a partial sync, which the history lacks": {dated(lost.DeepCopy(), time.Minute), true, []string{"info object-maybe-out-of-sync"}},
	} {
		t.Run(name, func(t *testing.T) {
			app := application{option: serverSide, objects: []*object{lost}, isOutOfSync: true, isAhead: c.isAhead}
			wantFindings(t, scanOf(t, serving(t, c.live, app.stored(t)), scanner.Options{}), c.want...)
		})
	}
}

func TestAnAcceptedOverwriteMayHideARemoval(t *testing.T) {
	accepting := strings.Replace(levels, "name: levels", "name: levels, annotations: {driftscan/ignore-fields: data.log}", 1)
	applied := write(t, nil, parse(t, accepting), "argocd-controller", true)
	app := application{option: serverSide, objects: []*object{applied}, isOutOfSync: true}
	server := serving(t, edited(t, applied, "kubectl-edit", "debug", "data", "log"), app.stored(t))
	wantFindings(t, scanOf(t, server, scanner.Options{}), "info object-maybe-out-of-sync")
}

func TestABaselineProvesThatAMissingObjectWasDeployed(t *testing.T) {
	live := synced(t, clientSide, levels)
	server := serving(t, live, application{objects: []*object{live}}.stored(t))
	last := scanAfter(t, server, nil)

	ahead := application{objects: []*object{live}, isOutOfSync: true, isAhead: true}.stored(t)
	server.Put(with(t, ahead, true, "status.operationState.operation.sync.dryRun"))
	server.Delete(live)
	wantFindings(t, scanOf(t, server, scanner.Options{}), "info object-missing")
	for range 2 {
		last = scanAfter(t, server, last)
		wantFindings(t, last, "high object-missing")
	}
}

func TestAnApplicationIsAReleaseByWhatItDeployed(t *testing.T) {
	live := edited(t, synced(t, clientSide, levels), "kubectl-edit", "debug", "data", "log")
	app := application{objects: []*object{live}}.stored(t)
	server := serving(t, live, app)
	first := scanAfter(t, server, nil)

	plain := with(t, app, "Directory", "status.sourceType")
	server.Put(with(t, plain, map[string]any{"path": "plain"}, "spec.source"))
	wantFindings(t, scanOf(t, server, scanner.Options{}), "medium config-changed data.log")

	// A commit can make a plain folder of a chart, which only a baseline shows.
	server.Put(plain)
	wantFindings(t, scanOf(t, server, scanner.Options{}))
	wantFindings(t, scanAfter(t, server, first), "medium config-changed data.log")
}

func TestANewDestinationWaitsForItsSync(t *testing.T) {
	live := synced(t, clientSide, levels)
	status := func(namespace string, isOld bool) any {
		return map[string]any{"version": "v1", "kind": "ConfigMap", "name": "levels", "namespace": namespace, "status": "OutOfSync", "requiresPruning": isOld}
	}
	app := application{objects: []*object{live}, destination: "{name: in-cluster, namespace: mall}", isOutOfSync: true}.stored(t)
	r := scanOf(t, serving(t, live, with(t, app, []any{status("shop", true), status("mall", false)}, "status.resources")), scanner.Options{})
	wantFindings(t, r)
	if release := r.Releases[0]; release.Namespace != "shop" || !release.Controller.Ahead || release.Coverage.Manifest != 1 {
		t.Errorf("got %+v", release)
	}
}

func TestEachObjectHasItsOwnMethod(t *testing.T) {
	forced := parse(t, levels)
	forced.SetAnnotations(map[string]string{"argocd.argoproj.io/sync-options": "Replace=true,Force=true"})
	objects := []*object{write(t, nil, forced, "argocd-application-controller", false), synced(t, clientSide, account)}
	r := scanOf(t, serving(t, append(objects, application{objects: objects}.stored(t))...), scanner.Options{})
	if got := r.Releases[0].Coverage.Objects; len(got) != 2 || got[0].Method != report.Recreate || got[1].Method != report.ClientSideApply {
		t.Errorf("got %+v", got)
	}
}

func TestAnAdditionToAnAtomicListDoesNotOutlastASync(t *testing.T) {
	const role = "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: reader}, rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]}"
	wider := parse(t, strings.Replace(role, "[get]", "[get, delete]", 1)).Object["rules"]
	objects := []*object{
		edited(t, synced(t, clientSide, role), "kubectl-edit", wider, "rules"),
		edited(t, synced(t, clientSide, levels), "kubectl-edit", "on", "data", "trace"),
	}
	r := scanOf(t, serving(t, append(objects, application{objects: objects}.stored(t))...), scanner.Options{})
	if len(r.Patches) != 2 || slices.ContainsFunc(r.Patches, func(p report.Patch) bool { return p.InDeclaredList != (p.Resource.Kind == "Role") }) {
		t.Errorf("got %+v", r.Patches)
	}
}

// declaredChild returns an Application as its parent has applied it, with some parameters.
func declaredChild(t testing.TB, parameters string) *object {
	child := application{name: "child", helm: "{parameters: [" + parameters + "]}"}.stored(t)
	status := child.Object["status"]
	delete(child.Object, "status")
	return with(t, synced(t, clientSide, string(fixture.Encode(t, child.Object))), status, "status")
}

func TestAParameterIsSecretByTheOneThatNamesIt(t *testing.T) {
	child := edited(t, declaredChild(t, `{name: "env[0].name", value: DB_PASSWORD}, {name: "env[0].value", value: "sunny,horse"}`), "argocd-server", []any{
		map[string]any{"name": "env[0].name", "value": "DB_PASSWORD"},
		map[string]any{"name": "env[0].value", "value": "rainydonkey"},
	}, "spec", "source", "helm", "parameters")

	for _, objects := range [][]*object{{child}, {child, application{objects: []*object{child}}.stored(t)}} {
		r := scanOf(t, serving(t, objects...), scanner.Options{})
		if out := string(fixture.Encode(t, r)); len(r.Findings) == 0 || strings.Contains(out, "sunny") || strings.Contains(out, "rainy") {
			t.Errorf("got %s", out)
		}
	}
}

func TestAParameterThatWasUnsetIsDrift(t *testing.T) {
	child := declaredChild(t, "{name: replicas, value: '4'}, {name: tag, value: '2'}")
	wantFindings(t, scanOf(t, serving(t, child), scanner.Options{}))

	const at = "medium release-overridden spec.source.helm.parameters"
	path := []string{"spec", "source", "helm", "parameters"}
	for _, left := range []any{nil, []any{map[string]any{"name": "tag", "value": "3"}}} {
		r := scanOf(t, serving(t, edited(t, child, "argocd-server", left, path...)), scanner.Options{})
		wantFindings(t, r, at+"[name=replicas]", at+"[name=tag]")
		if f := r.Findings; !bytes.Contains(f[0].Expected, []byte(`"4"`)) || f[0].Actual != nil || !bytes.Contains(f[1].Expected, []byte(`"2"`)) {
			t.Errorf("got %+v", f)
		}
	}
}

func TestHelmCanTakeAReleaseBack(t *testing.T) {
	server := fixture.NewServer(t)
	server.Install(t, fixture.Record{Namespace: "shop", Objects: []string{levels}})
	before := scanOf(t, server, scanner.Options{}).Releases[0].DeployedAt.Add(-time.Hour)

	byArgo := dated(synced(t, clientSide, strings.Replace(levels, "warn", "error", 1)), time.Since(before))
	upgraded := fixture.Live(t, "shop", levels)
	annotations := upgraded.GetAnnotations()
	maps.Copy(annotations, byArgo.GetAnnotations())
	upgraded.SetAnnotations(annotations)
	server.Put(write(t, byArgo, upgraded, "helm", false))
	if r := scanOf(t, server, scanner.Options{}); hasNote(r, report.TopicArgoCDMarks) {
		t.Errorf("without the Application: got %+v", r.Clusters[0].Scope.Notes)
	}

	app := with(t, application{objects: []*object{byArgo}}.stored(t), before.Format(time.RFC3339), "status.operationState.finishedAt")
	app.SetCreationTimestamp(metav1.NewTime(before))
	server.Put(with(t, app, []any{}, "status.history"))
	r := scanOf(t, server, scanner.Options{})
	drift := slices.DeleteFunc(r.Findings, func(f report.Finding) bool { return !f.IsDrift() })
	if len(drift) != 1 || drift[0].Check != "release-deployed-twice" || len(r.Patches) > 0 {
		t.Errorf("got %+v and %+v", drift, r.Patches)
	}
}

func TestALeftoverKeepsOnlyItsOwnApplicationFromResolving(t *testing.T) {
	live := edited(t, synced(t, clientSide, levels), "kubectl-edit", "debug", "data", "log")
	app := application{objects: []*object{live}}.stored(t)
	for owner, wantResolved := range map[string]int{"other": 1, "app": 0} {
		server := serving(t, live, app, application{name: "stays", destination: "{name: in-cluster, namespace: attic}"}.stored(t))
		first := scanAfter(t, server, nil)

		leftover := parse(t, strings.Replace(levels, "name: levels", "name: old, namespace: attic", 1))
		leftover.SetAnnotations(map[string]string{"argocd.argoproj.io/tracking-id": owner + ":/ConfigMap:attic/old"})
		server.Put(leftover)
		server.Delete(live)
		server.Delete(app)
		if r := scanAfter(t, server, first); len(r.Resolved) != wantResolved || !hasNote(r, report.TopicArgoCDMarks) {
			t.Errorf("%s: got %+v and %+v", owner, r.Resolved, r.Clusters[0].Scope.Notes)
		}
	}
}

func TestAnApplicationsOwnManagedFieldsAreNotEnough(t *testing.T) {
	live := synced(t, serverSide, levels)
	live.SetManagedFields(nil)
	app := write(t, nil, application{objects: []*object{live}}.stored(t), "kubectl-create", false)
	dump := bytes.NewReader(slices.Concat(fixture.Encode(t, live.Object), fixture.Encode(t, app.Object)))
	r, err := scanner.Scan(t.Context(), scanner.Options{Clusters: []scanner.Cluster{{Stream: dump}}})
	if err != nil || len(r.Errors) != 1 || len(r.Findings) > 0 {
		t.Errorf("got %+v and %v", r, err)
	}
}

func TestASyncOfSomethingElseThanTheSourceIsAHotfix(t *testing.T) {
	const hotfix = "medium release-overridden revision"
	// stored returns an Application that has synced some revisions in turn, and whose target now leads to another.
	stored := func(target, now string, revisions ...string) *object {
		o := application{syncs: len(revisions), isOutOfSync: true}.stored(t)
		source := map[string]any{"repoURL": "https://git.test", "path": "web", "targetRevision": target}
		began, _, _ := unstructured.NestedString(o.Object, "status", "operationState", "startedAt")
		alice := map[string]any{"username": "alice"}
		var history []any
		for id, revision := range revisions {
			history = append(history, map[string]any{
				"id": int64(id), "revision": revision, "source": source, "deployStartedAt": began, "deployedAt": began, "initiatedBy": alice,
			})
		}
		for path, value := range map[string]any{
			"history": history, "sync.revision": now, "sync.comparedTo.source": source, "operationState.operation.initiatedBy": alice,
			"operationState.syncResult.revision": revisions[len(revisions)-1], "operationState.syncResult.source": source,
		} {
			o = with(t, o, value, "status."+path)
		}
		return o
	}
	const request = "status.operationState.operation.sync."
	branch := stored("main", "a", "a", "hot")
	local := with(t, with(t, stored("main", "main", "a", ""), []any{"{}"}, request+"manifests"), "Synced", "status.sync.status")
	partial := with(t, stored("main", "a", "a"), "hot", "status.operationState.syncResult.revision")

	rollback := with(t, stored("main", "c", "a", "b", "a"), map[string]any{}, request+"syncStrategy.apply")
	tried := stored("main", "f", "a", "f", "a")
	history, _, _ := unstructured.NestedSlice(tried.Object, "status", "history")
	history[1] = with(t, &object{Object: history[1].(map[string]any)}, "feature", "source.targetRevision").Object

	for name, c := range map[string]struct {
		application *object
		isHotfix    bool
	}{
		"another branch":             {branch, true},
		"one object of that":         {partial, true},
		"past a pinned version":      {stored("1.0.0", "1.0.0", "1.1.0"), true},
		"local manifests":            {local, true},
		"a rollback, then a commit":  {rollback, true},
		"a tried branch is merged":   {with(t, tried, history, "status.history"), false},
		"the target's own commit":    {stored("main", "b", "a", "b"), false},
		"a commit that waits":        {stored("main", "c", "a", "b"), false},
		"one after an undone hotfix": {stored("main", "b", "a", "hot", "a"), false},
		"a reverted version waits":   {with(t, stored("1.1.0", "1.0.0", "1.0.0", "1.1.0"), "1.0.0", "status.sync.comparedTo.source.targetRevision"), false},
		"a status from before":       {with(t, branch, "2021-01-01T00:00:00Z", "status.reconciledAt"), false},
		"no difference":              {with(t, branch, "Synced", "status.sync.status"), false},
	} {
		t.Run(name, func(t *testing.T) {
			r := scanOf(t, serving(t, c.application), scanner.Options{})
			if !c.isHotfix {
				wantFindings(t, r)
			} else if wantFindings(t, r, hotfix); !t.Failed() && r.Findings[0].Author().User != "alice" {
				t.Errorf("got %+v", r.Findings)
			}
		})
	}

	server := serving(t, branch)
	first := scanAfter(t, server, nil)
	server.Put(with(t, branch, "b", "status.sync.revision"))
	if r := scanAfter(t, server, first); *r.Summary.Baseline != (report.BaselineCounts{Unchanged: 1}) {
		t.Errorf("after a commit: got %+v", r.Findings)
	}
	if coverage := scanAfter(t, server, nil).Releases[0].Coverage; len(coverage.Skipped) != 1 {
		t.Errorf("without a baseline: got %+v", coverage)
	}

	// Git takes a rollback over, and then moves on.
	server.Put(rollback)
	last := scanAfter(t, server, nil)
	wantFindings(t, last, hotfix)
	agreed, movedOn := with(t, rollback, "Synced", "status.sync.status"), with(t, rollback, "d", "status.sync.revision")
	for _, next := range []*object{agreed, movedOn, movedOn} {
		server.Put(next)
		last = scanAfter(t, server, last)
		wantFindings(t, last)
	}

	// A status from before the sync settles nothing.
	server.Put(with(t, agreed, "2021-01-01T00:00:00Z", "status.reconciledAt"))
	last = scanAfter(t, server, nil)
	server.Put(rollback)
	wantFindings(t, scanAfter(t, server, last), hotfix)
}

func TestAnEditThatGitHasTooGetsNoPatch(t *testing.T) {
	applied := synced(t, clientSide, levels)
	changed := edited(t, edited(t, applied, "kubectl-edit", "debug", "data", "log"), "kubectl-edit", "1", "data", "extra")
	changed = dated(edited(t, changed, "kubectl-edit", nil, "data", "audit"), 30*time.Minute)
	lookedAt := func(a application, ago time.Duration) *object {
		a.objects = []*object{applied}
		return with(t, a.stored(t), time.Now().Add(-ago).Format(time.RFC3339), "status.reconciledAt")
	}
	config := parse(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm, namespace: argocd}}")
	rule := []any{map[string]any{"kind": "ConfigMap", "jqPathExpressions": []any{"not jq ("}}}

	for name, c := range map[string]struct {
		application      *object
		severity, undone string
	}{
		"a commit":           {lookedAt(application{isAhead: true}, 0), "info", "/data/extra"},
		"no commit":          {lookedAt(application{}, 0), "medium", "/data/audit /data/extra /data/log"},
		"another commit":     {lookedAt(application{isAhead: true, isOutOfSync: true}, 0), "medium", "/data/audit /data/extra /data/log"},
		"an older status":    {lookedAt(application{isAhead: true}, 45*time.Minute), "medium", "/data/extra /data/log"},
		"a rule that is odd": {with(t, lookedAt(application{isAhead: true}, 0), rule, "spec.ignoreDifferences"), "medium", "/data/audit /data/extra /data/log"},
	} {
		t.Run(name, func(t *testing.T) {
			r := scanOf(t, serving(t, changed, config, c.application), scanner.Options{})
			wantFindings(t, r, c.severity+" config-changed data.log", "medium config-changed data.extra", "medium config-changed data.audit")
			if got := undoneBy(r); got != c.undone {
				t.Errorf("the patch writes %q", got)
			}
		})
	}

	t.Run("what is critical and ignored", func(t *testing.T) {
		safe := synced(t, clientSide, string(fixture.Encode(t, with(t, parse(t, workload), false, "spec.template.spec.hostIPC").Object)))
		live := dated(edited(t, safe, "kubectl-edit", true, "spec", "template", "spec", "hostIPC"), 2*time.Hour)
		rule := []any{map[string]any{"group": "apps", "kind": "Deployment", "jsonPointers": []any{"/spec"}}}
		stored := with(t, application{isAhead: true, objects: []*object{live}}.stored(t), rule, "spec.ignoreDifferences")
		if r := scanOf(t, serving(t, live, config, stored), scanner.Options{}); undoneBy(r) != "/spec/template/spec/hostIPC" {
			t.Errorf("got %+v", r.Findings)
		}
	})
}

// undoneBy lists the fields that a report's patches write.
func undoneBy(r *report.Report) string {
	var paths []string
	for _, patch := range r.Patches {
		for _, operation := range patch.Patch {
			if operation.Op != report.OpTest {
				paths = append(paths, operation.Path)
			}
		}
	}
	slices.Sort(paths)
	return strings.Join(paths, " ")
}

func TestWhatAServerSideSyncLeftGetsAPatch(t *testing.T) {
	older := dated(edited(t, synced(t, serverSide, levels), "kubectl-patch", "1", "data", "extra"), 2*time.Hour)
	live := edited(t, older, "kubectl-edit", "debug", "data", "log")
	r := scanOf(t, serving(t, live, application{option: serverSide, objects: []*object{live}}.stored(t)), scanner.Options{})
	wantFindings(t, r, "medium config-changed data.extra", "medium config-changed data.log")
	if undoneBy(r) != "/data/extra" || r.Findings[0].ExpectedUnknown || !r.Findings[1].ExpectedUnknown {
		t.Errorf("got %+v and %+v", r.Findings, r.Patches)
	}

	// A key of stringData stays with whoever wrote the declared value first.
	secret := synced(t, serverSide, "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {key: one}}")
	secret = dated(edited(t, secret, "kubectl-edit", "b25l", "data", "key"), 2*time.Hour)
	unstructured.RemoveNestedField(secret.Object, "stringData")
	wantFindings(t, scanOf(t, serving(t, secret, application{option: serverSide, objects: []*object{secret}}.stored(t)), scanner.Options{}))
}
