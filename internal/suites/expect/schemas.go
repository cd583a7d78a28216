package expect

import (
	"encoding/json"
	"fmt"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/driftscan/driftscan/schemas"
)

// Schemas returns the published schemas by name. Each comes after those that it refers to.
var Schemas = sync.OnceValues(func() (map[string]*jsonschema.Schema, error) {
	compiler := jsonschema.NewCompiler()
	compiled := map[string]*jsonschema.Schema{}
	for _, name := range []string{"report", "preview", "previews", "values"} {
		schema, err := compileSchema(compiler, name)
		if err != nil {
			return nil, err
		}
		compiled[name] = schema
	}
	return compiled, nil
})

func compileSchema(compiler *jsonschema.Compiler, name string) (*jsonschema.Schema, error) {
	content, err := schemas.Files.ReadFile(name + ".schema.json")
	if err != nil {
		return nil, err
	}

	var document map[string]any
	if err := json.Unmarshal(content, &document); err != nil {
		return nil, err
	}

	id := fmt.Sprint(document["$id"])
	if err := compiler.AddResource(id, document); err != nil {
		return nil, err
	}
	return compiler.Compile(id)
}
