package scanner_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/rules"
	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

const (
	levels  = "{apiVersion: v1, kind: ConfigMap, metadata: {name: levels}, data: {log: warn, audit: full}}"
	account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: api}}"
)

// workload has the protocol of its port, which a server would fill in.
var workload = strings.Replace(fixture.Deployment, "8443}", "8443, protocol: TCP}", 1)

func TestAnEditIsFoundUnderEachKindOfSync(t *testing.T) {
	for _, option := range []string{clientSide, serverSide, replacing} {
		live := synced(t, option, workload)
		server := serving(t, live, application{option: option, objects: []*object{live}}.stored(t))
		wantFindings(t, scanOf(t, server, scanner.Options{}))

		live = edited(t, live, "kubectl-scale", int64(8), "spec", "replicas")
		server.Put(edited(t, live, "argocd-server", true, "spec", "template", "spec", "hostIPC"))
		r := scanOf(t, server, scanner.Options{})
		wantFindings(t, r, "medium replicas-changed spec.replicas", "critical host-namespace spec.template.spec.hostIPC")

		isKnown := option == clientSide
		if f := r.Findings[0]; f.ExpectedUnknown == isKnown || (string(f.Expected) == "3") != isKnown || f.Cause != report.CauseManual {
			t.Errorf("%q: got %+v", option, f)
		}
		if (len(r.Patches[0].Patch) > 0) != isKnown || (len(r.Releases[0].Coverage.Skipped) == 0) != isKnown {
			t.Errorf("%q: got %+v and %+v", option, r.Patches, r.Releases[0].Coverage)
		}
	}
}

func TestWhatArgoCDsVerdictAdds(t *testing.T) {
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: login}, data: {user: YXBp, password: %s}}"
	withPassword := func(password string) *object {
		return synced(t, serverSide, fmt.Sprintf(secret, base64.StdEncoding.EncodeToString([]byte(password))))
	}
	applied := synced(t, serverSide, workload)
	lacksKey := edited(t, synced(t, serverSide, levels), "kubectl-edit", nil, "data", "audit")
	labelled := edited(t, applied, "some-operator", "other", "metadata", "labels", "app")

	for name, c := range map[string]struct {
		live *object
		app  application
		want []string
	}{
		"a removal":                 {lacksKey, application{isOutOfSync: true}, []string{"low object-out-of-sync"}},
		"a source that moved":       {lacksKey, application{isOutOfSync: true, isAhead: true}, []string{"info object-maybe-out-of-sync"}},
		"a controller's addition":   {labelled, application{}, []string{"info metadata-changed metadata.labels.app"}},
		"a controller's overwrite":  {labelled, application{isOutOfSync: true}, []string{"low metadata-changed metadata.labels.app"}},
		"a random password":         {withPassword("q7RzK2mWx9"), application{isOutOfSync: true}, []string{"info object-maybe-out-of-sync"}},
		"a password that is chosen": {withPassword("open-sesame"), application{isOutOfSync: true}, []string{"low object-out-of-sync"}},
		"a person's default": {
			edited(t, applied, "kubectl", int64(1), "spec", "replicas"), application{isOutOfSync: true, isAhead: true},
			[]string{"medium replicas-changed spec.replicas"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.app.option, c.app.objects = serverSide, []*object{c.live}
			wantFindings(t, scanOf(t, serving(t, c.live, c.app.stored(t)), scanner.Options{}), c.want...)
		})
	}
}

func TestAnObjectThatWasCreatedAgainIsOneFindingUntilTheNextSync(t *testing.T) {
	for _, option := range []string{clientSide, replacing} {
		copied := synced(t, option, workload)
		copied.SetManagedFields(nil)
		live := write(t, nil, copied, "kubectl-replace", false)
		server := serving(t, live, application{option: option, objects: []*object{live}}.stored(t))
		r := scanOf(t, server, scanner.Options{})
		if len(r.Findings) != 1 || r.Findings[0].Severity != report.High || r.Findings[0].Field != "" || len(r.Patches) > 0 {
			t.Errorf("%q: got %+v and %+v", option, r.Findings, r.Patches)
		}

		server.Put(dated(live, 2*time.Hour))
		wantFindings(t, scanOf(t, server, scanner.Options{}))
	}
}

