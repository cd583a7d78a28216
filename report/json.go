package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/driftscan/driftscan/internal/textfile"
)

// WriteJSON writes the report as indented JSON, which [Read] reads back.
func (r *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

const (
	// MaxBytes is the size of the largest report that [Read] takes, once unpacked.
	MaxBytes = 512 << 20
	// headBytes is how much of a file is looked at before the rest is read.
	headBytes = 64 << 10
)

// Read reads a report that was saved as JSON, in UTF-8 or with a byte order mark, and gzipped or not. It refuses a report with
// a newer [SchemaVersion], migrates one of an earlier release, and ignores fields that it does not know.
func Read(from io.Reader) (*Report, error) {
	opened, err := textfile.Open(from, MaxBytes)
	if err != nil {
		return nil, err
	}
	text := bufio.NewReaderSize(opened, headBytes)
	if head, _ := text.Peek(headBytes); len(head) == headBytes && !beginsAsReport(head) {
		return nil, notAReport(nil, errors.New("it does not begin as one"))
	}
	data, err := io.ReadAll(text)
	if err != nil {
		return nil, err
	}

	// The version comes first: a newer report may not fit these types at all.
	if err := checkVersion(data); err != nil {
		return nil, err
	}

	var r Report
	if err := json.Unmarshal(data, &r); err != nil {
		return nil, notAReport(data, err)
	}
	if err := r.checkRequired(); err != nil {
		return nil, notAReport(data, err)
	}

	r.migrate()
	r.Settle()
	return &r, nil
}

// beginsAsReport reports whether the start of a file opens a JSON object with a report's first key: that which WriteJSON
// writes first, or that which comes first once the keys are sorted, as by jq -S.
func beginsAsReport(head []byte) bool {
	decoder := json.NewDecoder(bytes.NewReader(head))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return false
	}

	for {
		key, _ := decoder.Token()
		if key == "schemaVersion" || key == "checks" {
			return true
		}
		if decoder.Decode(new(json.RawMessage)) != nil {
			return false
		}
	}
}

// HoldsHistory reports whether a file is a report that was made with a baseline, and so may hold the only copy of a
// history. It also tells of one that [Read] would refuse for being newer or cut short.
func HoldsHistory(file io.Reader) bool {
	var head struct {
		Derived bool `json:"derived"`
		Summary struct {
			Baseline *BaselineCounts `json:"baseline"`
		} `json:"summary"`
	}
	unpacked, err := textfile.Unpack(file)
	if err != nil {
		return false
	}
	// This decoder streams, and keeps what it has read before a fault.
	_ = jsonv2.UnmarshalRead(textfile.NewReader(textfile.Limit(unpacked, MaxBytes)), &head)
	return head.Summary.Baseline != nil && !head.Derived
}

// checkVersion returns an error unless data is a report of a version that this package reads.
func checkVersion(data []byte) error {
	var head struct {
		SchemaVersion int
		Tool          struct{ Name string }
	}
	err := json.Unmarshal(data, &head)

	switch {
	case head.SchemaVersion > SchemaVersion:
		return fmt.Errorf("the report has schemaVersion %d, and this driftscan reads up to %d; upgrade driftscan",
			head.SchemaVersion, SchemaVersion)
	case err != nil:
		return notAReport(data, err)
	case head.SchemaVersion < 1 || head.Tool.Name == "":
		return notAReport(data, errors.New("it has no schemaVersion or tool"))
	default:
		return nil
	}
}

// checkRequired returns an error if a decoded report lacks something that the formats rely on.
func (r *Report) checkRequired() error {
	if r.Findings == nil || r.Errors == nil || r.Clusters == nil {
		return errors.New("it lacks findings, errors or clusters")
	}

	for _, f := range r.Findings {
		lacksResource := f.Resource == nil && f.Type != TypeRelease
		if f.ID == "" || lacksResource || f.Severity.Rank() < 0 {
			return fmt.Errorf("finding %q lacks its id, its resource or a known severity", f.ID)
		}
	}
	return nil
}

// notAReport returns the error for data that is not a report. It gives the line of a syntax error.
func notAReport(data []byte, cause error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](cause); ok {
		cause = fmt.Errorf("line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), cause)
	}
	return fmt.Errorf("not a driftscan report (%w); give a file written by -o json", cause)
}
