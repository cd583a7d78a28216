package report_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/scenario"
	"github.com/driftscan/driftscan/schemas"
)

func compileSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	const name = "report.schema.json"
	data, err := schemas.Files.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}

	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource(name, document); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile(name)
}

func TestEveryScenarioFitsTheSchema(t *testing.T) {
	schema := compileSchema(t)
	validate := func(saved string) error {
		document, err := jsonschema.UnmarshalJSON(strings.NewReader(saved))
		if err != nil {
			t.Fatal(err)
		}
		return schema.Validate(document)
	}

	for name, r := range scenario.All() {
		if err := validate(render(t, asJSON, r)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if validate(strings.Replace(render(t, asJSON, scenario.Drifted()), `"resource":`, `"other":`, 1)) == nil {
		t.Error("the schema takes a field's finding that has no resource")
	}
}

// The meaning of each value is checked by the test that generates docs/reference/report-fields.md.
func TestTheSchemaDescribesEveryField(t *testing.T) {
	var compare func(path string, model reflect.Type, schema *jsonschema.Schema)
	compare = func(path string, model reflect.Type, schema *jsonschema.Schema) {
		if schema.Ref != nil {
			schema = schema.Ref
		}

		switch {
		case model == reflect.TypeFor[json.RawMessage]() || model == reflect.TypeFor[time.Time]():
		case model.Kind() == reflect.Pointer:
			compare(path, model.Elem(), schema)
		case model.Kind() == reflect.Slice:
			compare(path+"[]", model.Elem(), schema.Items2020)
		case model.Kind() == reflect.Struct:
			isNeverWritten := func(field reflect.StructField) bool { return !field.IsExported() || field.Tag.Get("json") == "-" }
			written := slices.DeleteFunc(slices.Collect(model.Fields()), isNeverWritten)
			if len(schema.Properties) != len(written) {
				t.Errorf("%s has %d fields, and its schema %d", path, len(written), len(schema.Properties))
			}
			for _, field := range written {
				name, _, optional := strings.Cut(field.Tag.Get("json"), ",")
				property := schema.Properties[name]
				if property == nil || (property.Description == "" && (property.Ref == nil || property.Ref.Description == "")) {
					t.Errorf("the schema does not describe %s.%s", path, name)
					continue
				}
				if slices.Contains(schema.Required, name) == optional {
					t.Errorf("the schema and the model disagree on whether %s.%s is optional", path, name)
				}
				compare(path+"."+name, field.Type, property)
			}
		}
	}
	compare("report", reflect.TypeFor[report.Report](), compileSchema(t))
}

func TestTheSchemaListsEveryErrorCode(t *testing.T) {
	var listed []report.Code
	for _, code := range compileSchema(t).Properties["errors"].Items2020.Ref.Properties["code"].OneOf {
		listed = append(listed, report.Code((*code.Const).(string)))
	}
	if !slices.Equal(listed, report.Codes()) {
		t.Errorf("the schema has %v, and the model %v", listed, report.Codes())
	}
}
