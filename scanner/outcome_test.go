package scanner_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

func TestTheHistoryTellsAdoptedFromOverwritten(t *testing.T) {
	data := func(entries string) string {
		return "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {stays: same, " + entries + "}}"
	}
	secret := func(encoded string) string {
		return "{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {password: " + encoded + "}}"
	}
	pod := func(containers string) string {
		return "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [" + containers + "]}}"
	}
	web := func(more string) string { return pod("{name: web, image: web, " + more + "}") }

	// deployed is what the second revision declares, and "" stands for no object.
	for name, c := range map[string]struct {
		declared, edited, deployed string
		want                       report.Outcome
	}{
		"the edit is declared":                 {data("a: one"), data("a: two"), data("a: two"), report.Adopted},
		"the old value is back":                {data("a: one"), data("a: two"), data("a: one"), report.Overwritten},
		"a third value":                        {data("a: one"), data("a: two"), data("a: three"), report.Overwritten},
		"an addition is declared":              {data(""), data("a: two"), data("a: two"), report.Adopted},
		"an addition is replaced":              {data(""), data("a: two"), data("a: three"), report.Overwritten},
		"an addition is just gone":             {data(""), data("a: two"), data(""), report.Overwritten},
		"server-side, an addition is gone":     {data(""), data("a: two"), data(""), ""},
		"server-side, an addition is replaced": {data(""), data("a: two"), data("a: three"), report.Overwritten},
		"an added secret is declared":          {secret("b25l"), secret("b25l, token: dHdv"), secret("b25l, token: dHdv"), report.Adopted},
		"an added secret is gone":              {secret("b25l"), secret("b25l, token: dHdv"), secret("b25l"), report.Overwritten},
		"a removal is declared":                {data("a: one"), data(""), data(""), report.Adopted},
		"a removal is undone":                  {data("a: one"), data(""), data("a: one"), report.Overwritten},
		"a deletion is declared":               {data(""), "", "", report.Adopted},
		"a deletion is undone":                 {data(""), "", data(""), report.Overwritten},
		"the object is dropped":                {data("a: one"), data("a: two"), "", ""},
		"a secret is declared":                 {secret("b25l"), secret("dHdv"), secret("dHdv"), report.Adopted},
		"a secret is put back":                 {secret("b25l"), secret("dHdv"), secret("b25l"), report.Overwritten},
		"a third secret":                       {secret("b25l"), secret("dHdv"), secret("c2l4"), report.Overwritten},
		"an argument is declared":              {web("args: [a]"), web("args: [a, b]"), web("args: [z, a, b]"), report.Adopted},
		"an argument is wiped out":             {web("args: [a]"), web("args: [a, b]"), web("args: [a]"), report.Overwritten},
		"in other units": {
			web("resources: {limits: {memory: 2Gi}}"), web("resources: {limits: {memory: 1Gi}}"),
			web("resources: {limits: {memory: 1024Mi}}"), report.Adopted,
		},
		"in a container that has moved": {
			web("tty: true"), pod("{name: web, image: new, tty: true}"),
			pod("{name: first, image: web}, {name: web, image: new, tty: true}"), report.Adopted,
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := fixture.NewServer(t)
			var last *report.Report
			night := func() {
				r, err := scanner.Scan(t.Context(), scanner.Options{Clusters: []scanner.Cluster{{Name: "prod", Config: server.Config}}, Baseline: last})
				if err != nil {
					t.Fatal(err)
				}
				r.ApplyBaseline(last)
				var saved bytes.Buffer
				if err := r.WriteJSON(&saved); err != nil {
					t.Fatal(err)
				}
				if last, err = report.Read(&saved); err != nil {
					t.Fatal(err)
				}
			}

			// A record's UID is the key by which hidden values are recognised.
			store := func(r fixture.Record) {
				stored := r.Stored(t)
				stored.SetUID(types.UID(stored.GetName()))
				server.Put(stored)
			}

			first := fixture.Record{Namespace: "a", Objects: []string{c.declared}}
			server.Install(t, first)
			store(first)
			server.Delete(fixture.Live(t, "a", c.declared))
			if c.edited != "" {
				server.Put(fixture.Live(t, "a", c.edited))
			}
			night()

			first.Status = "superseded"
			store(first)
			server.Delete(fixture.Live(t, "a", c.declared))
			second := fixture.Record{Namespace: "a", Revision: 2}
			if strings.HasPrefix(name, "server-side") {
				second.ApplyMethod = "ssa"
			}
			if c.deployed != "" {
				second.Objects = []string{c.deployed}
			}
			server.Install(t, second)
			store(second)
			night()
			night()

			var got []string
			for _, f := range last.History {
				got = append(got, fmt.Sprint(f.Resolution, " ", f.Outcome))
			}
			if want := "deployed " + string(c.want); strings.Join(got, ", ") != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}
