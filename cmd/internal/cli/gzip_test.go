package cli

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func packed(content []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(content)
	_ = w.Close()
	return out.Bytes()
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func writeTestFile(t *testing.T, path string, content []byte) string {
	t.Helper()
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAGzippedDumpGivesTheSameFindings(t *testing.T) {
	folder := t.TempDir()
	var joined []byte
	files, _ := filepath.Glob("../../../testdata/demo/*.yaml")
	for _, file := range files {
		content := packed(append([]byte("---\n"), readFile(t, file)...))
		writeTestFile(t, filepath.Join(folder, filepath.Base(file)+".gz"), content)
		joined = append(joined, content...)
	}

	findings := func(from string) string {
		path := filepath.Join(t.TempDir(), "drift.json")
		scanDemo(t.Context(), bytes.NewReader(joined), "--from", from, "--cluster-name", "demo", "-o", "json="+path)
		var ids []string
		for _, f := range savedReport(t, path).Findings {
			ids = append(ids, f.ID)
		}
		return strings.Join(ids, " ")
	}
	want := findings("../../../testdata/demo")
	for _, from := range []string{folder, writeTestFile(t, filepath.Join(t.TempDir(), "dump"), joined), "-"} {
		if got := findings(from); got != want || got == "" {
			t.Errorf("%s: got %s, want %s", from, got, want)
		}
	}

	if code, stderr := scanDemo(t.Context(), bytes.NewReader(joined[:len(joined)-1]), "--from", "-"); code != 1 || !strings.Contains(stderr, "cut short") {
		t.Errorf("got exit %d and %s", code, stderr)
	}
}

func TestAGzippedHistoryIsCarriedOnAndGuarded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "drift.json.gz")
	for range 2 {
		scanDemo(t.Context(), nil, "--baseline", path, "-o", "json="+path)
	}
	whole := readFile(t, path)
	if _, err := gzip.NewReader(bytes.NewReader(whole)); err != nil || savedReport(t, path).Summary.Baseline.Unchanged == 0 {
		t.Fatalf("the second night is not gzipped, or does not know the first: %v", err)
	}

	for _, test := range []struct {
		content []byte
		args    []string
		want    string
	}{
		{whole, nil, "holds a history"},
		{whole[:len(whole)/2], nil, "holds a history"},
		{whole[:len(whole)/2], []string{"--baseline", path}, "cut short"},
	} {
		writeTestFile(t, path, test.content)
		code, stderr := scanDemo(t.Context(), nil, append(test.args, "-o", "json="+path)...)
		if code != 1 || !strings.Contains(stderr, test.want) || !bytes.Equal(readFile(t, path), test.content) {
			t.Errorf("want the file left and %q, got exit %d and %s", test.want, code, stderr)
		}
	}
}

func TestAGzipBombIsRefusedUnparsed(t *testing.T) {
	bomb := bytes.Repeat(packed(bytes.Repeat([]byte("{[\n "), 1<<18)), 1025)
	for command, want := range map[string]string{"scan --from -": "larger than 1 GiB", "report -": "larger than 512 MiB"} {
		var stderr strings.Builder
		if code := Run(t.Context(), strings.Fields(command), bytes.NewReader(bomb), io.Discard, &stderr); code != 1 || !strings.Contains(stderr.String(), want) {
			t.Errorf("%s: got exit %d and %s", command, code, stderr.String())
		}
	}
}
