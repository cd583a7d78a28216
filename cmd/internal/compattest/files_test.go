package compattest

import (
	"fmt"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/driftscan/driftscan/report"
)

// holds fails the test unless today's JSON has every key and item of the released one, with leaves that are the same.
func holds(t *testing.T, path string, today, released any, same func(today, released any) bool) {
	t.Helper()
	switch released := released.(type) {
	case map[string]any:
		fields, _ := today.(map[string]any)
		for key, value := range released {
			if _, present := fields[key]; !present {
				t.Errorf("%s.%s is gone", path, key)
				continue
			}
			holds(t, path+"."+key, fields[key], value, same)
		}
	case []any:
		items, _ := today.([]any)
		if len(items) < len(released) {
			t.Errorf("%s has %d items, and had %d", path, len(items), len(released))
			return
		}
		for i, item := range released {
			holds(t, fmt.Sprintf("%s[%d]", path, i), items[i], item, same)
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
			holds(t, name, decode(t, again), decode(t, readFile(t, path)), reflect.DeepEqual)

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
		holds(t, "report", decode(t, today), decode(t, released), func(a, b any) bool { return reflect.TypeOf(a) == reflect.TypeOf(b) })
	})
}

func TestAStoredBaselineKnowsTodaysFindings(t *testing.T) {
	forEachRelease(t, func(t *testing.T, folder string) {
		path := filepath.Join(folder, "report.json")
		released := parseReport(t, readFile(t, path))
		scan := []string{"scan", "--from", demo, "--cluster-name", "demo", "-o", "json"}
		plain := parseReport(t, driftscan(t, 2, scan...))
		held := parseReport(t, driftscan(t, 2, append(scan, "--baseline", path)...))

		if len(held.Findings) != len(released.Findings) || len(held.Resolved) > 0 {
			t.Fatalf("got %+v", held.Summary.Baseline)
		}
		for i, f := range released.Findings {
			if plain.Findings[i].ID != f.ID {
				t.Errorf("%s has the id %s, and had %s", f.Message, plain.Findings[i].ID, f.ID)
			}
			if got := held.Findings[i]; got.Baseline == report.New || !got.FirstSeen.Equal(released.StartedAt) {
				t.Errorf("%s is %s since %s", f.Message, got.Baseline, got.FirstSeen)
			}
		}
	})
}

func TestStoredRulesJudgeAsTheyDid(t *testing.T) {
	verdicts := func(r *report.Report) (lines []string) {
		for _, f := range r.Findings {
			lines = append(lines, fmt.Sprint(f.ID, " ", f.Check, " ", f.Severity))
		}
		return append(lines, r.Rules.Accepted...)
	}
	forEachRelease(t, func(t *testing.T, folder string) {
		scan := []string{"scan", "--from", demo, "--cluster-name", "demo", "-o", "json", "--rules"}

		today := parseReport(t, driftscan(t, 2, append(scan, filepath.Join(folder, "rules.yaml"))...))
		released := parseReport(t, readFile(t, filepath.Join(folder, "under-rules.json")))
		if got, want := verdicts(today), verdicts(released); !reflect.DeepEqual(got, want) {
			t.Errorf("got %q\nwant %q", got, want)
		}

		drafted := parseReport(t, driftscan(t, 0, append(scan, filepath.Join(folder, "draft.yaml"))...))
		if len(drafted.Rules.Accepted) == 0 || len(drafted.Rules.Unused) > 0 {
			t.Errorf("the draft gives %+v", drafted.Rules)
		}
	})
}
