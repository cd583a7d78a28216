package desired_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

const (
	isMissing    = "release-missing installed high at state:1"
	isUndeclared = "release-undeclared declared medium at state:1"
)

func TestPresence(t *testing.T) {
	installed := newServer(t)
	deploy(t, installed, fixture.Record{}, pod("safe", false))

	for presence, c := range map[desired.Presence]struct{ ifInstalled, ifNot []string }{
		desired.Installed:   {[]string{isNotFetched}, []string{isMissing}},
		desired.Undecided:   {[]string{isNotFetched}, nil},
		desired.Uninstalled: {[]string{isUndeclared}, nil},
		desired.Disabled:    {[]string{isUndeclared}, nil},
	} {
		e := entry(remoteChart("app", ""))
		e.Presence = presence
		with, without := scan(t, installed, scanner.Options{}, e), scan(t, newServer(t), scanner.Options{}, e)
		want(t, with, c.ifInstalled...)
		want(t, without, c.ifNot...)

		const doubt = "whether shop/app should be installed"
		if isUndecided := presence == desired.Undecided; hasNote(with, doubt) != isUndecided || hasNote(without, doubt) != isUndecided {
			t.Errorf("presence %d: got the notes %v and %v", presence, with.Clusters[0].Scope.Notes, without.Clusters[0].Scope.Notes)
		}
		if hasNote(scan(t, installed, scanner.Options{Namespaces: []string{"other"}}, e), doubt) {
			t.Error("a note names a release outside the scan")
		}
	}
}

func TestAReleaseWithoutAnEntryCountsOnlyBesideOthers(t *testing.T) {
	server := newServer(t)
	deploy(t, server, fixture.Record{}, pod("safe", false))

	for namespace, severity := range map[string]string{"shop": "medium", "elsewhere": "info"} {
		other := &desired.Entry{Name: "other", Namespace: namespace, Presence: desired.Undecided}
		want(t, scan(t, server, scanner.Options{}, other), "release-undeclared declared "+severity+" at <nil>")
	}
}

func TestANamesakeCountsIfAChangeOfNamespaceLeftItBehind(t *testing.T) {
	for name, c := range map[string]struct {
		listed desired.Entry
		// age is that of the listed release, or 0 if it is not installed. The other is two hours old.
		age  time.Duration
		want string
	}{
		"before the deploy":        {desired.Entry{Presence: desired.Undecided, NamespaceVaries: true}, 0, "medium"},
		"after it":                 {desired.Entry{}, time.Hour, "medium"},
		"deployed since":           {desired.Entry{}, 3 * time.Hour, "info"},
		"another environment's":    {desired.Entry{NamespaceVaries: true}, time.Hour, "info"},
		"only in that environment": {desired.Entry{Presence: desired.Uninstalled}, 0, "info"},
	} {
		t.Run(name, func(t *testing.T) {
			server := newServer(t)
			deploy(t, server, fixture.Record{Age: 2 * time.Hour}, pod("safe", false))
			lines := []string{"release-undeclared declared " + c.want + " at <nil>"}
			if c.age > 0 {
				server.Install(t, fixture.Record{Namespace: "elsewhere", Age: c.age})
				lines = append(lines, isNotFetched)
			}
			c.listed.Name, c.listed.Namespace, c.listed.Chart = "app", "elsewhere", remoteChart("app", "")
			want(t, scan(t, server, scanner.Options{}, &c.listed), lines...)
		})
	}
}

func TestANamesakeIsNotLeftBehindByAReleaseWhoseFirstRevisionsArePruned(t *testing.T) {
	server := newServer(t)
	deploy(t, server, fixture.Record{Age: 2 * time.Hour}, pod("safe", false))
	server.Install(t, fixture.Record{Namespace: "elsewhere", Revision: 30, Age: time.Hour, InstalledAt: time.Now().Add(-3 * time.Hour)})
	listed := &desired.Entry{Name: "app", Namespace: "elsewhere", Chart: remoteChart("app", "")}
	want(t, scan(t, server, scanner.Options{}, listed), "release-undeclared declared info at <nil>", isNotFetched)
}

func TestAReleaseIsMissingOnlyWhereTheScanLooked(t *testing.T) {
	e := entry(remoteChart("app", ""))
	e.Labels = map[string]string{"team": "shop"}

	for name, c := range map[string]struct {
		options scanner.Options
		want    []string
	}{
		"its namespace":     {scanner.Options{Namespaces: []string{"shop"}}, []string{isMissing}},
		"another namespace": {scanner.Options{Namespaces: []string{"other"}}, nil},
		"its entry's label": {scanner.Options{Selector: "team=shop"}, []string{isMissing}},
		"its name":          {scanner.Options{Selector: "name=app"}, []string{isMissing}},
		"another label":     {scanner.Options{Selector: "team=other"}, nil},
	} {
		t.Run(name, func(t *testing.T) { want(t, scan(t, newServer(t), c.options, e), c.want...) })
	}

	t.Run("a namespace whose records cannot be listed", func(t *testing.T) {
		server := newServer(t)
		server.Before = func(w http.ResponseWriter, r *http.Request) bool {
			isRefused := r.URL.Path == "/api/v1/namespaces/shop/secrets"
			if isRefused {
				w.WriteHeader(http.StatusForbidden)
			}
			return isRefused
		}
		want(t, scan(t, server, scanner.Options{Namespaces: []string{"other", "shop"}}, e), "error forbidden")
	})
}

