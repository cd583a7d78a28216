package rules

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
)

// validate returns an error if the published schema refuses a rule file.
func validate(t *testing.T, text []byte) error {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile("../schemas/rules.schema.json")
	if err != nil {
		t.Fatal(err)
	}

	data, err := yaml.YAMLToJSON(text)
	if err != nil {
		return err
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

func read(t *testing.T, name string) []byte {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestTheBuiltinRulesAreValidByTheSchema(t *testing.T) {
	names, _ := filepath.Glob("*.yaml")
	for _, name := range names {
		if err := validate(t, read(t, name)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheSchemaAndTheParserAgree(t *testing.T) {
	isValid := map[string]bool{
		"ignore: {kind: Job}":                   false,
		"ignore: {kinds: Job, reason: r}":       false,
		"ignore: {kind: [], reason: r}":         false,
		"severity: {kind: Job, severity: dire}": false,
		"checks: {kind: Job, severity: low}":    false,
		"secrets: {kind: Job}":                  false,
		"defaults: {field: a}":                  false,
		"acknowledge: {code: forbidden}":        false,
	}

	page := read(t, "../docs/reference/rules.md")
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(page, -1)
	if blocks := bytes.Count(page, []byte("```yaml")); blocks == 0 || len(examples) != blocks {
		t.Fatalf("found %d of the manual's %d examples", len(examples), blocks)
	}
	for _, example := range examples {
		isValid[string(example[1])] = true
	}
	for _, condition := range policy.Conditions() {
		isValid["ignore: {reason: r, when: "+string(condition)+"}"] = true
	}
	for _, code := range report.Codes() {
		isValid["acknowledge: {reason: r, release: a, expires: 2030-01-01, code: "+string(code)+"}"] = true
	}

	for text, valid := range isValid {
		_, parseErr := parse("site.yaml", []byte(text), fromUser)
		schemaErr := validate(t, []byte(text))
		if (parseErr == nil) != valid || (schemaErr == nil) != valid {
			t.Errorf("%s\nthe parser says %v, and the schema %v", text, parseErr, schemaErr)
		}
	}
}
