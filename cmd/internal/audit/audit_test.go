package audit_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/cmd/internal/audit"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/rules"
)

// history is a log, and whom a finding should name after it.
type history struct {
	name string
	log  []request
	want string
}

// play attributes a finding from each history's log. It reads each log backwards too, since order must not matter.
func play(t *testing.T, f report.Finding, histories []history) {
	t.Helper()
	for _, h := range histories {
		t.Run(h.name, func(t *testing.T) {
			if got := named(attribute(t, scanWith(f), nil, h.log...)); got != h.want {
				t.Errorf("got %s, want %s", got, h.want)
			}

			slices.Reverse(h.log)
			if got := named(attribute(t, scanWith(f), nil, h.log...)); got != h.want {
				t.Errorf("backwards, got %s, want %s", got, h.want)
			}
		})
	}
}

func TestAnEditIsAttributedWithoutItsBody(t *testing.T) {
	alice := edit("alice", 15)
	play(t, editedImage(), []history{
		{"an empty log", nil, "nobody"},
		{"one user", []request{alice}, "alice"},
		{"one user twice", []request{edit("alice", 10), alice}, "alice"},
		{"two users of one tool", []request{edit("bob", 10), alice}, "one of [alice bob]"},
		{"impersonation", []request{alice.impersonatedBy("admin")}, "alice via admin"},
		{"two impersonators", []request{edit("alice", 10).impersonatedBy("root"), alice.impersonatedBy("admin")}, "alice"},
		{"the manager in the user agent", []request{send("alice", 15, "update").withUserAgent("kubectl-edit/v1")}, "alice"},
	})
}

func TestARequestThatCannotBeTheEditIsIgnored(t *testing.T) {
	bob := edit("bob", 10)
	elsewhere := func(change func(*objectRef)) request {
		object := web
		change(&object)
		return bob.to(object)
	}

	var histories []history
	for name, ignored := range map[string]request{
		"a dry run":                      bob.withQuery("dryRun=All&fieldManager=kubectl-edit"),
		"forbidden":                      bob.withCode(403),
		"a conflict":                     bob.withCode(409),
		"not yet answered":               bob.atStage("RequestReceived"),
		"a read":                         send("bob", 10, "get").withQuery(bob.query),
		"the status":                     bob.toSubresource("status"),
		"the scale":                      bob.toSubresource("scale"),
		"another field manager":          bob.withQuery("fieldManager=kubectl-patch"),
		"before the deploy":              edit("bob", 7),
		"after the manager's last write": edit("bob", 16),
		"another name":                   elsewhere(func(o *objectRef) { o.Name = "api" }),
		"another namespace":              elsewhere(func(o *objectRef) { o.Namespace = "bank" }),
		"another group":                  elsewhere(func(o *objectRef) { o.APIGroup = "example.test" }),
		"another kind":                   elsewhere(func(o *objectRef) { o.Resource = "daemonsets" }),
		"a kind that starts alike":       elsewhere(func(o *objectRef) { o.Resource = "deploymentconfigs" }),
	} {
		histories = append(histories, history{name, []request{ignored, edit("alice", 15)}, "alice"})
	}
	play(t, editedImage(), histories)
}

func TestBodiesTellUsersApart(t *testing.T) {
	patch := func(user string, hour int, container string) request {
		return edit(user, hour).withBody(`{"spec": {"template": {"spec": {"containers": [` + container + `]}}}}`)
	}
	const edited = `{"name": "web", "image": "web:2"}`
	const declared = `{"name": "web", "image": "web:1"}`
	alice := patch("alice", 12, edited)

	play(t, editedImage(), []history{
		{"another field", []request{edit("bob", 10).withBody(`{"spec": {"paused": true}}`), alice}, "alice"},
		{"another container", []request{patch("bob", 10, `{"name": "proxy", "image": "web:2"}`), alice}, "alice"},
		{"the same value later", []request{alice, patch("bob", 15, edited)}, "alice"},
		{"undone and made again", []request{patch("bob", 9, edited), patch("bob", 10, declared), alice}, "alice"},
		{"a value that the server may rewrite", []request{patch("bob", 15, `{"name": "web", "image": "web"}`)}, "bob"},
		{"another value in between", []request{patch("bob", 9, edited), patch("dave", 10, `{"name": "web", "image": "web:3"}`), alice}, "one of [alice bob dave]"},
		{"an earlier write without a body", []request{edit("bob", 10), alice}, "one of [alice bob]"},
	})
}