func TestWhichEntryIsForACluster(t *testing.T) {
	everywhere := &desired.Entry{Name: "app"}
	disabled := &desired.Entry{Name: "app", Presence: desired.Disabled}
	removed := &desired.Entry{Name: "app", Presence: desired.Uninstalled}
	removedHere := &desired.Entry{Name: "app", Context: "prod", Presence: desired.Uninstalled}
	elsewhere := &desired.Entry{Name: "app", Context: "staging"}

	for name, c := range map[string]struct{ winner, loser *desired.Entry }{
		"one that installs":          {everywhere, removed},
		"one that removes":           {removed, disabled},
		"one that names the cluster": {removedHere, everywhere},
		"none of another cluster":    {removed, elsewhere},
	} {
		for _, entries := range [][]*desired.Entry{{c.winner, c.loser}, {c.loser, c.winner}} {
			state := desired.State{Entries: entries}
			if got := state.For("", "prod")[report.ReleaseRef{Namespace: "default", Name: "app"}]; got != c.winner {
				t.Errorf("%s: got %+v", name, got)
			}
		}
	}
}

func TestAStateForOtherClustersIsAnErrorUnlessOneIsScanned(t *testing.T) {
	staging := &desired.Entry{Name: "app", Context: "staging", Presence: desired.Undecided}
	want(t, scan(t, newServer(t), scanner.Options{}, staging), "error not-checked")

	r, err := scanner.Scan(t.Context(), scanner.Options{
		Clusters: []scanner.Cluster{{Name: "prod", Config: newServer(t).Config}, {Name: "staging", Config: newServer(t).Config}},
		Desired:  &scanner.Desired{State: &desired.State{Entries: []*desired.Entry{staging}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	want(t, r)
	if !hasNote(r, "staging") {
		t.Errorf("got the notes %+v", r.Clusters[0].Scope.Notes)
	}
}

func TestAReleaseOfAnotherDeployerIsNotUndeclared(t *testing.T) {
	for _, manager := range []string{"terraform-provider-helm_v3.1.2", "helm-controller"} {
		record := fixture.Record{Namespace: "shop"}.Stored(t)
		record.SetManagedFields([]metav1.ManagedFieldsEntry{{
			Manager: manager, Operation: metav1.ManagedFieldsOperationUpdate, Time: new(metav1.Now()),
			FieldsV1: metav1.NewFieldsV1(`{"f:metadata":{"f:labels":{"f:owner":{}}}}`),
		}})
		server := newServer(t)
		server.Put(record)
		want(t, scan(t, server, scanner.Options{}, &desired.Entry{Name: "other", Namespace: "shop", Presence: desired.Undecided}))
	}
}

func TestAMissingReleaseWaitsOnlyIfABaselineShowsThatItIsNew(t *testing.T) {
	state := func(server *fixture.Server, baseline *report.Report, entries ...*desired.Entry) *report.Report {
		r, err := scanner.Scan(t.Context(), scanner.Options{
			Clusters: []scanner.Cluster{{Name: "prod", Config: server.Config}},
			Desired:  &scanner.Desired{State: &desired.State{Entries: entries, Names: []string{"state"}}},
			Baseline: baseline,
		})
		if err != nil {
			t.Fatal(err)
		}
		r.ApplyBaseline(baseline)
		return r
	}
	app := entry(remoteChart("app", ""))
	installed := newServer(t)
	deploy(t, installed, fixture.Record{}, pod("safe", false))

	want(t, state(newServer(t), state(installed, nil, app), app), isMissing)
	want(t, state(newServer(t), state(newServer(t), nil, app), app), isMissing)

	added := state(newServer(t), state(newServer(t), nil), app)
	want(t, added, "release-missing installed info at state:1")
	added.Findings[0].FirstSeen = added.Findings[0].FirstSeen.Add(-25 * time.Hour)
	want(t, state(newServer(t), added, app), isMissing)
}

func TestAnEntryWithAFaultIsAnErrorEvenWithoutItsRelease(t *testing.T) {
	broken := &desired.Entry{Name: "app", Namespace: "shop", Presence: desired.Undecided, Err: errors.New("its namespace is not known yet")}
	want(t, scan(t, newServer(t), scanner.Options{}, broken), "error not-checked")
}
