package previewtest

import (
	"bytes"
	"encoding/json"
	"os"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/driftscan/driftscan/internal/suites/expect"
)

// decode checks a file of JSON against the schema of the given name, and reads it.
func (s sandbox) decode(schema, path string, into any) {
	s.Helper()
	encoded, err := os.ReadFile(path)
	must(s, err)
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(encoded))
	must(s, err)

	compiled, err := expect.Schemas()
	must(s, err)
	must(s, compiled[schema].Validate(document))
	must(s, json.Unmarshal(encoded, into))
}