func TestAJSONPatchCountsIfItCanReachTheField(t *testing.T) {
	f := editedImage()
	patch := func(operations string) []request {
		return []request{edit("alice", 15).withBody("[" + strings.ReplaceAll(operations, "FIELD", f.Path) + "]")}
	}
	const set = `{"op": "replace", "path": "FIELD", "value": "web:2"}`

	play(t, f, []history{
		{"it sets the field", patch(set), "alice"},
		{"it sets it back", patch(set + `, {"op": "replace", "path": "FIELD", "value": "web:1"}`), "nobody"},
		{"it only tests it", patch(`{"op": "test", "path": "FIELD", "value": "web:2"}`), "nobody"},
		{"it sets another field", patch(`{"op": "add", "path": "/spec/paused", "value": true}`), "nobody"},
		{"it replaces a parent", patch(`{"op": "replace", "path": "/spec/template", "value": {}}`), "alice"},
		{"it shifts the list", patch(`{"op": "remove", "path": "/spec/template/spec/containers/1"}`), "alice"},
	})
}

func TestARemovedFieldHasNoManagerToGoBy(t *testing.T) {
	f := report.Finding{
		Type:     report.TypeRemoved,
		Resource: editedImage().Resource,
		Field:    "metadata.labels.team",
		Path:     "/metadata/labels/team",
		Expected: json.RawMessage(`"shop"`),
	}
	alice := send("alice", 12, "patch").withQuery("fieldManager=kubectl-label")
	annotate := send("bob", 10, "patch").withQuery("fieldManager=kubectl-annotate")
	helm := send("ci", 10, "patch").withUserAgent("Helm/3.22.1")
	const removal = `{"metadata": {"labels": {"team": null}}}`
	const unlabelled = `{"kind": "Deployment", "metadata": {"name": "web"}}`

	play(t, f, []history{
		{"any tool can have done it", []request{edit("bob", 10), alice}, "one of [alice bob]"},
		{"but not kubectl annotate", []request{annotate, alice}, "alice"},
		{"nor Helm", []request{helm, alice}, "alice"},
		{"nor a write after the scan", []request{alice, edit("bob", 21)}, "alice"},
		{"a null in a patch", []request{alice.withBody(removal), edit("bob", 14)}, "alice"},
		{"a whole object without it", []request{send("bob", 10, "update").withBody(unlabelled), alice}, "bob"},
	})
}

func TestReplicasWithoutAnOwnerWereScaled(t *testing.T) {
	f := report.Finding{
		Type:     report.TypeChanged,
		Resource: editedImage().Resource,
		Field:    "spec.replicas",
		Path:     "/spec/replicas",
		Expected: json.RawMessage(`2`),
		Actual:   json.RawMessage(`0`),
	}
	scale := func(user string, hour int) request { return send(user, hour, "patch").toSubresource("scale") }

	play(t, f, []history{
		{"a scale beats an edit", []request{edit("bob", 10), scale("alice", 12)}, "alice"},
		{"an edit counts if there is no scale", []request{edit("bob", 10)}, "bob"},
		{"two scales", []request{scale("bob", 10), scale("alice", 12)}, "one of [alice bob]"},
		{"a third count before", []request{
			scale("bob", 10).withBody(`{"spec": {"replicas": 5}}`), edit("dave", 11).withBody(`{"spec": {"replicas": 6}}`), scale("alice", 12),
		}, "alice"},
		{"two scales with bodies", []request{
			scale("bob", 10).withBody(`{"spec": {"replicas": 2}}`),
			scale("alice", 12).withBody(`{"spec": {"replicas": 0}}`),
		}, "alice"},
	})
}

