package scanner_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

const podWithEnv = `{apiVersion: v1, kind: PodTemplate, metadata: {name: p},
  template: {spec: {containers: [{name: c, image: "app:1", envFrom: [{secretRef: {name: given}}], env: [%s]}]}}}`

func scanServer(t *testing.T, server *fixture.Server, mode scanner.Secrets) *report.Report {
	t.Helper()
	r, err := scanner.Scan(t.Context(), scanner.Options{Clusters: []scanner.Cluster{{Name: "prod", Config: server.Config}}, Secrets: mode})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestWhatAReferredSecretHoldsIsHidden(t *testing.T) {
	const fromSecret = "{name: LOGIN, valueFrom: {secretKeyRef: {name: elsewhere, key: a}}}"
	const pasted = "{name: LOGIN, value: orbit velvet}, {name: BIND, value: walnut harbour}, {name: MODE, value: standby}"

	for name, c := range map[string]struct {
		code          int
		shown, hidden []string
	}{
		"it can be read":  {0, []string{"standby"}, []string{"orbit", "walnut"}},
		"it is forbidden": {http.StatusForbidden, []string{"standby", "walnut"}, []string{"orbit"}},
		"the read fails":  {http.StatusBadRequest, nil, []string{"orbit", "walnut", "standby"}},
	} {
		t.Run(name, func(t *testing.T) {
			server := fixture.NewServer(t)
			server.Before = func(w http.ResponseWriter, r *http.Request) bool {
				fails := c.code != 0 && strings.Contains(r.RequestURI, "given")
				if fails {
					w.WriteHeader(c.code)
				}
				return fails
			}
			server.Install(t, fixture.Record{Namespace: "a", Objects: []string{"---\n" + fmt.Sprintf(podWithEnv, fromSecret)}})
			server.Put(fixture.Live(t, "a", "{apiVersion: v1, kind: Secret, metadata: {name: given}, data: {b: d2FsbnV0IGhhcmJvdXI=}}"))

			scanServer(t, server, scanner.MaskSecrets)
			if requests := strings.Join(server.Requests(), " "); strings.Contains(requests, "elsewhere") {
				t.Errorf("a Secret was read for a release without drift: %s", requests)
			}

			server.Put(fixture.Live(t, "a", fmt.Sprintf(podWithEnv, pasted)))
			r := scanServer(t, server, scanner.MaskSecrets)
			if hasNote(r, report.TopicContents) != (c.code != 0) {
				t.Errorf("got the notes %+v", r.Clusters[0].Scope.Notes)
			}
			out := allFormats(t, r)
			for _, text := range c.shown {
				if !strings.Contains(out, text) {
					t.Errorf("%q is hidden", text)
				}
			}
			for _, text := range c.hidden {
				if strings.Contains(out, text) {
					t.Errorf("%q is shown", text)
				}
			}
		})
	}
}

func TestAChecksumOutlastsAnUpgradeAndNoReportHoldsItsKey(t *testing.T) {
	server := fixture.NewServer(t)
	deploy := func(revision int, status string) string {
		objects := []string{"---\n" + fmt.Sprintf(podWithEnv, "{name: A, value: a}")}
		record := fixture.Record{Namespace: "a", Revision: revision, Status: status, Objects: objects}.Stored(t)
		record.SetUID(types.UID(fmt.Sprint("uid-of-revision-", revision)))
		server.Put(record)
		return string(record.GetUID())
	}
	scanWith := func(value string) *report.Report {
		server.Put(fixture.Live(t, "a", fmt.Sprintf(podWithEnv, "{name: A, value: "+value+"}")))
		return scanServer(t, server, scanner.RedactStrict)
	}

	uid := deploy(1, "deployed")
	var saved strings.Builder
	if err := scanWith("primary").WriteJSON(&saved); err != nil || strings.Contains(saved.String(), uid) {
		t.Fatalf("%v: %s", err, saved.String())
	}

	deploy(1, "superseded")
	deploy(2, "deployed")
	for value, want := range map[string]report.Novelty{"primary": report.Unchanged, "standby": report.Changed} {
		baseline, err := report.Read(strings.NewReader(saved.String()))
		if err != nil {
			t.Fatal(err)
		}
		r := scanWith(value)
		r.ApplyBaseline(baseline)
		if got := r.Findings[0].Baseline; got != want {
			t.Errorf("with the value %s, the finding is %s, want %s", value, got, want)
		}
	}
}
