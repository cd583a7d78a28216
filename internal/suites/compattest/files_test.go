package compattest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// wantSuperset checks that today's JSON has every key and item of the released one. same compares the leaves.
func wantSuperset(t *testing.T, path string, today, released any, same func(today, released any) bool) {
	t.Helper()
	switch released := released.(type) {
	case map[string]any:
		fields, _ := today.(map[string]any)
		for key, value := range released {
			if _, present := fields[key]; !present {
				t.Errorf("%s.%s is gone", path, key)
				continue
			}
			wantSuperset(t, path+"."+key, fields[key], value, same)
		}
	case []any:
		items, _ := today.([]any)
		if len(items) < len(released) {
			t.Errorf("%s has %d items, and had %d", path, len(items), len(released))
			return
		}
		for i, item := range released {
			wantSuperset(t, fmt.Sprintf("%s[%d]", path, i), items[i], item, same)
		}
	default:
		if !same(today, released) {
			t.Errorf("%s is %v, and was %v", path, today, released)
		}
	}
}

func TestStoredReportsOpenWhole(t *testing.T) {
	for _, name := range []string{"report.json", "baseline.json", "strict.json", "desired.json", "under-rules.json"} {
		forEachFile(t, name, func(t *testing.T, path string) {
			again := driftscan(t, 2, "report", path, "-o", "json")
			wantSuperset(t, name, decode(t, again), decode(t, readFile(t, path)), reflect.DeepEqual)

			for _, format := range []string{"text", "sarif", "html", "markdown"} {
				driftscan(t, 2, "report", path, "-o", format)
			}
		})
	}
}

// TestStoredResultsOpenWhole checks that the JSON of preview and values fits today's schemas and today's types. Those
// types write today's JSON, so that still has each field too.
func TestStoredResultsOpenWhole(t *testing.T) {
	compiled, err := expect.Schemas()
	must(t, err)

	for name, empty := range map[string]func() any{
		"preview":  func() any { return &result.Preview{} },
		"previews": func() any { return &result.Previews{} },
		"values":   func() any { return &result.Values{} },
	} {
		forEachFile(t, name+".json", func(t *testing.T, path string) {
			stored := readFile(t, path)
			must(t, compiled[name].Validate(decode(t, stored)))

			read := empty()
			must(t, json.Unmarshal([]byte(stored), read))
			again, err := json.Marshal(read)
			must(t, err)
			wantSuperset(t, name, decode(t, string(again)), decode(t, stored), reflect.DeepEqual)
		})
	}
}

func TestAStoredHistoryGoesOn(t *testing.T) {
	stored := filepath.Join(releasesFolder, "bdd5316", "baseline.json")
	path := filepath.Join(t.TempDir(), "drift.json")
	must(t, os.WriteFile(path, []byte(readFile(t, stored)), 0o600))

	driftscan(t, 1, "scan", "--from", demo, "--cluster-name", "demo", "-o", "json="+path)
	driftscan(t, 2, "scan", "--from", demo, "--cluster-name", "demo", "-o", "json="+path, "--baseline", path, "--keep-history", "100y")

	today := parseReport(t, readFile(t, path))
	for _, ended := range parseReport(t, readFile(t, stored)).History {
		if !slices.ContainsFunc(today.History, func(f report.Finding) bool { return reflect.DeepEqual(f, ended) }) {
			t.Errorf("the history has lost %+v", ended)
		}
	}
}

// TestAStoredDigestStillShowsARewrite complements TestAStoredBaselineKnowsTodaysFindings, in which it shows none.
func TestAStoredDigestStillShowsARewrite(t *testing.T) {
	baseline := parseReport(t, readFile(t, filepath.Join(releasesFolder, "bdd5316", "report.json")))
	baseline.Releases[0].Record.ManifestDigest += "0"

	today := parseReport(t, driftscan(t, 2, "scan", "--from", demo, "--cluster-name", "demo", "-o", "json"))
	today.ApplyBaseline(baseline)
	rewritten := slices.DeleteFunc(today.Findings, func(f report.Finding) bool { return !f.IsRecordRewritten() })
	if len(rewritten) != 1 || rewritten[0].Release != baseline.Releases[0].Ref() {
		t.Errorf("got %+v", rewritten)
	}
}

func TestAScanWritesEveryFieldThatItDid(t *testing.T) {
	forEachRelease(t, func(t *testing.T, folder string) {
		today := driftscan(t, 2, "scan", "--from", demo, "--cluster-name", "demo", "-o", "json")
		released := readFile(t, filepath.Join(folder, "report.json"))
		has := fieldsOf("", decode(t, today))
		for _, field := range fieldsOf("", decode(t, released)) {
			if !slices.Contains(has, field) {
				t.Errorf("%s is gone", field)
			}
		}
	})
}

// fieldsOf lists the place and the type of each value in some JSON. All items of a list have one place.
func fieldsOf(path string, value any) []string {
	fields := []string{fmt.Sprintf("%s (%T)", path, value)}
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			fields = append(fields, fieldsOf(path+"."+key, inner)...)
		}
	case []any:
		for _, item := range value {
			fields = append(fields, fieldsOf(path+"[]", item)...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(fields)))
}

// TestAStoredBaselineKnowsTodaysFindings checks that findings keep their ids, and so are not new to a release's baseline.
func TestAStoredBaselineKnowsTodaysFindings(t *testing.T) {
	forEachRelease(t, func(t *testing.T, folder string) {
		path := filepath.Join(folder, "report.json")
		released := parseReport(t, readFile(t, path))
		scan := []string{"scan", "--from", demo, "--cluster-name", "demo", "-o", "json"}
		plain := parseReport(t, driftscan(t, 2, scan...))
		withBaseline := parseReport(t, driftscan(t, 2, append(scan, "--baseline", path)...))

		if len(withBaseline.Findings) != len(released.Findings) || len(withBaseline.Resolved) > 0 {
			t.Fatalf("got %+v", withBaseline.Summary.Baseline)
		}
		for i, f := range released.Findings {
			if plain.Findings[i].ID != f.ID {
				t.Errorf("%s has the id %s, and had %s", f.Message, plain.Findings[i].ID, f.ID)
			}
			if got := withBaseline.Findings[i]; got.Baseline == report.New || !got.FirstSeen.Equal(released.StartedAt) {
				t.Errorf("%s is %s since %s", f.Message, got.Baseline, got.FirstSeen)
			}
		}
	})
}

func TestStoredRulesClassifyAsTheyDid(t *testing.T) {
	classification := func(r *report.Report) []string {
		var lines []string
		for _, f := range r.Findings {
			lines = append(lines, fmt.Sprint(f.ID, " ", f.Check, " ", f.Severity))
		}
		return append(lines, r.Rules.Accepted...)
	}

	forEachRelease(t, func(t *testing.T, folder string) {
		scan := []string{"scan", "--from", demo, "--cluster-name", "demo", "-o", "json", "--rules"}

		today := parseReport(t, driftscan(t, 2, append(scan, filepath.Join(folder, "rules.yaml"))...))
		released := parseReport(t, readFile(t, filepath.Join(folder, "under-rules.json")))
		if got, want := classification(today), classification(released); !reflect.DeepEqual(got, want) {
			t.Errorf("got %q\nwant %q", got, want)
		}

		drafted := parseReport(t, driftscan(t, 0, append(scan, filepath.Join(folder, "draft.yaml"))...))
		if len(drafted.Rules.Accepted) == 0 || len(drafted.Rules.Unused) > 0 {
			t.Errorf("the draft gives %+v", drafted.Rules)
		}
	})
}
