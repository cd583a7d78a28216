package compattest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
)

const (
	tokens = "../../../testdata/tokens.yaml"
	token  = "x7Kq2mP9vL4tZ8wB"
)

var maskingFlags = map[string]string{"default": "--redact=default", "strict": "--redact=strict", "unmasked": "--show-secrets"}

// edited returns the path of a copy of the saved cluster in which some texts are replaced.
func edited(t *testing.T, oldAndNew ...string) string {
	path := filepath.Join(t.TempDir(), "edited.yaml")
	must(t, os.WriteFile(path, []byte(strings.NewReplacer(oldAndNew...).Replace(readFile(t, tokens))), 0o600))
	return path
}

// scanAgainst returns the report of a scan against a baseline, and checks that a masked one lacks the token.
func scanAgainst(t *testing.T, cluster, baseline, mode string) *report.Report {
	t.Helper()
	out := driftscan(t, 0, "scan", "--from", cluster, "--baseline", baseline, maskingFlags[mode], "--fail-on=none", "-o", "json")
	if mode != "unmasked" && strings.Contains(out, token) {
		t.Errorf("a scan in the mode %s shows the token:\n%s", mode, out)
	}
	return parseReport(t, out)
}

func countIn(r *report.Report, state report.Novelty) (count int) {
	for _, f := range r.Findings {
		if f.Baseline == state {
			count++
		}
	}
	return count
}

// forEachBaseline runs a subtest for the baseline of each mode, as each release and as today's code wrote it.
func forEachBaseline(t *testing.T, test func(t *testing.T, baseline string, knowsValues bool)) {
	for mode, flag := range maskingFlags {
		forEachFile(t, "tokens-"+mode+".json", func(t *testing.T, path string) { test(t, path, mode == "unmasked") })

		path := filepath.Join(t.TempDir(), "baseline.json")
		driftscan(t, 2, "scan", "--from", tokens, flag, "-o", "json="+path)
		t.Run("today/"+mode, func(t *testing.T) { test(t, path, true) })
	}
}

func TestAFindingIsTheSameInEveryMode(t *testing.T) {
	forEachBaseline(t, func(t *testing.T, baseline string, _ bool) {
		for mode := range maskingFlags {
			r := scanAgainst(t, tokens, baseline, mode)
			if countIn(r, report.Unchanged) != 5 || len(r.Findings) != 5 || len(r.Resolved) > 0 {
				t.Errorf("%s: got %+v, want five unchanged findings", mode, *r.Summary.Baseline)
			}
		}
	})
}

func TestASwapOfHiddenTextIsAChange(t *testing.T) {
	swapped := edited(t, token, "Zr5nW3cY6hJ1dF0s", "standby", "reserve")
	forEachBaseline(t, func(t *testing.T, baseline string, knowsValues bool) {
		for mode := range maskingFlags {
			// Without a checksum, a masked baseline and a cluster without managedFields give nothing to go by.
			if r := scanAgainst(t, swapped, baseline, mode); knowsValues && countIn(r, report.Unchanged) > 0 {
				t.Errorf("%s: got %+v, want no unchanged finding", mode, *r.Summary.Baseline)
			}
		}
	})
}

func TestTheTokenOfAnEndedFindingStaysHidden(t *testing.T) {
	inSync := edited(t, "        - name: "+token+"\n          value: 'on'\n", "", "  client-"+token+": reader\n", "")
	forEachBaseline(t, func(t *testing.T, baseline string, _ bool) {
		for mode := range maskingFlags {
			if r := scanAgainst(t, inSync, baseline, mode); len(r.Resolved) != 2 {
				t.Errorf("%s: got %+v, want two resolved findings", mode, *r.Summary.Baseline)
			}
		}
	})
}

func TestAnItemWithAHiddenNameIsKnownAfterItMoves(t *testing.T) {
	baseline := filepath.Join(t.TempDir(), "baseline.json")
	driftscan(t, 2, "scan", "--from", tokens, "-o", "json="+baseline)

	moved := edited(t, "        - name: DB_PSW\n          value: "+token+"\n", "")
	for mode := range maskingFlags {
		if r := scanAgainst(t, moved, baseline, mode); countIn(r, report.Unchanged) != 4 || len(r.Resolved) != 1 {
			t.Errorf("%s: got %+v, want one resolved finding and the rest unchanged", mode, *r.Summary.Baseline)
		}
	}
}

func TestADraftStillAcceptsWhatIsNowHidden(t *testing.T) {
	forEachFile(t, "tokens-draft.yaml", func(t *testing.T, path string) {
		for _, flag := range maskingFlags {
			driftscan(t, 0, "scan", "--from", tokens, "--rules", path, flag)
		}
	})
}

func TestADraftDoesNotAcceptAnotherToken(t *testing.T) {
	saved := filepath.Join(t.TempDir(), "report.json")
	driftscan(t, 2, "scan", "--from", tokens, "-o", "json="+saved)
	draft := filepath.Join(t.TempDir(), "draft.yaml")
	must(t, os.WriteFile(draft, []byte(driftscan(t, 0, "rules", "suggest", saved)), 0o600))

	for mode, flag := range maskingFlags {
		driftscan(t, 0, "scan", "--from", tokens, "--rules", draft, flag)
		r := parseReport(t, driftscan(t, 2, "scan", "--from", edited(t, token, "Zr5nW3cY6hJ1dF0s"), "--rules", draft, flag, "-o", "json"))
		if len(r.Findings) != 4 {
			t.Errorf("%s: got %d findings, want the four with a token", mode, len(r.Findings))
		}
	}
}

func TestIdsAreTheSameInEveryMode(t *testing.T) {
	counts := map[string]int{}
	for _, flag := range maskingFlags {
		for _, f := range parseReport(t, driftscan(t, 2, "scan", "--from", tokens, flag, "-o", "json")).Findings {
			counts[f.ID]++
		}
	}
	if len(counts) != 5 {
		t.Errorf("three scans of five findings gave the ids %v", counts)
	}
}