func TestOnlyWhatWasDeployedCanBeMissing(t *testing.T) {
	kept, gone := synced(t, clientSide, account), synced(t, clientSide, levels)
	scan := func(a application, isPartial bool) *report.Report {
		a.objects = []*object{kept, gone}
		stored := a.stored(t)
		if path := []string{"status", "operationState", "syncResult", "resources"}; isPartial {
			applied, _, _ := unstructured.NestedSlice(stored.Object, path...)
			stored = edited(t, stored, "argocd-application-controller", applied[:1], path...)
			stored = edited(t, stored, "argocd-application-controller", applied[:1], "status", "operationState", "operation", "sync", "resources")
			revision, _, _ := unstructured.NestedString(stored.Object, "status", "sync", "revision")
			if a.isOutOfSync {
				stored = edited(t, stored, "argocd-application-controller", revision, "status", "operationState", "syncResult", "revision")
			}
		}
		return scanOf(t, serving(t, kept, stored), scanner.Options{})
	}

	wantFindings(t, scan(application{isAhead: true}, false), "high object-missing")
	wantFindings(t, scan(application{}, true), "high object-missing")
	wantFindings(t, scan(application{isAhead: true}, true), "info object-missing")
	wantFindings(t, scan(application{isAhead: true, isOutOfSync: true}, true), "low object-missing")
	wantFindings(t, scan(application{phase: "Running"}, false), "info release-in-progress")
	wantFindings(t, scan(application{phase: "Failed"}, false), "high object-missing", "medium release-unsettled")
}

func TestAnApplicationThatNeverSyncedLeavesHelmsReleaseOfItsNameAlone(t *testing.T) {
	never := application{objects: []*object{parse(t, levels)}, isOutOfSync: true}.stored(t)
	unstructured.RemoveNestedField(never.Object, "status", "history")
	unstructured.RemoveNestedField(never.Object, "status", "operationState")
	server := serving(t, never, fixture.Record{Namespace: "shop", Objects: []string{levels}}.Stored(t))

	r := scanOf(t, server, scanner.Options{})
	wantFindings(t, r, "high object-missing", "info release-not-synced sync")
	if len(r.Releases) != 2 || r.Releases[0].Deployer != report.Helm || r.Releases[1].Name != "argocd_app" || r.Releases[1].State == report.InSync {
		t.Errorf("got %+v", r.Releases)
	}
}

func TestARecordIsStaleOnceAnApplicationHoldsItsObjects(t *testing.T) {
	for _, name := range []string{"app", "renamed"} {
		server := fixture.NewServer(t)
		server.Install(t, fixture.Record{Namespace: "shop", Objects: []string{levels, workload, account}, Age: 2 * time.Hour})

		byHelm := write(t, nil, fixture.Live(t, "shop", levels), "helm", false)
		moved := write(t, byHelm, parse(t, strings.Replace(levels, "warn", "error", 1)), "argocd-controller", true)
		applied := synced(t, serverSide, workload)
		server.Put(moved, applied, application{name: name, option: serverSide, objects: []*object{moved, applied}}.stored(t))

		r := scanOf(t, server, scanner.Options{})
		wantFindings(t, r, "info record-stale record")
		if len(r.Patches) > 0 || r.Summary.Resources != 2 {
			t.Errorf("%s: got %+v and %+v", name, r.Patches, r.Releases)
		}
	}
}

func TestApplicationsAreNamedApartAndNarrowed(t *testing.T) {
	server := serving(t,
		application{}.stored(t),
		application{namespace: "team"}.stored(t),
		application{name: "roles", destination: "{name: in-cluster}"}.stored(t),
		application{name: "far", destination: "{name: edge, namespace: shop}"}.stored(t),
		edited(t, application{name: "plain"}.stored(t), "argocd-application-controller", "Kustomize", "status", "sourceType"),
	)
	for want, options := range map[string]scanner.Options{
		"argocd/roles shop/app shop/team_app": {},
		"shop/app shop/team_app":              {Namespaces: []string{"shop"}},
		"shop/team_app":                       {Releases: []string{"team_app"}},
		"argocd/roles":                        {Selector: "team=roles"},
	} {
		r := scanOf(t, server, options)
		var got []string
		for _, release := range r.Releases {
			got = append(got, release.Ref().String())
		}
		if strings.Join(got, " ") != want || !hasNote(r, report.TopicApplications) {
			t.Errorf("got %q and %+v, want %q", got, r.Clusters[0].Scope.Notes, want)
		}
	}
}

