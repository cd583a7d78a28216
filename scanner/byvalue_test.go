package scanner_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/html"
	"github.com/driftscan/driftscan/report/markdown"
	"github.com/driftscan/driftscan/report/prometheus"
	"github.com/driftscan/driftscan/report/sarif"
	"github.com/driftscan/driftscan/report/text"
	"github.com/driftscan/driftscan/rules"
	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

// innocentPlaces has a HERE wherever a value can be planted. No name in it is that of a credential.
var innocentPlaces = []string{
	`{apiVersion: v1, kind: ConfigMap, metadata: {name: c, labels: {note: "HERE"}, annotations: {note: "see HERE"}},
	  data: {"HERE": x, plain: "HERE", script: "#!/bin/sh\nrun HERE\nsleep HERE\n", nested: "a: {b: HERE, HERE: c}\n"}}`,
	`{apiVersion: apps/v1, kind: Deployment, metadata: {name: d}, spec: {template: {spec: {containers: [
	  {name: main, image: "images.test/app:HERE", args: [serve, "HERE"],
	   env: [{name: "HERE", value: x}, {name: MODE, value: "HERE"}]}]}}}}`,
	`{apiVersion: example.test/v1, kind: Thing, metadata: {name: t},
	  spec: {list: [{name: "HERE", a: "HERE"}], map: {"HERE": {b: "HERE"}}}}`,
}

// seedCount returns how many random releases a test tries: the full count, or a fifth of it under -short.
func seedCount(full uint64) uint64 {
	if testing.Short() {
		return full / 5
	}
	return full
}

// allFormats returns all that can be made of a report.
func allFormats(t *testing.T, r *report.Report) string {
	t.Helper()
	var out bytes.Buffer
	draft, err := rules.Suggest(r)
	err = errors.Join(err, r.WriteJSON(&out), text.Write(&out, r, text.Options{ShowInfo: true}), sarif.Write(&out, r),
		markdown.Write(&out, r), html.Write(&out, r), prometheus.Write(&out, r))
	if err != nil {
		t.Fatal(err)
	}
	return out.String() + string(draft)
}

// planted scans a release in whose objects both sides have a value at random places. record adds where it comes from.
func planted(
	t *testing.T, random *rand.Rand, value string, mode scanner.Secrets, record fixture.Record, live ...string,
) *report.Report {
	t.Helper()
	plant := func(document string) string {
		for i := 0; strings.Contains(document, "HERE"); i++ {
			spellings := []string{
				fmt.Sprint("other", i),
				fmt.Sprint("other", i),
				value,
				"x-" + value,
				url.QueryEscape(value),
				base64.StdEncoding.EncodeToString([]byte(value)),
			}
			document = strings.Replace(document, "HERE", spellings[random.IntN(len(spellings))], 1)
		}
		return "---\n" + strings.ReplaceAll(document, "\t", "")
	}

	var dump bytes.Buffer
	for _, document := range innocentPlaces {
		record.Objects = append(record.Objects, plant(document))
		live = append(live, plant(document))
	}

	record.Namespace = "shop"
	dump.Write(fixture.Encode(t, record.Stored(t).Object))
	for _, document := range live {
		dump.Write(fixture.Encode(t, fixture.Live(t, "shop", document).Object))
	}

	r, err := scanner.Scan(t.Context(), scanner.Options{
		Clusters:    []scanner.Cluster{{Stream: &dump}},
		Secrets:     mode,
		ShowIgnored: true,
	})
	if err != nil || len(r.Findings) == 0 || !r.Complete {
		t.Fatalf("%v: %+v", err, r)
	}
	return r
}

func TestAReleasesSecretIsInNoFormatWhereverItStands(t *testing.T) {
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: s}, %s}"
	for seed := range seedCount(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		value := fmt.Sprintf("WalnutHarbour%d", seed) // nothing in its looks gives it away
		encoded := base64.StdEncoding.EncodeToString([]byte(value))
		holding := fmt.Sprintf(secret, "data: {a: "+encoded+"}")

		var r *report.Report
		switch seed % 4 {
		case 0:
			declared := fmt.Sprintf(secret, "stringData: {a: "+value+"}")
			r = planted(t, random, value, scanner.MaskSecrets, fixture.Record{Objects: []string{declared}}, holding)
		case 1:
			declared := fmt.Sprintf(secret, "type: Opaque")
			r = planted(t, random, value, scanner.MaskSecrets, fixture.Record{Objects: []string{declared}}, holding)
		case 2:
			r = planted(t, random, value, scanner.MaskSecrets, fixture.Record{Values: "db: {password: {data: " + value + "}}"})
		default:
			// Nothing says that it is a secret.
			r = planted(t, random, value, scanner.MaskSecrets, fixture.Record{})
			if !strings.Contains(allFormats(t, r), value) {
				t.Errorf("seed %d: the value shows nowhere even unmasked, so its absence proves nothing", seed)
			}
			continue
		}
		if out := allFormats(t, r); strings.Contains(out, value) || strings.Contains(out, encoded) {
			at := max(strings.Index(out, value), strings.Index(out, encoded))
			t.Errorf("seed %d shows it: %s", seed, out[max(0, at-200):at+50])
		}
	}
}

func TestStrictShowsAnUnknownTextOnlyInAnImage(t *testing.T) {
	for seed := range seedCount(30) {
		const value = "a1b2c3d4e5f6"
		scanned := planted(t, rand.New(rand.NewPCG(seed, 0)), value, scanner.RedactStrict, fixture.Record{})
		saved := planted(t, rand.New(rand.NewPCG(seed, 0)), value, scanner.MaskSecrets, fixture.Record{})
		scanner.Mask(saved, rules.Builtin(), scanner.RedactStrict)

		for name, r := range map[string]*report.Report{"a scan": scanned, "a saved report": saved} {
			out := strings.NewReplacer("app:"+value, "", "app:x-"+value, "").Replace(allFormats(t, r))
			if at := strings.Index(out, value); at >= 0 || !r.Strict || strings.Contains(out, `"diff": "`) {
				t.Errorf("seed %d: %s shows: %s", seed, name, out[max(0, at-200):at+50])
			}
		}
	}
}

func TestMaskingByValueKnowsPartsAndSparesNames(t *testing.T) {
	const secret = `{apiVersion: v1, kind: Secret, metadata: {name: s},
  stringData: {user: postgres, url: "postgres://u:Inner7Canary@db/x", odd: "a b&c'Canary"}}`
	const pod = `{apiVersion: v1, kind: PodTemplate, metadata: {name: p},
  template: {spec: {containers: [{name: c, image: "postgres:%s", args: [%s]}]}}}`
	server := fixture.NewServer(t)
	server.Install(t, fixture.Record{Namespace: "a", Objects: []string{"---\n" + secret, "---\n" + fmt.Sprintf(pod, "16", "")}})
	server.Put(fixture.Live(t, "a", fmt.Sprintf(pod, "17", `"Inner7Canary", "a%20b%26c%27Canary", "'a b&c''Canary'"`)))

	r, err := scanner.Scan(t.Context(), scanner.Options{Clusters: []scanner.Cluster{{Name: "prod", Config: server.Config}}})
	if err != nil {
		t.Fatal(err)
	}
	out := allFormats(t, r)
	if strings.Contains(out, "Canary") || !strings.Contains(out, `"postgres:17"`) || len(r.Findings) != 2 {
		t.Errorf("got %s", out)
	}
}
