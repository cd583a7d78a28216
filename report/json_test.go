package report_test

import (
	"encoding/json"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/scenario"
)

// read returns the report that was saved as JSON.
func read(t *testing.T, saved string) *report.Report {
	t.Helper()
	r, err := report.Read(strings.NewReader(saved))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestReadTakesAReportHoweverItWasSaved(t *testing.T) {
	r := scenario.Nightly()
	r.Findings[0].Actual = []byte(`9007199254740993`)
	clean := render(t, asJSON, r)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}

	for name, saved := range map[string]string{
		"clean": clean, "BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "UTF-16": utf16,
		"a later field": strings.Replace(clean, "{", `{"later": [1],`, 1),
	} {
		same(t, name, render(t, asJSON, read(t, saved)), clean)
	}
}

func TestReadTakesALargeReportWithItsKeysInAnyOrder(t *testing.T) {
	clean := render(t, asJSON, scenario.Large(500))
	var members map[string]json.RawMessage
	if err := json.Unmarshal([]byte(clean), &members); err != nil {
		t.Fatal(err)
	}
	sorted, _ := json.Marshal(members)

	for _, saved := range []string{string(sorted), strings.Replace(clean, "{", `{"note": {"by": "us"},`, 1)} {
		if got := len(read(t, saved).Findings); got != 500 {
			t.Errorf("got %d findings", got)
		}
	}
}

func TestReadRefusesAWrongFileAtItsFirstBytes(t *testing.T) {
	for _, line := range []string{"this is a log\n", `{"kind": "Event"}` + "\n", `{"apiVersion": "v1", "items": [`} {
		file := strings.NewReader(strings.Repeat(line, 1<<17))
		_, err := report.Read(file)
		if read := file.Size() - int64(file.Len()); err == nil || !strings.Contains(err.Error(), "not a driftscan report") || read > 128<<10 {
			t.Errorf("%q: got %v after %d bytes", line, err, read)
		}
	}
}

func TestReadRefusesWhatIsNoReport(t *testing.T) {
	clean := render(t, asJSON, scenario.Drifted())
	for name, c := range map[string]struct{ saved, want string }{
		"empty":            {"", "not a driftscan report"},
		"cut short":        {"{\n\"schemaVersion\": 1,\n\"tool\"", "line 3"},
		"SARIF":            {render(t, formats()["sarif"], scenario.Clean()), "give a file written by -o json"},
		"a list":           {"[]", "not a driftscan report"},
		"two reports":      {clean + clean, "not a driftscan report"},
		"newer":            {`{"schemaVersion": 2, "tool": "x", "findings": {}}`, "upgrade driftscan"},
		"no findings":      {strings.Replace(clean, `"findings": [`, `"other": [`, 1), "lacks findings"},
		"unknown severity": {strings.Replace(clean, `"severity": "high"`, `"severity": "grave"`, 1), "known severity"},
		"no resource":      {strings.Replace(clean, `"resource":`, `"other":`, 1), "its resource"},
	} {
		if _, err := report.Read(strings.NewReader(c.saved)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want an error with %q", name, err, c.want)
		}
	}
}
