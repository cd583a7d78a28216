package compare

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

func configMap(t testing.TB, text string) []byte {
	t.Helper()
	return fixture.Encode(t, map[string]any{
		"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]string{"name": "big"}, "data": map[string]string{"file": text},
	})
}

// numbered repeats a format, giving it the number of each repeat.
func numbered(format string, lines int) string {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func longList(t testing.TB, word string, items int) []byte {
	t.Helper()
	return []byte(`{"apiVersion":"example.test/v1","kind":"Sample","metadata":{"name":"big"},"spec":{"routes":[` +
		numbered(`{"host":"`+word+`%d","port":80},`, items) + `{}]}}`)
}

// findingForEditedFile returns the first finding about a ConfigMap whose one text was edited.
func findingForEditedFile(t *testing.T, declared, live string) report.Finding {
	t.Helper()
	return newRelease(t, "").run(t, configMap(t, declared), installed(t, configMap(t, live))).Findings[0]
}

func TestOneEditedLineOfThousandsReadsAsOneLine(t *testing.T) {
	text := numbered("key%d: on\n", 2000)
	f := findingForEditedFile(t, text, strings.Replace(text, "key1500: on", "key1500: off", 1))
	if want := "@@ -1500,3 +1500,3 @@\n key1499: on\n-key1500: on\n+key1500: off\n key1501: on\n"; f.Diff != want {
		t.Errorf("got the diff %q", f.Diff)
	}
	if fmt.Sprint(f.ChangedKeys) != "[key1500]" || !f.Truncated || !strings.Contains(string(f.Actual), "key1500: off") {
		t.Errorf("got %+v", f)
	}
}

func TestAChangedPasswordLineShowsAsChangedAndMasked(t *testing.T) {
	f := findingForEditedFile(t, "user=a\npassword=old\n", "user=a\npassword=new\n")
	if want := "@@ -1,2 +1,2 @@\n user=a\n-password=<redacted>\n+password=<redacted>\n"; f.Diff != want || !f.Redacted {
		t.Errorf("got %+v", f)
	}
}

func TestAnEditAtTheEndOfALongLineShows(t *testing.T) {
	hosts := "a=1\nhosts=" + strings.Repeat("x,", 600)
	f := findingForEditedFile(t, hosts+"old\n", hosts+"new\n")
	if !strings.Contains(f.Diff, "x,old\n+…") || !strings.HasSuffix(f.Diff, "x,new\n") {
		t.Errorf("got the diff %q", f.Diff)
	}
}

func TestAnAddedTextOfSeveralLinesIsADiffToo(t *testing.T) {
	f := newRelease(t, "").afterEdit(t, `[{op: add, path: /metadata/annotations/notes, value: "a\nb\n"}]`).Findings[0]
	if f.Diff != "@@ -0,0 +1,2 @@\n+a\n+b\n" {
		t.Errorf("got the diff %q", f.Diff)
	}
}

func TestARewrittenGiantGivesASmallResult(t *testing.T) {
	if testing.Short() {
		t.Skip("compares objects of 1 MB, which -short leaves out")
	}

	for name, pair := range map[string][2][]byte{
		"text": {
			configMap(t, numbered("old%d: the quick brown fox\n", 35_000)),
			configMap(t, numbered("new%d: jumps over a lazy dog\n", 35_000)),
		},
		"list": {longList(t, "old", 5000), longList(t, "new", 5000)},
	} {
		result := newRelease(t, "").run(t, pair[0], installed(t, pair[1]))
		result.Drift = nil // the objects themselves, which go into no report
		size := len(fixture.Encode(t, result))
		if len(result.Findings) != 1 || !result.Findings[0].Truncated || size > 64<<10 {
			t.Errorf("%s: %d findings in %d bytes", name, len(result.Findings), size)
		}
	}
}

func BenchmarkUnchangedDeployment(b *testing.B) {
	r := newRelease(b, "")
	declared := fixture.JSON(b, fixture.Deployment)
	live := installed(b, declared)
	for b.Loop() {
		r.run(b, declared, live)
	}
}

func benchmarkSizes(b *testing.B, sizes []int, build func(word string, size int) []byte) {
	for _, size := range sizes {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			r := newRelease(b, "")
			declared := build("old", size)
			live := installed(b, build("new", size))
			for b.Loop() {
				r.run(b, declared, live)
			}
		})
	}
}

func BenchmarkRewrittenText(b *testing.B) {
	benchmarkSizes(b, []int{3500, 35_000}, func(word string, lines int) []byte {
		return configMap(b, numbered(word+"%d: the quick brown fox\n", lines))
	})
}

func BenchmarkRewrittenList(b *testing.B) {
	benchmarkSizes(b, []int{500, 5000}, func(word string, items int) []byte { return longList(b, word, items) })
}