func TestAMissingObjectWasDeleted(t *testing.T) {
	collection := web
	collection.Name = ""
	alice := send("alice", 12, "delete")
	deleteAll := func(hour int) request { return send("bob", hour, "deletecollection").to(collection) }

	play(t, report.Finding{Type: report.TypeMissing, Resource: editedImage().Resource}, []history{
		{"by name", []request{edit("bob", 10), alice}, "alice"},
		{"with its collection", []request{deleteAll(10)}, "bob"},
		{"a collection that spared it", []request{deleteAll(10), alice}, "alice"},
		{"a collection afterwards", []request{alice, deleteAll(14)}, "one of [alice bob]"},
		{"not found any more", []request{alice, send("bob", 14, "delete").withCode(404)}, "alice"},
		{"a dry run in the body", []request{send("bob", 10, "delete").withBody(`{"dryRun": ["All"]}`)}, "nobody"},
		{"a dry run without its body", []request{send("bob", 10, "delete"), alice}, "alice"},
		{"created again since", []request{alice, send("bob", 14, "create").withCode(201)}, "nobody"},
		{"held by a finalizer", []request{send("bob", 10, "delete"), alice, edit("operator", 14)}, "one of [alice bob]"},
	})
}

func TestANamespaceIsLoggedInsideItself(t *testing.T) {
	f := report.Finding{Type: report.TypeMissing, Resource: &report.Resource{APIVersion: "v1", Kind: "Namespace", Name: "jobs"}}
	namespace := objectRef{Resource: "namespaces", Namespace: "jobs", Name: "jobs", APIVersion: "v1"}
	play(t, f, []history{{"deleted", []request{send("alice", 12, "delete").to(namespace)}, "alice"}})
}

func TestAnUnlistedObjectIsAttributedToItsCreator(t *testing.T) {
	f := report.Finding{
		Type:     report.TypeUnlisted,
		Resource: &report.Resource{APIVersion: "networking.k8s.io/v1", Kind: "NetworkPolicy", Namespace: "shop", Name: "open"},
	}
	policy := objectRef{
		Resource:   "networkpolicies",
		Namespace:  "shop",
		Name:       "open",
		APIGroup:   "networking.k8s.io",
		APIVersion: "v1",
	}
	create := func(user string, hour int) request { return send(user, hour, "create").to(policy).withCode(201) }

	play(t, f, []history{
		{"edited since", []request{create("alice", 5), edit("bob", 14).to(policy)}, "alice"},
		{"created twice", []request{create("bob", 5), send("bob", 6, "delete").to(policy), create("alice", 12)}, "alice"},
	})
}

func TestAFindingAboutAReleaseIsAttributedByHelmsRecord(t *testing.T) {
	record := objectRef{Resource: "secrets", Namespace: "shop", Name: "sh.helm.release.v1.app.v4", APIVersion: "v1"}
	log := []request{send("ci", 8, "create").to(record).withCode(201), edit("alice", 12).to(record)}

	play(t, report.Finding{Type: report.TypeRelease}, []history{{"its status", log, "ci"}})
	play(t, report.Finding{Type: report.TypeRelease, Field: report.FieldManifest}, []history{{"a rewrite", log, "alice"}})

	older := record
	older.Name = "sh.helm.release.v1.app.v2"
	log = append([]request{send("bob", 6, "create").to(older).withCode(201)}, log...)
	play(t, report.Finding{Type: report.TypeRelease, Field: "values.a", Revision: 2}, []history{{"a value, and a later deploy", log, "bob"}})
	play(t, report.Finding{Type: report.TypeRelease, Field: "values.a", Moved: report.SideDesired}, []history{{"a merge", log, "nobody"}})
}

func TestAChangeByAdmissionIsNoUsersEdit(t *testing.T) {
	f := editedImage()
	f.Cause = report.CauseAdmission
	play(t, f, []history{{"edited", []request{edit("alice", 15)}, "nobody"}})
}