func TestAHubsApplicationsAreMatchedByDestination(t *testing.T) {
	live := edited(t, synced(t, clientSide, levels), "kubectl-edit", "debug", "data", "log")
	spoke := serving(t, live)
	address, _ := spoke.Config()

	for _, destination := range []string{"name: prod", "server: '" + address.Host + "/'"} {
		hub := serving(t,
			application{destination: "{namespace: shop, " + destination + "}", objects: []*object{live}}.stored(t),
			application{name: "own", objects: []*object{parse(t, account)}}.stored(t),
		)
		with := scanOf(t, spoke, scanner.Options{Hubs: []scanner.Cluster{{Context: "hub", Config: hub.Config}}})
		wantFindings(t, with, "medium config-changed data.log")
		if requests := strings.Join(hub.Requests(), " "); strings.Contains(requests, "secrets") || hasNote(with, report.TopicArgoCDMarks) {
			t.Errorf("got %s and %+v", requests, with.Clusters[0].Scope.Notes)
		}

		without := scanOf(t, spoke, scanner.Options{Baseline: with})
		without.ApplyBaseline(with)
		if !hasNote(without, report.TopicArgoCDMarks) || *without.Summary.Baseline != (report.BaselineCounts{Stale: 1}) || len(without.Events) > 0 {
			t.Errorf("got %+v", without)
		}
	}
}

func TestApplicationsThatCannotBeListedAreANoteOnlyIfForbidden(t *testing.T) {
	for status, wantErrors := range map[int]int{http.StatusForbidden: 0, http.StatusBadRequest: 1} {
		server := serving(t, application{}.stored(t))
		server.Before = func(w http.ResponseWriter, r *http.Request) bool {
			isList := strings.HasSuffix(r.URL.Path, "/applications")
			if isList {
				w.WriteHeader(status)
			}
			return isList
		}
		if r := scanOf(t, server, scanner.Options{}); len(r.Errors) != wantErrors || hasNote(r, report.TopicApplications) != (wantErrors == 0) {
			t.Errorf("%d: got %+v and %+v", status, r.Errors, r.Clusters[0].Scope.Notes)
		}
	}
}

func TestAForbiddenListOnASpokeSaysNothingOfItsHub(t *testing.T) {
	spoke := serving(t, application{}.stored(t))
	spoke.Before = func(w http.ResponseWriter, r *http.Request) bool {
		isList := strings.HasSuffix(r.URL.Path, "/applications")
		if isList {
			w.WriteHeader(http.StatusForbidden)
		}
		return isList
	}
	hub := serving(t, application{name: "own"}.stored(t))

	notes := scanOf(t, spoke, scanner.Options{Hubs: []scanner.Cluster{{Context: "hub", Config: hub.Config}}}).Clusters[0].Scope.Notes
	if !slices.ContainsFunc(notes, func(n report.Note) bool {
		return strings.HasPrefix(n.Message, "The cluster's own Applications were not")
	}) {
		t.Errorf("got %+v", notes)
	}
}

func TestASyncDuringTheScanIsNoDrift(t *testing.T) {
	pruned, kept := synced(t, clientSide, levels), synced(t, clientSide, account)
	server := serving(t, pruned, kept, application{objects: []*object{pruned, kept}}.stored(t))
	next := application{syncs: 2, objects: []*object{kept}}.stored(t)
	var once sync.Once
	server.Before = func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/argocd-cm") {
			once.Do(func() {
				server.Delete(pruned)
				server.Put(next)
			})
		}
		return false
	}

	r := scanOf(t, server, scanner.Options{})
	wantFindings(t, r)
	if r.Releases[0].Revision != 2 {
		t.Errorf("got %+v", r.Releases)
	}
}

func TestASyncHasTheUserWhoStartedIt(t *testing.T) {
	stored := application{}.stored(t)
	for _, sync := range stored.Object["status"].(map[string]any)["history"].([]any) {
		sync.(map[string]any)["initiatedBy"] = map[string]any{"username": "alice"}
	}
	if deploys := scanOf(t, serving(t, stored), scanner.Options{}).Releases[0].Record.Deploys; deploys[0].User != "alice" {
		t.Errorf("got %+v", deploys)
	}
}

