package compattest

import (
	"fmt"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/driftscan/driftscan/report"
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
	forEachRelease(t, func(t *testing.T, folder string) {
		for _, name := range []string{"report.json", "baseline.json"} {
			path := filepath.Join(folder, name)
			again := driftscan(t, 2, "report", path, "-o", "json")
			wantSuperset(t, name, decode(t, again), decode(t, readFile(t, path)), reflect.DeepEqual)

			for _, format := range []string{"text", "sarif", "html", "markdown"} {
				driftscan(t, 2, "report", path, "-o", format)
			}
		}
	})
}

func TestAScanWritesEveryFieldThatItDid(t *testing.T) {
	forEachRelease(t, func(t *testing.T, folder string) {
		today := driftscan(t, 2, "scan", "--from", demo, "--cluster-name", "demo", "-o", "json")
		released := readFile(t, filepath.Join(folder, "report.json"))
		wantSuperset(t, "report", decode(t, today), decode(t, released),
			func(a, b any) bool { return reflect.TypeOf(a) == reflect.TypeOf(b) })
	})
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