func TestTheTimeIsThatOfTheEditIfItIsKnown(t *testing.T) {
	for name, c := range map[string]struct {
		log  []request
		hour int
	}{
		"one write":      {[]request{edit("alice", 10)}, 10},
		"several writes": {[]request{edit("alice", 10), edit("alice", 12)}, 15},
	} {
		got := *attribute(t, scanWith(editedImage()), nil, c.log...).ChangedBy
		want := report.Author{Manager: "kubectl-edit", User: "alice", Time: at(c.hour), LastWrite: at(15)}
		if got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestADeployDoesNotUndoAnEditToACustomResource(t *testing.T) {
	f := editedImage()
	f.Resource.APIVersion = "example.test/v1"
	custom := web
	custom.APIGroup = "example.test"

	for serverSide, want := range map[bool]string{false: "alice", true: "nobody"} {
		r := scanWith(f)
		r.Releases[0].ServerSide = serverSide
		if got := named(attribute(t, r, nil, edit("alice", 7).to(custom))); got != want {
			t.Errorf("server-side apply %t: got %s, want %s", serverSide, got, want)
		}
	}
}

func TestABaselineNarrowsTheSearch(t *testing.T) {
	alice := edit("alice", 10)
	bob := edit("bob", 15)
	for name, c := range map[string]struct {
		hadFinding      bool
		earlierLog, log []request
		want            string
	}{
		"a new finding came after it":        {log: []request{look(11), alice, bob}, want: "bob"},
		"an old finding came before it":      {hadFinding: true, log: []request{look(0), alice, bob}, want: "alice"},
		"its user outlasts the log's expiry": {hadFinding: true, earlierLog: []request{alice}, log: []request{bob}, want: "alice"},
	} {
		before := editedImage()
		before.ChangedBy.Time = at(10)
		baseline := scanWith(before)
		baseline.Clusters[0].ScannedAt = at(12)
		attribute(t, baseline, nil, c.earlierLog...)
		if !c.hadFinding {
			baseline.Findings = nil
		}

		r := scanWith(editedImage())
		r.ApplyBaseline(baseline)
		if got := named(attributeFromPart(t, r, baseline, c.log...)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestOneUserIsNamedOnlyFromALogOfTheWholeWindow(t *testing.T) {
	removed := editedImage()
	removed.Type = report.TypeRemoved
	removed.ChangedBy = nil
	added := editedImage()
	added.Type = report.TypeAdded
	bob := edit("bob", 15)

	for name, c := range map[string]struct {
		finding report.Finding
		change  func(*report.Report)
		log     []request
		want    string
	}{
		"from the deploy to the last write":    {finding: editedImage(), log: []request{look(8), bob}, want: "bob"},
		"it begins after the deploy":           {finding: editedImage(), log: []request{look(9), bob}, want: "one of [bob]"},
		"it ends before the last write":        {finding: editedImage(), log: []request{look(8), edit("bob", 14)}, want: "one of [bob]"},
		"a removal, up to the scan":            {finding: removed, log: []request{look(8), bob, look(20)}, want: "bob"},
		"a removal, and it ends before":        {finding: removed, log: []request{look(8), bob, look(19)}, want: "one of [bob]"},
		"an addition outlasts a deploy":        {finding: added, log: []request{look(8), bob}, want: "one of [bob]"},
		"but is no older than its object":      {finding: added, log: []request{look(4), bob}, want: "bob"},
		"whose creation the log can also show": {finding: added, log: []request{send("ci", 9, "create"), bob}, want: "bob"},
		"Helm's clock is ahead": {
			finding: editedImage(), log: []request{look(0), edit("alice", 7), bob}, want: "one of [alice bob]",
			change: func(r *report.Report) { r.Releases[0].Record = &report.Record{CreatedAt: at(6)} },
		},
		"the local clock is behind": {
			finding: removed, log: []request{look(0), bob, edit("alice", 19), look(23)}, want: "one of [alice bob]",
			change: func(r *report.Report) { r.StartedAt = at(16) },
		},
		"saved files have no time": {
			finding: removed, log: []request{look(0), bob, look(23)}, want: "one of [bob]",
			change: func(r *report.Report) { r.Clusters[0].ServerClock = false },
		},
	} {
		r := scanWith(c.finding)
		if c.change != nil {
			c.change(r)
		}
		if got := named(attributeFromPart(t, r, nil, c.log...)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAFullerLogCorrectsTheBaseline(t *testing.T) {
	const edited = `{"spec": {"template": {"spec": {"containers": [{"name": "web", "image": "web:2"}]}}}}`
	bob := edit("bob", 15)
	for name, c := range map[string]struct {
		log  []request
		want string
	}{
		"it shows nobody else":        {[]request{look(0), bob}, "bob"},
		"it shows who came before":    {[]request{look(0), edit("alice", 10), bob}, "one of [alice bob]"},
		"it shows who did it":         {[]request{look(0), edit("alice", 10).withBody(edited), bob}, "alice"},
		"it is another part":          {[]request{look(9), edit("alice", 10)}, "one of [alice bob]"},
		"it holds only later writers": {[]request{look(21), edit("dave", 22)}, "one of [bob]"},
	} {
		baseline := scanWith(editedImage())
		baseline.ApplyBaseline(nil)
		attributeFromPart(t, baseline, nil, bob)

		r := scanWith(editedImage())
		r.Clusters[0].ScannedAt = at(23)
		r.ApplyBaseline(baseline)
		if got := named(attributeFromPart(t, r, baseline, c.log...)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAUserWhomABaselineNamedWronglyIsCorrected(t *testing.T) {
	baseline := scanWith(editedImage())
	baseline.Findings[0].ChangedBy = &report.Author{Manager: "kubectl-edit", User: "bob", Time: at(15), LastWrite: at(15)}

	r := scanWith(editedImage())
	r.ApplyBaseline(baseline)
	if got := named(attribute(t, r, baseline, edit("alice", 10), edit("bob", 15))); got != "one of [alice bob]" {
		t.Errorf("got %s", got)
	}
}

func TestAReportOfTwoClustersIsRefused(t *testing.T) {
	r := scanWith(editedImage())
	r.Clusters = append(r.Clusters, report.Cluster{Name: "test"})

	_, err := audit.Attribute(t.Context(), r, nil, rules.Builtin(), piped(strings.NewReader("")))
	if err == nil || !strings.Contains(err.Error(), "scan each with its own log") {
		t.Errorf("got %v", err)
	}
}

func TestAHiddenValueIsMatchedByTheScanThatSawIt(t *testing.T) {
	hidden := editedImage()
	hidden.Real = hidden.Recognise()
	hidden.Expected, hidden.Actual = json.RawMessage(`"<redacted: 5 bytes>"`), json.RawMessage(`"<redacted: 5 bytes>"`)
	hidden.Redacted = true

	setting := func(image string) string {
		return `{"spec": {"template": {"spec": {"containers": [{"name": "web", "image": "` + image + `"}]}}}}`
	}
	log := []request{edit("bob", 10).withBody(setting("web:1")), edit("alice", 15).withBody(setting("web:2"))}
	play(t, hidden, []history{{"in the same run", log, "alice"}})

	hidden.Real = nil
	play(t, hidden, []history{{"from a saved report", log, "one of [alice bob]"}})
}

func TestAValueThatIsStoredAsSentTellsWhoWroteLast(t *testing.T) {
	f := editedImage()
	f.Resource = &report.Resource{APIVersion: "v1", Kind: "Secret", Namespace: "shop", Name: "db"}
	f.Field, f.Path, f.Expected, f.Actual = "data.key", "/data/key", json.RawMessage(`"b25l"`), json.RawMessage(`"dHdv"`)
	patch := func(user string, hour int, body string) request {
		return edit(user, hour).to(objectRef{Resource: "secrets", Namespace: "shop", Name: "db", APIVersion: "v1"}).withBody(body)
	}
	alice, other := patch("alice", 12, `{"stringData": {"key": "two"}}`), patch("bob", 10, `{"stringData": {"other": "two"}}`)

	play(t, f, []history{
		{"stringData writes data", []request{other, alice}, "alice"},
		{"and wins over it", []request{patch("alice", 12, `{"data": {"key": "b25l"}, "stringData": {"key": "two"}}`)}, "alice"},
		{"in a JSON Patch", []request{other, patch("alice", 12, `[{"op": "add", "path": "/stringData", "value": {"key": "two"}}]`)}, "alice"},
		{"another value in between", []request{patch("bob", 9, `{"data": {"key": "dHdv"}}`), patch("dave", 10, `{"stringData": {"key": "six"}}`), alice}, "alice"},
	})
}

func TestAMergePatchReplacesAList(t *testing.T) {
	f := editedImage()
	f.Type, f.Actual, f.ChangedBy = report.TypeRemoved, nil, nil
	const lacksIt = `{"spec": {"template": {"spec": {"containers": [{"name": "web", "tty": true}]%s}}}}`
	play(t, f, []history{
		{"it may be one", []request{edit("alice", 12).withBody(fmt.Sprintf(lacksIt, ""))}, "alice"},
		{"it is strategic", []request{edit("alice", 12).withBody(fmt.Sprintf(lacksIt, `, "$setElementOrder/containers": []`))}, "nobody"},
	})

	f.Resource.APIVersion = "example.test/v1"
	custom := web
	custom.APIGroup = "example.test"
	patch := edit("alice", 12).to(custom).withBody(fmt.Sprintf(lacksIt, ""))
	play(t, f, []history{{"a custom resource takes no other", []request{patch, edit("bob", 14).to(custom)}, "alice"}})
}

func TestACollectionIsDeletedByItsSelectors(t *testing.T) {
	collection := web
	collection.Name = ""
	bob := func(query string) request { return send("bob", 14, "deletecollection").to(collection).withQuery(query) }
	alice := send("alice", 12, "delete")
	const deleted = `{"kind": "DeploymentList", "items": [{"metadata": {"name": "%s"}}]}`

	f := report.Finding{Type: report.TypeMissing, Resource: editedImage().Resource}
	play(t, f, []history{
		{"its name", []request{bob("fieldSelector=metadata.name%3Dweb")}, "bob"},
		{"another name", []request{alice, bob("fieldSelector=metadata.name%3Dapi")}, "alice"},
		{"any other name", []request{bob("fieldSelector=metadata.name!%3Dweb")}, "nobody"},
		{"labels that a saved report lacks", []request{bob("labelSelector=app%3Dweb")}, "one of [bob]"},
		{"a response with it", []request{alice, bob("labelSelector=a").withResponse(fmt.Sprintf(deleted, "web"))}, "bob"},
		{"a response without it", []request{alice, bob("").withResponse(fmt.Sprintf(deleted, "api"))}, "alice"},
	})

	f.Served = &report.Served{Labels: map[string]string{"app": "web"}}
	play(t, f, []history{
		{"its labels", []request{bob("labelSelector=app%3Dweb")}, "bob"},
		{"other labels", []request{alice, bob("labelSelector=app%3Dapi")}, "alice"},
	})
}

func TestAGeneratedNameIsNotLogged(t *testing.T) {
	f := report.Finding{Type: report.TypeAttached, Resource: &report.Resource{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "shop", Name: "web-x7k2p"}}
	nameless := web
	nameless.Name = ""
	create := func(user string, hour int) request { return send(user, hour, "create").to(nameless).withCode(201) }

	play(t, f, []history{
		{"by its time", []request{create("alice", 4), create("bob", 5)}, "alice"},
		{"two at once", []request{create("alice", 4), create("bob", 4)}, "one of [alice bob]"},
		{"by its prefix", []request{create("alice", 4), create("bob", 4).withBody(`{"metadata": {"generateName": "api-"}}`)}, "alice"},
		{"by the response", []request{
			create("alice", 4).withResponse(`{"metadata": {"name": "web-x7k2p"}}`), create("bob", 4).withResponse(`{"metadata": {"name": "web-bbbbb"}}`),
		}, "alice"},
	})
}

func TestAnObjectOfTheClusterCanBeLoggedWithANamespace(t *testing.T) {
	f := report.Finding{Type: report.TypeUnlisted, Resource: &report.Resource{APIVersion: "rbac.authorization.k8s.io/v1", Kind: "ClusterRole", Name: "web"}}
	create := func(user, resource string) request {
		return send(user, 5, "create").to(objectRef{Resource: resource, Namespace: "shop", Name: "web", APIGroup: f.Resource.Group(), APIVersion: "v1"})
	}
	play(t, f, []history{{"beside a Role", []request{create("alice", "clusterroles"), create("bob", "roles")}, "alice"}})
}

func TestAPluralIsFree(t *testing.T) {
	f := editedImage()
	f.Resource.APIVersion, f.Resource.Kind = "example.test/v1", "Mouse"
	to := func(resource, user string, hour int) request {
		return edit(user, hour).to(objectRef{Resource: resource, Namespace: "shop", Name: "web", APIGroup: "example.test", APIVersion: "v1"})
	}
	play(t, f, []history{
		{"only the time tells", []request{to("mousers", "bob", 10), to("mice", "alice", 15)}, "one of [alice]"},
		{"another kind", []request{to("mousers", "bob", 15).withBody(`{"kind": "Mouser"}`)}, "nobody"},
	})

	f.Served = &report.Served{Plural: "mice"}
	play(t, f, []history{{"the scan tells", []request{to("mice", "alice", 10), to("mousers", "bob", 15)}, "alice"}})
}