func TestSyncsAndADeletionAreEvents(t *testing.T) {
	server := serving(t, application{}.stored(t))
	last := scanOf(t, server, scanner.Options{})
	night := func(want ...report.EventType) {
		t.Helper()
		r := scanOf(t, server, scanner.Options{Baseline: last})
		r.ApplyBaseline(last)
		if !slices.EqualFunc(r.NewEvents(), want, func(e report.Event, w report.EventType) bool { return e.Type == w }) || len(r.Findings) > 0 {
			t.Errorf("got %+v and %+v, want %v", r.Events, r.Findings, want)
		}
		last = r
	}

	night()
	server.Put(application{syncs: 3}.stored(t))
	night(report.Upgraded, report.Upgraded)
	server.Delete(application{}.stored(t))
	night(report.Uninstalled)
}

func TestABindingIsAttachedToAnApplicationsAccount(t *testing.T) {
	const binding = `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: extra},
		roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: ServiceAccount, name: api, namespace: shop}]}`
	live := synced(t, serverSide, account)
	for manager, want := range map[string]report.Severity{"kubectl-create": report.High, "argocd-controller": report.Info} {
		extra := write(t, nil, parse(t, strings.ReplaceAll(binding, "\t", " ")), manager, false)
		r := scanOf(t, serving(t, live, extra, application{option: serverSide, objects: []*object{live}}.stored(t)), scanner.Options{})
		if len(r.Findings) != 1 || r.Findings[0].Type != report.TypeAttached || r.Findings[0].Severity != want {
			t.Errorf("%s: got %+v", manager, r.Findings)
		}
	}
}

func TestAParameterIsDriftIfSomethingElseDeclaresTheApplication(t *testing.T) {
	parameters := []any{map[string]any{"name": "db.password", "value": "plum tart"}}
	for maker, want := range map[string]string{"kubectl-create": "info parameter-set", "argocd-applicationset-controller": "medium release-overridden"} {
		made := write(t, nil, application{}.stored(t), maker, false)
		server := serving(t, edited(t, made, "argocd-server", parameters, "spec", "source", "helm", "parameters"))
		masked := scanOf(t, server, scanner.Options{})
		wantFindings(t, masked, want+" spec.source.helm.parameters[name=db.password]")

		saved := scanOf(t, server, scanner.Options{Secrets: scanner.ShowSecrets})
		scanner.Mask(saved, rules.Builtin(), scanner.MaskSecrets)
		if out := fixture.Encode(t, []any{masked, saved}); bytes.Contains(out, []byte("plum")) {
			t.Errorf("got %s", out)
		}
	}
}

func TestAnApplicationsSecretsAreHidden(t *testing.T) {
	const helm = `{values: 'apiKey: cherry-pie', valuesObject: {auth: {token: lemon-curd}}, parameters: [{name: db.password, value: apple-crumble}]}`
	secret := synced(t, clientSide, "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {phrase: peach-melba}}")
	secret = edited(t, secret, "kubectl-edit", base64.StdEncoding.EncodeToString([]byte("mango-sorbet")), "data", "phrase")
	unstructured.RemoveNestedField(secret.Object, "stringData")
	config := edited(t, synced(t, clientSide, levels), "kubectl-edit", "cherry-pie lemon-curd apple-crumble peach-melba mango-sorbet", "data", "log")

	child := application{name: "child", helm: strings.NewReplacer("cherry", "quince", "lemon", "damson", "apple", "rhubarb").Replace(helm)}.stored(t)
	delete(child.Object, "status")
	child = synced(t, clientSide, string(fixture.Encode(t, child.Object)))
	child = edited(t, child, "argocd-server", nil, "spec", "source", "helm")

	server := serving(t, secret, config, child, application{helm: helm, objects: []*object{secret, config, child}}.stored(t))
	r := scanOf(t, server, scanner.Options{ShowIgnored: true, Releases: []string{"app"}})
	wantFindings(t, r, "high secret-changed data.phrase", "medium config-changed data.log", "medium other-drift spec.source.helm")
	out := string(fixture.Encode(t, r))
	for _, word := range []string{"cherry", "lemon", "apple", "peach", "mango", "quince", "damson", "rhubarb", "uid-of"} {
		if strings.Contains(out, word) {
			t.Errorf("%s is in %s", word, out)
		}
	}
}

