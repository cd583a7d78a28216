package faulttest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// numbered returns count lines, each made from the format and its index.
func numbered(count int, format string) []string {
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fmt.Sprintf(format, i)
	}
	return lines
}

// testLargeObjects checks that a report stays small, however much of a large object has changed.
func (w *world) testLargeObjects(t *testing.T) {
	text := func(lines []string) string {
		return configMap("big") + "data:\n  text: |\n    " + strings.Join(lines, "\n    ") + "\n"
	}

	keys := func(value string) string {
		return configMap("big") + "data: {" + strings.Join(numbered(5000, "key-%d: "+value), ", ") + "}\n"
	}

	list := func(items []string) string {
		return "apiVersion: example.test/v1\nkind: Widget\nmetadata: {name: big}\nspec: {items: [" + strings.Join(items, ", ") +
			"]}\n"
	}

	lines := numbered(40_000, "declared line no. %06d")
	items := numbered(5000, "{port: %d, weight: 1}")
	reversed := slices.Clone(items)
	slices.Reverse(reversed)

	for name, c := range map[string]struct {
		declared, live string
		cut            bool
	}{
		"text-rewritten":  {text(lines), text(numbered(40_000, "%06d is another line")), true},
		"text-one-line":   {text(lines), text(slices.Concat(lines[:30_000], []string{"edited"}, lines[30_001:])), true},
		"line-rewritten":  {text([]string{strings.Repeat("ab", 500_000)}), text([]string{strings.Repeat("ba", 500_000)}), true},
		"keys-rewritten":  {keys("declared"), keys("edited"), true},
		"list-rewritten":  {list(items), list(numbered(5000, "{port: 1%04d, weight: 2}")), true},
		"list-reversed":   {list(items), list(reversed), true},
		"list-one-insert": {list(items), list(slices.Concat([]string{"{port: 0, weight: 9}"}, items)), false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w.Install(t, testcluster.Helm3, name, "big", c.declared)
			file := writeFile(t, "live.yaml", c.live)
			w.Kubectl(t, "-n", name, "patch", "-f", file, "--type", "merge", "--patch-file", file)
			result := testcluster.Scan(t, w.Reader, "-n", name)
			r := reportOf(t, exitDrift, result)
			// A patch that restores a value has to hold it, and may hold the live one as its guard.
			patches := 0
			for _, patch := range r.Patches {
				for _, operation := range patch.Patch {
					patches += len(operation.Value)
				}
			}
			if size := len(result.Stdout) - patches; size > 256<<10 || patches > len(c.declared)+len(c.live)+256<<10 {
				t.Errorf("the report has %d findings, %d bytes of patches and %d other bytes", len(r.Findings), patches, size)
			}
			if cut := slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Truncated }); cut != c.cut {
				t.Errorf("truncated = %v, want %v, in %d findings", cut, c.cut, len(r.Findings))
			}
			if name == "text-one-line" {
				expect.Contains(t, r.Findings[0].Diff, "\n-declared line no. 030000\n+edited\n")
			}
			t.Logf("%d findings and %d bytes in %v s", len(r.Findings), len(result.Stdout), r.DurationSeconds)
		})
	}
}
