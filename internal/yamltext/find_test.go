package yamltext

import (
	"testing"

	"github.com/driftscan/driftscan/internal/field"
)

func TestFindFollowsAliasesAndKeys(t *testing.T) {
	text, err := Parse(`base: &base
  a: 1
web:
  <<: *base
  env:
  - {name: x}
  - name: z
    value: 2
`)
	if err != nil {
		t.Fatal(err)
	}

	// valueOf returns the path web.env[name=NAME].value. Its index is 0, so that only the name can find a later item.
	valueOf := func(name string) field.Path {
		item := field.Step{IsItem: true, Selector: []field.Term{{Key: "name", Value: name}}}
		return field.Keys("web", "env").With(item).With(field.Step{Key: "value"})
	}

	for _, c := range []struct {
		path        field.Path
		line, depth int
	}{
		{path: field.Keys("web", "a"), line: 2, depth: 2},
		{path: field.Keys("web", "b"), line: 3, depth: 1},
		{path: valueOf("z"), line: 8, depth: 4},
		{path: valueOf("q"), line: 5, depth: 2},
	} {
		place := Find(text.Documents[0], c.path)
		if place.Head.Line != c.line || place.Depth != c.depth {
			t.Errorf("%s: got line %d and depth %d, want %d and %d", c.path, place.Head.Line, place.Depth, c.line, c.depth)
		}
	}
}