func TestSavedApplicationsNeedNoRecordButTheirManagedFields(t *testing.T) {
	objects := []*object{synced(t, serverSide, levels), synced(t, serverSide, account)}
	scan := func() *report.Report {
		var dump bytes.Buffer
		for _, o := range append(objects, application{option: serverSide, objects: objects}.stored(t)) {
			dump.Write(fixture.Encode(t, o.Object))
		}
		r, err := scanner.Scan(t.Context(), scanner.Options{Clusters: []scanner.Cluster{{Stream: &dump}}})
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	wantFindings(t, scan())

	for _, o := range objects {
		o.SetManagedFields(nil)
	}
	if r := scan(); len(r.Errors) != 1 || !strings.Contains(r.Errors[0].Message, "--show-managed-fields") || len(r.Findings) > 0 {
		t.Errorf("got %+v and %+v", r.Errors, r.Findings)
	}
}

func TestAClusterWithoutArgoCDIsAskedOnce(t *testing.T) {
	server := fixture.NewServer(t)
	server.Install(t, fixture.Record{Namespace: "shop", Objects: []string{levels}})
	var asked atomic.Int32
	server.Before = func(w http.ResponseWriter, r *http.Request) bool {
		isArgos := strings.Contains(r.URL.Path, "argoproj.io")
		if isArgos {
			asked.Add(1)
			http.NotFound(w, r)
		}
		return isArgos
	}

	r := scanOf(t, server, scanner.Options{})
	wantFindings(t, r)
	if asked.Load() != 1 || slices.Contains(r.Clusters[0].Scope.Storage, report.StorageApplication) {
		t.Errorf("asked %d times, and got %+v", asked.Load(), r.Clusters[0].Scope)
	}
}

func TestUnlabelledSecretsAreListedWithoutAnyoneElses(t *testing.T) {
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: %s}, data: {key: YQ==}}"
	var own []*object
	for i := range 20 {
		own = append(own, synced(t, serverSide, fmt.Sprintf(secret, fmt.Sprint("own", i))))
	}
	server := serving(t, append(own, parse(t, fmt.Sprintf(secret, "theirs")), application{option: serverSide, objects: own}.stored(t))...)
	server.Before = func(_ http.ResponseWriter, r *http.Request) bool {
		query := r.URL.Query()
		isNarrowed := strings.HasSuffix(query.Get("labelSelector"), "managed-by=Helm") || query.Get("fieldSelector") == "metadata.name!=theirs"
		if strings.Contains(r.URL.Path, "/secrets") && !isNarrowed && !strings.Contains(r.Header.Get("Accept"), "PartialObjectMetadata") {
			t.Errorf("asked for %s", r.URL)
		}
		return false
	}

	r := scanOf(t, server, scanner.Options{})
	wantFindings(t, r)
	if r.Releases[0].Coverage.Manifest != len(own) {
		t.Errorf("got %+v", r.Releases[0].Coverage)
	}
}

func TestArgoCDsOwnWritesAreNoMarks(t *testing.T) {
	shards := write(t, nil, parse(t, levels), "argocd-application-controller", false)
	if r := scanOf(t, serving(t, shards, application{}.stored(t)), scanner.Options{}); hasNote(r, report.TopicArgoCDMarks) {
		t.Errorf("got %+v", r.Clusters[0].Scope.Notes)
	}
}

func TestASecondEditOfAReplacedSecretIsAChange(t *testing.T) {
	live := write(t, nil, parse(t, "{apiVersion: v1, kind: Secret, metadata: {name: login}, data: {key: b25l}}"), "kubectl-create", false)
	server := serving(t, live, application{objects: []*object{live}}.stored(t))
	first := scanOf(t, server, scanner.Options{})

	for value, want := range map[string]report.Novelty{"b25l": report.Unchanged, "dHdv": report.Changed} {
		server.Put(edited(t, live, "kubectl-create", value, "data", "key"))
		r := scanOf(t, server, scanner.Options{Baseline: first})
		if r.ApplyBaseline(first); r.Findings[0].Baseline != want {
			t.Errorf("got %+v, want %s", r.Findings, want)
		}
	}
}

func TestARuleThatAPersonAddedToADeclaredApplicationIsDrift(t *testing.T) {
	rule := []any{map[string]any{"kind": "ConfigMap", "jsonPointers": []any{"/data"}}}
	for person, ifStandalone := range map[string][]string{"argocd-server": {"info parameter-set spec.ignoreDifferences"}, "kubectl-edit": nil} {
		for maker, want := range map[string][]string{
			"kubectl-create":       ifStandalone,
			"kustomize-controller": {"medium release-overridden spec.ignoreDifferences"},
		} {
			made := write(t, nil, application{}.stored(t), maker, false)
			wantFindings(t, scanOf(t, serving(t, edited(t, made, person, rule, "spec", "ignoreDifferences")), scanner.Options{}), want...)
		}
	}
}
